package cli

import (
	"context"
	"io"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/app/tasks"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/store/journal"
	"github.com/landrail/landrail/internal/task"
	"github.com/landrail/landrail/internal/task/execute"
	"github.com/landrail/landrail/internal/task/shell"
)

func (s *session) taskRunCommands() []*cobra.Command {
	return []*cobra.Command{
		s.taskExecCommand(),
		s.taskRunCommand(),
		s.taskResumeCommand(),
		s.taskStatusCommand(),
		s.taskListCommand(),
	}
}

func (s *session) taskExecCommand() *cobra.Command {
	var request tasks.Request
	command := &cobra.Command{
		Use:   "exec MANIFEST TASK",
		Short: "Run one task under its contract",
		Example: `  landrail task exec tasks.yaml backup
  landrail task exec tasks.yaml deploy --dry-run`,
		Args: cobra.ExactArgs(2),
	}
	command.Flags().StringVar(&request.Options.ApprovalID, "approval-id", "", "use the approval `ID`, and no other")
	s.taskRunFlags(command, &request)
	return command
}

func (s *session) taskRunCommand() *cobra.Command {
	var request tasks.Request
	command := &cobra.Command{
		Use:   "run MANIFEST",
		Short: "Run a workflow: a scheduled task now, and those that it triggers",
		Example: `  landrail task run tasks.yaml
  landrail task run tasks.yaml --workflow nightly --root backup`,
		Args: cobra.ExactArgs(1),
	}
	command.Flags().StringVar(&request.Root, "root", "", "start at the scheduled task `ID`")
	command.Flags().BoolVar(&request.AllRoots, "all-roots", false, "start at every scheduled task")
	command.Flags().BoolVar(&request.Local, "local", false, "run it on this machine, though your engine is temporal")
	command.Flags().BoolVar(&request.Detach, "detach", false, "give it to the team's workers, and do not wait")
	command.MarkFlagsMutuallyExclusive("root", "all-roots")
	s.taskRunFlags(command, &request)
	return command
}

// taskRunFlags gives a command the flags and the body that exec and run share.
func (s *session) taskRunFlags(command *cobra.Command, request *tasks.Request) {
	flags, options := command.Flags(), &request.Options
	flags.StringVar(&request.Workflow, "workflow", "", "the workflow `ID`, if there are several")
	flags.BoolVar(&request.DryRun, "dry-run", false, "say what would run; start and write nothing")
	flags.Int64Var(&options.TimeoutMS, "timeout", 0, "end a task after `MS` milliseconds, whatever its manifest says")
	flags.StringVar(&options.InstanceID, "instance-id", "", "bind the approval and the evidence to the instance `ID`")
	flags.StringVar(&options.SigningKey, "signing-key", "", "sign the evidence with the SSH key in `FILE`")
	flags.BoolVar(&options.RequireEvidence, "require-evidence", false, "fail if the evidence cannot be stored")
	flags.BoolVar(
		&options.RequireAuthorization,
		"require-authorization",
		false,
		"refuse a task that names no policy engine",
	)
	// These are for agentcli's scripts: evidence is always signed, and a result always has both summaries.
	signer, provider := flags.String("signer", "ssh", ""), flags.String("evidence-provider", "ssh", "")
	flags.Bool("identity-debug", false, "")
	flags.Bool("presentation-debug", false, "")
	for _, name := range []string{"signer", "evidence-provider", "identity-debug", "presentation-debug"} {
		cobra.CheckErr(flags.MarkHidden(name))
	}
	command.RunE = s.action(func(ctx context.Context, args []string) error {
		var wrong string
		request.Source = args[0]
		request.Task = optional(args[1:])
		request.Stdin = s.stdin
		switch {
		case *signer != "ssh" && *signer != "none", *provider != "ssh" && *provider != "none":
			wrong = "--signer and --evidence-provider take ssh or none"
		case flags.Changed("timeout") && options.TimeoutMS < 1:
			wrong = "--timeout must be at least 1"
		case len(args) == 2 && request.Task == "":
			wrong = "the task's id is empty"
		default:
			if (*signer == "none" || *provider == "none") && !request.DryRun && !s.json {
				s.stderr.line("evidence is signed all the same; landrail has a key of its own for that")
			}
			return s.printTasks(s.app.Tasks.RunTasks(ctx, *request, s.taskWatcher()))
		}
		return fault.New(fault.Usage, "%s", wrong).Then("%s --help", command.CommandPath())
	})
}

func (s *session) taskResumeCommand() *cobra.Command {
	var request tasks.ResumeRequest
	command := &cobra.Command{
		Use:   "resume ID [MANIFEST]",
		Short: "Continue a workflow that was interrupted, or that waited for an approval",
		Long:  "MANIFEST is needed only if it came from stdin or the command line, or has moved. It must be the same one.",
		Example: `  landrail task resume t3
  landrail task resume t3 - --choice retry < tasks.json`,
		Args: cobra.RangeArgs(1, 2),
		RunE: s.action(func(ctx context.Context, args []string) error {
			request.ID, request.Source = args[0], optional(args[1:])
			return s.resumeTasks(ctx, request)
		}),
	}
	command.Flags().StringVar(&request.Choice, "choice", "",
		"first answer as decide does: retry, done, failed or abort")
	command.Flags().BoolVar(&request.Detach, "detach", false, "do not wait for the team's workers")
	return command
}

func (s *session) resumeTasks(ctx context.Context, request tasks.ResumeRequest) error {
	request.Stdin = s.stdin
	report, err := s.app.Tasks.ResumeTasks(ctx, request, s.taskWatcher())
	return s.printResumedTasks(request.Choice, report, err)
}

// printResumedTasks prints a workflow after a choice. One that the person has aborted is no failure of the command.
func (s *session) printResumedTasks(choice string, report *tasks.WorkflowReport, err error) error {
	if choice == task.Abort {
		return s.showTasks(report, err)
	}
	return s.printTasks(report, err)
}

func (s *session) taskStatusCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "status [ID]",
		Short:   "Show the state of a workflow and of each of its tasks",
		Long:    "The exit status is that of the workflow, or 0 while it is in progress.",
		Example: "  landrail task status t3",
		Args:    cobra.MaximumNArgs(1),
		RunE: s.action(func(ctx context.Context, args []string) error {
			return s.taskStatus(ctx, optional(args))
		}),
	}
}

func (s *session) taskStatus(ctx context.Context, id string) error {
	report, err := s.app.Tasks.TaskStatus(ctx, id)
	if err == nil {
		s.exit = report.Exit()
	}
	return s.showTasks(report, err)
}

func (s *session) taskListCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "list",
		Short:   "List the latest workflows",
		Example: "  landrail task list",
		Args:    cobra.NoArgs,
	}
	limit := command.Flags().IntP("limit", "n", defaultListLimit, "at most `N`; 0 lists all")
	command.RunE = s.action(func(ctx context.Context, _ []string) error {
		workflows, err := s.app.Tasks.ListTasks(ctx, *limit)
		if err != nil {
			return err
		}
		if s.json {
			return s.printJSON(struct {
				outcome
				Workflows []journal.Summary `json:"workflows"`
			}{outcome: success, Workflows: workflows})
		}
		var rows [][]string
		for _, w := range workflows {
			rows = append(rows, []string{w.ID, w.Status, w.Code, humanize.Time(w.Updated), w.Title, w.Root})
		}
		s.stdout.table(rows)
		if len(rows) == 0 {
			s.stderr.line("no task has run yet")
		}
		return nil
	})
	return command
}

// taskWatcher passes the tasks' output through, and says on stderr how each ended.
func (s *session) taskWatcher() tasks.Watcher {
	watcher := tasks.Watcher{
		Agents: func() (runs.Progress, func()) {
			progress := s.watch()
			return progress, progress.stop
		},
		Note: func(line string) { s.stderr.line("%s", line) },
		Event: func(state task.State, event task.Event, ended *execute.Execution) {
			if began, is := event.(task.Began); is {
				if wait := time.Until(began.Step.Until); wait > 0 {
					s.stderr.line("%s starts in %s", began.Step.Task, wait.Round(time.Second))
				} else if began.Step.Until.IsZero() && state.Terms.Mode == task.Run {
					s.stderr.line("%s %s starts", state.ID, began.Step.Task)
				}
			}
			if ended != nil {
				s.printEnded(state.ID, ended)
			}
		},
	}
	if !s.json {
		watcher.Stdout, watcher.Stderr = taskOutput(s.stdout), taskOutput(s.stderr)
	}
	return watcher
}

// taskOutput strips control characters from a task's output on a terminal, and passes it unchanged elsewhere.
func taskOutput(to *screen) io.Writer {
	if to.terminal != nil {
		return to
	}
	return shell.Verbatim{Writer: to}
}
