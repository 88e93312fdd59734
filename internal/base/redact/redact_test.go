package redact

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/landrail/landrail/internal/base/proc"
)

const key = `sk-"päss"/<a b>+~?😀0123`

func TestEveryFormIsMasked(t *testing.T) {
	t.Parallel()
	quoted, _ := json.Marshal(key)
	nested, _ := json.Marshal(string(quoted))
	for name, form := range map[string]string{
		"raw":        key,
		"query":      url.QueryEscape(key),
		"path":       url.PathEscape(key),
		"lower case": "sk-%22p%c3%a4ss%22%2f%3ca%20b%3e%2b~%3f%f0%9f%98%800123",
		"Python URL": "sk-%22p%C3%A4ss%22/%3Ca%20b%3E%2B~%3F%F0%9F%98%800123",
		"Go":         strings.Trim(string(quoted), `"`),
		"nested":     string(nested[3 : len(nested)-3]),
		"JavaScript": `sk-\"päss\"/<a b>+~?😀0123`,
		"PHP":        `sk-\"p\u00e4ss\"\/<a b>+~?\ud83d\ude000123`,
	} {
		if got := New(key + "\n").String("a " + form + " z"); got != "a "+Mask+" z" {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestBase64IsMaskedAtAnyOffsetAndFolded(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		secret := "<" + string(rapid.SliceOfN(rapid.Byte(), MinLength-2, 150).Draw(t, "secret")) + ">"
		before, after := strings.Repeat("x", rapid.IntRange(0, 120).Draw(t, "before")), rapid.StringN(0, 4, -1).Draw(t, "after")
		alphabet := rapid.SampledFrom([]*base64.Encoding{base64.StdEncoding, base64.RawURLEncoding}).Draw(t, "alphabet")
		width := rapid.SampledFrom([]int{60, 64, 76, 1000}).Draw(t, "width")
		lineBreak := rapid.SampledFrom(lineBreaks).Draw(t, "break")
		var lines []string
		for line := range slices.Chunk([]byte(alphabet.EncodeToString([]byte(before+secret+after))), width) {
			lines = append(lines, string(line))
		}
		text, r := strings.Join(lines, lineBreak), New(secret)

		got := inChunks(t, r, text)
		head, tail, masked := strings.Cut(strings.ReplaceAll(got, lineBreak, ""), Mask)
		if got != r.String(text) || !masked || len(head) > len(before)*4/3+1 || len(tail) > len(after)*4/3+4 {
			t.Fatalf("%q became %q", text, got)
		}
	})
}

// A two-letter alphabet makes secrets overlap, nest and nearly match.
func TestAnyChunkingMatchesANaiveSearch(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		secrets := rapid.SliceOfN(rapid.StringMatching(`a{4}[ab]{4,8}`), 1, 8).Draw(t, "secrets")
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom(append([]string{"a", "b", "aaa", " "}, secrets...))).Draw(t, "text"), "")
		want, covered := "", 0
		for i := range len(text) {
			end := i
			for _, secret := range secrets {
				if strings.HasPrefix(text[i:], secret) {
					end = max(end, i+len(secret))
				}
			}
			if i >= covered && end > i {
				want += Mask
			} else if i >= covered {
				want += text[i : i+1]
			}
			covered = max(covered, end)
		}
		r := New(secrets...)
		if got := inChunks(t, r, text); got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
		if found, err := r.Contains(iotest.OneByteReader(strings.NewReader(text))); found != (want != text) || err != nil {
			t.Fatalf("Contains = %v, %v", found, err)
		}
	})
}

func TestOnlyAPossibleSecretIsHeldBack(t *testing.T) {
	t.Parallel()
	var out strings.Builder
	w := New("sk-0123456789").Writer(&out)
	for _, step := range [][2]string{
		{"building...", "building..."},
		{" tests\n", " tests\n"},
		{"use sk-01", "use "},
		{"x!", "sk-01x!"},
		{"sk-0123456789", Mask},
		{" sk", " "},
	} {
		out.Reset()
		if _, err := io.WriteString(w, step[0]); out.String() != step[1] || err != nil {
			t.Errorf("after %q came %q, want %q (%v)", step[0], out.String(), step[1], err)
		}
	}
	if err := w.Close(); out.String() != " sk" || err != nil {
		t.Errorf("after Close: %q, %v", out.String(), err)
	}
}

func TestALongLineWithManySecretsTakesBoundedMemory(t *testing.T) {
	t.Parallel()
	secrets := manySecrets()
	var out strings.Builder
	w := &writer{redactor: New(secrets...), out: &out}
	filler := strings.Repeat("ROW_1=no secret ", 1<<18)
	_, _ = io.WriteString(w, filler+secrets[1234]+filler)
	if err := w.Close(); out.String() != filler+Mask+filler || err != nil {
		t.Errorf("wrong output of %d bytes, %v", out.Len(), err)
	}
	if held := cap(w.text) + w.result.Cap(); held > 8*blockSize {
		t.Errorf("buffers grew to %d bytes", held)
	}
}

func TestAddReachesOpenWriters(t *testing.T) {
	t.Parallel()
	r := New("", "short")
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() {
			var out strings.Builder
			w, secret := r.Writer(&out), fmt.Sprintf("secret-%d-value", i)
			_, _ = io.WriteString(w, "short ")
			r.Add(secret)
			_, _ = io.WriteString(w, secret)
			if err := w.Close(); out.String() != "short "+Mask || err != nil {
				t.Errorf("got %q, %v", out.String(), err)
			}
		})
	}
	group.Wait()
}

func TestContainsReportsAFailedRead(t *testing.T) {
	t.Parallel()
	if _, err := New(key).Contains(iotest.ErrReader(io.ErrClosedPipe)); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}

func TestDeclared(t *testing.T) {
	t.Parallel()
	host := proc.Env{
		"ACME_API_KEY=key-0123456789", "PGPASSWORD=password-0123", "npm_config__authToken=token-0123456", "SHORT_TOKEN=01234567890",
		"DATABASE_URL=postgres://app:in%2Fthe-url-0123@db.test/app", "GIT_AUTHOR_NAME=A Rather Long Name", "TOKENIZER=cl100k_base_v2",
	}
	var names []string
	for _, pair := range host {
		name, _, _ := strings.Cut(pair, "=")
		names = append(names, name)
	}
	want := []string{"key-0123456789", "password-0123", "token-0123456", "in/the-url-0123"}
	if diff := cmp.Diff(want, Declared(host.With("OTHER_SECRET=not-declared-0123"), names)); diff != "" {
		t.Error(diff)
	}
}

func TestLines(t *testing.T) {
	t.Parallel()
	got := Lines([]byte("\uFEFFA=\"value-0123456\"\r\n}\n\n  DEBUG_MODE=true\n"))
	if diff := cmp.Diff([]string{`A="value-0123456"`, "value-0123456", "DEBUG_MODE=true"}, got); diff != "" {
		t.Error(diff)
	}
}

func BenchmarkWriter(b *testing.B) {
	w := New(manySecrets()...).Writer(io.Discard)
	var line []byte
	for i := range 1 << 14 {
		line = fmt.Appendf(line, "some ordinary words and %x ", sha256.Sum256(fmt.Append(nil, -i-1)))
	}
	_, _ = w.Write(line)
	b.SetBytes(int64(len(line)))
	for b.Loop() {
		_, _ = w.Write(line)
	}
}

func manySecrets() (secrets []string) {
	for i := range 3000 {
		secrets = append(secrets, fmt.Sprintf("ROW_%d=%x", i, sha256.Sum224(fmt.Append(nil, i))))
	}
	return secrets
}

func inChunks(t *rapid.T, r *Redactor, text string) string {
	var out strings.Builder
	w := r.Writer(&out)
	for text != "" {
		n := rapid.IntRange(1, len(text)).Draw(t, "chunk")
		_, _ = io.WriteString(w, text[:n])
		text = text[n:]
	}
	_ = w.Close()
	return out.String()
}
