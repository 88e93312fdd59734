package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"al.essio.dev/pkg/shellescape"
	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"github.com/landrail/landrail/internal/ui/demo"
)

func (s *session) demoCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "demo",
		Short:   "See the whole loop on a throwaway repository, with no key and no network",
		Example: "  landrail demo",
		Args:    cobra.NoArgs,
		RunE:    s.action(func(ctx context.Context, _ []string) error { return s.demo(ctx) }),
	}
}

// demo types the commands that a person would, against scripted agents.
func (s *session) demo(ctx context.Context) (err error) {
	stage, err := demo.Build(ctx, s.env)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, stage.Remove()) }()
	nobody, err := os.Open(os.DevNull)
	if err != nil {
		return err
	}
	defer nobody.Close()

	out := s.stdout
	if s.json {
		out = s.stderr
	}
	// Each reports whether the command worked; one that did not has said why.
	call := func(stdout, stderr io.Writer, args ...string) bool {
		s.exit = runCommandLine(
			ctx,
			stage.Env,
			append([]string{"-C", stage.Repository}, args...),
			nobody,
			stdout,
			stderr,
		)
		return s.exit == 0
	}
	show := func(args ...string) bool {
		out.line("")
		out.line("%s", out.paint(ansi.Cyan, "$ landrail "+shellescape.QuoteCommand(args)))
		return call(out.Writer, s.stderr.Writer, args...)
	}

	out.line("Two scripted agents change a throwaway %s project. The sandbox and the tests are real.", stage.Language)
	out.line("The demo needs no key and no network.")
	for _, name := range demo.Agents {
		if err := stage.Vet(ctx, name); err != nil {
			return err
		}
	}
	worked := show("run", demo.Goal) && show("diff") && show("accept", "1") && show("land", "1", "--commit")
	if s.json {
		call(s.stdout.Writer, s.stderr.Writer, "status", "--json")
	}
	if !worked {
		return nil
	}
	history, err := stage.History(ctx)
	out.line("")
	out.line("%s", out.paint(ansi.Cyan, "$ git log --oneline"))
	fmt.Fprintln(out, history)
	out.line("")
	out.line(`Now try it in a repository of your own: landrail run "what to change"`)
	return err
}

func (s *session) demoAgentCommand() *cobra.Command {
	return &cobra.Command{
		Use:    demo.AgentCommand,
		Short:  "The scripted agent of the demo",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE:   func(*cobra.Command, []string) error { return demo.Agent(s.env.Get("LANDRAIL_ROLE"), s.stdin, s.stdout) },
	}
}
