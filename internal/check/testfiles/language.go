package testfiles

import (
	"path"
	"slices"
	"strings"
)

// A toolchain is the programs that start its tests, and the extensions of the source that they build.
type toolchain struct {
	programs, extensions string
}

var toolchains = []toolchain{
	{programs: "go", extensions: ".go"},
	{programs: "npm pnpm yarn", extensions: ".js .jsx .mjs .cjs .ts .tsx .mts .cts .vue .svelte .astro"},
	{programs: "python python3", extensions: ".py .pyi .pyx"},
	{programs: "cargo", extensions: ".rs"},
	{programs: "mvn mvnw gradle gradlew", extensions: ".java .kt .scala .groovy"},
	{extensions: ".rb .php .cs .swift .ex .dart"}, // No check is detected for these.
}

// MayTest reports whether a detected check may test a source file. It says no only
// for a file in the language of another toolchain, such as Go under `npm test`.
func MayTest(command, file string) bool {
	first, _, _ := strings.Cut(command, " ")
	program := path.Base(strings.Trim(first, "'"))
	own := slices.IndexFunc(toolchains, func(t toolchain) bool {
		return slices.Contains(strings.Fields(t.programs), program)
	})
	language := slices.IndexFunc(toolchains, func(t toolchain) bool {
		return slices.Contains(strings.Fields(t.extensions), path.Ext(file))
	})
	return own < 0 || language < 0 || own == language
}
