package cli

import (
	"context"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/landrail/landrail/internal/app/history"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/store/journal"
)

func (s *session) auditCommand() *cobra.Command {
	var check bool
	var limit int
	var subject, checkpoints, allowedSigners string
	command := &cobra.Command{
		Use:   "audit",
		Short: "List the journal, or check that nothing in it was changed",
		Example: `  landrail audit --run 12
  landrail audit --check
  landrail audit --check --checkpoints /backup/checkpoints.jsonl`,
		Args: cobra.NoArgs,
		RunE: s.action(func(ctx context.Context, _ []string) error {
			switch {
			case limit < 0:
				return fault.New(fault.Usage, "--limit must be 0 or more").Then("landrail audit --help")
			case check:
				return s.checkJournal(ctx, checkpoints, allowedSigners)
			case checkpoints != "" || allowedSigners != "":
				return fault.New(fault.Usage, "--checkpoints and --allowed-signers go with --check").
					Then("landrail audit --help")
			}
			return s.listJournal(ctx, subject, limit)
		}),
	}
	flags := command.Flags()
	flags.BoolVar(&check, "check", false, "check every entry against the chain and its signed checkpoints")
	flags.IntVar(&limit, "limit", 50, "list the last `N` entries; 0 lists all")
	flags.StringVar(&subject, "run", "", "list only the entries of `RUN`, or of another subject")
	flags.StringVar(&checkpoints, "checkpoints", "", "check against a copy of the checkpoints in `FILE`")
	flags.StringVar(&allowedSigners, "allowed-signers", "", "trust only the keys in `FILE` to have signed checkpoints")
	command.MarkFlagsMutuallyExclusive("check", "run")
	command.MarkFlagsMutuallyExclusive("check", "limit")
	return command
}

func (s *session) listJournal(ctx context.Context, subject string, limit int) error {
	entries, err := s.app.History.Audit(ctx, subject, limit)
	if err != nil {
		return err
	}
	if s.json {
		return s.printJSON(struct {
			outcome
			Entries []history.AuditEntry `json:"entries"`
		}{outcome: success, Entries: entries})
	}
	rows := [][]string{{"ENTRY", "TIME", "SUBJECT", "KIND"}}
	for _, entry := range entries {
		rows = append(
			rows,
			[]string{
				strconv.FormatInt(entry.Seq, 10),
				entry.At.Local().Format(time.DateTime),
				entry.Subject,
				entry.Kind,
			},
		)
	}
	s.stdout.table(rows)
	return nil
}

func (s *session) checkJournal(ctx context.Context, checkpoints, allowedSigners string) error {
	audit, err := s.app.History.CheckJournal(ctx, checkpoints, allowedSigners)
	if err != nil {
		return err
	}
	if s.json {
		return s.printJSON(struct {
			outcome
			journal.Audit
		}{outcome: success, Audit: audit})
	}
	s.stdout.field("journal", "sound: %d entries, %d signed checkpoints", int(audit.Entries), audit.Checkpoints)
	if audit.Unsigned > 0 {
		s.stdout.field("unsigned", "the last %d entries, which came after the last checkpoint", int(audit.Unsigned))
	}
	if audit.Torn > 0 {
		s.stdout.field("skipped", "%d unreadable lines among the checkpoints", audit.Torn)
	}
	return nil
}
