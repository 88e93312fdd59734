package app

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/app/inbox"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/repo"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/store/journal"
)

func appendEvents(t *testing.T, a *App, state run.State, events ...run.Event) {
	t.Helper()
	records := make([]journal.Record, len(events))
	for i, event := range events {
		var err error
		if records[i].Kind, records[i].Body, err = run.Encode(event); err != nil {
			t.Fatal(err)
		}
		state = run.Apply(state, event)
	}
	j := a.request.Engine().Journal
	if err := j.AppendToRun(t.Context(), journal.RunIndex, state.Run, string(state.Status), "", records...); err != nil {
		t.Fatal(err)
	}
}

// changeAtRandom gives a run another candidate, and halts it in some way.
func changeAtRandom(t *testing.T, a *App, random *rand.Rand, id string) {
	t.Helper()
	state, err := a.request.Engine().Load(t.Context(), id)
	if err != nil {
		t.Fatal(err)
	}
	file := repo.Change{Path: []string{"a.go", "README.md", "go.mod"}[random.IntN(3)], Added: random.IntN(4)}
	ends := []run.Event{
		run.Halted{Status: run.StatusReady},
		run.Halted{Status: run.StatusReady},
		run.Halted{Status: run.StatusWaiting, Fault: fault.New(fault.PlanApproval, "approve it")},
		run.Halted{Status: run.StatusFailed, Fault: fault.New(fault.ChecksFailed, "red")},
		run.Rejected{},
	}
	candidate := run.Candidate{Tree: strconv.Itoa(random.Int()), Files: []repo.Change{file}}
	appendEvents(t, a, state, run.Trimmed{Candidate: candidate}, ends[random.IntN(len(ends))])
}

// backlog returns an App with 90 halted runs, of which half are in races of three.
func backlog(t *testing.T, random *rand.Rand) *App {
	t.Helper()
	a := emptyHistory(t)
	var all []string
	for group := range 30 {
		first := func(ids []string, i int) (record journal.Record, err error) {
			terms := run.Terms{Kind: run.KindChange, Goal: "a goal"}
			*terms.Roles.For(agent.Implementer) = []string{"a"}
			if group%2 == 0 {
				terms.Race = ids
			}
			all = append(all, ids[i])
			record.Kind, record.Body, err = run.Encode(run.Started{Run: ids[i], Terms: terms})
			return record, err
		}
		summary := journal.Summary{Kind: string(run.KindChange)}
		if err := a.request.Engine().Journal.StartRuns(t.Context(), journal.RunIndex, summary, 3, first); err != nil {
			t.Fatal(err)
		}
	}
	for _, id := range all {
		changeAtRandom(t, a, random, id)
	}
	return a
}

func requireOutlineOfList(t *testing.T, a *App, when string) {
	t.Helper()
	words := func(items []inbox.Item, err error) (lines []string) {
		if err != nil || len(items) == 0 {
			t.Fatalf("%s: %d items, %v", when, len(items), err)
		}
		for _, i := range items {
			lines = append(lines, fmt.Sprint(i.ID, " ", i.Kind, " ", i.Risk, " ", i.Assurance, len(i.Flags), i.Lines))
		}
		return lines
	}
	if diff := cmp.Diff(words(a.Inbox.List(t.Context())), words(a.Inbox.Outline(t.Context()))); diff != "" {
		t.Errorf("%s, the outline differs from the list:\n%s", when, diff)
	}
}

func TestOutlineIsTheListWhateverTheCacheHolds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	a := backlog(t, random)
	path := filepath.Join(a.request.Paths().Cache, "briefs.json")
	read := func(path string) string {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	write := func(text string) {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	requireOutlineOfList(t, a, "with no cache")
	old := read(path)
	for round := range 4 {
		for range 10 {
			changeAtRandom(t, a, random, strconv.Itoa(1+random.IntN(90)))
		}
		requireOutlineOfList(t, a, fmt.Sprint("after changes ", round))
	}
	wrong := strings.ReplaceAll(read(path), `"status":"ready"`, `"status":"accepted"`)
	write(wrong)
	if items, _ := a.Inbox.Outline(t.Context()); items[len(items)-1].Kind != inbox.Landing {
		t.Error("a cache that holds was not used")
	}
	other := backlog(t, random)
	requireOutlineOfList(t, other, "in another journal")
	for when, text := range map[string]string{
		"with an old cache":            old,
		"with a torn cache":            wrong[:len(wrong)/2],
		"with another program's cache": strings.Replace(wrong, `"program":"`, `"program":"x`, 1),
		"with a newer format":          strings.Replace(wrong, `"version":1`, `"version":2`, 1),
		"with another journal's cache": read(filepath.Join(other.request.Paths().Cache, "briefs.json")),
	} {
		write(text)
		requireOutlineOfList(t, a, when)
	}
}
