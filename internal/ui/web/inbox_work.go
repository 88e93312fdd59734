package web

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/landrail/landrail/internal/app/tasks"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/store/journal"
)

// activityLines is how much of the end of a run's log the inbox shows.
const activityLines = 5

// An inboxWork is a run or a workflow that is running or queued.
type inboxWork struct {
	journal.Summary
	// Report is nil for a workflow.
	Report *report.Report
	// State is the state and the step.
	State    string
	Rows     []report.Row
	Activity string
}

func (l *inboxLists) readWork(r *request) error {
	all, err := r.app.History.AtWork(r.ctx)
	if err != nil {
		return err
	}
	// "running" sorts after "queued", and belongs on top.
	slices.SortStableFunc(all, func(a, b journal.Summary) int { return cmp.Compare(b.Status, a.Status) })
	all, l.WorkPages = inboxPage(r, "work", all, workPerPage)
	l.WorkPages.Label = "Pages of the work in progress"
	for _, summary := range all {
		work := inboxWork{Summary: summary, State: summary.Status}
		if !tasks.IsWorkflow(summary.ID) {
			if err := work.readRun(r); err != nil {
				return err
			}
		}
		l.Work = append(l.Work, work)
	}
	return nil
}

func (w *inboxWork) readRun(r *request) (err error) {
	if w.Report, err = r.app.History.Status(r.ctx, w.ID); err != nil {
		return err
	}
	summary := report.Summarize(w.Report, report.SummaryOptions{})
	w.State, w.Rows = summary.State, summary.Only(report.TopicProgress)
	if len(w.Report.Questions) > 0 {
		w.Rows = append(w.Rows, report.Row{Severity: report.Warning, Lead: "!", Text: "It waits for your answer."})
	}
	if w.Report.State != run.StatusRunning {
		return nil
	}
	if w.Activity, err = r.app.History.Activity(w.ID, activityLines); err != nil {
		w.Activity = "the log cannot be read: " + fault.From(err).Message
	}
	return nil
}

// Name is what the page calls the work.
func (w inboxWork) Name() string {
	if w.Report != nil {
		return "#" + w.ID
	}
	return w.ID
}

// Place is the repository's own name.
func (w inboxWork) Place() string { return filepath.Base(w.Root) }

// Spend is what a run has used.
func (w inboxWork) Spend() string { return report.SpendLine(w.Report.Spend) }

// MaySteer reports whether the work has an implementer.
func (w inboxWork) MaySteer() bool { return w.Report != nil && w.Report.Kind == run.KindChange }
