package source

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/lazyregexp"
)

// An item is a Rust item that is compiled only for tests.
type item struct {
	Span
	scope string
}

// A doc is a Rust doc comment or a Python docstring. Its examples are tests.
type doc struct {
	Span
	owner    string // names what it describes, the same in every version of the file
	examples []string
}

var (
	rustTestItem = lazyregexp.New(`^(?:#\[[^\]]*\]\s*)*?` +
		`#\[\s*(?:(?:\w+::)*(?:test|rstest|test_case|bench)\b[^\]]*|cfg\(\s*(?:test|all\(\s*test\b[^\]]*)\s*\))\s*\]\s*` +
		`(?:#\[[^\]]*\]\s*)*(?:(?:pub|mod|fn|use|impl|struct|enum|const|static|type|trait|async|unsafe|extern)\b|\w+!)`)
	rustName = lazyregexp.New(
		`\b(?:fn|mod|struct|enum|trait|type|static|macro_rules!)\s+\w+|\bimpl\b[^{]*|\w+\s*[:,]`,
	)
	rustDoc     = lazyregexp.New(`(?m)(?:^[ \t]*//[/!].*\n)+`)
	rustExample = lazyregexp.New(`^(?:rust|should_panic|no_run|compile_fail|edition\d+|[, ])*$`)
	pythonOwner = lazyregexp.New(`^\s*(?:async\s+)?(?:def|class)\s+(\w+)`)
)

// walkRust calls visit at each byte of code, with the names of the blocks around it. Visit returns where to go on.
func walkRust(code string, visit func(offset int, scope string) int) {
	scopes, header := []string{""}, 0
	for i := 0; i < len(code); i++ {
		if next := visit(i, scopes[len(scopes)-1]); next > i {
			i, header = next-1, next
			continue
		}
		switch code[i] {
		case '{':
			name := strings.Join(strings.Fields(rustName().FindString(code[header:i])), " ")
			outer := scopes[len(scopes)-1]
			scopes = append(scopes, outer[:min(len(outer), lookAhead)]+"/"+name)
		case '}':
			scopes = scopes[:max(1, len(scopes)-1)]
		case ';':
		default:
			continue
		}
		header = i + 1
	}
}

func (f *File) findRustTests() {
	code, comments := string(f.only(Code)), rustDoc().FindAllStringIndex(f.Text, -1)
	walkRust(code, func(i int, scope string) int {
		for len(comments) > 0 && comments[0][0] < i {
			comments = comments[1:]
		}
		if len(comments) > 0 && comments[0][0] == i && f.kinds[i+Indent(f.Text[i:])] != String {
			span := Span{i, comments[0][1]}
			owner := "//!"
			if text := f.Text[i:span.End]; !strings.HasPrefix(strings.TrimSpace(text), owner) {
				owner = rustName().FindString(code[span.End:min(span.End+lookAhead, len(code))])
			}
			f.docs = append(f.docs, doc{span, scope + "/" + owner, rustExamples(f.Text[i:span.End])})
		}
		// What a function does only under test is its code, and no test.
		if code[i] != '#' || strings.Contains(scope, "/fn ") ||
			!rustTestItem().MatchString(code[i:min(i+10*lookAhead, len(code))]) {
			return i
		}
		span := Span{i, itemEnd(code, i)}
		if start := lineStart(f.Text, i); strings.TrimSpace(f.Text[start:i]) == "" {
			span.Start = start
		}
		if n := len(f.docs) - 1; n >= 0 && f.docs[n].End == span.Start && !strings.HasSuffix(f.docs[n].owner, "//!") {
			span.Start, f.docs = f.docs[n].Start, f.docs[:n]
		}
		f.items = append(f.items, item{span, scope})
		return span.End
	})
}

// itemEnd returns the offset past the brace or semicolon that ends the item at start.
func itemEnd(code string, start int) int {
	depth := 0
	for i := start; i < len(code); i++ {
		switch code[i] {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			depth--
		}
		switch {
		case depth < 0:
			return i
		case depth == 0 && code[i] == '}' && strings.HasPrefix(code[i+1:], ";"):
		case depth == 0 && (code[i] == '}' || code[i] == ';'):
			return i + 1
		}
	}
	return len(code)
}

func rustExamples(comment string) (lines []string) {
	fenced, runs := false, false
	for line := range strings.Lines(comment) {
		line = strings.TrimSpace(strings.TrimLeft(line, " \t/!"))
		if info, isFence := strings.CutPrefix(line, "```"); isFence {
			fenced = !fenced
			runs, line = fenced && rustExample().MatchString(info), info
		}
		if runs && line != "" && !strings.HasPrefix(line, "//") {
			lines = append(lines, line)
		}
	}
	return lines
}

// findDocstrings turns the strings that open a module, a class or a function into comments.
func (f *File) findDocstrings(literals []Span) {
	code := string(f.only(Code, String))
	for _, span := range literals {
		text := f.Text[span.Start:span.End]
		if !strings.HasPrefix(text, `"""`) && !strings.HasPrefix(text, "'''") {
			continue
		}
		start := lineStart(code, span.Start)
		prefix := strings.TrimSpace(strings.TrimPrefix(code[start:span.Start], byteOrderMark))
		above := strings.TrimSpace(strings.TrimPrefix(code[:start], byteOrderMark))
		if prefix != "" && prefix != "r" || strings.TrimSpace(code[span.End:lineEnd(code, span.End)]) != "" ||
			above != "" && !strings.HasSuffix(above, ":") {
			continue
		}
		if owner, is := docstringOwner(code, start); is || above == "" {
			span.Start -= len(prefix)
			f.mark(span, Comment)
			f.docs = append(f.docs, doc{span, owner, pythonExamples(text)})
		}
	}
}

// docstringOwner names the definitions around the line at start, and reports whether the nearest block is one.
func docstringOwner(code string, start int) (owner string, isDefinition bool) {
	for depth := Indent(code[start:]); depth > 0 && start > 0; {
		end := start - 1
		start = lineStart(code, end)
		line := code[start:end]
		if text := strings.TrimSpace(line); text == "" || text[0] == ')' || Indent(line) >= depth {
			continue
		}
		depth = Indent(line)
		if name := pythonOwner().FindStringSubmatch(line); name != nil {
			owner = name[1] + "." + owner
		} else if owner == "" {
			return "", false
		}
	}
	return owner, owner != ""
}

func pythonExamples(docstring string) (lines []string) {
	inside := false
	for line := range strings.Lines(strings.Trim(docstring, `"'`)) {
		line = strings.TrimSpace(line)
		if inside = strings.HasPrefix(line, ">>>") || inside && line != ""; inside {
			lines = append(lines, line)
		}
	}
	return lines
}

// WithTestsOf returns the file's text with the tests of another version in place of its own.
// An example whose owner is missing here gets an empty function to carry it.
func (f File) WithTestsOf(other File) string {
	type edit struct {
		Span
		text string
	}
	var edits []edit
	end := Span{len(f.Text), len(f.Text)}
	ends := map[string]Span{}
	if len(other.items) > 0 {
		code := f.Masked()
		walkRust(code, func(i int, scope string) int {
			if code[i] == '}' && scope != "" {
				ends[scope] = Span{i, i}
			}
			return i
		})
	}
	for _, test := range f.items {
		edits = append(edits, edit{Span: test.Span})
	}
	for _, test := range other.items {
		edits = append(edits, edit{cmp.Or(ends[test.scope], end), "\n" + other.Text[test.Start:test.End] + "\n"})
	}
	theirs := slices.Clone(other.docs)
	for _, own := range f.docs {
		i := slices.IndexFunc(theirs, func(d doc) bool { return d.owner == own.owner })
		switch {
		case i >= 0:
			if !slices.Equal(own.examples, theirs[i].examples) {
				edits = append(edits, edit{own.Span, other.Text[theirs[i].Start:theirs[i].End]})
			}
			theirs = slices.Delete(theirs, i, i+1)
		case len(own.examples) == 0:
		case f.Language == "python":
			edits = append(edits, edit{own.Span, `""`})
		default: // A crate may insist on documentation.
			edits = append(edits, edit{own.Span, strings.TrimSpace(f.Text[own.Start:own.End])[:3] + " No example.\n"})
		}
	}
	for i, d := range theirs {
		switch text := other.Text[d.Start:d.End]; {
		case len(d.examples) == 0:
		case f.Language == "python":
			edits = append(edits, edit{end, fmt.Sprintf("\n\ndef example_%d():\n    %s\n", i, text)})
		default:
			text = strings.ReplaceAll(text, "//!", "///")
			edits = append(edits, edit{end, fmt.Sprintf("\n%spub fn example_%d() {}\n", text, i)})
		}
	}
	slices.SortStableFunc(edits, func(a, b edit) int { return a.Start - b.Start })
	var mixed strings.Builder
	from := 0
	for _, e := range edits {
		mixed.WriteString(f.Text[from:max(from, e.Start)] + e.text)
		from = max(from, e.End)
	}
	return mixed.String() + f.Text[from:]
}
