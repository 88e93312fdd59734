package cli

import (
	"github.com/spf13/cobra"

	"github.com/landrail/landrail/internal/compat/agentcli"
)

func (s *session) taskServeCommand() *cobra.Command {
	options := agentcli.Options{Log: s.printFault}
	command := &cobra.Command{
		Use:     "serve",
		Short:   "Answer agentcli's JSON-RPC methods, on stdin and stdout",
		Long:    "No method runs a task, or grants or revokes an approval.",
		Example: `  echo '{"jsonrpc":"2.0","id":1,"method":"agentcli.describe","params":{"target":"rpc"}}' | landrail task serve`,
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) (err error) {
			s.json = false // stdout is for frames, so faults go to stderr
			if err := s.open(); err != nil {
				return err
			}
			options.Dir, err = s.path(".")
			if err != nil {
				return err
			}
			options.State = s.state
			options.Version = command.Root().Version
			for _, sibling := range command.Parent().Commands() {
				options.Commands = append(
					options.Commands,
					agentcli.Command{Name: sibling.Name(), Summary: sibling.Short},
				)
			}
			return agentcli.Serve(command.Context(), options, s.stdin, s.stdout)
		},
	}
	schedulerFlags(command.Flags(), &options.Scheduler)
	command.Flags().BoolVar(&options.AllowCommands, "allow-commands", false,
		"run the commands with which a client's manifests print secrets and proofs")
	return command
}
