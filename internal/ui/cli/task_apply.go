package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/landrail/landrail/internal/app/schedules"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/compat/openclaw"
	"github.com/landrail/landrail/internal/schedule"
)

func (s *session) taskApplyCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "apply MANIFEST",
		Short: "Install a manifest's schedules, for a worker to fire",
		Long: "Applying it again updates them, and removes those that it no longer has. " +
			"Tasks start in the folder where it was applied. " +
			"Without --target, --db or AGENTCLI_SCHEDULER_DB hands them to openclaw-scheduler instead.",
		Example: `  landrail task apply tasks.yaml --dry-run
  landrail task apply tasks.yaml`,
		Args: cobra.ExactArgs(1),
	}
	targets := schedule.LocalTarget + ", " + schedule.TeamTarget + " or " + openclaw.Target
	target := command.Flags().
		String("target", "", "`WHERE` the schedules go: "+targets+"; the default follows your engine")
	dryRun := command.Flags().Bool("dry-run", false, "say what would change, and change nothing")
	handOff := handOffFlags(command)
	command.RunE = s.action(func(ctx context.Context, args []string) error {
		if *target == "" && openclaw.For(s.app.Site).Chosen(handOff.Location) {
			*target = openclaw.Target
		}
		if err := refuseStrayHandOff(*target, *handOff); err != nil {
			return err
		}
		m, err := s.app.Tasks.LoadManifest(args[0], s.stdin)
		if err != nil {
			return err
		}
		switch *target {
		case openclaw.Target:
			return s.handOff(ctx, m, *handOff, *dryRun)
		case "", schedule.LocalTarget, schedule.TeamTarget:
			return s.printApplied(s.app.Schedules.Apply(ctx, m, args[0], *target, *dryRun))
		}
		return fault.New(fault.Usage, "there is no target %q", *target).Then("landrail task apply --help")
	})
	return command
}

func (s *session) printApplied(applied *schedules.Applied, err error) error {
	if err != nil {
		return err
	}
	if s.json {
		return s.printJSON(struct {
			outcome
			*schedules.Applied
		}{outcome: success, Applied: applied})
	}
	for _, warning := range applied.Warnings {
		s.stderr.field("warning", "%s", warning)
	}
	var rows [][]string
	for _, change := range applied.Actions {
		rows = append(
			rows,
			[]string{string(change.Action), change.ID, change.Cron, describeNext(change.Schedule, change.Next)},
		)
	}
	s.stdout.table(rows)
	if applied.DryRun {
		s.stderr.line("this was a dry run, and nothing has changed")
	} else {
		s.printNoWorker(applied.Worker)
	}
	return nil
}
