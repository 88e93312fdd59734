package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/landrail/landrail/internal/app/state"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/run/step"
)

func (s *session) trustCommand() *cobra.Command {
	var yes, withdraw bool
	command := &cobra.Command{
		Use:     "trust",
		Short:   "Allow what this repository's configuration asks for",
		Long:    "Trust is for the file exactly as it is now. Any edit to it needs trust again.",
		Example: "  landrail trust\n  landrail trust --withdraw",
		Args:    cobra.NoArgs,
		RunE: s.action(func(ctx context.Context, _ []string) error {
			if withdraw {
				return s.withdrawTrust(ctx)
			}
			return s.trust(ctx, yes)
		}),
	}
	command.Flags().BoolVarP(&yes, "yes", "y", false, "trust it without asking")
	command.Flags().
		BoolVar(&withdraw, "withdraw", false, "forget all that you have trusted and allowed in this repository")
	command.MarkFlagsMutuallyExclusive("yes", "withdraw")
	return command
}

func (s *session) withdrawTrust(ctx context.Context) error {
	withdrawn, err := s.app.Setup.Withdraw(ctx)
	switch {
	case err != nil:
		return err
	case s.json:
		return s.printJSON(struct {
			outcome
			Withdrawn bool `json:"withdrawn"`
		}{outcome: success, Withdrawn: withdrawn})
	case withdrawn:
		s.stdout.line("nothing in this repository is trusted or allowed any longer")
	default:
		s.stdout.line("you had trusted and allowed nothing in this repository")
	}
	return nil
}

func (s *session) trust(ctx context.Context, yes bool) error {
	request, err := s.app.Setup.TrustRequest()
	if err != nil {
		return err
	}
	if !s.json {
		for _, widening := range request.Widenings {
			s.promptScreen().line("- %s", widening)
		}
	}
	if request.Refusal() != nil {
		if !yes && s.interactive() {
			yes, err = s.confirm(ctx, "Trust %s with this?", request.Path)
		}
		if !yes {
			return cmp.Or[error](err, request.Refusal().Then("landrail trust --yes"))
		}
		if err := s.app.Setup.Trust(ctx, request); err != nil {
			return err
		}
		request.Trusted = true
	}
	switch {
	case s.json:
		return s.printJSON(struct {
			outcome
			state.TrustRequest
		}{outcome: success, TrustRequest: request})
	case request.Trusted:
		s.stdout.line("%s is trusted as it is now", request.Path)
	default:
		s.stdout.line("this repository asks for nothing that needs trust")
	}
	return nil
}

func (s *session) sandboxCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "sandbox -- COMMAND...",
		Short: "Run one command exactly as a check would run",
		Long:  "The command gets a temporary copy of the current commit, and its exit status is passed on.",
		Example: `  landrail sandbox -- go test ./...
  landrail sandbox -- bash`,
		Args: cobra.MinimumNArgs(1),
		RunE: s.action(func(ctx context.Context, args []string) error {
			trial, err := s.app.Setup.Try(ctx, args, s.streams())
			if err != nil {
				return err
			}
			var failure *fault.Error
			s.exit = trial.Exit
			if trial.Exit != 0 {
				failure = fault.New(fault.ChecksFailed, "the command exited with status %d", trial.Exit).
					Then("landrail sandbox -- bash")
			}
			if s.json {
				return s.printJSON(struct {
					outcome
					step.Trial
				}{outcome: outcome{OK: failure == nil, Error: failure}, Trial: trial})
			}
			for _, hint := range trial.Withheld {
				s.stderr.line("landrail: %s", hint)
			}
			return nil
		}),
	}
	command.Flags().SetInterspersed(false)
	return command
}
