package safetext

import (
	"strings"
	"testing"
)

// screened writes text a byte at a time.
func screened(text string) string {
	var out strings.Builder
	w := Screen(&out)
	for _, b := range []byte(text) {
		_, _ = w.Write([]byte{b})
	}
	w.Close()
	return out.String()
}

func TestScreenLetsAProgramDrawAndNoMore(t *testing.T) {
	const drawn = "\x1b[?2004h\x1b[1;38:5:2mé\x1b[0m\x1b[2K\r\n\b\x1b(B\x1b7\x1b[2 q\x1b[6n"
	for text, want := range map[string]string{
		drawn:                              drawn,
		"a\x1b]52;c;eA==\ab":               "ab",
		"a\x1b]0;title\x1b\\b":             "ab",
		"a\x1bPtmux;\x1b\x1b]52;c;eA==\ab": "ab",
		"a\x1b[21t\x1b[5i\x05b":            "ab",
		"a\u009d52\x9bb":                   "a52\uFFFDb",
	} {
		if got := screened(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func FuzzScreen(f *testing.F) {
	f.Add("\x1b\x1b[]\x1b]0;x\a\x1b[1m")
	f.Fuzz(func(t *testing.T, text string) {
		if got := screened(text); strings.Contains(got, "\x1b]") || strings.Contains(got, "\x1bP") {
			t.Errorf("%q became %q", text, got)
		}
	})
}
