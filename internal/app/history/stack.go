package history

import (
	"context"
	"slices"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/store/journal"
)

// newer lists the runs of a repository that began after the run id, oldest first. With no statuses it lists all.
func (svc *Service) newer(ctx context.Context, root, id string, statuses []run.Status) ([]journal.Summary, error) {
	filter := journal.Filter{Root: root, After: id}
	for _, status := range statuses {
		filter.Statuses = append(filter.Statuses, string(status))
	}
	summaries, err := svc.Engine().Journal.Runs(ctx, filter)
	slices.Reverse(summaries)
	return summaries, err
}

// Above reads the unfinished runs that stand on s, directly or not. Each comes after the one that it stands on.
func (svc *Service) Above(ctx context.Context, s run.State) (above []run.State, err error) {
	newer, err := svc.newer(ctx, s.Terms.Root, s.Run, run.Unfinished)
	if err != nil {
		return nil, err
	}
	briefs, err := svc.Briefs(ctx, newer)
	if err != nil {
		return nil, err
	}
	carriers := map[string]bool{s.Run: true}
	for _, summary := range newer {
		if !carriers[briefs[summary.ID].On] {
			continue
		}
		other, err := svc.Engine().Load(ctx, summary.ID)
		if err != nil {
			return nil, err
		}
		carriers[other.Run] = true
		above = append(above, other)
	}
	return above, nil
}

// Parts reads every run of the stacked plan that s belongs to, in the order of the steps.
func (svc *Service) Parts(ctx context.Context, s run.State) ([]run.State, error) {
	first, err := svc.Engine().Load(ctx, s.Part().First)
	if err != nil {
		return nil, err
	}
	newer, err := svc.newer(ctx, s.Terms.Root, first.Run, nil)
	parts := []run.State{first}
	for _, summary := range newer {
		other, err := svc.Engine().Load(ctx, summary.ID)
		if err != nil {
			return parts[:1], err
		}
		if other.Terms.Part != nil && other.Terms.Part.First == first.Run {
			parts = append(parts, other)
		}
	}
	return parts, err
}

// WithStack adds to a run's report the stack that it is in, and replaces a next command that the stack would refuse.
func (svc *Service) WithStack(ctx context.Context, s run.State, result *report.Report) *report.Report {
	if s.Terms.Kind != run.KindChange {
		return result
	}
	ctx = context.WithoutCancel(ctx)
	stack := []run.State{s}
	for stack[0].Terms.On != "" {
		lower, err := svc.Engine().Load(ctx, stack[0].Terms.On)
		if err != nil {
			result.Warnings = append(
				slices.Clone(result.Warnings),
				"its stack cannot be read: "+fault.From(err).Message,
			)
			return result
		}
		stack = slices.Insert(stack, 0, lower)
	}
	above, _ := svc.Above(ctx, s) // a damaged run must not hide this one
	result.SetStack(s, append(stack, above...))
	if part := s.Part(); part != nil {
		if parts, err := svc.Parts(ctx, s); err == nil {
			result.SetParts(*part, parts)
		}
	}
	return result
}
