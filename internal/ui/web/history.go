package web

import (
	"net/url"
	"path/filepath"
	"slices"
	"time"

	"github.com/landrail/landrail/internal/app/history"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/report/stats"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/store/journal"
)

const (
	historyPageSize = 25
	// historyDays is how far back the plots and the agents' figures look.
	historyDays = 30
)

func (s *Server) historyRoutes() []route {
	return []route{
		{pattern: "GET /history", handle: showHistory},
		{pattern: "GET /history/runs", handle: showHistoryRuns},
		{pattern: "GET /history/agents", handle: showAgentStats},
		{pattern: "GET /runs/{id}/timeline", handle: showTimeline},
		{pattern: "GET /runs/{id}/timeline/{step}", handle: showStepLog},
	}
}

// A historyFilter is one choice of the history's outcomes.
type historyFilter struct {
	Name, Label string
	statuses    []string
}

// Filters lists the choices. A run whose process died is recorded as running, so Open has both states.
func (historyPage) Filters() []historyFilter {
	return []historyFilter{
		{Name: "", Label: "Any outcome"},
		{"open", "Open", []string{"queued", "running", "waiting", "ready", "accepted", "stopped"}},
		{"landed", "Landed", []string{"landed"}},
		{"rejected", "Rejected", []string{"rejected"}},
		{"failed", "Failed", []string{"failed"}},
		{Name: "archived", Label: "Archived"},
	}
}

// A historyPage is one page of the runs that match a search.
type historyPage struct {
	Search, Show, Repository, Before string

	Runs []historyRow
	More bool

	Repositories []string
	// Plots is nil unless this is the first page of all outcomes, which is what they sum up.
	Plots *historyPlots
}

type historyRow struct{ journal.Summary }

// Folder is the last part of the repository's path.
func (r historyRow) Folder() string { return filepath.Base(r.Root) }

// Tone is the class of the state's badge.
func (r historyRow) Tone() string {
	switch run.Status(r.Status) {
	case run.StatusLanded:
		return "good"
	case run.StatusFailed:
		return "bad"
	case run.StatusWaiting, run.StatusStopped:
		return "warning"
	case run.StatusRejected:
		return "neutral"
	default:
		return "accent"
	}
}

// AssuranceSeverity gives the assurance word its colour.
func (r historyRow) AssuranceSeverity() report.Severity {
	return report.AssuranceSeverity(run.Assurance(r.Assurance))
}

// Query is the page's search, for the runs after the one with an id, or for the first ones.
func (p historyPage) Query(before string) string {
	query := url.Values{}
	for name, value := range map[string]string{
		"q": p.Search, "show": p.Show, "repository": p.Repository, "before": before,
	} {
		if value != "" {
			query.Set(name, value)
		}
	}
	return query.Encode()
}

// Newest is the address of the first page.
func (p historyPage) Newest() string { return "/history?" + p.Query("") }

// Older is the address of the next page.
func (p historyPage) Older() string { return "/history?" + p.Query(p.Runs[len(p.Runs)-1].ID) }

func searchHistory(r *request) (page historyPage, err error) {
	page = historyPage{
		Search: r.field("q"), Show: r.field("show"), Repository: r.field("repository"), Before: r.field("before"),
	}
	filters := page.Filters()
	chosen := slices.IndexFunc(filters, func(f historyFilter) bool { return f.Name == page.Show })
	if chosen < 0 {
		return page, fault.New(fault.InvalidInput, "%.40q is not an outcome", page.Show).Then("open the history again")
	}
	found, err := r.app.History.Search(r.ctx, history.Query{
		Search:   page.Search,
		Archived: page.Show == "archived",
		Statuses: filters[chosen].statuses,
		Root:     page.Repository,
		Before:   page.Before,
		Limit:    historyPageSize + 1,
	})
	page.More = len(found) > historyPageSize
	for _, summary := range found[:min(len(found), historyPageSize)] {
		page.Runs = append(page.Runs, historyRow{summary})
	}
	return page, err
}

func showHistory(r *request) error {
	page, err := searchHistory(r)
	if err != nil {
		return err
	}
	if page.Repositories, err = r.app.History.Repositories(r.ctx); err != nil {
		return err
	}
	if page.Search == "" && page.Show == "" && page.Before == "" && len(page.Runs) > 0 {
		trend, err := r.app.History.Trend(r.ctx, page.Repository, historyDays)
		if err != nil {
			return err
		}
		page.Plots = &historyPlots{Trend: trend, Drawn: time.Now()}
	}
	return r.render(screen{
		Template: "history", Title: "History", Section: "history", Scripts: []string{"history.js"}, Data: page,
	})
}

// showHistoryRuns answers a live update, which leaves out the plots because they read many runs.
func showHistoryRuns(r *request) error {
	page, err := searchHistory(r)
	if err != nil {
		return err
	}
	return r.fragment("history-runs", page)
}

func showAgentStats(r *request) error {
	figures, err := r.app.History.Stats(r.ctx, true, time.Now().AddDate(0, 0, -historyDays))
	if err != nil {
		return err
	}
	return r.render(screen{Template: "history-agents", Title: "Agents", Section: "history", Data: struct {
		*stats.Report
		Days int
	}{figures, historyDays}})
}
