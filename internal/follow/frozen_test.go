package follow

import (
	"os"
	"reflect"
	"strings"
	"testing"
)

// The sample is what the journal held after a request on a real Gitea had two follow-ups. It is never made again.
func TestFrozenEventsReplayAndLoseNoField(t *testing.T) {
	frozen, err := os.ReadFile("testdata/events-v1.txt")
	if err != nil {
		t.Fatal(err)
	}
	var s State
	for line := range strings.Lines(string(frozen)) {
		kind, body, _ := strings.Cut(strings.TrimSpace(line), " ")
		event, err := Kinds.Decode(kind, []byte(body))
		if err == nil {
			err = Admit(s, event)
		}
		if err != nil {
			t.Fatalf("%s: %v", kind, err)
		}
		if _, again, err := Kinds.Encode(event); err != nil || string(again) != body {
			t.Errorf("%s is now stored as %s (%v), and was %s", kind, again, err, body)
		}
		s = Apply(s, event)
	}
	type round struct {
		run      string
		outcome  Outcome
		answered int
	}
	var got []round
	for _, r := range s.Rounds {
		got = append(got, round{r.Run, r.Outcome, len(r.Answered)})
	}
	if want := []round{{"2", Pushed, 2}, {"3", Pushed, 0}}; !reflect.DeepEqual(got, want) {
		t.Errorf("the rounds are %v, want %v", got, want)
	}
}
