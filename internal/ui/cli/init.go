package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
)

func (s *session) initCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "init",
		Short: "Write a configuration for this repository, and try it in the sandbox",
		Long: "If .landrail/config.yaml exists, it is tried and kept. No agent is called.\n" +
			"If you have used stringbean or AI Overseer, landrail offers to add their agents, roles and checks.",
		Example: "  landrail init",
		Args:    cobra.NoArgs,
	}
	offerID := command.Flags().String("take-over", "", "accept the offer with this `ID`, which landrail init has shown")
	command.RunE = s.action(func(ctx context.Context, _ []string) error { return s.initialise(ctx, *offerID) })
	return command
}

func (s *session) initialise(ctx context.Context, offerID string) error {
	path, written, err := s.app.Setup.Configure(ctx)
	switch {
	case err != nil:
		return err
	case s.json:
	case written:
		s.stdout.field("wrote", "%s", path)
	default:
		s.stdout.field("kept", "%s", path)
	}
	offers, err := s.takeOver(ctx, offerID)
	if err != nil {
		return err
	}
	checks, err := s.app.Setup.Rehearse(ctx, func(command string) { s.stderr.field("trying", "%s", command) })
	if s.json {
		var why *fault.Error
		if err != nil {
			why = fault.From(err)
		}
		return s.printJSON(struct {
			outcome
			Path    string         `json:"path"`
			Written bool           `json:"written"`
			Checks  []report.Check `json:"checks"`
			Offers  []config.Offer `json:"offers"`
		}{
			outcome: s.outcomeOf(why), Path: path, Written: written,
			Checks: append([]report.Check{}, checks...), Offers: offers,
		})
	}
	var later []string
	for _, c := range checks {
		if c.Unaffected {
			later = append(later, c.Dir)
			continue
		}
		mark, remark := s.stdout.paint(ansi.Green, "✓"), strings.ReplaceAll(string(c.Result), "_", " ")
		switch {
		case c.LeftOut != "":
			mark, remark = "-", "runs will go without it, because "+c.LeftOut
		case c.Result == check.Skipped:
			mark, remark = "-", "this hook fails in the sandbox, so runs will go without it"
		case c.Result.Red():
			mark = s.stdout.paint(ansi.Red, "✗")
		}
		s.stdout.field("check", "%s %s (%s)", mark, check.Label(c.Command, c.Dir), remark)
		s.stdout.quote(c.Output)
		s.stdout.rows(report.HintRows(c.Withheld)...)
	}
	if later = slices.Compact(later); len(later) > 0 {
		s.stdout.field("untried", "%s, whose checks run when a change affects them", run.Some(later))
	}
	switch {
	case err != nil:
	case len(checks) == 0:
		s.stdout.field(
			"next",
			"no checks were found; list them under `checks`, and run landrail init again",
		)
	default:
		s.stdout.field("next", `landrail run "what to change"`)
	}
	return err
}
