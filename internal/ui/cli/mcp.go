package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/landrail/landrail/internal/ui/mcp"
)

func (s *session) mcpCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "mcp",
		Short: "Serve another agent over MCP, on stdin and stdout",
		Long: "A host such as Claude Code or Codex starts this command. Its agent can then start runs and read them;\n" +
			"only you can accept or land one.",
		Example: "  landrail plugin install claude",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			s.json = false // stdout is for frames alone
			if err := s.open(); err != nil {
				return err
			}
			dir, err := s.path(".")
			if err != nil {
				return err
			}
			if s.interactive() {
				fmt.Fprintln(
					command.ErrOrStderr(),
					"This is for an MCP host to start; `landrail plugin install HOST` sets one up. Ctrl-D ends it.",
				)
			}
			return mcp.Serve(
				command.Context(),
				mcp.Options{State: s.state, Dir: dir, Version: command.Root().Version},
				s.stdin,
				command.OutOrStdout(),
			)
		},
	}
}
