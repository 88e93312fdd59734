// Package testfiles tells which files of a change are tests, which decide how the
// checks run, and which declare dependencies. It starts no program.
package testfiles

import (
	"path"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/base/shellscript"
	"github.com/landrail/landrail/internal/config"
)

var (
	// caseNames are files that runners find by name.
	caseNames = []string{
		"*_test.*",
		"*.{test,spec}.*",
		"*_spec.rb",
		"test_*.{py,rb,c,cc,cpp,sh}",
		"{test,tests}.{py,js,mjs,cjs,ts,rs}",
		"test-*.{js,mjs,cjs,ts}",
		"*-test.{js,mjs,cjs,ts}",
		"*{Test,Tests}.{java,kt,scala,cs,fs,vb,php,swift}",
		"*.bats",
		"*_unittest.{c,cc,cpp}",
		"*-test.{c,cc,cpp}",
		"test-*.{c,cc,cpp}",
		"{test,tests}.{c,cc,cpp}",
		"*_tests.py",
		"*.phpt",
	}
	testFolders = []string{"test", "tests", "Tests", "spec", "__tests__", "__mocks__", "__snapshots__", "testdata"}
	// goldenNames hold what a test expects.
	goldenNames = []string{"*.{golden,snap,ambr}", "*.{golden,approved,verified}.{txt,json,xml,html,yaml,png}"}
	// proseNames are no tests, even in a folder of tests.
	proseNames = []string{"README*"}

	// settingsNames configure a test runner or a linter, and nothing else.
	settingsNames = []string{
		"conftest.py",
		"{,.}pytest.{ini,toml}",
		"tox.ini",
		"noxfile.py",
		"{site,user}customize.py",
		".coveragerc",
		"{,.}mypy.ini",
		"{,.}ruff.toml",
		".flake8",
		"{jest,vitest,playwright,cypress,ava,eslint}.config.*",
		"karma.conf.*",
		".{mocharc,eslintrc,nycrc,c8rc}*",
		".eslintignore",
		"biome.json*",
		".npmrc",
		".golangci.*",
		".rspec",
		".rubocop.yml",
		".simplecov",
		"phpunit.xml*",
		"phpunit.dist.xml",
		"bunfig.toml",
		"CTest{Config,Custom}.cmake*",
		"*.runsettings",
		"xunit.runner.json",
		"{,.}clippy.toml",
		"nextest.toml",
	}
	dependencyNames = []string{
		"go.{mod,sum,work}",
		"go.work.sum",
		"yarn.lock",
		"pnpm-{lock,workspace}.yaml",
		"bun.lock*",
		"*requirements*.{txt,in}",
		"constraints*.txt",
		"Pipfile*",
		"{poetry,uv,pdm}.lock",
		"setup.py",
		"environment.{yml,yaml}",
		"Cargo.lock",
		"Gemfile*",
		"*.gemspec",
		"gems.{rb,locked}",
		"composer.lock",
		"deno.lock",
		"vcpkg.json",
		"conanfile.{txt,py}",
		"*.wrap",
		"pom.xml",
		"build.gradle*",
		"libs.versions.toml",
		"packages.lock.json",
		"Package.{swift,resolved}",
		"mix.lock",
		".gitmodules",
	}
	dependencyPaths = []string{"vendor/", "**/node_modules/**", "**/requirements/*.{txt,in}"}
)

func named(patterns []string, file string) bool { return config.Match(patterns, path.Base(file)) }

// Tests are a repository's patterns for its test files. Nil means the defaults.
type Tests []string

// Has reports whether the slash path is a test, or a test's helper or data.
func (t Tests) Has(file string) bool {
	if t != nil {
		return config.Match(t, file)
	}
	inFolder := slices.ContainsFunc(
		strings.Split(path.Dir(file), "/"),
		isTestFolderName,
	)
	return (inFolder || named(caseNames, file) || named(goldenNames, file)) && !named(proseNames, file) &&
		!config.Match(dependencyPaths, file)
}

// isTestFolderName also knows .NET's folders, such as Shop.Tests and Shop.UnitTests.
func isTestFolderName(name string) bool {
	return slices.Contains(testFolders, name) || strings.Contains(name, ".") && strings.HasSuffix(name, "Tests")
}

// HasCase reports whether the path is, by its name, a file of test cases, and no helper or data.
func (t Tests) HasCase(file string) bool { return named(caseNames, file) && t.Has(file) }

var linter = lazyregexp.New(`^(\S*/)?((npx|uv run|poetry run|bundle exec|python[\d.]* -m) )?(` +
	`go (vet|build)|gofmt|golangci-lint|staticcheck|cargo (clippy|fmt|check|build)|eslint|prettier|biome|tsc|` +
	`ruff|flake8|pylint|mypy|pyright|black|isort|rubocop|shellcheck|` +
	`deno (lint|fmt|check)|phpstan|phpcs|psalm|yarn install|` +
	`(make|just|task|deno task|composer( run-script)?|(npm|pnpm|yarn|bun)( run)?) ` +
	`(lint|vet|fmt|format|typecheck|type-check)(:\S+)?$)( |$)`)

// OnlyLints reports whether a shell command is known to run no test.
func OnlyLints(script string) bool {
	_, whole := shellscript.Commands(script)
	return whole && !slices.ContainsFunc(commands(script), func(words []string) bool {
		return words[0] != "cd" && !linter().MatchString(strings.Join(words, " "))
	})
}

var unbuilt = lazyregexp.New(`\[(build|setup) failed\]|\b(ImportError|ModuleNotFoundError): |Cannot find module|` +
	`does not provide an export named|error TS\d+|error: could not compile|error: cannot find symbol|` +
	`undefined reference to|:\d+:\d+: (fatal )?error: |error CS\d+|cannot load such file|uninitialized constant|` +
	`Class "\S+" not found`)

// Unbuilt reports whether a failed check's output says that code did not compile or import.
func Unbuilt(output string) bool { return unbuilt().MatchString(output) }

var missingName = lazyregexp.New(`AttributeError: (module|type object|'(?:[^N']|N[^o])[^']*' object|<)|` +
	`\bNameError: |\bReferenceError: |is not a (function|constructor)|unexpected keyword argument|` +
	`takes (from )?\d+ (to \d+ )?positional argument|undefined method .* for [^n]|Call to undefined (function|method)`)

// UsesNewCode reports whether a test's failure says only that something it calls does not exist.
func UsesNewCode(failure string) bool { return Unbuilt(failure) || missingName().MatchString(failure) }
