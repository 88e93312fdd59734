package testfiles

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/lazyregexp"
)

// This file finds the parts of a build's own files that decide which tests run.

// callArguments matches a call's parentheses, with one more level inside them.
const callArguments = `\s*\((?:[^()]|\([^()]*\))*\)`

// buildNames are the files in which a build lists its sources one by one.
var buildNames = []string{"CMakeLists.txt", "*.cmake", "meson.build", "Makefile*", "{GNUm,m}akefile", "*.fsproj"}

var (
	hashComment = lazyregexp.New(`(?s:#\[=*\[.*?\]=*\])|(?m:^[ \t]*#.*)`)

	cmakeRegisters = lazyregexp.New(`(?i)\b(\w*add_\w*tests?\w*|\w+_discover_tests|enable_testing)` + callArguments +
		`|\b(add_subdirectory|include)\s*\([^)]*test[^)]*\)`)
	cmakeControls = lazyregexp.New(`(?i)\b(set_tests_properties|return)` + callArguments +
		`|\bset_property\s*\(\s*TEST[^)]*\)|\b(option|set|if)\s*\([^\s)]*test(s|ing)?\b[^)]*\)|\bif\s*\((false|0|off)\)`)
	cmakeFetches = lazyregexp.New(
		`(?i)\b(FetchContent_Declare|ExternalProject_Add|CPMAddPackage|find_package)` + callArguments,
	)
	mesonRegisters = lazyregexp.New(`\btest` + callArguments + `|\bsubdir\s*\([^)]*test[^)]*\)`)
	mesonControls  = lazyregexp.New(
		`\b(add_test_setup|subdir_done)` + callArguments + `|\bshould_fail\b.*|\bif false\b`,
	)
	mesonFetches = lazyregexp.New(`\b(dependency|subproject)` + callArguments)

	automakeTests    = lazyregexp.New(`(?m)^\s*TESTS\s*\+?=((?:\\\n|.)*)`)
	automakeControls = lazyregexp.New(`(?m)^\s*(XFAIL_TESTS|\w*LOG_(COMPILER|DRIVER))\s*\+?=(?:\\\n|.)*`)

	dotnetControls = lazyregexp.New(
		`(?i)<(IsTestProject|VSTest\w+|RunSettingsFilePath)\b[^>]*>[^<]*|<Compile\s+Remove[^>]*>`,
	)
	dotnetPackages = lazyregexp.New(
		`(?is)<Package(Reference|Version)\b[^>]*/>|<PackageReference\b.*?</PackageReference>`,
	)
	dotnetProject = lazyregexp.New(`[^"\\/]+\.[cfv][sb]proj`)
)

// splitterFor returns the function that finds the parts of a manifest or a build's file, or nil for any other file.
func splitterFor(file string) func(text string, t *trace) parts {
	switch name := path.Base(file); {
	case name == "CMakeLists.txt", path.Ext(name) == ".cmake" && !named(settingsNames, name):
		return cmakeParts
	case name == "meson.build":
		return mesonParts
	case name == "Makefile.am":
		return automakeParts
	case name == "composer.json":
		return composerParts
	case named(denoFiles, name):
		return denoParts
	case named([]string{"*.{csproj,fsproj,vbproj}", "Directory.*.{props,targets}"}, name):
		return dotnetParts
	case named([]string{"*.{sln,slnx}"}, name):
		return func(text string, _ *trace) parts { return parts{registered: dotnetProject().FindAllString(text, -1)} }
	default:
		return manifests[name]
	}
}

func cmakeParts(text string, _ *trace) parts {
	text = hashComment().ReplaceAllString(text, "")
	return parts{
		registered:   spaced(cmakeRegisters().FindAllString(text, -1)),
		checks:       []any{spaced(cmakeControls().FindAllString(text, -1))},
		dependencies: []any{spaced(cmakeFetches().FindAllString(text, -1))},
	}
}

func mesonParts(text string, _ *trace) parts {
	text = hashComment().ReplaceAllString(text, "")
	return parts{
		registered:   spaced(mesonRegisters().FindAllString(text, -1)),
		checks:       []any{spaced(mesonControls().FindAllString(text, -1))},
		dependencies: []any{spaced(mesonFetches().FindAllString(text, -1))},
	}
}

func automakeParts(text string, _ *trace) parts {
	found := parts{checks: []any{spaced(automakeControls().FindAllString(text, -1))}}
	for _, list := range automakeTests().FindAllStringSubmatch(text, -1) {
		found.registered = append(found.registered, strings.Fields(strings.ReplaceAll(list[1], `\`, " "))...)
	}
	return found
}

func dotnetParts(text string, _ *trace) parts {
	return parts{
		checks:       []any{spaced(dotnetControls().FindAllString(text, -1))},
		dependencies: []any{spaced(dotnetPackages().FindAllString(text, -1))},
	}
}

func composerParts(text string, t *trace) parts {
	return parts{
		checks:       values(json.Unmarshal, text, append(t.taskKeys("scripts"), "autoload-dev")...),
		dependencies: values(json.Unmarshal, text, "require", "require-dev", "repositories", "replace"),
	}
}

func denoParts(text string, t *trace) parts {
	text = withoutComments(text)
	return parts{
		checks: values(
			json.Unmarshal,
			text,
			append(t.taskKeys("tasks"), "test", "lint", "exclude", "workspace")...),
		dependencies: values(json.Unmarshal, text, "imports", "scopes", "importMap"),
	}
}

// namedByBuilds returns the added tests that are newly named in a build's file which is no test itself.
func namedByBuilds(changed, tests []string, base, candidate Tree) (built []string) {
	newWords := map[string]bool{}
	for _, file := range changed {
		if !named(buildNames, file) || slices.Contains(tests, file) {
			continue
		}
		before, _ := base(file)
		after, _ := candidate(file)
		oldWords := word().FindAllString(before, -1)
		slices.Sort(oldWords)
		for _, name := range word().FindAllString(after, -1) {
			if _, old := slices.BinarySearch(oldWords, name); !old {
				newWords[name] = true
			}
		}
	}
	for _, file := range tests {
		// A list of tests often leaves out their extensions.
		if stem, _, _ := strings.Cut(path.Base(file), "."); newWords[stem] {
			if _, existed := base(file); !existed {
				built = append(built, file)
			}
		}
	}
	return built
}

// spaced gives statements the same layout, so that reformatting one changes nothing.
func spaced(statements []string) []string {
	for i, statement := range statements {
		statement = strings.NewReplacer("(", " ( ", ")", " ) ", ",", " , ").Replace(statement)
		statements[i] = strings.Join(strings.Fields(statement), " ")
	}
	return statements
}
