package exclude

import (
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/lazyregexp"
)

// A glob is a compiled gitignore pattern. Like git, it matches bytes and not
// characters. Matching takes time proportional to pattern times text.
type glob []step

type step struct {
	kind  stepKind
	bytes byteSet // for oneByte
}

// A byteSet has a bit for each byte. It is small because every byte of every pattern has one.
type byteSet [32]byte

func (s *byteSet) has(c byte) bool { return s[c/8]&(1<<(c%8)) != 0 }
func (s *byteSet) add(c byte)      { s[c/8] |= 1 << (c % 8) }
func (s *byteSet) remove(c byte)   { s[c/8] &^= 1 << (c % 8) }

type stepKind int

const (
	oneByte    stepKind = iota // a literal, ? or [...]
	withinName                 // *
	anyFolders                 // **/
	anything                   // a final **
)

const wildcards = `*?[\`

// compile reports false for a malformed pattern, which git never matches.
func compile(pattern string) (glob, bool) {
	g := make(glob, 0, len(pattern))
	// Git compares the text before the first wildcard by itself, so stars
	// there count as the start of a pattern.
	start := strings.IndexAny(pattern, wildcards)
	var next step // it escapes to the heap, so one serves for all
	for i := 0; i < len(pattern); {
		next = step{}
		rest := pattern[i+1:]
		switch pattern[i] {
		case '*':
			rest = strings.TrimLeft(rest, "*")
			double := strings.HasPrefix(pattern[i:], "**") && (i == start || pattern[i-1] == '/')
			switch {
			case double && strings.HasPrefix(rest, "/"):
				next.kind, rest = anyFolders, rest[1:]
			case double && (rest == "" || strings.HasPrefix(rest, `\/`)):
				next.kind = anything
			default:
				next.kind = withinName
			}
		case '?':
			next.invert()
			next.bytes.remove('/')
		case '[':
			var ok bool
			if rest, ok = next.readBracket(rest); !ok {
				return nil, false
			}
		default:
			c, after, ok := readByte(pattern[i:])
			if !ok {
				return nil, false
			}
			next.bytes.add(c)
			rest = after
		}
		g, i = append(g, next), len(pattern)-len(rest)
	}
	return g, true
}

// readByte takes one byte, which may be escaped, from the start of s.
func readByte(s string) (c byte, rest string, ok bool) {
	s = strings.TrimPrefix(s, `\`)
	if s == "" {
		return 0, "", false
	}
	return s[0], s[1:], true
}

var (
	namedClass = lazyregexp.New(`^\[:([^\]]*):\]`)
	// classes are git's: ASCII only, and its space has no \v or \f.
	classes = map[string]string{
		"alnum":  "09AZaz",
		"alpha":  "AZaz",
		"blank":  "\t\t  ",
		"cntrl":  "\x00\x1f\x7f\x7f",
		"digit":  "09",
		"graph":  "!~",
		"lower":  "az",
		"print":  " ~",
		"punct":  "!/:@[`{~",
		"space":  "\t\n\r\r  ",
		"upper":  "AZ",
		"xdigit": "09AFaf",
	}
)

// readBracket fills s from the text after a [, and returns what follows the ].
func (s *step) readBracket(text string) (rest string, ok bool) {
	negated := strings.HasPrefix(text, "!") || strings.HasPrefix(text, "^")
	if negated {
		text = text[1:]
	}
	for first := true; first || !strings.HasPrefix(text, "]"); first = false {
		if class := namedClass().FindStringSubmatch(text); class != nil {
			ranges, known := classes[class[1]]
			if !known {
				return "", false
			}
			for pair := range slices.Chunk([]byte(ranges), 2) {
				s.allow(pair[0], pair[1])
			}
			text = text[len(class[0]):]
			continue
		}
		var low, high byte
		if low, text, ok = readByte(text); !ok {
			return "", false
		}
		s.bytes.add(low)
		if strings.HasPrefix(text, "-") && !strings.HasPrefix(text, "-]") {
			if high, text, ok = readByte(text[1:]); !ok {
				return "", false
			}
			s.allow(low, high)
		}
	}
	if negated {
		s.invert()
	}
	s.bytes.remove('/')
	return text[1:], true
}

func (s *step) allow(low, high byte) {
	for c := int(low); c <= int(high); c++ {
		s.bytes.add(byte(c))
	}
}

func (s *step) invert() {
	for i := range s.bytes {
		s.bytes[i] = ^s.bytes[i]
	}
}

func (g glob) match(text string) bool {
	// Single bytes at either end settle nearly every call.
	for ; len(g) > 0 && g[0].kind == oneByte; g, text = g[1:], text[1:] {
		if text == "" || !g[0].bytes.has(text[0]) {
			return false
		}
	}
	for ; len(g) > 0 && g[len(g)-1].kind == oneByte; g, text = g[:len(g)-1], text[:len(text)-1] {
		if text == "" || !g[len(g)-1].bytes.has(text[len(text)-1]) {
			return false
		}
	}
	// reached[i] says that the steps so far can consume exactly text[:i].
	reached := make([]bool, len(text)+1)
	reached[0] = true
	for i := range g {
		g[i].advance(reached, text)
	}
	return reached[len(text)]
}

func (s *step) advance(reached []bool, text string) {
	if s.kind == oneByte {
		for i := len(text); i > 0; i-- {
			reached[i] = reached[i-1] && s.bytes.has(text[i-1])
		}
		reached[0] = false
		return
	}
	started := false
	for i := range len(text) {
		started = started || reached[i]
		slash := text[i] == '/'
		if s.kind == withinName && slash {
			started = false
		}
		if started && (s.kind != anyFolders || slash) {
			reached[i+1] = true
		}
	}
}
