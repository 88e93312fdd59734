package run

import (
	"go/ast"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/repo"
)

// awaitingPanel returns a run whose candidate, by the vendor x, is due for its review.
func awaitingPanel(panel Panel, calls int) State {
	terms := Terms{Kind: KindChange, Panel: panel, Base: repo.Base{Tree: "base"}, Budget: config.Budget{
		MaxCalls: calls, MaxCostUSD: 9, MaxTime: config.Duration(time.Hour), CallTimeout: config.Duration(time.Hour),
	}}
	for _, name := range []string{"x1", "y1", "y2", "z1"} {
		profile := agent.Profile{Name: name, Agent: config.Agent{Vendor: name[:1]}}
		terms.Roles.Agents = append(terms.Roles.Agents, Agent{Profile: profile})
		terms.Roles.Reviewers = append(terms.Roles.Reviewers, name)
	}
	s := Apply(State{}, Started{Run: "1", Terms: terms})
	s.WorkItem, s.Writers, s.Candidate.Tree = nil, []string{"x"}, "new"
	return s
}

func beginPanel(t *testing.T, s State) State {
	t.Helper()
	next := s.nextForReview()
	if _, began := next.(Began); !began || Admit(s, next) != nil {
		t.Fatalf("no review begins: %+v", next)
	}
	return Apply(s, next)
}

func TestAPanelSharesVendorsDollarsAndTime(t *testing.T) {
	s := beginPanel(t, awaitingPanel(Panel{Size: 3}, 8))
	if got := s.Pending.Agents(); !slices.Equal(got, []string{"y1", "z1", "x1"}) {
		t.Errorf("the reviewers are %v", got)
	}
	if s.Spend.Calls != 3 || s.Pending.Ceiling != 3 {
		t.Errorf("%d calls are counted, with $%g each", s.Spend.Calls, s.Pending.Ceiling)
	}
	seats := s.Pending.Seats
	for i := range seats {
		if s.Review() != nil {
			t.Fatalf("there is a verdict after %d of 3 reviewers", i)
		}
		called := Called{Seat: &seats[i], Took: config.Duration(time.Minute), Verdict: &agent.Verdict{Verdict: agent.Pass}}
		if s = Apply(s, called); Admit(s, called) == nil {
			t.Error("one call can end twice")
		}
	}
	if s.Review() == nil || s.Pending != nil || s.Spend.Time != time.Minute {
		t.Errorf("review %v, pending %v, time %v", s.Review(), s.Pending, s.Spend.Time)
	}
}

func TestAPanelNeverExceedsItsCallsOrPassesWithoutAReviewer(t *testing.T) {
	s := beginPanel(t, awaitingPanel(Panel{Size: 3}, 2))
	for _, seat := range s.Pending.Seats {
		s = Apply(s, Called{Seat: &seat, Verdict: &agent.Verdict{Verdict: agent.Pass}})
	}
	if _, halts := s.nextForReview().(Halted); !halts || s.Spend.Calls != 2 || s.Review() != nil {
		t.Errorf("after %d calls, the review is %v and next is %+v", s.Spend.Calls, s.Review(), s.nextForReview())
	}
}

func TestAFlagCallsItsReviewer(t *testing.T) {
	rule := config.ReviewerRule{Name: "supply", Flags: []string{FlagDependenciesChanged}, Agent: "y2"}
	s := awaitingPanel(Panel{Rules: []config.ReviewerRule{rule}}, 8)
	if got := beginPanel(t, s).Pending.Agents(); !slices.Equal(got, []string{"y1"}) {
		t.Errorf("without the flag, the reviewers are %v", got)
	}
	s.Candidate.Edits.Dependencies = []string{"go.mod"}
	if got := beginPanel(t, s).Pending.Agents(); !slices.Equal(got, []string{"y1", "y2"}) {
		t.Errorf("with the flag, the reviewers are %v", got)
	}
}

func TestEveryFlagBeforeTheReviewCanCallAReviewer(t *testing.T) {
	inspectSource(t, func(node ast.Node) {
		spec, ok := node.(*ast.ValueSpec)
		if !ok || !strings.HasPrefix(spec.Names[0].Name, "Flag") || len(spec.Values) != 1 {
			return
		}
		if literal, ok := spec.Values[0].(*ast.BasicLit); ok {
			code, _ := strconv.Unquote(literal.Value)
			if code != FlagReviewNotIndependent && !CanCallReviewer(code) {
				t.Errorf("flagsBeforeReview lacks %s", spec.Names[0].Name)
			}
		}
	})
}
