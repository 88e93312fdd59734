package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/report"
)

func (s *session) messageCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "message RUN",
		Short: "Show or edit the commit message of a run's change",
		Long:  "With no flag, print the message that would land. A changed message has to be accepted again.",
		Example: `  landrail message 12 --edit
  landrail message 12 -m "Retry the last attempt"`,
		Args: cobra.ExactArgs(1), ValidArgsFunction: s.completeRuns,
	}
	flags := command.Flags()
	edit := flags.BoolP("edit", "e", false, "edit the message in $VISUAL or $EDITOR")
	text := flags.StringP("message", "m", "", "replace the message with `TEXT`")
	trailers := flags.Bool("trailers", true, "add landrail's trailers; --trailers=false leaves them out")
	command.RunE = s.action(func(ctx context.Context, args []string) (err error) {
		to := runs.Rewording{Text: given(flags, "message", text), Trailers: given(flags, "trailers", trailers)}
		var result *report.Report
		switch changes := to != (runs.Rewording{}); {
		case *edit && changes:
			return fault.New(fault.Usage, "--edit cannot go with --message or --trailers").
				ThenDo(fault.VerbMessage.On(args[0], "--edit"))
		case *edit:
			result, err = s.app.Runs.EditMessage(ctx, args[0], s.streams())
		case changes:
			result, err = s.watched(func(options runs.Options) (*report.Report, error) {
				return s.app.Runs.Reword(ctx, args[0], to, options)
			})
		default:
			return s.printMessage(ctx, args[0])
		}
		if err != nil {
			return err
		}
		return s.printReport(result)
	})
	return command
}

func (s *session) printMessage(ctx context.Context, id string) error {
	r, err := s.app.History.Status(ctx, id)
	switch {
	case err != nil:
		return err
	case r.Candidate == nil || r.Candidate.Message == "":
		return fault.New(fault.WrongState, "run %s has no change to commit", r.ID).ThenDo(fault.VerbStatus.On(r.ID))
	case s.json:
		return s.printJSON(r)
	}
	_, err = fmt.Fprint(s.stdout, safetext.Text(r.Candidate.Message))
	return err
}

// editMessage is the accept screen's key for the message. It reports whether the screen is done.
func (s *session) editMessage(ctx context.Context, id string) (done bool, err error) {
	edited, err := s.app.Runs.EditMessage(ctx, id, s.streams())
	switch {
	case err != nil:
		s.printFault(fault.From(err))
		return false, ctx.Err()
	case edited.Refused:
		s.printFault(edited.Fault())
		return false, nil
	}
	return true, s.present(ctx, edited)
}
