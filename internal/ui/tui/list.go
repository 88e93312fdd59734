package tui

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/landrail/landrail/internal/app"
	"github.com/landrail/landrail/internal/app/history"
	"github.com/landrail/landrail/internal/app/inbox"
	"github.com/landrail/landrail/internal/app/tasks"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/store/journal"
)

type tab int

const (
	inboxTab tab = iota
	runningTab
	historyTab
	tabCount
)

// historyPage is how many more runs are read each time the cursor reaches the last.
const historyPage = 100

type historyQuery struct {
	search   string
	archived bool
	limit    int
}

// A row is an item of the inbox, a run or a workflow.
type row struct {
	id, run, kind, title, repository string
	since                            time.Time

	item    *inbox.Item
	summary *journal.Summary
}

func (r row) isRun() bool { return r.id != "" && r.id == r.run }

func itemRows(items []inbox.Item) (rows []row) {
	for _, item := range items {
		rows = append(
			rows,
			row{
				id:         item.ID,
				run:        item.Run,
				kind:       string(item.Kind),
				title:      item.Title,
				repository: item.Repository,
				since:      item.Since,
				item:       &item,
				summary:    nil,
			},
		)
	}
	return rows
}

func runRows(runs []journal.Summary) (rows []row) {
	for _, summary := range runs {
		r := row{
			id:         summary.ID,
			run:        summary.ID,
			kind:       summary.Status,
			title:      summary.Title,
			repository: summary.Root,
			since:      summary.Updated,
			item:       nil,
			summary:    &summary,
		}
		if tasks.IsWorkflow(summary.ID) {
			r.run = ""
		} else if summary.Kind == string(run.KindQuestion) && summary.Status == string(run.StatusReady) {
			r.kind = "answered"
		}
		rows = append(rows, r)
	}
	return rows
}

// withStopped puts each stopped workflow above the first unpinned run that changed before it.
func withStopped(history []row, workflows []inbox.Item) []row {
	for _, w := range itemRows(workflows) {
		w.kind = string(run.StatusStopped)
		at := slices.IndexFunc(
			history,
			func(r row) bool { return r.isRun() && !r.summary.Pinned && r.since.Before(w.since) },
		)
		if at < 0 {
			at = len(history)
		}
		history = slices.Insert(history, at, w)
	}
	return history
}

type list struct {
	rows   []row
	cursor int
}

// selected is the zero row if there is none.
func (l *list) selected() row {
	if l.cursor < len(l.rows) {
		return l.rows[l.cursor]
	}
	return row{}
}

func (l *list) move(by int) { l.cursor = max(0, min(l.cursor+by, len(l.rows)-1)) }

func (l *list) find(id string) int {
	return slices.IndexFunc(l.rows, func(r row) bool { return r.id == id })
}

// replace keeps the cursor on its row, wherever that goes.
func (l *list) replace(rows []row) {
	id := l.selected().id
	l.rows = rows
	if i := l.find(id); i >= 0 {
		l.cursor = i
	}
	l.move(0)
}

func (l *list) lines(width, height int) (lines []string) {
	first := max(0, min(l.cursor-height/2, len(l.rows)-height))
	shown := l.rows[first:min(first+height, len(l.rows))]
	var idWidth, placeWidth int
	for _, r := range shown {
		idWidth = max(idWidth, len(r.label()))
		placeWidth = max(placeWidth, min(ansi.StringWidth(r.place()), width/5))
	}
	for i, r := range shown {
		id, kind := fit(r.label(), idWidth), fit(safetext.Line(r.kind), 10)
		title := fit(r.assurance()+r.mark()+safetext.Line(r.title), width-idWidth-placeWidth-22)
		end := fit(r.place(), placeWidth) + fmt.Sprintf(" %3s ", age(r.since))
		if first+i == l.cursor {
			lines = append(lines, reverse("> "+id+"  "+kind+" "+title+"  "+end))
		} else {
			lines = append(lines, "  "+id+"  "+paint(kindColour(r.kind), kind)+" "+title+"  "+faint(end))
		}
	}
	return lines
}

// label is short: the detail has the item's own id.
func (r row) label() string {
	if r.run != "" {
		return "#" + r.run
	}
	return fmt.Sprintf("%.5s", r.id)
}

func (r row) place() string { return safetext.Line(filepath.Base(cmp.Or(r.repository, "-"))) }

// assurance returns the row's word as a column before the title, or "" if it has none.
func (r row) assurance() string {
	var word string
	if r.item != nil {
		word = string(r.item.Assurance)
	} else if r.summary != nil {
		word = r.summary.Assurance
	}
	if word == "" {
		return ""
	}
	return fmt.Sprintf("%-9s", word)
}

func (r row) mark() string {
	switch {
	case r.item != nil && len(r.item.Flags) > 0:
		return strings.Repeat("!", min(len(r.item.Flags), 3)) + " "
	case r.summary != nil && r.summary.Pinned:
		return "* "
	}
	return ""
}

func age(since time.Time) string {
	switch d := time.Since(since); {
	case d < time.Minute:
		return "now"
	case d < time.Hour:
		return fmt.Sprintf("%dm", d/time.Minute)
	case d < 48*time.Hour:
		return fmt.Sprintf("%dh", d/time.Hour)
	case d < 100*24*time.Hour:
		return fmt.Sprintf("%dd", d/(24*time.Hour))
	default:
		return fmt.Sprintf("%dw", min(d/(7*24*time.Hour), 99))
	}
}

// reading lets one read of the lists run at a time.
type reading struct {
	busy, again, once bool
	// failures has each list's own, so that one damaged run does not hide the rest.
	failures [tabCount]error
}

// A snapshot is the three lists at one time.
type snapshot struct {
	rows     [tabCount][]row
	failures [tabCount]error
}

func (m *model) refresh() tea.Cmd {
	if m.read.busy {
		m.read.again = true
		return nil
	}
	m.read.busy = true
	query := history.Query{Search: m.query.search, Archived: m.query.archived, Limit: m.query.limit}
	lists := func() tea.Msg {
		var s snapshot
		err := m.with(m.Dir, func(a *app.App) error {
			items, inboxErr := a.Inbox.Outline(m.ctx)
			running, runningErr := a.History.AtWork(m.ctx)
			history, historyErr := a.History.Search(m.ctx, query)
			stopped, stoppedErr := a.Inbox.StoppedWorkflows(m.ctx, query)
			s = snapshot{
				rows:     [...][]row{itemRows(items), runRows(running), withStopped(runRows(history), stopped)},
				failures: [...]error{inboxErr, runningErr, cmp.Or(historyErr, stoppedErr)},
			}
			return nil
		})
		if err != nil {
			s.failures = [...]error{err, err, err}
		}
		return s
	}
	if m.run != nil {
		return tea.Batch(lists, m.run.Refresh())
	}
	return lists
}

func (m *model) take(s snapshot) tea.Cmd {
	again := m.read.again
	m.read = reading{once: true, failures: s.failures}
	for t, rows := range s.rows {
		if l := &m.lists[t]; tab(t) != m.tab && l.cursor == 0 {
			l.rows = rows // no row of this list has been selected yet
		} else {
			l.replace(rows)
		}
	}
	m.atWork.Store(len(s.rows[runningTab]) > 0)
	m.detail.stale = true
	if again {
		return m.refresh()
	}
	return nil
}
