package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/repo"
	"github.com/landrail/landrail/internal/run"
)

// Verdict compares a check's result on the candidate with its result on the base.
func (c Check) Verdict() (severity Severity, remark string) {
	remark = strings.ReplaceAll(string(c.Result), "_", " ")
	failedBefore := c.Base != notRun && c.Base.Red()
	switch {
	case c.LeftOut != "":
		return Neutral, "left out: " + c.LeftOut
	case c.SetupFailed:
		return Bad, "did not run, because a set-up command failed"
	case c.Result == notRun && c.Base == check.NotStarted:
		return Bad, "cannot start"
	case c.Result == notRun && failedBefore:
		return Bad, "fails before any change"
	case c.Result == notRun, c.Result == check.Skipped:
		return Neutral, remark
	case c.Result == check.Passed && failedBefore:
		return Good, "passes now, and failed before the change"
	case c.Result == check.Passed:
		return Good, remark
	case failedBefore:
		return Warning, remark + ", and failed before the change too"
	}
	return Bad, remark + ", but passed before the change"
}

// Title returns the check's name, or its command if it has none.
func (c Check) Title() string { return cmp.Or(c.Name, check.Label(c.Command, c.Dir)) }

// changeSize describes a run's candidate. A run that is at work, or was killed, may have edits that are not one yet.
func changeSize(r *Report) string {
	switch {
	case r.Candidate != nil:
		return filesSize(r.Candidate.Files) + "  tree " + run.Short(r.Candidate.Tree)
	case r.Kind == run.KindChange && (r.State.AtWork() || r.State == run.StatusStopped):
		return "nothing saved yet"
	}
	return "no change"
}

func filesSize(files []repo.Change) string {
	var added, removed int
	for _, file := range files {
		added, removed = added+file.Added, removed+file.Removed
	}
	return fmt.Sprintf("%s +%d -%d", run.Count(len(files), "file", "files"), added, removed)
}

// SpendLine says what a run has used.
func SpendLine(spend Spend) string {
	cost := "cost unknown"
	if spend.CostUSD != nil {
		cost = Dollars(*spend.CostUSD)
		if spend.UnpricedCalls > 0 {
			cost += " plus " + run.Count(spend.UnpricedCalls, "call", "calls") + " of unknown cost"
		}
	}
	return callsAndTime(spend) + ", " + cost
}

func callsAndTime(spend Spend) string {
	return run.Count(spend.Calls, "call", "calls") + ", " + Seconds(spend.Seconds)
}

// CostLimitCaveat explains a dollar limit that landrail cannot enforce.
func CostLimitCaveat(limit float64) string {
	return fmt.Sprintf("the $%g limit may be exceeded, because some calls do not report their cost as they run", limit)
}

// LandedLine says where a change went.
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

// ShortDuration formats a time to the second, or to a tenth when it is brief.
func ShortDuration(d time.Duration) string {
	if d < 10*time.Second && d%time.Second != 0 {
		return fmt.Sprintf("%.1fs", d.Seconds())
	}
	return d.Round(time.Second).String()
}

// Seconds is ShortDuration for a number of seconds.
func Seconds(seconds float64) string {
	return ShortDuration(time.Duration(seconds * float64(time.Second)))
}

// FindingCounts says how many blockers and notes there are.
func FindingCounts(findings []agent.Finding) string {
	notes := len(slices.DeleteFunc(slices.Clone(findings), agent.Finding.Blocks))
	counts := "no blockers"
	if blockers := len(findings) - notes; blockers > 0 {
		counts = run.Count(blockers, "blocker", "blockers")
	}
	if notes > 0 {
		counts += ", " + run.Count(notes, "note", "notes")
	}
	return counts
}

// Dollars formats a cost.
func Dollars(amount float64) string {
	if amount > 0 && amount < 0.01 {
		return "under $0.01"
	}
	return fmt.Sprintf("$%.2f", amount)
}
