package cli

import (
	"errors"

	"github.com/spf13/cobra"
)

func (s *session) taskCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "task",
		Short: "Run shell commands and prompts under a manifest's contract",
		Long:  "A MANIFEST is JSON or YAML in agentcli's format: a path, a name in the registry, inline JSON, or - for stdin.",
		Example: `  landrail task init
  landrail task validate tasks.yaml`,
		Args: cobra.NoArgs,
		RunE: s.helpOnly,
	}
	command.AddCommand(s.manifestCommands()...)
	command.AddCommand(s.taskApproveCommand(), s.taskApprovalsCommand())
	command.AddCommand(s.whoamiCommand(), s.taskAuditCommand(), s.taskVerifyCommand())
	command.AddCommand(s.taskGateCommands()...)
	command.AddCommand(s.taskRunCommands()...)
	command.AddCommand(s.taskApplyCommand(), s.taskInspectCommand(), s.taskServeCommand())
	return command
}

// helpOnly is the body of a command that only holds others.
func (s *session) helpOnly(command *cobra.Command, _ []string) error {
	if s.json {
		return errors.New("no command was given")
	}
	return command.Help()
}
