package plugin

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"unicode/utf8"
)

// A document is a format of settings, with a section that lists servers by name.
// Its edits leave every other byte in place.
type document interface {
	section() string
	// decode returns the content, whose shape is the host's business.
	decode(text []byte) (map[string]any, error)
	// add expects text to have no entry of ours.
	add(text []byte, entry any) ([]byte, error)
	// remove with prune also drops a section that is left empty.
	remove(text []byte, prune bool) ([]byte, error)
}

var byteOrderMark = []byte("\ufeff")

// settings is a host's file, split into our entry and the rest.
type settings struct {
	document   document
	mark, text []byte
	entry      any // nil if there is none
	rest       map[string]any
	hasSection bool
}

func parseSettings(d document, data []byte) (settings, error) {
	if !utf8.Valid(data) {
		return settings{}, errors.New("it is not UTF-8")
	}
	text := bytes.TrimPrefix(data, byteOrderMark)
	rest, err := d.decode(text)
	if err != nil {
		return settings{}, err
	}
	s := settings{document: d, mark: data[:len(data)-len(text)], text: text, rest: rest}
	section, present := rest[d.section()]
	servers, named := section.(map[string]any)
	if present && !named {
		return s, fmt.Errorf("%s does not list servers by name", d.section())
	}
	s.entry, s.hasSection = servers[name], present
	delete(servers, name)
	if len(servers) == 0 {
		delete(rest, d.section())
	}
	return s, nil
}

// with returns the file with entry as ours, or with none for nil. It reads the
// result back, and fails unless the entry alone has changed.
func (s settings) with(entry any, prune bool) ([]byte, error) {
	text, err := s.document.remove(s.text, prune)
	var wanted settings
	if err == nil && entry != nil {
		if wanted, err = alone(s.document, entry); err == nil {
			text, err = s.document.add(text, entry)
		}
	}
	if err != nil {
		return nil, err
	}
	after, err := parseSettings(s.document, text)
	if err != nil || !reflect.DeepEqual(after.entry, wanted.entry) ||
		fmt.Sprint(after.rest) != fmt.Sprint(s.rest) { // as text, since NaN equals nothing
		return nil, fmt.Errorf(
			"%s is written inline or twice, so an entry cannot be edited by itself",
			s.document.section(),
		)
	}
	return append(bytes.Clone(s.mark), text...), nil
}

// alone returns settings that hold nothing but entry.
func alone(d document, entry any) (settings, error) {
	text, err := d.add(nil, entry)
	if err != nil {
		return settings{}, err
	}
	return parseSettings(d, text)
}

// newline is the line ending that text uses.
func newline(text []byte) string {
	if bytes.Contains(text, []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}

func blank(text []byte) bool { return len(bytes.TrimSpace(text)) == 0 }
