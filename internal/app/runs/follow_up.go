package runs

import (
	"context"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/engine"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
)

// A FollowUp asks for a run that answers the feedback on another run's pull request.
type FollowUp struct {
	run.FollowUp
	// Of is the run that opened the request. Its checks, scope, implementer and number of reviewers carry over.
	Of           run.State
	Goal, Branch string
	Budget       config.Budget
}

// BeginFollowUp records a follow-up on this machine and holds it. The caller passes it to WorkOn, or releases it.
func (svc *Service) BeginFollowUp(ctx context.Context, up FollowUp) (*engine.Run, error) {
	earlier := up.Of.Terms
	request := Request{
		Goal:   up.Goal,
		Base:   up.Head.Commit,
		Named:  earlier.Named.Name,
		Model:  earlier.Model.Name,
		Effort: earlier.Effort.Level,
		Seal:   earlier.Sealed,
		NoPlan: true,
		Local:  true,
	}
	if up.Merges != "" {
		request.Base = up.Merges
	}
	if names := earlier.Roles.Implementers; len(names) > 0 && request.Named == "" {
		request.Agents = map[agent.Role]string{agent.Implementer: names[0]}
	}
	if earlier.Panel.Size > 0 {
		request.Reviewers = &earlier.Panel.Size
	}
	if earlier.Pack != nil {
		request.Pack = earlier.Pack.Name
	}
	if !earlier.Detected {
		// These only keep detection from running. The checks themselves are carried over below.
		for _, check := range earlier.Checks {
			if check.Kind() == config.ShellCheck {
				request.Checks = append(request.Checks, check.Run)
			}
		}
	}
	draft, err := svc.Propose(ctx, request)
	if err != nil {
		return nil, err
	}
	terms := &draft.Terms
	// What the request's branch holds must not decide how it is checked.
	terms.Checks, terms.Detected, terms.Projects = earlier.Checks, earlier.Detected, earlier.Projects
	terms.Scope, terms.View.Dependencies = earlier.Scope, earlier.View.Dependencies
	terms.Base.Branch, terms.Budget, terms.FollowUp = up.Branch, up.Budget, &up.FollowUp
	frozen, err := svc.freeze(ctx, draft)
	if err != nil {
		return nil, err
	}
	return svc.Engine().Start(ctx, frozen)
}

// WorkOn works on a run that has just begun until it halts, and lets it go.
func (svc *Service) WorkOn(ctx context.Context, begun *engine.Run, options Options) (*report.Report, error) {
	return svc.work(ctx, begun, Change{Name: "follow", Options: options}, func(h *Held) error { return h.drive(ctx) })
}

// Budget returns a budget with the limits in place of its own.
func (l Limits) Budget(budget config.Budget) (config.Budget, error) { return l.over(budget) }
