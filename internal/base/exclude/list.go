package exclude

import (
	"path"
	"slices"
	"strings"
)

// A List is the patterns of one file in gitignore syntax. Paths given to it
// are relative to that file's folder, with slashes.
type List []pattern

type pattern struct {
	glob       glob
	negated    bool
	folderOnly bool
	anchored   bool // matches the whole path, not the last name
}

// Parse reads text as git reads an ignore file. No text is an error.
func Parse(text string) List {
	var list List
	for line := range strings.Lines(strings.TrimPrefix(text, "\uFEFF")) {
		line = trimSpaces(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"))
		if line == "" || line[0] == '#' {
			continue
		}
		var p pattern
		line, p.negated = strings.CutPrefix(line, "!")
		line, p.folderOnly = strings.CutSuffix(line, "/")
		p.anchored = strings.Contains(line, "/")
		var ok bool
		p.glob, ok = compile(strings.TrimPrefix(line, "/"))
		if ok {
			list = append(list, p)
		}
	}
	return list
}

// trimSpaces drops the spaces that end line, but for an escaped one.
func trimSpaces(line string) string {
	trimmed := strings.TrimRight(line, " ")
	backslashes := len(trimmed) - len(strings.TrimRight(trimmed, `\`))
	if backslashes%2 == 1 && trimmed != line {
		return trimmed + " "
	}
	return trimmed
}

// Match gives the answer of the last pattern that matches name itself, and
// whether there is one. It does not look at the folders above name.
func (l List) Match(name string, folder bool) (ignored, decided bool) {
	last := path.Base(name)
	for _, p := range slices.Backward(l) {
		if p.matches(name, last, folder) {
			return !p.negated, true
		}
	}
	return false, false
}

// matches takes the last part of name too, which callers work out once.
func (p pattern) matches(name, last string, folder bool) bool {
	if !p.anchored {
		name = last
	}
	return (folder || !p.folderOnly) && p.glob.match(name)
}

// Covers reports whether name or a folder above it is ignored. As in git,
// nothing reopens a path below an ignored folder.
func (l List) Covers(name string, folder bool) bool {
	for {
		if ignored, _ := l.Match(name, folder); ignored {
			return true
		}
		slash := strings.LastIndexByte(name, '/')
		if slash < 0 {
			return false
		}
		name, folder = name[:slash], true
	}
}
