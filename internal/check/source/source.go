// Package source tells a file's code from its comments, its strings and the tests inside it.
//
// It scans and does not parse, so it also reads code that does not compile. When in doubt, text counts as code.
package source

import (
	"slices"
	"strings"
)

// maxSize bounds the text that is scanned, in bytes.
const maxSize = 4 << 20

// A Kind says what a byte of a file is.
type Kind uint8

// The kinds of text.
const (
	Code      Kind = iota
	String         // A literal, with its quotes.
	Comment        // A comment or a Python docstring.
	Directive      // A comment that a program acts on, such as go:build, a shebang or noqa.
)

// A Span is a range of a file's bytes.
type Span struct{ Start, End int }

// A File is a scanned text. Offsets count bytes of Text, which is just as it was given.
type File struct {
	Text string
	// Language is a short name such as "go", "python", "rust" or "javascript", which includes TypeScript.
	Language string

	kinds []Kind
	items []item // Rust's test modules and functions
	docs  []doc
}

// Parse scans a file. If its language is unknown or it is too large, known is false and all of it counts as code.
func Parse(path, text string) (file File, known bool) {
	lang, known := languageOf(path, text)
	file = File{Text: text, kinds: make([]Kind, len(text))}
	if !known || len(text) > maxSize {
		return file, false
	}
	file.Language = lang.name
	scanned := scanner{language: lang, text: text, kinds: file.kinds}
	scanned.scan()
	file.markDirectives(scanned.comments)
	switch lang.name {
	case "rust":
		file.findRustTests()
	case "python":
		file.findDocstrings(scanned.strings)
	}
	return file, true
}

// KindAt returns the kind of the byte at an offset.
func (f File) KindAt(offset int) Kind { return f.kinds[offset] }

// InTest reports whether the byte at an offset is part of a test inside a source file.
func (f File) InTest(offset int) bool {
	return slices.ContainsFunc(f.testSpans(), func(s Span) bool { return s.Start <= offset && offset < s.End })
}

// Masked returns the text with spaces in place of comments, strings and tests. Offsets and lines stay the same.
func (f File) Masked() string {
	masked := f.only(Code)
	for _, test := range f.testSpans() {
		blank(masked[test.Start:test.End])
	}
	return string(masked)
}

// CodeLines returns the lines that are neither comments nor tests, without the layout that means nothing.
// Two versions with equal lines differ in no real code.
func (f File) CodeLines() []string {
	var lines []string
	from := 0
	for _, test := range f.items {
		lines, from = append(lines, f.lines(Span{from, test.Start})...), test.End
	}
	return append(lines, f.lines(Span{from, len(f.Text)})...)
}

// AllLines is like CodeLines, but includes the tests. It suits a file that is a test as a whole.
func (f File) AllLines() []string {
	return append(f.lines(Span{0, len(f.Text)}), f.exampleLines()...)
}

// TestLines is like CodeLines for the tests inside the file.
func (f File) TestLines() (lines []string) {
	for _, test := range f.items {
		lines = append(lines, f.lines(test.Span)...)
	}
	return append(lines, f.exampleLines()...)
}

func (f File) exampleLines() (lines []string) {
	for _, d := range f.docs {
		lines = append(lines, d.examples...)
	}
	return lines
}

func (f File) testSpans() (spans []Span) {
	for _, test := range f.items {
		spans = append(spans, test.Span)
	}
	for _, d := range f.docs {
		if len(d.examples) > 0 {
			spans = append(spans, d.Span)
		}
	}
	return spans
}

// lines drops comments, empty lines and repeated spaces. It keeps indentation and the inside of strings.
func (f File) lines(span Span) (lines []string) {
	var line []byte
	begun, gap := false, false
	if span.Start == 0 && strings.HasPrefix(f.Text[:span.End], byteOrderMark) {
		span.Start = len(byteOrderMark)
	}
	for i := span.Start; i < span.End; i++ {
		switch c, kind := f.Text[i], f.kinds[i]; {
		case c == '\r' && strings.HasPrefix(f.Text[i:], "\r\n"):
		case c == '\n':
			if begun || kind == String {
				lines = append(lines, string(line))
			}
			line, begun, gap = line[:0], false, false
		case kind == Comment, begun && kind != String && isSpace(c) && f.Language != "":
			gap = begun
		default:
			if gap {
				line = append(line, ' ')
			}
			line, gap = append(line, c), false
			begun = begun || kind == String || !isSpace(c)
		}
	}
	if begun {
		lines = append(lines, string(line))
	}
	return lines
}

// only returns the text with spaces in place of every other kind.
func (f File) only(kinds ...Kind) []byte {
	text := []byte(f.Text)
	for i, kind := range f.kinds {
		if text[i] != '\n' && !slices.Contains(kinds, kind) {
			text[i] = ' '
		}
	}
	return text
}

func (f File) mark(span Span, kind Kind) {
	for i := span.Start; i < span.End; i++ {
		f.kinds[i] = kind
	}
}

const byteOrderMark = "\uFEFF"

func blank(text []byte) {
	for i, c := range text {
		if c != '\n' {
			text[i] = ' '
		}
	}
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\r' || c == '\n' }

func lineStart(text string, offset int) int { return strings.LastIndexByte(text[:offset], '\n') + 1 }

// lineEnd returns the offset of the line feed that ends a line, or the length of the text.
func lineEnd(text string, offset int) int {
	if n := strings.IndexByte(text[offset:], '\n'); n >= 0 {
		return offset + n
	}
	return len(text)
}
