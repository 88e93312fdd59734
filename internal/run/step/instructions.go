package step

import (
	"context"
	"slices"

	"github.com/landrail/landrail/internal/agent/runner"
	"github.com/landrail/landrail/internal/repo"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/run/guidance"
	"github.com/landrail/landrail/internal/run/prompt"
)

// baseGuidance is what one base tells agents, which a Performer reads once.
type baseGuidance struct {
	base repo.Base
	set  *guidance.Set
}

func (p *Performer) loadGuidance(ctx context.Context, terms run.Terms) (*guidance.Set, error) {
	if p.guidance.set == nil || p.guidance.base != terms.Base {
		set, err := guidance.Load(ctx, p.deps.Repo, terms.Base, terms.View)
		if err != nil {
			return nil, err
		}
		p.guidance = baseGuidance{base: terms.Base, set: set}
	}
	return p.guidance.set, nil
}

// instructions returns the repository's instructions for the pending step's prompt.
func (p *Performer) instructions(ctx context.Context, state run.State) ([]prompt.File, error) {
	set, err := p.loadGuidance(ctx, state.Terms)
	if err != nil {
		return nil, err
	}
	about := slices.Concat([]string{state.Terms.Goal}, state.Notes, state.Terms.Scope)
	for _, file := range state.Candidate.Files {
		about = append(about, file.Path)
	}
	return set.Instructions(about...), nil
}

// addSkills gives the call the base's skills and subagents.
func (p *Performer) addSkills(ctx context.Context, terms run.Terms, call *runner.Call) error {
	set, err := p.loadGuidance(ctx, terms)
	if err != nil {
		return err
	}
	call.HomeFiles = append(call.HomeFiles, set.HomeFiles(call.Profile.Adapter)...)
	return nil
}
