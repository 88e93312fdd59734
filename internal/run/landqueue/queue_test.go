package landqueue

import (
	"context"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/landrail/landrail/internal/base/fault"
)

// play drives a queue in which a batch fails if it has a bad run. Every event goes through its stored form.
// With random set, steps are also cut short, interrupted and lost to crashes.
func play(t *testing.T, entries []Entry, bad map[string]bool, random *rand.Rand) (s State, landed []string, suites int) {
	t.Helper()
	record := func(event Event) {
		kind, body, err := Kinds.Encode(event)
		if err == nil {
			event, err = Kinds.Decode(kind, body)
		}
		if err == nil {
			err = Admit(s, event)
		}
		if err != nil {
			t.Fatal(err)
		}
		s = Apply(s, event)
	}
	sometimes := func() bool { return random != nil && random.IntN(8) == 0 }
	record(Opened{ID: "1", Entries: InOrder(entries)})
	for s.Status != Done {
		record(Next(s))
		if s.Pending == nil || sometimes() {
			continue
		}
		if sometimes() {
			record(Halt(s, context.Canceled))
			record(Resumed{})
			continue
		}
		batch := s.Pending.Runs
		if sometimes() {
			batch = batch[:1+random.IntN(len(batch))]
		}
		if suites++; suites > 10*len(entries) {
			t.Fatal("the queue does not end")
		}
		switch {
		case !slices.ContainsFunc(batch, func(id string) bool { return bad[id] }):
			landed = append(landed, batch...)
			record(Landed{Runs: batch})
		case len(batch) > 1:
			record(Split{Runs: batch})
		default:
			record(SteppedAside{Run: batch[0], Why: fault.New(fault.ChecksFailed, "red").Then("revise")})
		}
	}
	return s, landed, suites
}

func independent(n int) (entries []Entry) {
	for i := range n {
		entries = append(entries, Entry{Run: strconv.Itoa(i)})
	}
	return entries
}

func TestExactlyTheGoodRunsLandOnceAndInOrder(t *testing.T) {
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 0))
		entries := independent(1 + random.IntN(100))
		bad, doomed, lower := map[string]bool{}, map[string]bool{}, map[string]string{}
		for i := range entries {
			entry := &entries[i]
			if i > 0 && random.IntN(4) == 0 {
				entry.On = entries[random.IntN(i)].Run
			}
			bad[entry.Run], lower[entry.Run] = random.IntN(10) == 0, entry.On
			doomed[entry.Run] = bad[entry.Run] || doomed[entry.On]
		}
		random.Shuffle(len(entries), func(i, j int) { entries[i], entries[j] = entries[j], entries[i] })
		s, landed, _ := play(t, append(entries, entries[0]), bad, random)
		var want []string
		for _, entry := range s.Entries {
			if !doomed[entry.Run] {
				want = append(want, entry.Run)
			} else if entry.Aside == nil || entry.Aside.Next == "" {
				t.Fatalf("seed %d: run %s has no next command", seed, entry.Run)
			}
		}
		if len(s.Entries) != len(entries) || !slices.Equal(landed, want) {
			t.Fatalf("seed %d: landed %v, want %v", seed, landed, want)
		}
		for i, id := range landed {
			if lower[id] != "" && !slices.Contains(landed[:i], lower[id]) {
				t.Fatalf("seed %d: run %s landed before run %s", seed, id, lower[id])
			}
		}
		if Admit(s, Began{Step: Step{Runs: []string{entries[0].Run}}}) == nil {
			t.Fatalf("seed %d: a run could be tried again", seed)
		}
	}
}

func TestRunsOfTheSuiteAreFew(t *testing.T) {
	all := map[string]bool{}
	for _, entry := range independent(100) {
		all[entry.Run] = true
	}
	for name, c := range map[string]struct {
		runs, most int
		bad        map[string]bool
	}{
		"ten":          {runs: 10, most: 1},
		"a hundred":    {runs: 100, most: 2},
		"one bad":      {runs: 100, most: 15, bad: map[string]bool{"37": true}},
		"a red branch": {runs: 100, most: 106, bad: all},
	} {
		if _, _, suites := play(t, independent(c.runs), c.bad, nil); suites > c.most {
			t.Errorf("%s: the suite ran %d times, want at most %d", name, suites, c.most)
		}
	}
}
