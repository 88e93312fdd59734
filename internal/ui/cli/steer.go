package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/landrail/landrail/internal/app/runs"
)

func (s *session) steerCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "steer RUN NOTE",
		Short: "Tell a working implementer something now, keeping its edits",
		Long: "The note becomes part of the run's goal. If no implementer is at work just now, " +
			"the note reaches one before the run is ready.",
		Example:           `  landrail steer 12 "use the existing retry helper"`,
		Args:              cobra.MinimumNArgs(2),
		ValidArgsFunction: s.completeRuns,
		RunE:              s.action(s.steer),
	}
	command.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		return fmt.Errorf("%w; to send a note that starts with a dash, write `landrail steer RUN -- NOTE`", err)
	})
	return command
}

func (s *session) steer(ctx context.Context, args []string) error {
	steered, err := s.app.Runs.Steer(ctx, args[0], strings.Join(args[1:], " "))
	if err != nil {
		return err
	}
	if s.json {
		return s.printJSON(struct {
			OK bool `json:"ok"`
			runs.Steered
		}{OK: true, Steered: steered})
	}
	s.stdout.line("#%s: %s", steered.Run, steered.Notice)
	s.stdout.line("next: %s", steered.Next)
	return nil
}
