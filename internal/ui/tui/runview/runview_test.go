package runview

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/repo"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
)

const samplePatch = `diff --git a/retry.go b/retry.go
index 1111111..2222222 100644
--- a/retry.go
+++ b/retry.go
@@ -10,3 +10,4 @@ func retry() {
 	for {
-		wait(1)
+		wait(2)
+++ not a header
 	}
diff --git "a/\346\227\245 x.txt" "b/\346\227\245 x.txt"
new file mode 100755
--- /dev/null
+++ "b/\346\227\245 x.txt"
@@ -0,0 +1 @@
+日本語
\ No newline at end of file
diff --git a/old name b/a much longer name
similarity index 100%
rename from old name
rename to a much longer name
`

func sample(text string, findings ...agent.Finding) snapshot {
	review := &report.Review{Agent: "rev", Summary: text, Findings: findings}
	return snapshot{
		report: &report.Report{
			ID: "7", State: run.StatusReady, Goal: text, Summary: text, Base: report.Base{Tree: "base"}, Review: review,
			Candidate: &report.Tree{Tree: "one", Files: []repo.Change{{Path: text, Status: "added"}}},
			Checks:    []report.Check{{Command: text, Result: check.Passed, Base: check.Passed}},
			Plan:      &report.Plan{Plan: agent.Plan{Summary: text, Steps: []string{text}}, Agent: text, Advice: review},
		},
		timeline: []report.Moment{{At: time.Unix(0, 0), What: "implement", Agent: "impl", Model: text, Detail: text}},
	}
}

// showing returns a view whose reads have been answered.
func showing(run snapshot, patch string, width, height int, colour bool) *Model {
	m := New(nil, nil, "7", colour) //nolint:staticcheck // no command is run
	m.SetSize(width, height)
	m.setRun(run)
	m.requested = m.trees()
	m.showPatch(parsePatch(patch))
	return m
}

func expect(t *testing.T, m *Model, keys string, patterns ...string) {
	t.Helper()
	for key := range strings.FieldsSeq(keys) {
		m.press(key)
	}
	for _, pattern := range patterns {
		pattern, absent := strings.CutPrefix(pattern, "NOT ")
		if regexp.MustCompile("(?m)"+pattern).MatchString(m.View()) == absent {
			t.Errorf("after %q, %q (absent: %v) in\n%s", keys, pattern, absent, m.View())
		}
	}
}

func TestDoubtsComeFirst(t *testing.T) {
	long := strings.Repeat("all is well ", 500)
	expect(t, showing(sample(long), "", 80, 20, false), "", `─\nwarnings none`)

	current := sample(long, agent.Finding{Severity: "blocker", Path: "a.go", Line: 3, Message: long})
	current.report.Checks[0].Result, current.report.Flags = check.Failed, []run.RiskFlag{{Code: "checks_edited", Message: "Makefile"}}
	for _, width := range []int{80, 200} {
		expect(t, showing(current, "", width, 20, false), "",
			`─\n✗ check failed, but passed before the change: .*\n✗ blocker: a.go:3: .*\nwarnings checks_edited: Makefile`, "NOT warnings none")
	}

	current = sample("x")
	current.report.Review = nil
	expect(t, showing(current, "", 80, 20, false), "", "! unreviewed", "NOT warnings none")
}

func TestFindingsStandBesideTheirLines(t *testing.T) {
	m := showing(sample("x",
		agent.Finding{Severity: "blocker", Path: "./retry.go", Line: 11, Message: "too slow"},
		agent.Finding{Severity: "note", Path: "retry.go", Line: 99, Message: "far"},
		agent.Finding{Severity: "note", Path: "日 x.txt", Line: 1, Message: "wide"},
		agent.Finding{Severity: "note", Path: "other.go", Message: "elsewhere"},
	), samplePatch, 80, 24, false)
	expect(t, m, "d",
		`^▶+ note: other.go: elsewhere\n━━ retry.go  \+2 -1 ━+\n▶+ note: retry.go:99: far \(that line is not in this diff\)`,
		`^ 11 - {9}wait\(1\)\n 11 \+ {9}wait\(2\)\n▶+ blocker: too slow\n 12 \+ \+\+ not a header`,
		`━━ 日 x.txt  \+1 -0  added, executable`, `^  1 \+ 日本語\n▶+ note: wide`, `━━ a much longer name  \+0 -0  renamed from old name`)
}

func TestJumps(t *testing.T) {
	m := showing(sample("x",
		agent.Finding{Severity: "note", Path: "retry.go", Line: 11, Message: "first"},
		agent.Finding{Severity: "note", Path: "日 x.txt", Line: 1, Message: "second"},
	), samplePatch, 80, 8, false)
	expect(t, m, "}", `wait\(2\)\n▶+ note: first`)
	expect(t, m, "}", `日本語\n▶+ note: second`, "NOT first")
	expect(t, m, "}", "no further finding")
	expect(t, m, "{", "note: first")
	expect(t, m, "g ] ]", `file 3/3 a much longer name ─+\n━━ a much`)
	expect(t, m, "[", `file 2/3 日 x.txt`)
	expect(t, m, "G j j", `━━ a much longer name.*\ntab page`)
}

func TestScrollingShowsAllOfALongLine(t *testing.T) {
	long := strings.Repeat("語", 3000) + "\x1b[2J\u202eEND"
	m := showing(sample("x"), "diff --git a/a b/a\n@@ -0,0 +1 @@\n+"+long+"\n", 81, 5, false)
	m.press("d")
	m.press("j")
	var seen strings.Builder
	for !m.pages[diffTab].atEnd() {
		m.press("j")
		_, text, _ := strings.Cut(strings.Split(m.View(), "\n")[3], "+ ")
		seen.WriteString(text)
	}
	if want := strings.Repeat("語", 3000) + `\x1b[2J\u202eEND`; seen.String() != want {
		t.Errorf("saw %d bytes and not %d: %s", seen.Len(), len(want), seen.String())
	}
}

func TestHighlight(t *testing.T) {
	got := highlight(row{kind: added, text: `return "a" + slow // why`, other: `return "a" + fast // why`}, "a.go").render(true)
	for _, want := range []string{"\x1b[32;1mreturn", "\x1b[36m\"a\"", "\x1b[32;7mslow\x1b[m", "\x1b[32;3m// why"} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in %q", want, got)
		}
	}
}

func TestAnotherCandidateDropsTheDiff(t *testing.T) {
	m := showing(sample("x"), samplePatch, 80, 24, false)
	expect(t, m, "d", "retry.go")
	late := answer{m, patchRead, m.requests[patchRead], func() tea.Cmd {
		m.showPatch(parsePatch(samplePatch))
		return nil
	}}
	next := sample("x")
	next.report.Candidate.Tree = "two"
	m.setRun(next)
	m.Update(late)
	if expect(t, m, "", "tree two", "the candidate has changed", "NOT retry.go"); m.Tree() != "two" {
		t.Errorf("Tree() = %q", m.Tree())
	}
}

type counting struct {
	content
	draws int
}

func (c *counting) draw(row, width int) []line {
	c.draws++
	return c.content.draw(row, width)
}

func TestOnlyTheWindowIsStyled(t *testing.T) {
	m := showing(sample("x"), "diff --git a/a.go b/a.go\n@@ -0,0 +1,50000 @@\n"+strings.Repeat("+var a = 1\n", 50_000), 80, 24, false)
	rows := &counting{content: m.diff}
	m.pages[diffTab].show(rows)
	if expect(t, m, "d space G", `^50000 \+ var a = 1`); rows.draws > 20*24 {
		t.Errorf("%d rows were drawn", rows.draws)
	}
}

// FuzzView puts one text everywhere that an agent can, on every page.
func FuzzView(f *testing.F) {
	for _, text := range []string{
		"", samplePatch, "\x1b[2J\x1b]0;title\a\u009b1m\r\b\u202e\xff", "a\tb\n\n\tc", strings.Repeat("語👩‍👩‍👧e\u0301 ", 90), strings.Repeat("x", 5000),
	} {
		for _, size := range [][2]uint8{{80, 24}, {200, 50}, {41, 9}, {1, 1}} {
			f.Add(text, size[0], size[1])
		}
	}
	styles := regexp.MustCompile(`\x1b\[[0-9;]*m`)
	f.Fuzz(func(t *testing.T, text string, width, height uint8) {
		run := sample(text, agent.Finding{Severity: "blocker", Path: text, Line: 1, Message: text})
		run.report.Warnings, run.report.Code, run.report.Message = []string{text}, "agent_failed", text
		patch := fmt.Sprintf("diff --git a/a.go b/a.go\nrename from %[1]q\n@@ -1 +1 @@ %[1]s\n-%[1]s.\n+%[1]s\n%[1]s", text)
		var views [2][]string
		for i, colour := range []bool{false, true} {
			m := showing(run, patch, int(width), max(1, int(height)), colour)
			m.pages[checksTab].show(checksPage([]report.CheckOutput{{Check: run.report.Checks[0], Text: text}}))
			m.pages[activityTab].show(activityPage(text, false, "7"))
			for key := range strings.FieldsSeq("1 G 2 space ] } G 3 4 5 6") {
				m.press(key)
				views[i] = append(views[i], m.View())
			}
		}
		for i, view := range views[0] {
			if coloured := styles.ReplaceAllString(views[1][i], ""); coloured != view {
				t.Fatalf("colour changes the text:\n%s\n%s", view, coloured)
			}
			lines := strings.Split(view, "\n")
			if len(lines) != max(1, int(height)) {
				t.Fatalf("%d lines for a height of %d", len(lines), height)
			}
			for _, line := range lines {
				if ansi.StringWidth(line) > int(width) || !utf8.ValidString(line) || strings.ContainsFunc(line, unicode.IsControl) || strings.Contains(line, "\u202e") {
					t.Fatalf("at a width of %d: %q", width, line)
				}
			}
		}
	})
}
