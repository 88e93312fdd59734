package history

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/store/journal"
)

// callerHistory is how many of the newest runs are searched for a caller's.
const callerHistory = 200

// StatusFor is Status for another program, such as an MCP host. Another caller's run reads exactly
// as one that does not exist, and nothing that the vault keeps is quoted.
func (svc *Service) StatusFor(ctx context.Context, caller, id string) (*report.Report, error) {
	missing := fault.New(fault.RunNotFound, "you started no run with that id").Then("landrail list --all")
	if !journal.RunIndex.Has(id) {
		return nil, missing
	}
	state, err := svc.Load(ctx, id)
	if fault.Is(err, fault.RunNotFound) || err == nil && state.Terms.Caller != caller {
		return nil, missing
	} else if err != nil {
		return nil, err
	}
	report := svc.Report(state)
	if state.Terms.Sealed {
		for i := range report.Checks {
			report.Checks[i].Output, report.Checks[i].Screenshots = "", nil
		}
	}
	return svc.withQuestions(ctx, report)
}

// ListFor returns a caller's recent runs, newest first.
func (svc *Service) ListFor(ctx context.Context, caller string) ([]journal.Summary, error) {
	runs, err := svc.List(ctx, true, callerHistory)
	if err != nil {
		return nil, err
	}
	own := []journal.Summary{}
	for _, run := range runs {
		state, err := svc.Load(ctx, run.ID)
		if err != nil {
			return nil, err
		}
		run.Status = string(state.Status)
		if state.Terms.Caller == caller { // a team's run may just have moved on
			own = append(own, run)
		}
	}
	return own, nil
}

// An Update is one line of a run's history.
type Update struct {
	At   time.Time
	Text string
	// Asks means that the line is a question to the person.
	Asks bool
}

// Updates returns a run's history, oldest first. Unlike a Timeline it only
// grows at its end, so a count of lines is a cursor.
func (svc *Service) Updates(ctx context.Context, id string) (updates []Update, err error) {
	if id, err = svc.RunID(ctx, id); err != nil {
		return nil, err
	}
	// A question asked between the two reads would later appear before lines that were already given.
	for {
		questions, err := svc.Engine().Questions(ctx, id)
		if err != nil {
			return nil, err
		}
		if updates, err = svc.updatesAmong(ctx, id, questions); err != nil {
			return nil, err
		}
		if now, err := svc.Engine().Questions(ctx, id); err != nil || len(now) == len(questions) {
			return updates, err
		}
	}
}

func (svc *Service) updatesAmong(
	ctx context.Context,
	id string,
	questions []journal.Question,
) (updates []Update, err error) {
	var pending string
	var begun run.Step
	err = svc.Engine().Replay(ctx, id, func(at time.Time, event run.Event, state run.State) {
		what, _, detail := report.DescribeDecision(event, state)
		if began, ok := event.(run.Began); ok {
			begun = began.Step
			pending = strings.TrimSpace(began.Step.Label() + " " + began.Step.Agent)
			what, detail = pending, "began"
		} else if what == "" && pending != "" && !run.WithinStep(event) {
			outcome, judged := report.StepOutcome(begun, event, state)
			what, detail, pending = pending, "ended", ""
			if judged && !outcome.OK {
				detail = "did not pass"
			}
			detail = strings.TrimSuffix(detail+"; "+outcome.Detail, "; ")
		}
		if what != "" {
			updates = append(updates, Update{At: at, Text: strings.TrimSuffix(what+": "+detail, ": ")})
		}
	})
	for _, q := range questions {
		before := slices.IndexFunc(updates, func(u Update) bool { return u.At.After(q.Asked) })
		if before < 0 {
			before = len(updates)
		}
		updates = slices.Insert(
			updates,
			before,
			Update{At: q.Asked, Text: q.ID + ": " + report.DescribeQuestion(q), Asks: true},
		)
	}
	return updates, err
}

// StatusHere is StatusFor within this repository. It also says when the run last changed.
func (svc *Service) StatusHere(
	ctx context.Context,
	caller, id string,
) (report *report.Report, updated time.Time, err error) {
	if report, err = svc.StatusFor(ctx, caller, id); err != nil {
		return nil, updated, err
	}
	if root, _, _ := svc.Root(); report.Repository != root {
		return nil, updated, fault.New(fault.RunNotFound, "that run belongs to another repository").
			Then("landrail list")
	}
	err = svc.Engine().Replay(ctx, id, func(at time.Time, _ run.Event, _ run.State) { updated = at })
	return report, updated, err
}

// Folders returns the repository's root, or "", and the other folders that are the user's own.
func (svc *Service) Folders() (root string, others []string) {
	root, _, _ = svc.Root()
	return root, []string{svc.Dir(), svc.Env().Get("HOME"), svc.Paths().Config, svc.Paths().State, svc.Paths().Cache}
}
