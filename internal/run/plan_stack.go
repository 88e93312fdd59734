package run

import (
	"fmt"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/repo"
)

// A Part is a run's place in a plan that has become a stack.
type Part struct {
	// First is the run that made the plan and its first step.
	First string `json:"first"`
	// Number counts the plan's steps from 1.
	Number int `json:"number"`
	// Goal is that of the whole stack.
	Goal string     `json:"goal"`
	Plan agent.Plan `json:"plan"`
}

// Last reports whether this is the plan's last step.
func (p Part) Last() bool { return p.Number == len(p.Plan.Steps) }

// Brief is the goal as the agents of this step are told it.
func (p Part) Brief() string {
	const format = "This change is step %d of %d of a larger task, and becomes a commit of its own:\n\n%s\n\n" +
		"The change must do this step and no other, and the checks must pass with it. Any earlier steps are " +
		"already in the files, and any later ones follow in other changes.\n\n" +
		"The larger task, for context only:\n\n%s\n\nIts plan:\n\n%s"
	return fmt.Sprintf(format, p.Number, len(p.Plan.Steps), p.Plan.Steps[p.Number-1], p.Goal, p.Plan)
}

// Part returns the run's place in a stacked plan, or nil if it has none.
func (s State) Part() *Part {
	switch {
	case s.Terms.Part != nil:
		return s.Terms.Part
	case !s.Terms.Stack || s.Plan == nil || !s.planSettled() || len(s.Plan.Steps) < 2:
		return nil
	}
	return &Part{First: s.Run, Number: 1, Goal: s.Terms.Goal, Plan: s.Plan.Plan}
}

// MayStack reports whether a run with these terms can have its plan become a stack.
func (t Terms) MayStack() bool {
	return t.Kind == KindChange && t.Team == "" && len(t.Race) == 0 && !t.InPlace && !t.Base.Dirty &&
		t.FollowUp == nil
}

// planChoices lists what a person can decide about a plan that waits for approval.
func (s State) planChoices() []Choice {
	if s.Terms.MayStack() && !s.Terms.Stack && s.Plan != nil && len(s.Plan.Steps) > 1 && !s.Changed() {
		return []Choice{Approve, Stack, EditPlan, Abort}
	}
	return []Choice{Approve, EditPlan, Abort}
}

// NextPart returns the terms of the run that does the plan's next step on base. There must be such a step.
func (s State) NextPart(base repo.Base) Terms {
	part := *s.Part()
	part.Number++
	terms := s.Terms
	terms.Part, terms.Goal = &part, part.Plan.Steps[part.Number-1]
	terms.On, terms.Base, terms.After = s.Run, base, ""
	terms.ApprovePlan, terms.Allowed = false, nil
	terms.Roles.Planners, terms.Roles.Advisors, terms.Roles.PlanOnRequest = nil, nil, false
	return terms
}

// Plus returns the sum of two spends.
func (s Spend) Plus(other Spend) Spend {
	s.Calls += other.Calls
	s.Repeated += other.Repeated
	s.Unpriced += other.Unpriced
	s.CostUSD += other.CostUSD
	s.Time += other.Time
	return s
}

// charged returns all that counts against the run's budget.
func (s State) charged() Spend { return s.Spend.Plus(s.SpentElsewhere) }

// Charged records what the other steps of a stacked plan have spent so far, since all have one budget.
type Charged struct {
	Elsewhere Spend `json:"elsewhere"`
}

func (e Charged) admit(s State) error {
	if s.Part() == nil {
		return outOfOrder(e)
	}
	return nil
}

func (e Charged) fold(s *State) { s.SpentElsewhere = e.Elsewhere }

func (e Charged) trees(treeMap) Event { return e }

// MayBeginNextPart reports whether the run is a finished step of a stacked plan that has another after it.
func (s State) MayBeginNextPart() bool {
	part := s.Part()
	done := s.Status == StatusReady || s.Status == StatusAccepted || s.Status == StatusLanded
	return part != nil && !part.Last() && done
}
