package projects

import (
	"path"
	"slices"
	"strings"
)

// A Language says which source files a project's checks can test. Its values are a stored format.
type Language string

// The languages.
const (
	Go     Language = "go"
	Node   Language = "node"
	Python Language = "python"
	Rust   Language = "rust"
	JVM    Language = "jvm"
	Ruby   Language = "ruby"
	PHP    Language = "php"
	DotNet Language = "dotnet"
	// Any is the language of a build tool that can test everything, such as make or CMake.
	Any Language = "any"

	undetected Language = "undetected" // No project is detected for these files.
)

// languages has the extensions of each language's source, and the names of its manifests and lock files.
var languages = []struct {
	language Language
	files    []string
}{
	{language: Go, files: []string{".go", "go.mod", "go.sum"}},
	{language: Node, files: strings.Fields(".js .jsx .mjs .cjs .ts .tsx .mts .cts .vue .svelte .astro " +
		"package.json package-lock.json yarn.lock pnpm-lock.yaml bun.lock")},
	{language: Python, files: strings.Fields(".py .pyi .pyx pyproject.toml uv.lock poetry.lock")},
	{language: Rust, files: []string{".rs", "Cargo.toml", "Cargo.lock"}},
	{language: JVM, files: []string{".java", ".kt", ".scala", ".groovy", "pom.xml"}},
	{language: Ruby, files: []string{".rb", "Gemfile", "Gemfile.lock"}},
	{language: PHP, files: []string{".php", "composer.json", "composer.lock"}},
	{language: DotNet, files: []string{".cs", ".fs", ".csproj", ".fsproj"}},
	{language: undetected, files: []string{".swift", ".ex", ".dart"}},
}

// LanguageOf returns the language of a source file or a manifest. It is "" for a file that
// a project of any language may use, which includes C, shell scripts and data.
func LanguageOf(file string) Language {
	name, extension := path.Base(file), path.Ext(file)
	for _, known := range languages {
		if slices.Contains(known.files, extension) || slices.Contains(known.files, name) {
			return known.language
		}
	}
	return ""
}

// declaresAllImports reports whether a project can compile another's code only by depending on it.
func (l Language) declaresAllImports() bool { return l == Go || l == Rust }

func isC(file string) bool {
	return slices.Contains([]string{".c", ".h", ".cc", ".cpp", ".cxx", ".hpp"}, path.Ext(file))
}
