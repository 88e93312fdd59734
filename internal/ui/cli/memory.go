package cli

import (
	"context"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/run/memory"
)

func (s *session) memoryCommand() *cobra.Command {
	var (
		all   bool
		named string
	)
	list := &cobra.Command{
		Use:     "list",
		Short:   "List this repository's approved and proposed facts",
		Example: "  landrail memory list",
		Args:    cobra.NoArgs,
		RunE:    s.action(func(ctx context.Context, _ []string) error { return s.listFacts(ctx, all) }),
	}
	list.Flags().BoolVar(&all, "all", false, "list those of every repository")
	add := &cobra.Command{
		Use:     "add TEXT",
		Short:   "Add a fact of your own",
		Example: `  landrail memory add "gen/ is written by make proto"`,
		Args:    cobra.MinimumNArgs(1),
		RunE: s.action(func(ctx context.Context, args []string) error {
			return s.printFact(s.app.Runs.AddFact(ctx, named, strings.Join(args, " ")))
		}),
	}
	add.Flags().StringVar(&named, "as", "", "tell only the named agent `NAME`")
	remove := &cobra.Command{
		Use:     "remove ID",
		Short:   "Remove a fact, so that later runs are not told it",
		Example: "  landrail memory remove m3f09c1d27b",
		Args:    cobra.ExactArgs(1),
		RunE: s.action(func(ctx context.Context, args []string) error {
			return s.printFact(s.app.Runs.DecideFact(ctx, args[0], runs.DropFact))
		}),
	}
	command := &cobra.Command{
		Use: "memory", Short: "Keep facts about a repository, which landrail tells the agents of its runs",
		Long:    "A fact that an agent proposes waits in the inbox, and counts only once you approve it.",
		Example: add.Example, Args: cobra.NoArgs, RunE: list.RunE,
	}
	command.AddCommand(list, add, remove)
	return command
}

func (s *session) listFacts(ctx context.Context, all bool) error {
	facts, err := s.app.Runs.Facts(ctx, all)
	switch {
	case err != nil:
		return err
	case s.json:
		return s.printJSON(struct {
			outcome
			Facts []memory.Fact `json:"facts"`
		}{outcome: success, Facts: facts})
	case len(facts) == 0:
		s.stderr.line("no facts yet; `landrail memory add TEXT` adds one")
	}
	for _, fact := range facts {
		describeFact(s.stdout, fact)
	}
	return nil
}

func (s *session) printFact(fact memory.Fact, err error) error {
	switch {
	case err != nil:
		return err
	case s.json:
		return s.printJSON(struct {
			outcome
			Fact memory.Fact `json:"fact"`
		}{outcome: success, Fact: fact})
	}
	describeFact(s.stdout, fact)
	return nil
}

func describeFact(out *screen, fact memory.Fact) {
	scope := fact.Repository
	if fact.Named != "" {
		scope = fact.Named + " in " + scope
	}
	out.line("%s %s  %s", fact.ID, out.paint(ansi.Cyan, string(fact.Status)), scope)
	out.quote(fact.Text)
}
