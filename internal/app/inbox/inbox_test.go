package inbox

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/app/state"
	"github.com/landrail/landrail/internal/app/tasks"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/testenv"
)

// fakeSource owns the ids with a prefix, and records the decisions that it is given.
type fakeSource struct {
	prefix  string
	items   []Item
	err     error
	decided []string
}

func (s *fakeSource) Owns(id string) bool { return strings.HasPrefix(id, s.prefix) }

func (s *fakeSource) Items(context.Context) ([]Item, error) { return s.items, s.err }

func (s *fakeSource) Decide(_ context.Context, id string, d Decision) (Outcome, error) {
	s.decided = append(s.decided, id+" "+d.Choice)
	return Outcome{}, s.err
}

func newService(t *testing.T, sources ...Source) *Service {
	t.Helper()
	shared, err := state.New(testenv.Env(t))
	if err != nil {
		t.Fatal(err)
	}
	request := shared.Request(t.TempDir())
	t.Cleanup(func() {
		request.Close()
		shared.Close()
	})
	return &Service{Request: request, Sources: sources, Refresh: func(context.Context) {}}
}

func ids(items []Item) (all []string) {
	for _, item := range items {
		all = append(all, item.ID)
	}
	return all
}

func realSources() []Source { return Sources(&runs.Service{}, &tasks.Service{}) }

func TestEachIDHasOneOwner(t *testing.T) {
	for id, want := range map[string]string{
		"12":            "inbox.runSource",
		"t3":            "inbox.workflowSource",
		"a3f09c1d27be4": "inbox.approvalSource",
		"q3":            "inbox.questionSource",
		"mail/12":       "inbox.mailSource",
		"m7":            "inbox.factSource",
		"t":             "",
		"abort":         "",
		"#12":           "",
	} {
		var owners []string
		for _, source := range realSources() {
			if source.Owns(id) {
				owners = append(owners, fmt.Sprintf("%T", source))
			}
		}
		if got := strings.Join(owners, " and "); got != want {
			t.Errorf("%q is owned by %q, want %q", id, got, want)
		}
	}
}

func TestADecisionGoesOnlyToTheOwner(t *testing.T) {
	first, second := &fakeSource{prefix: "x"}, &fakeSource{prefix: "y"}
	svc := &Service{Sources: []Source{first, second}}
	if _, err := svc.Decide(t.Context(), "y1", Decision{Choice: "allow"}); err != nil {
		t.Fatal(err)
	}
	if _, err := svc.Decide(t.Context(), "z1", Decision{Choice: "allow"}); !fault.Is(err, fault.InvalidInput) {
		t.Errorf("an id with no owner gives %v, want invalid_input", err)
	}
	if len(first.decided) > 0 || !slices.Equal(second.decided, []string{"y1 allow"}) {
		t.Errorf("the sources were given %q and %q", first.decided, second.decided)
	}
}

// The sources have no state here, so each must refuse before it opens anything.
func TestASourceRefusesAnothersOptions(t *testing.T) {
	limits := Decision{Limits: runs.Limits{MaxCalls: new(3)}}
	signoff := Decision{Signoff: tasks.Signoff{By: "me"}}
	detach := Decision{Options: runs.Options{Detach: true}}
	svc := &Service{Sources: realSources()}
	for id, decisions := range map[string][]Decision{
		"12":            {signoff},
		"t3":            {limits, signoff, detach},
		"a3f09c1d27be4": {limits},
		"q3":            {limits, signoff},
		"m7":            {limits, signoff},
		"mail/12":       {{}},
	} {
		for i, decision := range decisions {
			if _, err := svc.Decide(t.Context(), id, decision); !fault.Is(err, fault.Usage) {
				t.Errorf("decision %d on %s gives %v, want a usage error", i, id, err)
			}
		}
	}
}

func TestListRefreshesAndThenRanksAllSources(t *testing.T) {
	late := &fakeSource{}
	svc := newService(t, &fakeSource{items: []Item{{ID: "m1", Kind: Memory}, {ID: "1", Kind: Plan}}}, late)
	svc.Refresh = func(context.Context) { late.items = []Item{{ID: "q1", Kind: Host}} }
	items, err := svc.List(t.Context())
	if want := []string{"q1", "1", "m1"}; err != nil || !slices.Equal(ids(items), want) {
		t.Errorf("got %q, %v, want %q", ids(items), err, want)
	}
}

func TestListFailsIfAnySourceDoes(t *testing.T) {
	broken := errors.New("unreadable")
	svc := newService(t, &fakeSource{items: []Item{{ID: "1"}}}, &fakeSource{err: broken})
	if items, err := svc.List(t.Context()); !errors.Is(err, broken) || items != nil {
		t.Errorf("got %q, %v, want only the error", ids(items), err)
	}
}

func TestRankPutsTheRiskiestFirst(t *testing.T) {
	now := time.Now()
	want := []Item{
		{ID: "host", Kind: Host, Risk: RiskHigh},
		{ID: "waiver", Kind: Waiver, Risk: RiskHigh},
		{ID: "grave", Kind: Candidate, Risk: RiskHigh, Flags: []run.RiskFlag{{Code: "checks_edited"}}},
		{ID: "plan", Kind: Plan, Risk: RiskMedium},
		{ID: "flagged", Kind: Candidate, Risk: RiskMedium, Flags: []run.RiskFlag{{Code: "review_not_independent"}}},
		{ID: "large", Kind: Candidate, Risk: RiskLow, Lines: 90, Since: now},
		{ID: "older", Kind: Candidate, Risk: RiskLow, Lines: 2, Since: now.Add(-time.Hour)},
		{ID: "newer", Kind: Candidate, Risk: RiskLow, Lines: 2, Since: now},
		{ID: "fact", Kind: Memory, Risk: RiskLow},
	}
	items := slices.Clone(want)
	slices.Reverse(items)
	for i := range items {
		items[i].Risk = ""
	}
	Rank(items)
	if !reflect.DeepEqual(items, want) {
		t.Errorf("got %v, want %v", items, want)
	}
}

func TestARaceIsListedAsItsBestRivalThatWaits(t *testing.T) {
	rivals := []report.Rival{{ID: "3"}, {ID: "2"}, {ID: "1"}}
	items := oneEachRace([]Item{
		{ID: "1", Run: "1", Race: &report.Race{Rivals: rivals, Rank: 3}},
		{ID: "2", Run: "2", Race: &report.Race{Rivals: rivals, Rank: 2}},
		{ID: "4", Run: "4"},
	})
	if want := []string{"2", "4"}; !slices.Equal(ids(items), want) {
		t.Errorf("got %q, want %q", ids(items), want)
	}
}
