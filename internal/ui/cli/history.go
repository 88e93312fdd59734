package cli

import (
	"context"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/landrail/landrail/internal/app/history"
	"github.com/landrail/landrail/internal/store/journal"
)

const defaultListLimit = 20

func (s *session) listCommand() *cobra.Command {
	var (
		query history.Query
		all   bool
		limit uint16
	)
	command := &cobra.Command{
		Use:   "list [WORD...]",
		Short: "List or search this repository's runs: pinned ones, then the newest",
		Long:  "Each word must be a run's number, or part of its goal, name, state, code or repository's name.",
		Example: `  landrail list --all
  landrail list retry failed`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: s.action(func(ctx context.Context, words []string) error {
			query.Search = strings.Join(words, " ")
			query.Here = !all
			query.Limit = int(limit)
			runs, err := s.app.History.Search(ctx, query)
			switch {
			case err != nil:
				return err
			case s.json:
				return s.printJSON(struct {
					outcome
					Runs []journal.Summary `json:"runs"`
				}{outcome: success, Runs: runs})
			case len(runs) > 0:
				printRuns(s.stdout, runs, all)
			case query.Search != "" || query.Archived || query.Before != "":
				s.stderr.line("no run matches; --all looks in every repository, and --archived among the archived runs")
			default:
				return s.explainEmptyList(ctx, query)
			}
			return nil
		}),
	}
	flags := command.Flags()
	flags.BoolVar(&all, "all", false, "list the runs of every repository")
	flags.BoolVar(&query.Archived, "archived", false, "list the archived runs in place of the others")
	flags.Uint16Var(&limit, "limit", defaultListLimit, "list at most `N` runs; 0 lists all")
	flags.StringVar(
		&query.Before,
		"before",
		"",
		"list the runs that come after `RUN`, the last one on the previous page",
	)
	return command
}

func (s *session) explainEmptyList(ctx context.Context, query history.Query) error {
	query.Archived, query.Limit = true, 1
	archived, err := s.app.History.Search(ctx, query)
	if len(archived) > 0 {
		s.stderr.line("every run is archived; see them with --archived")
	} else if err == nil {
		s.stderr.line(`no run yet; start one with: landrail run "what to change"`)
	}
	return err
}

func printRuns(out *screen, runs []journal.Summary, withRepository bool) {
	var rows [][]string
	for _, run := range runs {
		standing := strings.Join(strings.Fields(run.Status+" "+run.Code+" "+run.Assurance), " ")
		row := []string{"#" + run.ID, standing, humanize.Time(run.Updated)}
		if run.On != "" {
			row[0] += " on #" + run.On
		}
		if run.Pinned {
			row[0] += " pinned"
		}
		if withRepository {
			row = append(row, run.Root)
		}
		rows = append(rows, append(row, ansi.Truncate(oneLine(run.Title), 60, "…")))
	}
	out.table(rows)
}

func (s *session) markCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "mark RUN...",
		Short: "Name, pin or archive runs",
		Long: "A pinned run is listed first, and gc keeps its trees and logs. An archived run is listed only by\n" +
			"`list --archived`, until its state changes. Nothing is deleted.",
		Example: `  landrail mark 12 --name "retry fix, second try" --pin
  landrail mark 9 10 11 --archive`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: s.completeRuns,
	}
	flags := command.Flags()
	name := flags.String("name", "", "show `NAME` in place of the goal; \"\" shows the goal again")
	toggle := func(on, onHelp, offHelp string) func() *bool {
		set, unset := flags.Bool(on, false, onHelp), flags.Bool("un"+on, false, offHelp)
		command.MarkFlagsMutuallyExclusive(on, "un"+on)
		return func() *bool {
			switch {
			case flags.Changed(on):
				return set
			case *unset:
				return new(false)
			}
			return nil
		}
	}
	pinned := toggle("pin", "list it first, and keep it from gc", "undo --pin")
	archived := toggle("archive", "take it out of the list", "undo --archive")
	command.MarkFlagsOneRequired("name", "pin", "unpin", "archive", "unarchive")
	command.RunE = s.action(func(ctx context.Context, ids []string) error {
		marks := journal.Marks{Pinned: pinned(), Archived: archived()}
		if flags.Changed("name") {
			marks.Name = name
		}
		if err := s.app.History.Mark(ctx, marks, ids...); err != nil {
			return err
		}
		for i, id := range ids {
			ids[i] = strings.TrimPrefix(id, "#")
		}
		if s.json {
			return s.printJSON(struct {
				outcome
				IDs []string `json:"ids"`
				journal.Marks
			}{outcome: success, IDs: ids, Marks: marks})
		}
		s.stdout.line("marked #%s", strings.Join(ids, ", #"))
		return nil
	})
	return command
}
