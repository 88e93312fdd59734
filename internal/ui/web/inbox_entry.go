package web

import (
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/app/history"
	"github.com/landrail/landrail/internal/app/inbox"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/run/mail"
)

// An inboxEntry is an item with all that the page shows of it.
type inboxEntry struct {
	inbox.Item
	// Shown is the stamp that goes back with an answer.
	Shown string
	// Report and Summary are set if the item is a run.
	Report  *report.Report
	Summary report.Summary
	// Mail has the unread messages of an item of that kind.
	Mail []mail.Message
	// Unsent counts the comments on a plan that are still drafts.
	Unsent int
}

func readInboxEntries(r *request, items []inbox.Item) ([]inboxEntry, error) {
	var ids []string
	for _, item := range items {
		if item.IsRun() {
			ids = append(ids, item.ID)
		}
	}
	glances, err := r.app.History.Glances(r.ctx, ids)
	if err != nil {
		return nil, err
	}
	entries := make([]inboxEntry, len(items))
	for i, item := range items {
		entries[i] = inboxEntry{Item: item, Shown: item.Stamp()}
		switch {
		case item.IsRun():
			entries[i].takeRun(glances[item.ID])
			if entries[i].Kind == inbox.Plan {
				if entries[i].Unsent, err = r.app.Review.Unsent(r.ctx, item.ID); err != nil {
					return nil, err
				}
			}
		case item.Kind == inbox.Mail:
			thread, err := r.app.Runs.Mail(r.ctx, item.Run)
			if err != nil {
				return nil, err
			}
			entries[i].Mail = slices.DeleteFunc(thread, func(m mail.Message) bool {
				return !m.Unread || m.From != mail.Agent
			})
		}
	}
	return entries, nil
}

// takeRun takes every word from the reading that the stamp belongs to.
func (e *inboxEntry) takeRun(glance history.Glance) {
	e.Report, e.Shown = glance.Report, glance.Stamp
	e.Summary = report.Summarize(glance.Report, report.SummaryOptions{})
	e.Kind, e.Choices, e.Assurance = inbox.KindOf(glance.Brief), glance.Choices, glance.Assurance
}

// Key is the id in a form that an element's id can have.
func (e inboxEntry) Key() string { return strings.ReplaceAll(e.ID, "/", "-") }

// Name is what the page calls the item.
func (e inboxEntry) Name() string {
	if e.IsRun() {
		return "#" + e.ID
	}
	return e.ID
}

// Place is the repository's own name.
func (e inboxEntry) Place() string { return filepath.Base(e.Repository) }

// Label names the kind of item.
func (e inboxEntry) Label() string {
	if e.Kind == inbox.Waiver && !e.Report.Waivable {
		return "Halted"
	}
	return map[inbox.Kind]string{
		inbox.Host: "Network", inbox.Permission: "Permission", inbox.Setup: "Set-up", inbox.Allowance: "Allowance",
		inbox.Approval: "Approval", inbox.Workflow: "Workflow", inbox.Failover: "Failover", inbox.Question: "Question",
		inbox.Mail: "Mail", inbox.Memory: "Fact", inbox.Plan: "Plan", inbox.Failure: "Failed", inbox.Waiver: "Waiver",
		inbox.Candidate: "Ready", inbox.Landing: "Accepted",
	}[e.Kind]
}

// Tone is the colour of the label.
func (e inboxEntry) Tone() string {
	switch e.Kind {
	case inbox.Failure:
		return "bad"
	case inbox.Candidate, inbox.Plan, inbox.Question:
		return "accent"
	case inbox.Landing:
		return "good"
	case inbox.Mail, inbox.Memory:
		return "neutral"
	}
	return "warning"
}

// Exact is what a person is to allow, with every hidden character spelled out.
func (inboxEntry) Exact(text string) string {
	var shown strings.Builder
	w := safetext.Visible(&shown)
	_, _ = io.WriteString(w, strings.TrimRight(text, "\n")) // a Builder cannot fail
	_ = w.Close()
	return shown.String()
}

// Rows are the parts of a run's summary that bear on what the item asks. Its own page has the rest.
func (e inboxEntry) Rows() []report.Row {
	switch e.Kind {
	case inbox.Plan:
		rows := report.PlanRows(e.Report.Plan)
		return rows[min(len(rows), 1):] // the page draws the plan itself, and these are the advice
	case inbox.Question, inbox.Failover, inbox.Allowance:
		return e.Summary.Only(report.TopicFault)
	}
	rows := slices.Concat(e.Summary.Problems, e.Summary.Only(report.TopicProgress, report.TopicRace))
	for _, flag := range e.Report.Flags {
		rows = append(rows, report.FlagRow(flag))
	}
	for _, warning := range e.Report.Warnings {
		rows = append(rows, report.Row{Label: "warning", Severity: report.Warning, Text: warning})
	}
	if e.Report.Merge == report.MergeConflict {
		rows = append(rows, report.Prospect{Merge: e.Report.Merge, Conflicts: e.Report.Conflicts}.Rows()...)
	}
	return rows
}

// Spend is what a run has used.
func (e inboxEntry) Spend() string { return report.SpendLine(e.Report.Spend) }

// MayResume reports whether resuming can take the run further.
func (e inboxEntry) MayResume() bool {
	r := e.Report
	return len(r.Choices) == 0 && (r.State == run.StatusStopped || r.State == run.StatusFailed ||
		r.State == run.StatusWaiting && !r.Waivable && r.Code != fault.AnswerNeeded)
}

// NeedsBudget reports whether the run can go on only with higher limits.
func (e inboxEntry) NeedsBudget() bool { return e.Report.Code == fault.BudgetExhausted }

// ChoiceLabel words a choice for its button.
func (e inboxEntry) ChoiceLabel(choice string) string {
	switch choice {
	case run.Stack:
		return "Approve as a stack"
	case run.Switch:
		return "Switch agent"
	case "done", "failed":
		return "Mark as " + choice
	}
	return strings.ToUpper(choice[:1]) + choice[1:]
}

// Size describes the candidate without its tree, which only the review needs.
func (e inboxEntry) Size() string {
	size, _, _ := strings.Cut(e.Summary.Size, "  tree ")
	return size
}
