package run_test

import (
	"bytes"
	"testing"

	"github.com/landrail/landrail/internal/run"
)

// An event that was read is written again in a form that no further reading changes.
func FuzzDecode(f *testing.F) {
	for _, event := range []run.Event{run.Started{}, run.Began{}, run.Halted{}, run.Landing{}, run.Refused{}} {
		kind, body, _ := run.Encode(event)
		f.Add(kind, body)
	}
	again := func(kind string, body []byte) ([]byte, error) {
		event, err := run.Decode(kind, body)
		if err != nil {
			return nil, err
		}
		_, body, err = run.Encode(event)
		return body, err
	}
	f.Fuzz(func(t *testing.T, kind string, body []byte) {
		first, err := again(kind, body)
		if err != nil {
			return
		}
		if second, err := again(kind, first); err != nil || !bytes.Equal(first, second) {
			t.Errorf("%s %s reads back as %s: %v", kind, first, second, err)
		}
	})
}
