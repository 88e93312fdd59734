package app

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/store/journal"
)

// callerHistory is how many of the newest runs are searched for a caller's.
const callerHistory = 200

// StatusFor is Status for a door. Another caller's run reads exactly as one
// that does not exist, and nothing that the vault keeps is quoted.
func (a *App) StatusFor(ctx context.Context, caller, id string) (*report.Report, error) {
	missing := fault.New(fault.RunNotFound, "you started no run with that id").Then("landrail list --all")
	if !journal.RunIndex.Has(id) {
		return nil, missing
	}
	state, err := a.load(ctx, id)
	if fault.Is(err, fault.RunNotFound) || err == nil && state.Terms.Caller != caller {
		return nil, missing
	} else if err != nil {
		return nil, err
	}
	report := a.report(state)
	if state.Terms.Sealed {
		for i := range report.Checks {
			report.Checks[i].Output, report.Checks[i].Screenshots = "", nil
		}
	}
	return a.withQuestions(ctx, report)
}

// ListFor returns a caller's recent runs, newest first.
func (a *App) ListFor(ctx context.Context, caller string) ([]journal.Summary, error) {
	runs, err := a.List(ctx, true, callerHistory)
	if err != nil {
		return nil, err
	}
	own := []journal.Summary{}
	for _, run := range runs {
		state, err := a.load(ctx, run.ID)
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
func (a *App) Updates(ctx context.Context, id string) (updates []Update, err error) {
	if id, err = a.runID(ctx, id); err != nil {
		return nil, err
	}
	// A question asked between the two reads would later appear before lines that were already given.
	for {
		questions, err := a.engine.Questions(ctx, id)
		if err != nil {
			return nil, err
		}
		if updates, err = a.updatesAmong(ctx, id, questions); err != nil {
			return nil, err
		}
		if now, err := a.engine.Questions(ctx, id); err != nil || len(now) == len(questions) {
			return updates, err
		}
	}
}

func (a *App) updatesAmong(ctx context.Context, id string, questions []journal.Question) (updates []Update, err error) {
	pending := ""
	err = a.engine.Replay(ctx, id, func(at time.Time, event run.Event, state run.State) {
		what, _, detail := report.DescribeDecision(event, state)
		if began, ok := event.(run.Began); ok {
			pending = strings.TrimSpace(began.Step.Label() + " " + began.Step.Agent)
			what, detail = pending, "began"
		} else if what == "" && pending != "" {
			ok, outcome, judged := report.DescribeOutcome(event)
			what, detail, pending = pending, "ended", ""
			if judged && !ok {
				detail = "did not pass"
			}
			detail = strings.TrimSuffix(detail+"; "+outcome, "; ")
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

// keepScope refuses a caller's scope that may reach beyond the repository's.
func (r RunRequest) keepScope(configured []string) error {
	if r.Caller == "" || len(configured) == 0 {
		return nil
	}
	for _, pattern := range r.Scope {
		if !slices.ContainsFunc(configured, func(outer string) bool { return globWithin(outer, pattern) }) {
			return fault.New(fault.NotPermitted, "the scope %q is not within the repository's, %q", pattern, configured).
				Then("landrail run --scope GLOB GOAL")
		}
	}
	return nil
}

// globWithin reports whether inner is outer, or lies in a folder that outer covers whole.
func globWithin(outer, inner string) bool {
	outer, inner = strings.TrimPrefix(outer, "./"), strings.TrimPrefix(inner, "./")
	folder, whole := strings.CutSuffix(outer, "/**")
	if !whole {
		folder, whole = strings.TrimSuffix(outer, "/"), !strings.ContainsAny(outer, `*?[{\`)
	}
	return inner == outer || outer == "**" || whole && strings.HasPrefix(inner, folder+"/")
}

// keepBudget refuses a caller's budget that exceeds the user's.
func (r RunRequest) keepBudget(asked, users config.Budget) error {
	if r.Caller != "" &&
		(asked.MaxCalls > users.MaxCalls || asked.MaxFixes > users.MaxFixes || asked.MaxCostUSD > users.MaxCostUSD ||
			asked.MaxTime > users.MaxTime || asked.CallTimeout > users.CallTimeout) {
		return fault.New(fault.NotPermitted, "a caller may only lower the user's budget, which has %d calls and $%g", users.MaxCalls, users.MaxCostUSD).
			Then("landrail run --help")
	}
	return nil
}

// Delegated is StatusFor within this repository. It also says when the run last changed.
func (a *App) Delegated(ctx context.Context, caller, id string) (report *report.Report, updated time.Time, err error) {
	if report, err = a.StatusFor(ctx, caller, id); err != nil {
		return nil, updated, err
	}
	if root, _, _ := a.root(); report.Repository != root {
		return nil, updated, fault.New(fault.RunNotFound, "that run belongs to another repository").
			Then("landrail list")
	}
	err = a.engine.Replay(ctx, id, func(at time.Time, _ run.Event, _ run.State) { updated = at })
	return report, updated, err
}

// Folders returns the repository's root, or "", and the other folders that are the user's own.
func (a *App) Folders() (root string, others []string) {
	root, _, _ = a.root()
	return root, []string{a.dir, a.env.Get("HOME"), a.paths.Config, a.paths.State, a.paths.Cache}
}
