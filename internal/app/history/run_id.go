package history

import (
	"context"
	"slices"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/store/journal"
)

// A Verb is a command that changes a run, and that may be given no run's number.
type Verb string

// The verbs.
const (
	VerbAccept Verb = "accept"
	VerbAllow  Verb = "allow"
	VerbReject Verb = "reject"
	VerbLand   Verb = "land"
	VerbResume Verb = "resume"
	VerbStop   Verb = "stop"
)

// couldMean reports whether a person who gives the verb may have this run in mind.
func (v Verb) couldMean(summary journal.Summary) bool {
	switch status := run.Status(summary.Status); {
	case summary.Archived:
		return false
	case v == VerbStop:
		return status.AtWork()
	case v == VerbAllow:
		return status == run.StatusWaiting
	case v == VerbResume:
		return status == run.StatusStopped || status == run.StatusFailed || status == run.StatusWaiting
	}
	return summary.Kind == string(run.KindChange)
}

// NamedRun returns the run that a verb is for: id, or else the latest of this
// repository, unless another could be meant. A shell reads `accept #1` as
// `accept`, so the latest must never be a guess. With wholeRace, the latest
// run's rivals are meant too.
func (svc *Service) NamedRun(ctx context.Context, id string, verb Verb, wholeRace bool) (string, error) {
	if id != "" {
		return id, nil
	}
	latest, err := svc.Load(ctx, "")
	if err != nil {
		return "", err
	}
	var unfinished []string
	for _, status := range run.Unfinished {
		unfinished = append(unfinished, string(status))
	}
	runs, err := svc.Engine().List(ctx, journal.Filter{Root: latest.Terms.Root, Statuses: unfinished})
	if err != nil {
		return "", err
	}
	var meant []string
	ambiguous := false
	for _, run := range runs {
		if verb.couldMean(run) {
			meant = append(meant, run.ID)
			ambiguous = ambiguous || run.ID != latest.Run && (!wholeRace || !slices.Contains(latest.Terms.Race, run.ID))
		}
	}
	if !ambiguous {
		return latest.Run, nil
	}
	next := meant[0]
	if slices.Contains(meant, latest.Run) {
		next = latest.Run // the best of a race
	} else {
		meant = slices.Insert(meant, 0, latest.Run)
	}
	return "", fault.New(fault.AmbiguousRun, "more than one run could be meant (%s), so name the one to %s. "+
		"Write its number without #, which starts a comment in a shell", run.Some(meant), verb).
		Then("landrail %s %s", verb, next)
}
