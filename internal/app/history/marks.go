package history

import (
	"context"
	"strings"
	"unicode/utf8"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/store/journal"
)

// nameLength bounds a run's name, in characters.
const nameLength = 120

// Rename gives a run the name that lists show. With "" they show its goal again.
func (svc *Service) Rename(ctx context.Context, id, name string) error {
	return svc.Mark(ctx, journal.Marks{Name: &name}, id)
}

// Pin keeps a run at the top of the history, or lets it go.
func (svc *Service) Pin(ctx context.Context, id string, pinned bool) error {
	return svc.Mark(ctx, journal.Marks{Pinned: &pinned}, id)
}

// Archive takes a run out of the history, or brings it back. One that is at
// work or waits for a decision is refused.
func (svc *Service) Archive(ctx context.Context, id string, archived bool) error {
	return svc.Mark(ctx, journal.Marks{Archived: &archived}, id)
}

// Mark renames, pins or archives runs, all or none.
func (svc *Service) Mark(ctx context.Context, marks journal.Marks, ids ...string) error {
	engine, err := svc.OpenEngine(ctx)
	if err != nil {
		return err
	}
	if marks.Name != nil {
		marks.Name = new(strings.TrimSpace(*marks.Name))
	}
	runs := make([]string, len(ids))
	for i, id := range ids {
		if id == "" {
			return fault.New(fault.Usage, "a run's number is empty").Then("landrail list")
		}
		state, err := svc.Load(ctx, id)
		if err != nil {
			return err
		}
		if marks.Archived != nil && *marks.Archived {
			if err := archivable(state); err != nil {
				return err
			}
		}
		if marks.Name != nil {
			if err := svc.checkName(state, *marks.Name); err != nil {
				return err
			}
		}
		runs[i] = state.Run
	}
	return engine.Journal.Mark(ctx, marks, runs...)
}

// archivable refuses to hide work that is still going on.
func archivable(s run.State) error {
	switch {
	case s.Status.AtWork():
		return fault.New(fault.WrongState, "run %s is %s, so it cannot be archived", s.Run, s.Status).
			ThenDo(fault.VerbStop.On(s.Run))
	case s.Status == run.StatusWaiting,
		s.Status == run.StatusAccepted,
		s.Status == run.StatusReady && s.Terms.Kind == run.KindChange:
		return fault.New(fault.WrongState,
			"run %s is %s and needs your decision, so it cannot be archived", s.Run, s.Status).
			ThenDo(fault.VerbStatus.On(s.Run))
	}
	return nil
}

func (svc *Service) checkName(s run.State, name string) error {
	if err := safetext.Check(name); err != nil {
		return fault.New(fault.InvalidInput, "the name: %w", err).Then("landrail mark %s --name NAME", s.Run)
	}
	if strings.ContainsAny(name, "\t\r\n") || utf8.RuneCountInString(name) > nameLength {
		return fault.New(fault.InvalidInput, "a name is one line of at most %d characters, with no tab", nameLength).
			Then("landrail mark %s --name NAME", s.Run)
	}
	user, err := svc.User()
	if err != nil {
		return err
	}
	agents, err := svc.AgentSet(user, s.Terms)
	if err != nil {
		return err
	}
	return agents.RefuseSecret("the name", name)
}
