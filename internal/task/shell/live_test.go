package shell

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"strings"
	"syscall"
	"testing"

	"github.com/landrail/landrail/internal/base/redact"
)

const testSecret = "fake-token-0123456789"

func TestOutputIsVerbatimHoweverItIsCut(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"\x1b[31m", "\x1b]0;", "\r\n", "\r", "\x00", "\xff\xfe", "\u202e", "é", "fake-token-", strings.Repeat("A", 64) + "\n", testSecret}
	for range 200 {
		var made []byte
		for range random.IntN(30) {
			made = append(append(made, pieces[random.IntN(len(pieces))]...), byte(random.Uint32()))
		}
		text := string(made)
		var file bytes.Buffer
		s := newStream(redact.New(testSecret), Verbatim{&file})
		for rest := text; rest != ""; {
			n := 1 + random.IntN(len(rest))
			_, _ = s.Write([]byte(rest[:n]))
			rest = rest[n:]
		}
		s.close()
		if want := strings.ReplaceAll(text, testSecret, redact.Mask); file.String() != want {
			t.Fatalf("got %q, want %q", file.String(), want)
		}
	}
}

func TestColoursHideNoSecretAndReachNoTerminal(t *testing.T) {
	const text = "\x1b[1mbold\n\x1b[31mfake\x1b[m-token-0123456789\n"
	var file, terminal strings.Builder
	Answered(redact.New(testSecret), Verbatim{&file}, text, 0, 0)
	Answered(redact.New(testSecret), &terminal, text, 0, 0)
	if file.String() != "\x1b[1mbold\n[redacted]\n" || terminal.String() != "bold\n[redacted]\n" {
		t.Errorf("the file got %q, and the terminal %q", file.String(), terminal.String())
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, syscall.ENOSPC }

func TestTheLastWriteCounts(t *testing.T) {
	// All of this could be the start of the secret, and so is held back until the end.
	if r := Answered(redact.New(testSecret), Verbatim{fullDisk{}}, "fake-", 0, 0); !errors.Is(r.WriteError, syscall.ENOSPC) {
		t.Errorf("got %v", r.WriteError)
	}
}
