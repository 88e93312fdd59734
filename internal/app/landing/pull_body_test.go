package landing

import (
	"strings"
	"testing"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/forge"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
)

func TestBranchName(t *testing.T) {
	taken := []string{"Fix-It", "fix-it-2/old"}
	for subject, want := range map[string]string{
		"feat(api): Don't retry the café's 500s": "feat-api-dont-retry-the-cafes-500s",
		"fix it":                                 "fix-it-3",
		"HEAD":                                   "head-change-7",
		"修复重试":                                   "change-7",
		strings.Repeat("x", 99):                  "change-7",
		strings.Repeat("seventeen ", 9):          "seventeen-seventeen-seventeen-seventeen",
	} {
		if got := branchName(subject, "7", taken); got != want {
			t.Errorf("%q gave %q, want %q", subject, got, want)
		}
	}
}

func TestBodyFillsTheTemplate(t *testing.T) {
	const template = "<!--\n# Tests in a comment\n-->\n## Type of change\n- [ ] fix\n\n## Summary\n<!-- Say why. -->\n\n" +
		"## How was this tested?\n\n## Checklist\n- [ ] docs\n"
	const want = "<!--\n# Tests in a comment\n-->\n## Type of change\n- [ ] fix\n\n## Summary\n<!-- Say why. -->\n\n" +
		"It was missing.\n\n## How was this tested?\n\nNo check ran on this change.\n\n## Checklist\n- [ ] docs\n\n" +
		"Closes #4\n"
	saved := "\ufeff---\r\nname: x\r\n---\r\n" + strings.ReplaceAll(template, "\n", "\r\n")
	for _, template := range []string{template, saved} {
		text := pullText{
			report:   &report.Report{},
			message:  "Add b\n\nIt was missing.\n\nLandrail-Review: pass by rev\nSigned-off-by: A <a@example.com>\n",
			template: template,
			issue:    "Closes #4",
		}
		if got := text.body(); got != want {
			t.Errorf("got:\n%s\nwant:\n%s", got, want)
		}
	}
}

func TestAgentsTextDoesNothingInABody(t *testing.T) {
	const active = "ask @admin, fixes #9 <!-- ![x](https://example.com/x)"
	text := pullText{
		message: active + "\n\n" + active + "\n/merge\n```go\nopen",
		report: &report.Report{Assurance: run.Suspect, AssuranceReason: active, Review: &report.Review{
			Summary:  active,
			Findings: []agent.Finding{{Severity: "note", Path: active, Message: active}},
		}},
	}
	body := text.body()
	for _, sign := range []string{"@admin", "fixes #9", "<!--", "![", "\n/merge"} {
		if strings.Contains(body, sign) {
			t.Errorf("the body has %q:\n%s", sign, body)
		}
	}
	if title := text.title(); strings.Contains(title, "@admin") || strings.Contains(title, "fixes #9") {
		t.Errorf("the title is %q", title)
	}
	if !strings.Contains(body, "open\n```\n\n## Tests") {
		t.Errorf("the block of code hides the evidence:\n%s", body)
	}
}

func TestIssueLine(t *testing.T) {
	issue := run.Issue{Forge: "https://a.test", Repo: "org/p", Number: 4, URL: "https://a.test/org/p/issues/4"}
	for want, target := range map[string]*forge.Remote{
		"Closes #4":        {URL: "https://a.test", Repo: "Org/P"},
		"Closes org/p#4":   {URL: "https://a.test", Repo: "me/p"},
		"See " + issue.URL: {URL: "https://b.test", Repo: "org/p"},
	} {
		if got := issueLine(issue, target); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
