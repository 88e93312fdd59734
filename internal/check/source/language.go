package source

import (
	"path"
	"slices"
	"strings"
)

// A language says how comments and strings are written.
type language struct {
	name, extensions string
	line             string // starts a comment that ends with its line
	block, nested    bool   // it has /* */ comments, which may nest
	spaced           bool   // a line comment starts only after a space
	quotes           string // start strings that end on their line
	long             string // start strings that may span lines
	raw              string // the quotes inside which a backslash is plain
	triple           bool
	heredocs         bool
	regexps          bool // it has /literals/
}

var languages = []language{
	{name: "go", extensions: ".go", line: "//", block: true, quotes: `"'`, long: "`", raw: "`"},
	{name: "rust", extensions: ".rs", line: "//", block: true, nested: true, long: `"`},
	{name: "python", extensions: ".py .pyi .pyx", line: "#", quotes: `"'`, triple: true},
	{
		name: "javascript", extensions: ".js .jsx .mjs .cjs .ts .tsx .mts .cts .jsonc",
		line: "//", block: true, quotes: `"'`, long: "`", regexps: true,
	},
	{name: "c", extensions: ".c .h .cc .cpp .cxx .hh .hpp .hxx .m .mm .proto", line: "//", block: true, quotes: `"'`},
	{name: "java", extensions: ".java .groovy .gradle", line: "//", block: true, quotes: `"'`, triple: true},
	{name: "csharp", extensions: ".cs", line: "//", block: true, quotes: `"'`, triple: true},
	{name: "kotlin", extensions: ".kt .kts", line: "//", block: true, nested: true, quotes: `"'`, triple: true},
	{name: "scala", extensions: ".scala", line: "//", block: true, nested: true, quotes: `"'`, triple: true},
	{name: "swift", extensions: ".swift", line: "//", block: true, nested: true, quotes: `"`, triple: true},
	{name: "dart", extensions: ".dart", line: "//", block: true, nested: true, quotes: `"'`, triple: true},
	{name: "php", extensions: ".php", line: "//", block: true, long: `"'`, heredocs: true},
	{name: "ruby", extensions: ".rb .rake", line: "#", spaced: true, long: `"'`, heredocs: true, regexps: true},
	{name: "elixir", extensions: ".ex .exs", line: "#", spaced: true, long: `"'`, triple: true},
	{name: "shell", extensions: ".sh .bash .bats", line: "#", spaced: true, long: `"'`, raw: "'", heredocs: true},
	{name: "sql", extensions: ".sql", line: "--", block: true, long: `"'`, raw: `"'`},
	{name: "toml", extensions: ".toml", line: "#", quotes: `"'`, raw: "'", triple: true},
	{name: "yaml", extensions: ".yaml .yml", line: "#", spaced: true, quotes: `"'`, raw: "'"},
	{name: "ini", extensions: ".ini .cfg .flake8 .coveragerc", line: "#", spaced: true},
}

// Known reports whether a slash path is, by its name, in a language that Parse can scan.
func Known(file string) bool {
	_, known := languageOf(file, "")
	return known
}

func languageOf(file, text string) (language, bool) {
	extension := strings.ToLower(path.Ext(file))
	if first, _, _ := strings.Cut(text, "\n"); extension == "" && strings.HasPrefix(first, "#!") {
		switch {
		case strings.Contains(first, "python"):
			extension = ".py"
		case strings.HasSuffix(strings.TrimSpace(first), "sh"):
			extension = ".sh"
		}
	}
	for _, lang := range languages {
		if slices.Contains(strings.Fields(lang.extensions), extension) {
			return lang, true
		}
	}
	return language{}, false
}
