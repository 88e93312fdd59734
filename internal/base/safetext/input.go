package safetext

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// An InputError says where a text is unfit. The caller names the text and
// gives the error its code.
type InputError struct {
	Line, Column int // from 1; Column counts characters
	Problem      string
}

func (e *InputError) Error() string {
	return fmt.Sprintf("line %d, character %d: %s", e.Line, e.Column, e.Problem)
}

// Check returns an InputError for the first invalid byte, control character or
// bidirectional override in s. Tabs, newlines and CRLF are fine.
func Check(s string) error { return check(strings.ReplaceAll(s, "\r\n", "\n"), unsafe) }

// Decode reads a text file as a person saved it: UTF-8, or UTF-16 with a byte
// order mark, which is dropped. CRLF becomes LF. Anything else is an InputError.
func Decode(data []byte) (string, error) {
	decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return "", err
	}
	text := strings.ReplaceAll(string(decoded), "\r\n", "\n")
	if err := check(text, func(rune) bool { return false }); err != nil {
		return "", err
	}
	return text, nil
}

func check(s string, refused func(rune) bool) error {
	line, column := 1, 0
	for i, r := range s {
		column++
		switch {
		case r == '\n':
			line, column = line+1, 0
		case r == utf8.RuneError && !strings.HasPrefix(s[i:], "\uFFFD"), r == 0:
			return &InputError{
				Line:    line,
				Column:  column,
				Problem: fmt.Sprintf("byte 0x%02x is not UTF-8 text; save it as UTF-8", s[i]),
			}
		case refused(r):
			return &InputError{
				Line:    line,
				Column:  column,
				Problem: fmt.Sprintf("control character %U is not allowed; remove it", r),
			}
		}
	}
	return nil
}
