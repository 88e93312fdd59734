package cli

import (
	"context"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/landrail/landrail/internal/app"
	"github.com/landrail/landrail/internal/app/inbox"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/run/memory"
)

func (s *session) inboxCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "inbox",
		Short:   "List everything that waits for you, in every repository",
		Example: "  landrail inbox",
		Args:    cobra.NoArgs,
		RunE: s.action(func(ctx context.Context, _ []string) error {
			items, err := s.app.Inbox(ctx)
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
	out.quote(item.Message)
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
		decision app.Decision
		planFile string
	)
	command := &cobra.Command{
		Use:   "decide ID CHOICE",
		Short: "Answer something in the inbox",
		Long: "After a failed call, choose switch, retry or abort. For a plan, choose approve, edit or abort.\n" +
			"When an agent asks to reach a host or for a permission, choose allow or deny.\n" +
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
		decision.Choice, decision.Limits = args[1], limits()
		if decision.Agent != "" && decision.Choice != run.Switch || planFile != "" && decision.Choice != run.EditPlan {
			return fault.New(fault.Usage, "--agent goes with switch, and --plan-file with edit").
				Then("landrail decide --help")
		}
		if s.detach && app.IsWorkflow(args[0]) {
			return fault.New(fault.Usage, "a workflow cannot be detached").
				Then("landrail decide %s %s", args[0], args[1])
		}
		if app.IsApproval(args[0]) {
			if decision.Limits != (app.Limits{}) {
				return fault.New(fault.Usage, "an approval takes none of a run's limits").
					Then("landrail decide %s %s", args[0], args[1])
			}
			return s.printApproval(s.app.DecideApproval(ctx, args[0], args[1], *signoff))
		}
		if *signoff != (app.Signoff{}) {
			return fault.New(fault.Usage, "--by, --reason, --ttl-s and --signing-key go with a task's approval").
				Then("landrail decide --help")
		}
		if app.IsWorkflow(args[0]) {
			if decision.Limits != (app.Limits{}) {
				return fault.New(fault.Usage, "a workflow takes none of a run's limits").
					Then("landrail decide %s %s", args[0], args[1])
			}
			return s.resumeTasks(ctx, app.ResumeRequest{ID: args[0], Choice: args[1]})
		}
		if run, isMail := strings.CutPrefix(args[0], app.MailItem); isMail {
			return fault.New(fault.Usage, "mail needs no decision, and leaves the inbox once you read it").
				Then("landrail mail show %s", run)
		}
		if memory.IsID(args[0]) {
			if decision.Limits != (app.Limits{}) {
				return fault.New(fault.Usage, "a fact takes none of a run's limits").
					Then("landrail decide %s %s", args[0], args[1])
			}
			return s.printFact(s.app.DecideFact(ctx, args[0], args[1]))
		}
		if app.IsQuestion(args[0]) {
			if decision.Limits != (app.Limits{}) {
				return fault.New(fault.Usage, "the limits of a run at work cannot change").
					Then("landrail decide %s %s", args[0], args[1])
			}
			return s.answer(ctx, args[0], args[1])
		}
		return s.decideRun(ctx, args[0], decision, planFile)
	})
	return command
}

func (s *session) decideRun(ctx context.Context, id string, decision app.Decision, planFile string) (err error) {
	switch {
	case planFile != "":
		decision.Plan, err = s.readText(planFile)
		if err != nil {
			return fault.New(fault.InvalidInput, "the plan file %s: %w", planFile, err).
				Then("landrail decide %s edit --plan-file FILE", id)
		}
	case decision.Choice == run.EditPlan:
		decision.Plan, err = s.app.EditPlan(ctx, id, s.streams())
		if err != nil {
			return err
		}
	}
	return s.work(ctx, func(progress app.Progress) (*report.Report, error) {
		return s.app.Decide(ctx, id, decision, progress)
	})
}

// choiceKeys are the keys of a run's choices. Abort has the key of reject.
var choiceKeys = map[run.Choice]string{
	run.Switch:   "s",
	run.Retry:    "r",
	run.Approve:  "a",
	run.EditPlan: "e",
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
		return s.decideRun(ctx, r.ID, app.Decision{Choice: r.Choices[i]}, "")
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
		items, _ := s.app.Inbox(command.Context()) // a completion cannot show an error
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
