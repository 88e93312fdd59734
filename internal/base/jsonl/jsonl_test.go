package jsonl

import (
	"bufio"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

func FuzzEachAgreesWithSplitting(f *testing.F) {
	for _, seed := range []string{"", "a", "a\r\n\r\n\ufeffb \n", "\xff\x00\n\r", strings.Repeat("x", 4095) + "\r\ny", strings.Repeat("x", 4096)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, in string) {
		var got, want []string
		for line := range strings.Lines(in) {
			if line = strings.TrimSpace(strings.TrimPrefix(line, "\ufeff")); line != "" {
				want = append(want, line)
			}
		}
		err := Each(t.Context(), iotest.HalfReader(strings.NewReader(in)), func(frame []byte) error {
			got = append(got, string(frame))
			return nil
		})
		if err != nil || !slices.Equal(got, want) {
			t.Fatalf("got %q, %v; want %q", got, err, want)
		}
	})
}

func TestALongLineIsCutAndTheNextIsWhole(t *testing.T) {
	in := bufio.NewReader(strings.NewReader(strings.Repeat("x", 2*Limit) + "\nnext"))
	if line, err := Read(in); err != nil || len(line) != Limit+1 {
		t.Fatalf("kept %d bytes, %v", len(line), err)
	}
	if line, err := Read(in); err != nil || string(line) != "next" {
		t.Fatalf("then %.20q, %v", line, err)
	}
}

func TestEachEndsThoughTheInputStaysOpen(t *testing.T) {
	in, client := io.Pipe()
	defer client.Close()
	go func() { _, _ = io.WriteString(client, "a\n") }()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if err := Each(ctx, in, func([]byte) error { cancel(); return nil }); err != nil {
		t.Fatal(err)
	}
}

func TestEachPassesErrorsOn(t *testing.T) {
	broken := errors.New("broken")
	for _, in := range []io.Reader{iotest.ErrReader(broken), strings.NewReader("a\nb\n")} {
		if err := Each(t.Context(), in, func([]byte) error { return broken }); !errors.Is(err, broken) {
			t.Errorf("got %v", err)
		}
	}
}
