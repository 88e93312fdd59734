package runview

import (
	"fmt"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
)

// frameLines are those around a page: the heading, the tabs, the rule and the keys.
const frameLines = 4

var tabNames = [tabs]string{"summary", "diff", "checks", "timeline", "plan", "activity"}

// View draws the run, with a heading and its own keys, but not its owner's.
func (m *Model) View() string {
	lines := make([]line, max(m.height, frameLines))
	lines[0], lines[1], lines[2], lines[len(lines)-1] = m.heading(), m.tabBar(), m.rule(), m.keys()
	copy(lines[3:len(lines)-1], m.pages[m.tab].window())
	drawn := make([]string, m.height)
	for i := range drawn {
		drawn[i] = lines[i].cut(m.width).render(m.colour)
	}
	return strings.Join(drawn, "\n")
}

func (m *Model) heading() line {
	heading, r := line{{text: "#" + safetext.Line(m.id) + " ", style: bold}}, m.run.report
	if r == nil {
		return heading
	}
	state := span{text: m.summary.State, style: severityStyles[m.summary.Severity].strong()}
	heading = append(heading, state)
	if word := m.summary.Assurance; word != "" {
		heading = append(
			heading,
			span{text: "  " + string(word), style: severityStyles[report.AssuranceSeverity(word)]},
		)
	}
	heading = append(heading, span{text: "  " + m.title})
	if r.Candidate == nil {
		return heading
	}
	return spread(heading, line{{text: m.summary.Size}}, m.width)
}

func (m *Model) tabBar() (bar line) {
	for i, name := range tabNames {
		if tab(i) == m.tab {
			bar = append(bar, span{text: fmt.Sprintf("[%d %s]", i+1, name), style: style{bold: true, reverse: true}})
		} else {
			bar = append(bar, span{text: fmt.Sprintf(" %d ", i+1), style: faint}, span{text: name + " "})
		}
	}
	return bar
}

// rule says what must not scroll away: a fault, or which diff and file this is.
func (m *Model) rule() line {
	var says line
	switch {
	case m.err != nil:
		says = line{{text: safetext.Line(m.err.Error()), style: red}}
	case m.notice != "":
		says = line{{text: safetext.Line(m.notice), style: yellow.strong()}}
	case m.tab == diffTab && m.diff != nil:
		says = m.whereInDiff()
	}
	if says != nil {
		says = slices.Concat(line{{text: "── ", style: faint}}, says, line{blank(1)})
	}
	return append(says, span{text: strings.Repeat("─", max(0, m.width-says.width())), style: faint})
}

func (m *Model) whereInDiff() line {
	where := line{{text: "the whole change"}}
	if m.since {
		where = line{{text: "only " + m.run.look.Describe(m.run.report), style: cyan.strong()}}
	}
	if top := m.pages[diffTab].top.row; top < len(m.diff.all) && m.diff.all[top].file >= 0 {
		file := m.diff.all[top].file
		where = append(
			where,
			span{text: fmt.Sprintf(" · file %d/%d ", file+1, len(m.diff.files)), style: faint},
			span{text: revealName(m.diff.files[file].path)},
		)
	}
	return where
}

func (m *Model) keys() line {
	keys := []string{"tab page", "↑↓ space scroll"}
	if m.tab == diffTab {
		keys = append(keys, "[ ] file")
	}
	if r := m.run.report; r != nil && len(r.Findings()) > 0 {
		keys = append(keys, "{ } "+run.Count(len(r.Findings()), "finding", "findings"))
	}
	switch {
	case m.since && m.tab == diffTab:
		keys = append(keys, "v whole change")
	case m.run.look != nil:
		keys = append(keys, "v since last look")
	}
	if m.Picking() {
		keys = []string{pickKeys}
	}
	scrolled := ""
	switch page := &m.pages[m.tab]; {
	case page.atEnd():
	case m.tab == summaryTab:
		scrolled = "more ↓"
	default:
		scrolled = fmt.Sprintf("%d%% ↓", 100*page.top.row/page.rows())
	}
	return spread(line{{text: strings.Join(keys, "  "), style: faint}}, line{{text: scrolled, style: bold}}, m.width)
}

// spread puts two lines at the two edges, and cuts the left one if need be.
func spread(left, right line, width int) line {
	return slices.Concat(left.pad(max(width/3, width-right.width()-2)), line{blank(2)}, right)
}
