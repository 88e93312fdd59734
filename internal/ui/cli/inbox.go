package cli

import (
	"context"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/landrail/landrail/internal/app/inbox"
	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
)

func (s *session) inboxCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "inbox",
		Short:   "List everything that waits for you, in every repository",
		Example: "  landrail inbox",
		Args:    cobra.NoArgs,
		RunE: s.action(func(ctx context.Context, _ []string) error {
			items, err := s.app.Inbox.List(ctx)
			if err != nil {
				return err
			}
			if s.json {
				return s.printJSON(struct {
					outcome
					Items []inbox.Item `json:"items"`
				}{outcome: success, Items: items})
			}
			if len(items) == 0 {
				s.stderr.line("nothing waits for you")
			}
			for _, item := range items {
				printItem(s.stdout, item)
			}
			return nil
		}),
	}
}

func printItem(out *screen, item inbox.Item) {
	out.line("%-8s %s  %s", item.ID, out.paint(ansi.Cyan, string(item.Kind)), item.Title)
	place := item.Repository
	if item.Run != "" && item.Run != item.ID {
		place = "run " + item.Run + ", " + place
	}
	about := place + ", " + humanize.Time(item.Since)
	if item.Kind != inbox.Approval { // an approval's title already states its risk
		about += ", " + string(item.Risk) + " risk"
	}
	out.field("", "%s", about)
	if item.Assurance != "" {
		out.rows(report.AssuranceRow(item.Assurance, item.AssuranceReason))
	}
	out.quote(item.Message)
	out.rows(report.Prospect{Merge: item.Merge, Conflicts: item.Conflicts, ConflictsWith: item.ConflictsWith}.Rows()...)
	out.rows(report.RaceRows(item.Race, item.Run)...)
	for _, flag := range item.Flags {
		out.rows(report.FlagRow(flag))
	}
	if len(item.Choices) > 0 {
		out.field("", "landrail decide %s %s", item.ID, strings.Join(item.Choices, "|"))
	} else {
		out.field("", "%s", item.Next)
	}
}

func (s *session) decideCommand() *cobra.Command {
	var (
		decision inbox.Decision
		planFile string
	)
	command := &cobra.Command{
		Use:   "decide ID CHOICE",
		Short: "Answer something in the inbox",
		Long: "After a failed call, choose switch, retry or abort. For a plan, choose approve, stack, edit or abort.\n" +
			"When an agent asks to reach a host or for a permission, or the checks need something, choose allow or deny.\n" +
			"For a task's approval, choose approve, which signs it, or deny.\n" +
			"For a workflow's task that was interrupted, choose retry, done, failed or abort.\n" +
			"For a proposed fact, choose approve or drop. Answer an agent's question with `landrail mail answer`.",
		Example: `  landrail decide 12 switch
  landrail decide q3 allow
  landrail decide a3f09c1d27be4 approve --reason "release 1.4"
  landrail decide 12 edit --plan-file plan.md`,
		Args:              cobra.ExactArgs(2),
		ValidArgsFunction: s.completeInbox,
	}
	flags := command.Flags()
	flags.StringVar(&decision.Agent, "agent", "", "switch to the agent `NAME`, in place of the role's next")
	flags.StringVar(&planFile, "plan-file", "", "take the edited plan from `FILE`, or from stdin with -")
	s.detachFlag(flags)
	limits, signoff := limitFlags(flags), signoffFlags(flags)
	command.RunE = s.action(func(ctx context.Context, args []string) error {
		decision.Choice = args[1]
		decision.Limits = limits()
		decision.Signoff = *signoff
		if decision.Agent != "" && decision.Choice != run.Switch || planFile != "" && decision.Choice != run.EditPlan {
			return fault.New(fault.Usage, "--agent goes with switch, and --plan-file with edit").
				Then("landrail decide --help")
		}
		return s.decideItem(ctx, args[0], decision, planFile)
	})
	return command
}

// decideItem has the inbox carry out a decision, and prints what became of the item.
func (s *session) decideItem(ctx context.Context, id string, decision inbox.Decision, planFile string) error {
	decision.Plan = func() (string, error) { return s.editedPlan(ctx, id, planFile) }
	decision.Watcher = s.taskWatcher()
	progress := s.watch()
	decision.Options = runs.Options{Progress: progress, Detach: s.detach}
	result, err := s.app.Inbox.Decide(ctx, id, decision)
	progress.stop()

	switch {
	case result.Workflow != nil:
		return s.printResumedTasks(decision.Choice, result.Workflow, err)
	case err != nil:
		return err
	case result.Approval != nil:
		return s.printApproval(*result.Approval, nil)
	case result.Fact != nil:
		return s.printFact(*result.Fact, nil)
	case result.Question != nil:
		return s.printAnswered(*result.Question)
	case s.detach:
		return s.printDetached(result.Run, nil)
	}
	return s.present(ctx, result.Run)
}

// editedPlan reads a run's new plan from a file or, with none, has the person edit the present one.
func (s *session) editedPlan(ctx context.Context, id, planFile string) (string, error) {
	if planFile == "" {
		return s.app.Runs.EditPlan(ctx, id, s.streams())
	}
	plan, err := s.readText(planFile)
	if err != nil {
		return "", fault.New(fault.InvalidInput, "the plan file %s: %w", planFile, err).
			ThenDo(fault.VerbDecide.On(id, "edit", "--plan-file").WithInput("FILE"))
	}
	return plan, nil
}

// choiceKeys are the keys of a run's choices. Abort has the key of reject.
var choiceKeys = map[run.Choice]string{
	run.Switch:   "s",
	run.Retry:    "r",
	run.Approve:  "a",
	run.Stack:    "s",
	run.EditPlan: "e",
	run.Allow:    "a",
	run.Deny:     "d",
	run.Abort:    "x",
}

// choose puts a waiting run's choices before the person at the terminal.
func (s *session) choose(ctx context.Context, r *report.Report) error {
	s.exit = r.Exit()
	printSummary(s.promptScreen(), r)
	question, keys := "", ""
	for _, choice := range r.Choices {
		question, keys = question+"["+choiceKeys[choice]+"] "+choice+"  ", keys+choiceKeys[choice]
	}
	key, err := s.pressKey(ctx, question+"[q] later", keys+"q")
	if i := strings.IndexByte(keys, key); i >= 0 {
		return s.decideItem(ctx, r.ID, inbox.Decision{Choice: r.Choices[i]}, "")
	}
	if err == nil {
		s.stdout.line("next: %s", r.Next)
	}
	return err
}

func (s *session) completeInbox(
	command *cobra.Command,
	args []string,
	_ string,
) (choices []cobra.Completion, _ cobra.ShellCompDirective) {
	if len(args) < 2 && s.open() == nil {
		items, _ := s.app.Inbox.List(command.Context()) // a completion cannot show an error
		for _, item := range items {
			if len(args) == 0 && len(item.Choices) > 0 {
				choices = append(choices, cobra.CompletionWithDesc(item.ID, oneLine(item.Title)))
			} else if optional(args) == item.ID {
				choices = item.Choices
			}
		}
	}
	return choices, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
}
