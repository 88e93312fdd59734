// Package patch reads git's patches for those who show them. Its text is as git
// wrote it, and not yet safe for a terminal or a page.
package patch

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// A File is one file's part of a patch. One with no Path holds what came before the first.
type File struct {
	Path string
	// Status is in words, and "" for a file that was only modified.
	Status         string
	Added, Removed int
	Lines          []Line
}

// A Line is a line of a patch without its sign.
type Line struct {
	Kind Kind
	// Old and New are its numbers in the two files, and 0 where it is not.
	Old, New int
	Text     string
}

// Kind says what a line is.
type Kind uint8

// The kinds of line.
const (
	Unchanged Kind = iota
	Added
	Removed
	Hunk
	Remark // of git's: a mode, a binary file, a missing newline
)

// Parse reads any text. What it does not understand becomes a Remark, so nothing is hidden.
func Parse(text string) (files []File) {
	var before, after int
	inFile, inHunks := false, false
	for text := range strings.Lines(text) {
		text = strings.TrimSuffix(text, "\n")
		if names, isFile := strings.CutPrefix(text, "diff --git "); isFile {
			// Both names are the same, or else a later line gives the new one.
			second := unquote(names[min(len(names)/2+1, len(names)):])
			files = append(files, File{Path: strings.TrimPrefix(second, "b/")})
			inFile = true
			inHunks = false
			continue
		}
		if len(files) == 0 {
			files = []File{{}}
		}
		f, line := &files[len(files)-1], Line{Kind: Remark, Text: text}
		switch {
		case text == "" || !inFile:
		case text[0] == '@':
			before = startOf(text, " -")
			after = startOf(text, " +")
			inHunks = true
			line.Kind = Hunk
		case !inHunks:
			line.Text = f.header(text)
			if line.Text == "" {
				continue
			}
		case text[0] == '+':
			line = Line{Kind: Added, Old: 0, New: after, Text: text[1:]}
			f.Added, after = f.Added+1, after+1
		case text[0] == '-':
			line = Line{Kind: Removed, Old: before, New: 0, Text: text[1:]}
			f.Removed, before = f.Removed+1, before+1
		case text[0] == ' ':
			line = Line{Kind: Unchanged, Old: before, New: after, Text: text[1:]}
			before, after = before+1, after+1
		}
		f.Lines = append(f.Lines, line)
	}
	return files
}

// header takes a line between a file's first and its hunks, and returns what is left to remark.
func (f *File) header(text string) string {
	starts := func(prefix string) bool { return strings.HasPrefix(text, prefix) }
	switch {
	case starts("index "), starts("--- "), starts("+++ "), starts("similarity index "):
	case starts("rename from "):
		f.Status = "renamed from " + unquote(strings.TrimPrefix(text, "rename from "))
	case starts("rename to "):
		f.Path = unquote(strings.TrimPrefix(text, "rename to "))
	case starts("new file mode "):
		mode := strings.TrimPrefix(text, "new file mode ")
		f.Status = cmp.Or(newKinds[mode], "added, mode "+mode)
	case starts("deleted file mode "):
		f.Status = "deleted"
	case starts("Binary files "):
		return "binary content, not shown"
	default:
		return text
	}
	return ""
}

var newKinds = map[string]string{
	"100644": "added",
	"100755": "added, executable",
	"120000": "added, a symlink",
	"160000": "added, a submodule",
}

// startOf reads one of the two line numbers of "@@ -1,2 +3,4 @@".
func startOf(hunk, sign string) (number int) {
	_, rest, _ := strings.Cut(hunk, sign)
	_, _ = fmt.Sscanf(rest, "%d", &number) // without one, the lines count from 0
	return number
}

// unquote undoes git's quoting of a path, whose escapes are Go's too.
func unquote(path string) string {
	if text, err := strconv.Unquote(path); err == nil && path[0] == '"' {
		return text
	}
	return path
}
