package testdiff

import (
	"slices"
	"strings"
	"unicode"

	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/check"
)

// maxBodyLines is how much of a body is compared.
const maxBodyLines = 400

var (
	// declares matches a function, a test with a title, or a test macro of C++, and captures its name.
	declares = lazyregexp.New(`\b(?:func|def|fn|fun|void|function|Task)\s+(\w+)\s*[(<]` +
		`|\b(?:test|it|specify|TEST_CASE)(?:\.\w+)*[\s(]+(?:"((?:[^"\\]|\\.)+)"|'((?:[^'\\]|\\.)+)'|` +
		"`([^`$]+)`)" + `|\bTEST(?:_[FP])?\(\s*\w+\s*,\s*(\w+)`)
	token = lazyregexp.New(`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[\pL\pN_]+`)
	word  = lazyregexp.New(`[\pL\pN_]+`)
)

// A declaration is a function or a titled test in a source file.
type declaration struct {
	file, name string
	// code has the body's identifiers, and values its numbers, truth values and the words of its strings.
	code, values map[string]bool
}

// Declarations holds what some files declare, by name. It reads the layout of the text, and so needs no parser.
type Declarations map[string][]declaration

// Read adds the declarations of one file.
func (d Declarations) Read(file, text string) {
	lines := strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
	for i, line := range lines {
		found := declares().FindStringSubmatch(line)
		if found == nil {
			continue
		}
		name := strings.ReplaceAll(strings.Join(found[1:], ""), `\`, "")
		_, rest, _ := strings.Cut(line, found[0])
		declared := declaration{file: file, name: name, code: map[string]bool{}, values: map[string]bool{}}
		declared.addLine(rest)
		for _, inner := range lines[i+1 : min(len(lines), i+maxBodyLines)] {
			trimmed := strings.TrimSpace(inner)
			if trimmed != "" && indent(inner) <= indent(line) && !strings.ContainsAny(trimmed[:1], "{)") {
				break
			}
			if !strings.HasPrefix(trimmed, "//") && !strings.HasPrefix(trimmed, "#") {
				declared.addLine(trimmed)
			}
		}
		d[name] = append(d[name], declared)
	}
}

func indent(line string) int { return len(line) - len(strings.TrimLeft(line, " \t\ufeff")) }

func (d declaration) addLine(line string) {
	for _, text := range token().FindAllString(line, -1) {
		switch lower := strings.ToLower(text); {
		case text[0] == '"' || text[0] == '\'':
			for _, inner := range word().FindAllString(lower, -1) {
				d.values[inner] = true
			}
		case unicode.IsDigit(rune(text[0])), lower == "true", lower == "false":
			d.values[lower] = true
		default:
			d.code[lower] = true
		}
	}
}

// of returns the declarations that a test may come from. A runner puts the names of classes, modules and groups
// before a test's own, so the longest ending that is declared counts.
func (d Declarations) of(test check.Test) []declaration {
	for _, name := range []string{test.Name, stem(test)} {
		for i := range name {
			if found := d[name[i:]]; len(found) > 0 && (i == 0 || strings.ContainsAny(name[i-1:i], " .:/>")) {
				inFile := slices.DeleteFunc(
					slices.Clone(found),
					func(d declaration) bool { return d.file != test.File },
				)
				if len(inFile) > 0 {
					return inFile
				}
				return found
			}
		}
	}
	return nil
}

// A new body continues an old one if it keeps this share of its identifiers, and of its values. Values weigh more,
// because two tests of one function often differ in nothing else. Less is asked of a test that keeps its name.
const (
	keptCode     = 0.6
	keptValues   = 0.75
	keptIfMoved  = 0.5
	keptIfNoData = 0.8
)

func bestLikeness(olds, nows []declaration) (best float64) {
	for _, old := range olds {
		for _, now := range nows {
			best = max(best, likeness(old, now))
		}
	}
	return best
}

// likeness is zero if now is another test than old, and otherwise greater the more they share.
func likeness(old, now declaration) float64 {
	code, values := kept(old.code, now.code, old.name), kept(old.values, now.values, old.name)
	switch {
	case old.name == now.name && code >= keptIfMoved && values >= keptIfMoved:
		return 2 + code + values
	case len(old.values) == 0 && code < keptIfNoData, code < keptCode, values < keptValues:
		return 0
	}
	return code + values
}

// kept returns the share of the old words that remain. A word of the test's name may go with that name.
func kept(old, now map[string]bool, name string) float64 {
	name = strings.ToLower(name)
	remain, all := 0, 0
	for text := range old {
		if now[text] {
			remain++
		} else if len(text) > 2 && unicode.IsLetter(rune(text[0])) && strings.Contains(name, text) {
			continue
		}
		all++
	}
	if all == 0 {
		return 1
	}
	return float64(remain) / float64(all)
}
