package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/check/diagnose"
	"github.com/landrail/landrail/internal/repo/workspace"
	"github.com/landrail/landrail/internal/run"
)

// A Standing is how a result bears on a decision.
type Standing int

// The standings, from the mildest.
const (
	Neutral Standing = iota
	Good
	Doubtful
	Bad
)

// Mark is the standing's sign.
func (s Standing) Mark() string { return [...]string{"-", "✓", "✗", "✗"}[s] }

// Standing judges and words a check's result beside that on the base.
func (c Check) Standing() (Standing, string) {
	remark := strings.ReplaceAll(string(c.Result), "_", " ")
	redBase := c.Base != notRun && c.Base.Red()
	switch {
	case c.Result == notRun && c.Base == run.NotStarted:
		return Bad, "cannot start"
	case c.Result == notRun && redBase:
		return Bad, "red on the base"
	case c.Result == notRun, c.Result == run.Skipped:
		return Neutral, remark
	case c.Result == run.Passed && redBase:
		return Good, "passes now; red on the base"
	case c.Result == run.Passed:
		return Good, remark
	case redBase:
		return Doubtful, remark + "; red on the base too"
	}
	return Bad, remark + "; passed on the base"
}

// ChangeSize words a candidate, which may be nil.
func ChangeSize(candidate *Tree) string {
	if candidate == nil {
		return "no change"
	}
	return filesSize(candidate.Files) + "  tree " + run.Short(candidate.Tree)
}

func filesSize(files []workspace.Change) string {
	var added, removed int
	for _, file := range files {
		added, removed = added+file.Added, removed+file.Removed
	}
	return fmt.Sprintf("%s +%d -%d", run.Count(len(files), "file", "files"), added, removed)
}

// SpendLine words what a run has used.
func SpendLine(spend Spend) string {
	cost := "cost unknown"
	if spend.CostUSD != nil {
		cost = Dollars(*spend.CostUSD)
		if spend.UnpricedCalls > 0 {
			cost += " plus " + run.Count(spend.UnpricedCalls, "call", "calls") + " of unknown cost"
		}
	}
	if !spend.CostCeilingBinding {
		cost += " (the dollar ceiling does not bind)"
	}
	return fmt.Sprintf(
		"%s, %s, %s",
		run.Count(spend.Calls, "call", "calls"),
		ShortDuration(time.Duration(spend.Seconds*float64(time.Second))),
		cost,
	)
}

// LandedLine words where a change went.
func LandedLine(landed *Landed) string {
	if landed.Commit == "" {
		return "in the working files, with no commit"
	}
	line := fmt.Sprintf("as %s on %s, tree %s", run.Short(landed.Commit), landed.Branch, run.Short(landed.Tree))
	if landed.Remote != "" {
		line += "; pushed to " + landed.Remote
	}
	if landed.PullRequest != "" {
		line += "; " + landed.PullRequest
	}
	return line
}

// ShortDuration words a time to the second, or to a tenth when it is brief.
func ShortDuration(d time.Duration) string {
	if d < 10*time.Second && d%time.Second != 0 {
		return fmt.Sprintf("%.1fs", d.Seconds())
	}
	return d.Round(time.Second).String()
}

// FindingCounts words how many blockers and notes there are.
func FindingCounts(findings []agent.Finding) string {
	notes := len(slices.DeleteFunc(slices.Clone(findings), agent.Finding.Blocks))
	return run.Count(len(findings)-notes, "blocker", "blockers") + ", " + run.Count(notes, "note", "notes")
}

// Dollars words a cost.
func Dollars(amount float64) string {
	if amount > 0 && amount < 0.01 {
		return "under $0.01"
	}
	return fmt.Sprintf("$%.2f", amount)
}

// Title is the check's name, or else its command.
func (c Check) Title() string { return cmp.Or(c.Name, c.Command) }

// Earlier are the EarlierFindings as a person reads them: once there is a review, a blocker among them is "mended".
func (r *Report) Earlier() (findings []agent.Finding) {
	for _, finding := range r.EarlierFindings {
		if finding.Blocks() && r.Review != nil {
			finding.Severity = "mended"
		}
		findings = append(findings, finding.Finding)
	}
	return findings
}

// SwitchLine words a failover.
func SwitchLine(s run.Switched) string {
	return fmt.Sprintf("%s took over from %s as %s (%s)", s.To, s.From, s.Role, s.After)
}

// HintLabel says how sure it is that what was withheld made a check fail.
func HintLabel(hint diagnose.Hint) string {
	if hint.Cause {
		return "because"
	}
	return "perhaps"
}
