package web

import (
	"strconv"

	"github.com/landrail/landrail/internal/app/history"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/report"
)

// shownLogBytes is how much of the end of a step's log the page shows.
const shownLogBytes = 256 << 10

type timelinePage struct {
	*report.Report
	Title   string
	Shown   report.Summary
	Totals  []report.Row
	Moments []report.Moment
}

func showTimeline(r *request) error {
	current, err := r.app.History.Status(r.ctx, r.PathValue("id"))
	if err != nil {
		return err
	}
	page := timelinePage{
		Report: current, Shown: report.Summarize(current, report.SummaryOptions{}), Totals: report.Totals(current),
	}
	if page.Title, err = r.app.History.Title(r.ctx, current.ID); err != nil {
		return err
	}
	if page.Moments, err = r.app.History.Timeline(r.ctx, current.ID); err != nil {
		return err
	}
	return r.render(screen{
		Template: "timeline", Title: "Timeline of #" + current.ID, Section: "history",
		Scripts: []string{"history.js"}, Data: page,
	})
}

func showStepLog(r *request) error {
	step, err := strconv.Atoi(r.PathValue("step"))
	if err != nil || step < 1 {
		return errNoSuchPage
	}
	tail := proc.NewTail(shownLogBytes)
	id, err := r.app.History.Logs(r.ctx, r.PathValue("id"), history.LogRequest{Step: step}, tail)
	if err != nil {
		return err
	}
	text := tail.String()
	return r.fragment("timeline-log", struct {
		Run, Text string
		Cut       bool
	}{id, text, len(text) >= shownLogBytes})
}
