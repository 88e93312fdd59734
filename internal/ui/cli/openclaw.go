package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/compat/openclaw"
	"github.com/landrail/landrail/internal/task/manifest"
)

func schedulerFlags(flags *pflag.FlagSet, at *openclaw.Location) {
	flags.StringVar(&at.DB, "db", "", "openclaw-scheduler's database `FILE`")
	flags.StringVar(&at.Bin, "scheduler-bin", "", "its `PROGRAM`, if that is not on PATH")
	flags.StringVar(&at.Prefix, "scheduler-prefix", "", "the `DIR` where npm installed it")
}

// handOffFlags adds to `task apply` the flags that only openclaw-scheduler takes.
func handOffFlags(command *cobra.Command) *openclaw.HandOffRequest {
	request, flags := &openclaw.HandOffRequest{}, command.Flags()
	schedulerFlags(flags, &request.Location)
	flags.StringVar(
		&request.AdoptBy,
		"adopt-by",
		"",
		"match its jobs by `KEY`: id, or name to replace a job that was made by hand",
	)
	flags.BoolVar(&request.CheckOnly, "check-capabilities", false, "only ask whether it can honour the manifest")
	flags.BoolVar(
		&request.AllowProofCommand,
		"allow-proof-command",
		false,
		"run the manifest's commands that print proofs",
	)
	flags.BoolVar(&request.Explain, "explain", false, "add a sentence about each of its jobs")
	return request
}

// refuseStrayHandOff keeps a line that was meant for that scheduler from installing schedules elsewhere.
func refuseStrayHandOff(target string, request openclaw.HandOffRequest) error {
	if target == openclaw.Target || request == (openclaw.HandOffRequest{}) {
		return nil
	}
	return fault.New(fault.Usage, "only --dry-run goes with this target; the other flags are for %s", openclaw.Target).
		Then("add --target %s", openclaw.Target)
}

func (s *session) handOff(
	ctx context.Context,
	m *manifest.Manifest,
	request openclaw.HandOffRequest,
	dryRun bool,
) error {
	request.DryRun = dryRun
	done, err := openclaw.For(s.app.Site).HandOff(ctx, m, request)
	if err != nil {
		return s.withMismatches(err)
	}
	if s.json {
		return s.printJSON(struct {
			outcome
			*openclaw.HandedOff
		}{outcome: success, HandedOff: done})
	}
	for _, warning := range done.Warnings {
		s.stderr.field("warning", "%s", warning)
	}
	for _, sentence := range done.Explain {
		s.stdout.line("%s", sentence)
	}
	var rows [][]string
	for _, action := range done.Actions {
		rows = append(rows, []string{action.Action, action.JobID, action.Name})
	}
	s.stdout.table(rows)
	switch {
	case request.CheckOnly:
		s.stdout.line("the scheduler can honour this manifest, with hand-off %s", done.Handoff.Version)
	case dryRun:
		s.stderr.line("this was a dry run, and nothing has changed")
	}
	return nil
}

// withMismatches gives scripts the reasons of the scheduler's refusal, and passes any other error on.
func (s *session) withMismatches(err error) error {
	refusal, refused := errors.AsType[*openclaw.Refusal](err)
	if !refused || !s.json {
		return err
	}
	return s.printJSON(struct {
		outcome
		Mismatches []openclaw.Mismatch `json:"mismatches"`
	}{outcome: s.outcomeOf(fault.From(err)), Mismatches: refusal.Mismatches})
}

func (s *session) taskInspectCommand() *cobra.Command {
	var query openclaw.Query
	command := &cobra.Command{
		Use:   "inspect [jobs|runs|queue|approvals]",
		Short: "List what openclaw-scheduler has stored, newest first",
		Long:  "For landrail's own, see `landrail schedule list` and `landrail task list`.",
		Example: `  landrail task inspect --db scheduler.db
  landrail task inspect runs --db scheduler.db --fields job_id,status --limit 5`,
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: []string{"jobs", "runs", "queue", "approvals"},
		RunE: s.action(func(ctx context.Context, args []string) error {
			query.Entity = optional(args)
			listing, err := openclaw.For(s.app.Site).InspectScheduler(ctx, query)
			if err != nil {
				return err
			}
			return s.printListing(listing)
		}),
	}
	flags := command.Flags()
	flags.StringVar(&query.DB, "db", "", "the scheduler's database `FILE`")
	flags.StringSliceVar(&query.Fields, "fields", nil, "list only these `COLUMNS`, with commas between them")
	flags.IntVar(&query.Limit, "limit", openclaw.DefaultLimit, "list `N` rows")
	flags.StringVar(
		&query.Sanitize,
		"sanitize",
		"none",
		"with the `MODE` basic, drop control sequences and break code fences",
	)
	return command
}

func (s *session) printListing(listing *openclaw.Listing) error {
	switch {
	case s.json:
		return s.printJSON(struct {
			outcome
			*openclaw.Listing
		}{outcome: success, Listing: listing})
	case listing.Count == 0:
		s.stderr.line("the scheduler has nothing under %s", listing.Entity)
		return nil
	}
	rows := [][]string{listing.Brief}
	for _, item := range listing.Items {
		cells := make([]string, len(listing.Brief))
		for i, column := range listing.Brief {
			if item[column] != nil {
				cells[i] = fmt.Sprint(item[column])
			}
		}
		rows = append(rows, cells)
	}
	s.stdout.table(rows)
	return nil
}
