package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/compat/shuheng"
)

func (s *session) gatewayCommand() *cobra.Command {
	serve := s.withGateway(
		func(ctx context.Context, server *shuheng.Server) error { return server.Serve(ctx, s.stdin) },
	)
	command := &cobra.Command{
		Use:     "gateway",
		Short:   "Take tasks from another program, as JSON lines on stdin",
		Example: `  echo '{"action":"agent_directory"}' | landrail gateway`,
		Args:    cobra.NoArgs, RunE: serve,
	}
	alias := &cobra.Command{
		Use:     "serve",
		Short:   "Do the same as `landrail gateway`, under the name that Shuheng's clients use",
		Example: "  landrail gateway serve --stdio",
		Args:    cobra.NoArgs, RunE: serve,
	}
	alias.Flags().Bool("stdio", true, "use stdin and stdout, the only transport")

	message := &shuheng.Request{Action: shuheng.MessageSend}
	task := &shuheng.Request{Action: shuheng.TaskStatus}
	send := s.oneRequest(
		"message-send",
		` --target role:researcher --message "where are retries configured?"`,
		"Start one task",
		message,
	)
	send.Flags().StringVar(&message.Target, "target", "", "the agent's `ID` in the directory")
	send.Flags().StringVar(&message.Message, "message", "", "the `TEXT` of the task")
	send.Flags().StringVar(&message.Title, "title", "", "a `LINE` to show in lists")
	poll := s.oneRequest("task-status", " --task-id 12", "Print one task's state and result", task)
	poll.Flags().StringVar(&task.Task, "task-id", "", "the `ID` that message-send gave")

	command.AddCommand(
		alias,
		s.oneRequest("status", "", "Print the status frame", &shuheng.Request{Action: shuheng.Status}),
		s.oneRequest(
			"agent-directory",
			"",
			"Print who can take a task",
			&shuheng.Request{Action: shuheng.AgentDirectory},
		),
		send,
		poll,
	)
	return command
}

// oneRequest makes a command that prints the one frame that answers request.
func (s *session) oneRequest(name, exampleFlags, short string, request *shuheng.Request) *cobra.Command {
	return &cobra.Command{
		Use: name, Short: short, Example: "  landrail gateway " + name + exampleFlags, Args: cobra.NoArgs,
		RunE: s.withGateway(func(ctx context.Context, server *shuheng.Server) error {
			ok, err := server.Answer(ctx, *request)
			if !ok {
				s.exit = fault.ExitFailed
			}
			return err
		}),
	}
}

func (s *session) withGateway(body func(context.Context, *shuheng.Server) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, _ []string) error {
		s.json = false // stdout is for frames, so faults go to stderr
		if err := s.open(); err != nil {
			return err
		}
		dir, err := s.path(".")
		if err != nil {
			return err
		}
		return body(command.Context(), shuheng.New(s.state, dir, s.stdout, s.printFault))
	}
}
