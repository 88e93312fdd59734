package cli

import (
	"github.com/spf13/cobra"

	"github.com/landrail/landrail/internal/check/browser"
)

func (s *session) browserDriverCommand() *cobra.Command {
	return &cobra.Command{
		Use:    browser.Command,
		Short:  "The program of a browser check, inside its sandbox",
		Hidden: true,
		Args:   cobra.NoArgs,
		Run: func(command *cobra.Command, _ []string) {
			s.exit = browser.Drive(command.Context(), s.env, s.stdin, command.OutOrStdout(), command.ErrOrStderr())
		},
	}
}
