package egress

import "slices"

// Bounds on what a usageScanner keeps, in bytes.
const (
	maxUsage = 64 << 10
	maxKey   = 32
)

// A usageScanner finds the usage objects in a model's answer, which is JSON or
// server-sent events of JSON. One event can be as large as the whole answer, so
// it follows the nesting byte by byte and keeps nothing else. A usage object
// anywhere but in the API's own places is the model's text, and is passed over.
type usageScanner struct {
	found func(object []byte)

	begun, events bool // events: the answer is a stream of events
	blank         bool // the line is empty so far
	document
}

// document is the position in one JSON text.
type document struct {
	depth           int       // in objects; arrays do not count
	keys            [2]string // the latest at depths 1 and 2
	quoted, escaped bool
	text            []byte // the start of the latest string
	usageDepth      int    // of the usage object that is being kept, or 0
	usage           []byte
}

func (s *usageScanner) scan(p []byte) {
	for _, c := range p {
		if !s.begun && c > ' ' && c < 0x80 { // past white space and a byte order mark
			s.begun, s.events = true, c != '{' && c != '['
		}
		if s.events && c == '\n' && s.blank {
			s.document = document{} // a broken event must not hide the next
		}
		s.blank = c == '\n' || s.blank && c == '\r'
		s.step(c)
	}
}

func (s *usageScanner) step(c byte) {
	if s.usageDepth > 0 && len(s.usage) < maxUsage {
		s.usage = append(s.usage, c)
	}
	switch {
	case s.escaped:
		s.escaped = false
	case s.quoted:
		s.escaped, s.quoted = c == '\\', c != '"'
		if s.quoted && len(s.text) < maxKey {
			s.text = append(s.text, c)
		}
	case c == '{':
		if s.usageDepth == 0 && s.atUsage() {
			s.usageDepth, s.usage = s.depth+1, append(s.usage[:0], c)
		}
		s.depth++
	case s.depth == 0: // an event's name, a comment, or the commas of a list of answers
	case c == '"':
		s.quoted, s.text = true, s.text[:0]
	case c == ':' && s.depth <= len(s.keys):
		s.keys[s.depth-1] = string(s.text)
	case c == '}':
		if s.depth == s.usageDepth {
			s.usageDepth = 0
			s.found(s.usage)
		}
		s.depth--
	}
}

// atUsage reports whether the value that starts here is the answer's usage.
func (d *document) atUsage() bool {
	enveloped := d.depth == 2 && slices.Contains([]string{"message", "response"}, d.keys[0])
	return (d.depth == 1 || enveloped) && slices.Contains([]string{"usage", "usageMetadata"}, d.keys[d.depth-1])
}
