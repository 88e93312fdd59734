package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/app/schedules"
	"github.com/landrail/landrail/internal/schedule"
)

func (s *session) scheduleCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "schedule",
		Short: "List, pause and remove schedules, or add a recurring run",
		Long:  "`landrail task apply` installs a manifest's schedules, and `landrail worker` fires them all.",
		Example: `  landrail schedule list
  landrail schedule pause nightly/backup`,
		Args: cobra.NoArgs,
		RunE: s.helpOnly,
	}
	command.AddCommand(
		s.scheduleListCommand(),
		s.scheduleAddCommand(),
		s.scheduleChanger(
			"pause",
			"paused",
			"Fire no more ticks until it is resumed",
			func(ctx context.Context, id string) error {
				return s.app.Schedules.PauseSchedule(ctx, id, true)
			},
		),
		s.scheduleChanger(
			"resume",
			"resumed",
			"Fire a paused schedule again, from its next tick",
			func(ctx context.Context, id string) error {
				return s.app.Schedules.PauseSchedule(ctx, id, false)
			},
		),
		s.scheduleChanger(
			"remove",
			"removed",
			"Remove a schedule, without stopping the work that it has started",
			func(ctx context.Context, id string) error {
				return s.app.Schedules.RemoveSchedule(ctx, id)
			},
		),
	)
	return command
}

func (s *session) scheduleChanger(
	verb, done, short string,
	change func(ctx context.Context, id string) error,
) *cobra.Command {
	return &cobra.Command{
		Use:     verb + " ID",
		Short:   short,
		Example: "  landrail schedule " + verb + " nightly/backup",
		Args:    cobra.ExactArgs(1),
		RunE: s.action(func(ctx context.Context, args []string) error {
			if err := change(ctx, args[0]); err != nil {
				return err
			}
			if s.json {
				return s.printJSON(struct {
					outcome
					ID     string `json:"id"`
					Action string `json:"action"`
				}{outcome: success, ID: args[0], Action: done})
			}
			s.stdout.field(done, "%s", args[0])
			return nil
		}),
	}
}

func (s *session) scheduleListCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "list",
		Short:   "List the schedules, each with its next tick and its last",
		Example: "  landrail schedule list",
		Args:    cobra.NoArgs,
		RunE: s.action(func(ctx context.Context, _ []string) error {
			list, err := s.app.Schedules.List(ctx)
			if err != nil {
				return err
			}
			if s.json {
				return s.printJSON(struct {
					outcome
					schedules.Listing
				}{outcome: success, Listing: list})
			}
			var rows [][]string
			for _, one := range list.Schedules {
				rows = append(
					rows,
					[]string{
						one.ID,
						one.Cron,
						cmp.Or(one.Problem, describeNext(one.Schedule, one.Next)),
						describeTicks(one.Ticks),
					},
				)
			}
			s.stdout.table(rows)
			if len(rows) == 0 {
				s.stderr.line("there is no schedule; next: landrail task apply MANIFEST, or landrail schedule add")
			} else {
				s.printNoWorker(list.Worker)
			}
			return nil
		}),
	}
}

func (s *session) printNoWorker(present bool) {
	if !present {
		s.stderr.line("nothing fires until a worker runs; next: landrail worker")
	}
}

func describeNext(s schedule.Schedule, next time.Time) string {
	switch {
	case s.Disabled:
		return "disabled"
	case s.Paused:
		return "paused"
	case next.IsZero():
		return ""
	}
	return "next " + next.Format(time.DateTime) + " " + s.TZ
}

func describeTicks(ticks schedule.Ledger) string {
	var parts []string
	for _, open := range ticks.Open {
		parts = append(parts, cmp.Or(open.Work, "a tick")+" has not ended")
	}
	if last := ticks.Last; last != nil && last.Fault != nil {
		parts = append(parts, "last "+cmp.Or(last.Work, "tick")+" "+string(last.Fault.Code))
	} else if last != nil {
		parts = append(parts, "last "+last.Work+" succeeded")
	}
	count := func(n int, what string) {
		if n > 0 {
			parts = append(parts, fmt.Sprint(n, " ", what))
		}
	}
	count(len(ticks.Queued), "queued")
	count(ticks.Skipped, "skipped")
	count(ticks.Missed, "missed")
	return strings.Join(parts, ", ")
}

func (s *session) scheduleAddCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "add NAME --cron LINE GOAL",
		Short: "Start a coding run in this repository at each tick",
		Long:  "Each run joins the queue, and its result waits for you in the inbox. Adding a NAME again replaces it.",
		Example: `  landrail schedule add deps --cron "0 6 * * mon" --tz Europe/Berlin "update the dependencies"
  landrail schedule add flaky --cron @daily --max-cost-usd 2 --goal-file flaky.md`,
		Args: cobra.MinimumNArgs(1),
	}
	var request schedules.RecurringRun
	flags, run := command.Flags(), &request.Run
	flags.StringVar(
		&request.Cron,
		"cron",
		"",
		"when to run: a cron `LINE` of five fields, @daily or the like, or @every DURATION",
	)
	flags.StringVar(&request.TZ, "tz", "UTC", "the line's time `ZONE`")
	overlap := flags.String(
		"overlap",
		string(schedule.Skip),
		"the `POLICY` while the last run is still in progress: skip, queue or allow",
	)
	flags.StringVar(&run.Channel, "deliver", "", "tell the `CHANNEL` of your configuration how each run ends")
	flags.BoolVar(&request.DryRun, "dry-run", false, "say what would change, and change nothing")
	goalFile := flags.String("goal-file", "", "read the goal, now, from `FILE`, or from stdin with -")
	flags.StringArrayVar(
		&run.Checks,
		"check",
		nil,
		"a shell `COMMAND` that must pass, in place of the repository's checks (repeatable)",
	)
	flags.StringArrayVar(&run.Scope, "scope", nil, "allow changes only to paths that match `GLOB` (repeatable)")
	agents := flags.StringArray("agent", nil, "give a role to an agent, as `ROLE=NAME` (repeatable)")
	flags.StringVar(&run.Named, "as", "", "give the work to the named agent `NAME` of your configuration")
	effort := flags.String("effort", "auto", "`LEVEL` auto, low, medium or high")
	flags.StringVar(&run.Pack, "pack", "", "give the agents the pack `NAME`")
	flags.StringVar(
		&run.Base,
		"base",
		"",
		"start from `REF` as it is at the tick, and not from whatever is checked out",
	)
	limits := limitFlags(flags)
	cobra.CheckErr(command.MarkFlagRequired("cron"))
	command.RunE = s.action(func(ctx context.Context, args []string) (err error) {
		request.Name = args[0]
		request.Overlap = schedule.Overlap(*overlap)
		run.Limits = schedule.Limits(limits())
		err = interruptible(ctx, func() (err error) {
			run.Goal, err = s.goal(args[1:], *goalFile)
			return err
		})
		if err != nil {
			return err
		}
		run.Agents, err = parseAgents(*agents, agent.Roles())
		if err != nil {
			return err
		}
		run.Effort, err = parseEffort(*effort)
		if err != nil {
			return err
		}
		return s.printApplied(s.app.Schedules.AddRecurringRun(ctx, request))
	})
	return command
}
