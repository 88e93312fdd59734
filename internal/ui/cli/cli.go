// Package cli is the command line: each command parses, calls package app and prints.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/landrail/landrail/internal/app"
	"github.com/landrail/landrail/internal/app/state"
	"github.com/landrail/landrail/internal/base/awake"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
)

// A session is one invocation of the command line.
type session struct {
	env            proc.Env
	stdin          *os.File
	stdout, stderr *screen

	json   bool
	detach bool     // the command leaves its work to the queue
	dirs   []string // each -C, in order
	state  *state.State
	app    *app.App
	exit   int // the status that a printed result asks for
}

// Main runs the process's command line and returns its exit status.
func Main() int {
	awake.Watch()
	stoppers := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		stoppers = append(stoppers, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), stoppers...)
	defer stop()
	// A second signal ends us at once; resume then rescues the edits.
	context.AfterFunc(ctx, stop)
	// A closed pipe must fail a write, not kill a run.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return runCommandLine(ctx, os.Environ(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
}

func runCommandLine(ctx context.Context, env proc.Env, args []string, stdin *os.File, stdout, stderr io.Writer) int {
	s := &session{env: env, stdin: stdin, stdout: newScreen(stdout, env), stderr: newScreen(stderr, env)}
	root := s.rootCommand()
	root.SetArgs(args)
	root.SetErr(stderr)
	command, err := root.ExecuteContextC(ctx)
	if s.app != nil {
		if command.Name() != "status" { // its report already says this
			for _, line := range s.app.Stale() {
				s.stderr.line("%s", line)
			}
		}
		s.app.Close()
		err = errors.Join(err, s.state.Close())
	}
	if err == nil || errors.Is(err, syscall.EPIPE) {
		return s.exit
	}
	if _, coded := errors.AsType[*fault.Error](err); s.app == nil && !coded { // cobra rejected the command line
		if command.HasParent() {
			err = fmt.Errorf("%w\n%s", err, command.UseLine())
		}
		err = fault.New(fault.Usage, "%w", err).Then("%s --help", command.CommandPath())
		s.json = s.json || wantsJSON(args)
	}
	why := fault.From(err)
	s.printFault(why)
	return why.Code.Exit()
}

// wantsJSON finds --json in a line that could not be parsed.
func wantsJSON(args []string) bool {
	if end := slices.Index(args, "--"); end >= 0 {
		args = args[:end]
	}
	return slices.Contains(args, "--json")
}

func (s *session) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "landrail",
		Short: "Hand a coding task to agent CLIs in a sandbox, and land only what you accept",
		Example: `  landrail demo
  landrail run "fix the flaky retry test"
  landrail        # open the full-screen view of your runs`,
		Version:       thisBuild().Version,
		SilenceErrors: true,
		SilenceUsage:  true,
		RunE: func(command *cobra.Command, _ []string) error {
			if s.json {
				return errors.New("no command was given")
			}
			if s.fullScreen() {
				return s.action(s.showInterface)(command, nil)
			}
			return command.Help()
		},
	}
	root.SetOut(s.stdout)
	root.PersistentFlags().BoolVar(&s.json, "json", false, "print exactly one JSON object on stdout")
	root.PersistentFlags().StringArrayVarP(&s.dirs, "directory", "C", nil, "work as if started in `DIR`")
	cobra.CheckErr(root.MarkPersistentFlagDirname("directory"))

	cobra.EnableCommandSorting = false
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, command := range commands {
			command.GroupID = title
			root.AddCommand(command)
		}
	}
	group(
		"Work",
		s.runCommand(),
		s.askCommand(),
		s.reviewCommand(),
		s.stopCommand(),
		s.resumeCommand(),
		s.allowCommand(),
		s.steerCommand(),
		s.reviseCommand(),
		s.openCommand(),
	)
	group(
		"Look",
		s.statusCommand(),
		s.webCommand(),
		s.listCommand(),
		s.markCommand(),
		s.diffCommand(),
		s.tryCommand(),
		s.logsCommand(),
		s.reportCommand(),
		s.statsCommand(),
		s.verifyCommand(),
		s.auditCommand(),
	)
	group(
		"Decide",
		s.inboxCommand(),
		s.decideCommand(),
		s.messageCommand(),
		s.acceptCommand(),
		s.rejectCommand(),
		s.dropCommand(),
		s.resolveCommand(),
		s.restoreCommand(),
	)
	group("Deliver", s.landCommand(), s.pullCommand(), s.followCommand(), s.undoCommand())
	group("Automate", s.taskCommand(), s.scheduleCommand(), s.workerCommand())
	group(
		"Connect",
		s.mailCommand(),
		s.memoryCommand(),
		s.mcpCommand(),
		s.pluginCommand(),
		s.gatewayCommand(),
		s.packCommand(),
	)
	group(
		"Set up",
		s.demoCommand(),
		s.doctorCommand(),
		s.agentsCommand(),
		s.vaultCommand(),
		s.initCommand(),
		s.trustCommand(),
		s.sandboxCommand(),
		s.adoptCommand(),
		s.gcCommand(),
	)
	root.AddCommand(
		s.browserDriverCommand(),
		fileServerCommand(),
		s.demoAgentCommand(),
		s.turnCommand(),
		s.keepCommand(),
	)
	group("About", s.versionCommand())
	s.addHelp(root, "About")
	nameMissingArguments(root)
	return root
}

// Commands returns the tree of commands, for the manual to be generated from.
func Commands(stdout io.Writer) *cobra.Command {
	return (&session{stdout: newScreen(stdout, nil)}).rootCommand()
}

// action makes a command's body, which finds s.app ready.
func (s *session) action(body func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		if err := s.open(); err != nil {
			return err
		}
		return body(command.Context(), args)
	}
}

func (s *session) open() error {
	dir, err := s.path(".")
	if err == nil {
		_, err = os.ReadDir(dir)
	}
	if err != nil {
		return fault.New(fault.Usage, "cannot work in that folder: %w", err).Then("landrail -C DIR ...")
	}
	s.state, err = state.New(s.env)
	if err != nil {
		return err
	}
	s.app = app.New(s.state, dir)
	return nil
}

// path makes a name on the command line absolute, honouring each -C as git does.
func (s *session) path(name string) (string, error) {
	for _, dir := range slices.Backward(s.dirs) {
		if !filepath.IsAbs(name) {
			name = filepath.Join(dir, name)
		}
	}
	return filepath.Abs(name)
}

// completeRuns offers this repository's recent runs as the first argument.
func (s *session) completeRuns(
	command *cobra.Command,
	args []string,
	_ string,
) (choices []cobra.Completion, _ cobra.ShellCompDirective) {
	if len(args) == 0 && s.open() == nil {
		runs, _ := s.app.History.List(command.Context(), false, defaultListLimit) // a completion cannot show an error
		for _, run := range runs {
			choices = append(choices, cobra.CompletionWithDesc(run.ID, run.Status+": "+oneLine(run.Title)))
		}
	}
	return choices, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
}

// optional returns the first argument, or "".
func optional(args []string) string {
	if len(args) == 0 {
		return ""
	}
	return args[0]
}
