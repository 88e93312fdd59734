package runview

import (
	"fmt"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/landrail/landrail/internal/app"
	"github.com/landrail/landrail/internal/app/history"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/report"
)

const (
	// The most that is held of a patch and of the logs, in bytes.
	patchLimit    = 32 << 20
	activityLimit = 512 << 10
	// activityInterval is how often the logs are read while they are on screen and growing.
	activityInterval = time.Second
)

// A snapshot is a run as it was read.
type snapshot struct {
	report   *report.Report
	timeline []report.Moment
	look     *history.Look
	unsent   int // drafts of comments
}

// A readKind is one kind of read. Only the answer to its latest request counts.
type readKind int

const (
	runRead readKind = iota
	patchRead
	outputsRead
	activityRead
	lookRead
	commentsRead
	readKinds
)

// An answer carries what was read back to the goroutine that owns the model.
type answer struct {
	to      *Model
	kind    readKind
	request int
	apply   func() tea.Cmd
}

// read does something with an App of its own in the background, and hands the result to then.
func read[T any](m *Model, kind readKind, do func(*app.App) (T, error), then func(T, error) tea.Cmd) tea.Cmd {
	m.requests[kind]++
	request := m.requests[kind]
	return func() tea.Msg {
		a := m.open()
		defer a.Close()
		result, err := do(a)
		return answer{to: m, kind: kind, request: request, apply: func() tea.Cmd { return then(result, err) }}
	}
}

// Refresh reads the run: call it at first, and whenever the journal has moved.
func (m *Model) Refresh() tea.Cmd {
	if m.reading { // so that a busy journal can neither pile reads up nor outrun them
		m.stale = true
		return nil
	}
	m.reading, m.stale = true, false
	return read(m, runRead, func(a *app.App) (run snapshot, err error) {
		run.report, err = a.History.Status(m.ctx, m.id)
		if err != nil {
			return run, err
		}
		// MarkSeen reports the same fault, and it must not hide the run.
		run.look, _ = a.History.LastLook(m.ctx, run.report)
		run.unsent, _ = a.Review.Unsent(m.ctx, m.id) // likewise readComments
		run.timeline, err = a.History.Timeline(m.ctx, m.id)
		return run, err
	}, func(run snapshot, err error) tea.Cmd {
		m.reading, m.err = false, err
		if err == nil {
			m.setRun(run)
		}
		if m.stale {
			return tea.Batch(m.readPage(), m.Refresh())
		}
		return m.readPage()
	})
}

// readPage reads what only the page on screen needs.
func (m *Model) readPage() tea.Cmd {
	switch {
	case m.run.report == nil:
	case m.tab == diffTab:
		return tea.Batch(m.readPatch(), m.readComments())
	case m.tab == checksTab:
		return read(m, outputsRead, func(a *app.App) (prose, error) {
			outputs, err := a.History.CheckOutputs(m.ctx, m.id)
			return checksPage(outputs), err
		}, func(page prose, err error) tea.Cmd {
			m.pages[checksTab].show(orFailure(page, err))
			return nil
		})
	case m.tab == activityTab:
		return m.readActivity()
	}
	return nil
}

func (m *Model) readPatch() tea.Cmd {
	trees := m.trees()
	if trees == m.requested {
		return m.markSeen()
	}
	m.requested = trees
	return read(m, patchRead, func(a *app.App) (*patch, error) {
		var text cappedText
		err := a.History.Patch(m.ctx, m.id, trees.from, trees.to, &text)
		p := parsePatch(text.kept.String())
		if text.lost > 0 {
			warning := row{
				kind: remarkRow,
				file: -1,
				text: fmt.Sprintf("the last %d bytes are not shown; `landrail diff %s` has them", text.lost, m.id),
			}
			p.rows = append(append([]row{warning}, p.rows...), warning)
		}
		return p, err
	}, func(p *patch, err error) tea.Cmd {
		if err != nil {
			m.requested = treePair{}
			m.pages[diffTab].show(orFailure(nil, err))
			return nil
		}
		m.showPatch(p)
		return m.markSeen()
	})
}

// markSeen records that the person has seen the candidate's diff, once it is on screen.
func (m *Model) markSeen() tea.Cmd {
	report := m.run.report
	if m.tab != diffTab || m.diff == nil || m.seen == report.Tree() {
		return nil
	}
	m.seen = report.Tree()
	return read(m, lookRead, func(a *app.App) (struct{}, error) {
		return struct{}{}, a.History.MarkSeen(m.ctx, report)
	}, func(_ struct{}, err error) tea.Cmd {
		if err != nil {
			m.notice = "could not record that you have seen this diff: " + err.Error()
		}
		return nil
	})
}

func (m *Model) readActivity() tea.Cmd {
	return read(m, activityRead, func(a *app.App) (prose, error) {
		tail := proc.NewTail(activityLimit)
		_, err := a.History.Logs(m.ctx, m.id, history.LogRequest{}, tail)
		log := tail.String()
		return activityPage(log, len(log) >= activityLimit, m.id), err
	}, func(page prose, err error) tea.Cmd {
		pager := &m.pages[activityTab]
		following := pager.atEnd()
		pager.show(orFailure(page, err))
		if following {
			pager.top = pager.end()
		}
		if !m.run.report.State.AtWork() {
			return nil
		}
		again := answer{to: m, kind: activityRead, request: m.requests[activityRead], apply: m.readPage}
		return tea.Tick(activityInterval, func(time.Time) tea.Msg { return again })
	})
}

func orFailure(page prose, err error) prose {
	if err != nil {
		page = nil
		page.add(line{{text: "✗ ", style: red}}, style{}, err.Error())
	}
	return page
}

// cappedText keeps the first patchLimit bytes, and counts the rest.
type cappedText struct {
	kept strings.Builder
	lost int
}

func (c *cappedText) Write(p []byte) (int, error) {
	room := min(len(p), patchLimit-c.kept.Len())
	c.kept.Write(p[:room])
	c.lost += len(p) - room
	return len(p), nil
}
