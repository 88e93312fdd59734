package testfiles

import (
	"path"
	"slices"
	"strings"
)

// sourceExtensions are those of programming languages.
const sourceExtensions = " .astro .bash .c .cc .cjs .clj .cpp .cs .cts .cxx .dart .elm .erl .ex .exs .fs .go" +
	" .groovy .h .hh .hpp .hxx .hs .java .jl .js .jsx .kt .kts .lua .m .mjs .ml .mm .mts .nim .php .pl .pm .proto .ps1" +
	" .py .pyi .pyx .r .rb .rs .scala .sh .sol .sql .svelte .swift .tf .ts .tsx .vb .vue .zig "

// IsSource reports whether a slash path is, by its name, a program's source code.
func IsSource(file string) bool {
	return strings.Contains(sourceExtensions, " "+strings.ToLower(path.Ext(file))+" ")
}

// IsTestFolder reports whether a folder holds, by its name, the tests of code that is elsewhere.
func IsTestFolder(dir string) bool {
	return slices.ContainsFunc(strings.Split(dir, "/"), func(name string) bool {
		return isTestFolderName(name) || name == "e2e" || name == "integration"
	})
}
