package safetext_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/landrail/landrail/internal/base/safetext"
)

func FuzzDecode(f *testing.F) {
	f.Add([]byte("\xef\xbb\xbfone\r\ntwo"))
	f.Add([]byte("\xff\xfea\x00\r\x00\n\x00"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if text, err := safetext.Decode(data); err == nil && (!utf8.ValidString(text) || strings.ContainsRune(text, 0)) {
			t.Errorf("Decode(%q) = %q", data, text)
		}
	})
}

func FuzzVisible(f *testing.F) {
	f.Add("a\x1b[1m\xe2\x80", "\xae\r\n\xff")
	f.Fuzz(func(t *testing.T, first, second string) {
		whole, pieces := through(safetext.Visible, first+second), through(safetext.Visible, first, second)
		if err := safetext.Check(whole); err != nil || whole != pieces {
			t.Errorf("%q whole, and %q in pieces: %v", whole, pieces, err)
		}
	})
}
