// Package runview shows one run in the terminal interface. It only navigates:
// every key that acts belongs to its owner.
//
// It takes tab, shift+tab, 1 to 6, d, v, j, k, g, G, space, the arrows, pgup,
// pgdown, home, end, [ ] { and }.
package runview

import (
	"context"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/landrail/landrail/internal/app"
	"github.com/landrail/landrail/internal/app/review"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
)

type tab int

const (
	summaryTab tab = iota
	diffTab
	checksTab
	timelineTab
	planTab
	activityTab
	tabs
)

// A Model is the view of one run. It reads the run itself, in commands, so its
// owner must run each command, and pass on every message that it does not know.
type Model struct {
	ctx    context.Context
	open   func() *app.App
	id     string
	colour bool

	width, height int
	tab           tab
	pages         [tabs]pager
	notice        string // until the next key

	run            snapshot
	summary        report.Summary
	title          string
	err            error // of the last read of the run
	requests       [readKinds]int
	reading, stale bool

	since       bool     // the diff starts at the last look, and not at the base
	requested   treePair // of the patch that is shown or on its way
	diff        *diff    // nil until that patch has come
	sheet       review.Sheet
	pendingJump string
	jumped      jumpTarget
	seen        string // the last tree that was recorded as looked at
}

type treePair struct{ from, to string }

// New returns the view of run id, which is empty until Refresh has been run.
// Each read calls open for an App of its own, and closes it.
func New(ctx context.Context, open func() *app.App, id string, colour bool) *Model {
	return &Model{ctx: ctx, open: open, id: id, colour: colour}
}

// SetSize gives the view its cells. View fills exactly that many lines.
func (m *Model) SetSize(width, height int) {
	width, height = max(0, width), max(0, height)
	if width == m.width && height == m.height {
		return
	}
	m.width, m.height = width, height
	for i := range m.pages {
		m.pages[i].resize(width, max(1, height-frameLines))
	}
	if m.run.report != nil {
		m.pages[summaryTab].show(summaryPage(m.run, m.summary, width))
	}
}

// Update takes a key or the result of a read.
func (m *Model) Update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case answer:
		if msg.to == m && msg.request == m.requests[msg.kind] {
			return msg.apply()
		}
	case tea.KeyPressMsg:
		return m.press(msg.String())
	}
	return nil
}

// ID returns the run's id.
func (m *Model) ID() string { return m.id }

// Report is the run as it is on screen, or nil before the first read.
func (m *Model) Report() *report.Report { return m.run.report }

// Tree is the candidate that is on screen, or "". No page ever shows another's diff.
func (m *Model) Tree() string {
	if m.run.report == nil || m.run.report.Candidate == nil {
		return ""
	}
	return m.run.report.Candidate.Tree
}

// setRun shows a run as it now stands.
func (m *Model) setRun(current snapshot) {
	if shown := m.Tree(); shown != "" && shown != current.report.Tree() {
		m.notice = "the candidate has changed; it was tree " + run.Short(shown)
		m.pages[checksTab].show(prose{})
	}
	first, _, _ := strings.Cut(strings.TrimSpace(current.report.Goal), "\n")
	m.run = current
	m.summary = report.Summarize(current.report, report.SummaryOptions{Full: true, OutputLines: outputLines})
	m.title = safetext.Line(first)
	m.since = m.since && current.look != nil
	m.pages[summaryTab].show(summaryPage(current, m.summary, m.width))
	m.pages[timelineTab].show(timeline(current.timeline, true))
	m.pages[planTab].show(planPage(current.report.Plan))
	m.dropStalePatch()
	if m.diff != nil && !slices.Equal(m.diff.findings, current.report.Findings()) {
		m.showPatch(m.diff.patch)
	}
}

// trees are those between which the diff should be.
func (m *Model) trees() treePair {
	if m.since {
		return treePair{from: m.run.look.From(), to: m.run.report.Tree()}
	}
	return treePair{from: m.run.report.Base.Tree, to: m.run.report.Tree()}
}

// dropStalePatch forgets a patch of other trees, also one that is still on its way.
func (m *Model) dropStalePatch() {
	if m.requested != m.trees() {
		m.requests[patchRead]++
		m.requested, m.diff = treePair{}, nil
		m.pages[diffTab].show(remark("Reading the diff…"))
		m.pages[diffTab].top = position{}
	}
}

func (m *Model) showPatch(p *patch) {
	shown := m.diff
	m.diff, m.jumped = newDiff(p, m.run.report.Findings()).withComments(m.comments()), jumpTarget{row: -1}
	if shown != nil && slices.Equal(shown.all, m.diff.all) { // otherwise the cursor would be on another row
		m.diff.pick = shown.pick
	}
	if m.diff.rows() == 0 {
		m.pages[diffTab].show(remark("No change."))
	} else {
		m.pages[diffTab].show(m.diff)
	}
	if key := m.pendingJump; key != "" {
		m.pendingJump = ""
		m.jump(key)
	}
}
