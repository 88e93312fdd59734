package safetext_test

import (
	"io"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/landrail/landrail/internal/base/safetext"
)

func TestText(t *testing.T) {
	t.Parallel()
	for in, want := range map[string]string{
		"a\tb\nc": "a\tb\nc",
		"日本語 עברית\u200f 👩\u200d💻":     "日本語 עברית\u200f 👩\u200d💻",
		"\x1b[1;31mred\x1b[0m":         "red",
		"\x1b[?25l\x1b[2 qx":           "x",
		"\u009b2Jx":                    "x",
		"\x1b]52;c;ZXZpbA==\ax":        "x",
		"\x1b]8;;http://a.test\x1b\\x": "x",
		"\x1bPq#0\x1b\\x\x1b(By\x1bcz": "xyz",
		"\x1b]0;never ends\nFAIL":      "\nFAIL",
		"\x1b[12é":                     "é",
		"a\r\nb\rc\b\x00\x7f":          "a\nbc",
		"a\u202eb\u2066c":              "abc",
		"a\xffb\x9b\xe6":               "a\uFFFDb\uFFFD\uFFFD",
	} {
		if got := safetext.Text(in); got != want {
			t.Errorf("Text(%q) = %q, want %q", in, got, want)
		}
	}
}

func TestLine(t *testing.T) {
	t.Parallel()
	if got := safetext.Line("\n a  b\r\n\n\x1b[1mc\td\u2028e \n"); got != "a  b c d e" {
		t.Errorf("got %q", got)
	}
}

func TestVisibleHidesNothing(t *testing.T) {
	t.Parallel()
	got := through(safetext.Visible, "+é\t\x1b[8mx\u202e\u200b\u009b\U000e0041\xff\uFFFD\r\n\xe6")
	if want := "+é\t" + `\x1b[8mx\u202e\u200b\u009b\U000e0041\xff` + "\uFFFD\\r\n" + `\xe6`; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOutputIsSafeHoweverItIsCut(t *testing.T) {
	t.Parallel()
	pieces := strings.Split("\x1b [ ] P \\ \a 1 ; m \n \r é 語 \u202e \u009b \xe2 \x80 \xae \xc2 \x9b x", " ")
	rapid.Check(t, func(t *rapid.T) {
		chunks := rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "chunks")
		for _, filter := range []func(io.Writer) io.WriteCloser{safetext.Writer, safetext.Visible} {
			whole := through(filter, strings.Join(chunks, ""))
			if cut := through(filter, chunks...); cut != whole {
				t.Fatalf("in pieces %q, whole %q", cut, whole)
			}
			if !utf8.ValidString(whole) || strings.ContainsAny(whole, "\x1b\a\r\u202e\u009b") {
				t.Fatalf("unsafe: %q", whole)
			}
		}
	})
}

func TestCheck(t *testing.T) {
	t.Parallel()
	if err := safetext.Check("a\tb\r\nשלום\u200f \uFFFD\n"); err != nil {
		t.Error(err)
	}
	for in, want := range map[string]string{
		"ok\r\né\x1b[0m": "line 2, character 2: control character U+001B",
		"a\rb":           "line 1, character 2: control character U+000D",
		"\u202e":         "line 1, character 1: control character U+202E",
		"\n\ncaf\xe9":    "line 3, character 4: byte 0xe9",
	} {
		if err := safetext.Check(in); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Check(%q) = %v, want %s", in, err, want)
		}
	}
}

func TestDecode(t *testing.T) {
	t.Parallel()
	for _, in := range []string{"é\n", "é\r\n", "\uFEFFé\r\n", "\xff\xfe\xe9\x00\r\x00\n\x00", "\xfe\xff\x00\xe9\x00\n"} {
		if got, err := safetext.Decode([]byte(in)); got != "é\n" || err != nil {
			t.Errorf("Decode(%q) = %q, %v", in, got, err)
		}
	}
	for _, in := range []string{"caf\xe9", "\uFEFFcaf\xe9", "a\x00b\x00"} {
		if got, err := safetext.Decode([]byte(in)); err == nil {
			t.Errorf("Decode(%q) = %q, want an error", in, got)
		}
	}
}

func FuzzText(f *testing.F) {
	f.Add("\x1b]0;title\a\x1b[1mtext\xff\u202e")
	f.Fuzz(func(t *testing.T, in string) {
		out := safetext.Text(in)
		if err := safetext.Check(out); err != nil || safetext.Text(out) != out {
			t.Errorf("Text(%q) = %q: %v", in, out, err)
		}
	})
}

func through(filter func(io.Writer) io.WriteCloser, chunks ...string) string {
	var out strings.Builder
	w := filter(&out)
	for _, chunk := range chunks {
		_, _ = io.WriteString(w, chunk)
	}
	_ = w.Close()
	return out.String()
}
