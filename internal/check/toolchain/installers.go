package toolchain

import (
	"path"
	"slices"

	"al.essio.dev/pkg/shellescape"

	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/base/shellscript"
	"github.com/landrail/landrail/internal/config"
)

// installer matches a package manager's command that installs what manifests and lock files ask for.
var installer = lazyregexp.New(`^(cd \S+$|yarn( --\S+)*$|(` +
	`(npm|pnpm|yarn|bun)( (--prefix|--dir|--cwd|-C) \S+| --\S+)* (ci|i|install|fetch)|` +
	`corepack (enable|install|prepare)|` +
	`(python[\d.]* -m |uv )?(pip[\d.]* install|venv)|uv sync|(poetry|pipenv|pdm) (install|sync)|` +
	`go mod download|cargo fetch|(bundle|composer) install|mix deps\.get|dotnet restore|` +
	`mvnw?( -\S+)* dependency:(go-offline|resolve)( -\S+)*$)( |$))`)

// SplitSetup returns the set-up commands at the start that only run package managers' installs, and the rest.
func SplitSetup(setup []string) (installs, rest []string) {
	i := slices.IndexFunc(setup, func(text string) bool { return !onlyInstalls(text) })
	if i < 0 {
		return setup, nil
	}
	return setup[:i], setup[i:]
}

func onlyInstalls(text string) bool {
	commands, whole := shellscript.Commands(text)
	return whole && len(commands) > 0 && !slices.ContainsFunc(commands, func(words []string) bool {
		words[0] = path.Base(words[0])
		return !installer().MatchString(shellescape.QuoteCommand(words))
	})
}

// IsManifest reports whether a file says what a package manager installs. Lock files count.
func IsManifest(name string) bool { return config.Match(dependencyFiles, name) }

// IsProgram reports whether a manifest is code that its package manager runs.
func IsProgram(manifest string) bool {
	return config.Match([]string{
		"**/setup.py",
		"**/Gemfile",
		"**/*.gemspec",
		"**/mix.exs",
		"**/Package.swift",
		"**/{build,settings}.gradle*",
		"**/patches/*.patch",
	}, manifest)
}
