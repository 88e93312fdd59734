package cli

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/report/stats"
	"github.com/landrail/landrail/internal/run"
)

func (s *session) statsCommand() *cobra.Command {
	var (
		all    bool
		window time.Duration
	)
	command := &cobra.Command{
		Use:   "stats",
		Short: "Compare agents and models by this repository's runs",
		Long: "FIRST PASS is how often a first attempt became ready with no fix. ACCEPTED is of the runs that you\n" +
			"accepted or rejected. COST adds up what is known, and UNPRICED counts the calls that it leaves out.",
		Example: "  landrail stats --all --since 720h",
		Args:    cobra.NoArgs,
	}
	command.Flags().BoolVar(&all, "all", false, "count the runs of every repository")
	command.Flags().DurationVar(&window, "since", 0, "count only the runs that changed in the last `DURATION`")
	command.RunE = s.action(func(ctx context.Context, _ []string) error {
		var since time.Time
		if command.Flags().Changed("since") {
			since = time.Now().Add(-window)
			if window <= 0 {
				return fault.New(fault.Usage, "--since must be more than 0").Then("landrail stats --since 720h")
			}
		}
		counted, err := s.app.History.Stats(ctx, all, since)
		switch {
		case err != nil:
			return err
		case s.json:
			return s.printJSON(struct {
				outcome
				*stats.Report
			}{outcome: success, Report: counted})
		case len(counted.Agents) == 0:
			s.stderr.line("no agent was called in %s", run.Count(counted.Runs, "run", "runs"))
		default:
			printStats(s.stdout, counted)
		}
		return nil
	})
	return command
}

func printStats(out *screen, counted *stats.Report) {
	work := [][]string{{"IMPLEMENTER", "MODEL", "RUNS", "FIRST PASS", "FIXES", "REVISIONS", "ACCEPTED", "LOST RACES"}}
	calls := [][]string{{"ROLE", "AGENT", "MODEL", "CALLS", "FAILED", "TIME", "COST", "UNPRICED"}}
	for _, a := range counted.Agents {
		model := cmp.Or(a.Model, "-")
		if a.Work != nil {
			work = append(
				work,
				[]string{
					a.Agent,
					model,
					strconv.Itoa(a.Runs),
					rate(a.FirstPass),
					strconv.Itoa(a.Fixes),
					strconv.Itoa(a.Revisions),
					rate(a.Accepted),
					strconv.Itoa(a.LostRaces),
				},
			)
		}
		calls = append(calls, append([]string{string(a.Role), a.Agent, model}, callCells(a.CallTotals)...))
	}
	out.line("%s in %s", run.Count(counted.Runs, "run", "runs"), cmp.Or(counted.Repository, "all repositories"))
	if len(work) > 1 {
		out.line("")
		out.table(work)
	}
	out.line("")
	out.table(append(calls, append([]string{"total", "", ""}, callCells(counted.Total)...)))
}

func rate(r stats.Rate) string {
	if r.Rate == nil {
		return "-"
	}
	return fmt.Sprintf("%.0f%% (%d/%d)", 100**r.Rate, r.Count, r.Of)
}

func callCells(c stats.CallTotals) []string {
	cost := "unknown"
	if c.CostUSD != nil {
		cost = report.Dollars(*c.CostUSD)
	}
	took := report.ShortDuration(time.Duration(c.Seconds * float64(time.Second)))
	return []string{strconv.Itoa(c.Calls), strconv.Itoa(c.FailedCalls), took, cost, strconv.Itoa(c.UnpricedCalls)}
}
