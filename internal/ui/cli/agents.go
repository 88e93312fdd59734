package cli

import (
	"cmp"
	"context"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/app/setup"
	"github.com/landrail/landrail/internal/base/fault"
)

func (s *session) agentsCommand() *cobra.Command {
	list := s.action(func(context.Context, []string) error { return s.listAgents() })
	command := &cobra.Command{
		Use:     "agents",
		Short:   "List, probe, vet and log in to agent CLIs",
		Example: "  landrail agents vet claude",
		Args:    cobra.NoArgs, RunE: list,
	}
	command.AddCommand(&cobra.Command{
		Use:     "list",
		Short:   "List the agents that are configured or on PATH",
		Example: "  landrail agents list",
		Args:    cobra.NoArgs, RunE: list,
	}, s.probeCommand(), s.vetCommand(), s.loginCommand())
	return command
}

func (s *session) listAgents() error {
	agents, err := s.app.Setup.Agents()
	if err != nil {
		return err
	}
	named, err := s.app.Setup.NamedAgents()
	if err != nil {
		return err
	}
	if s.json {
		return s.printJSON(struct {
			outcome
			Agents []setup.AgentInfo `json:"agents"`
			Named  []setup.NamedInfo `json:"named_agents"`
		}{outcome: success, Agents: agents, Named: named})
	}
	defer printNamed(s.stdout, named)
	if len(agents) == 0 {
		s.stderr.line("no agent CLI is on PATH or in the configuration")
		return nil
	}
	rows := [][]string{{"NAME", "VENDOR", "PAYS", "PROGRAM", "STATE"}}
	for _, info := range agents {
		rows = append(
			rows,
			[]string{
				info.Name,
				info.Vendor,
				cmp.Or(payerAt(info.Payer, info.Address), "-"),
				optional(info.Command),
				readiness(info.Problem),
			},
		)
	}
	s.stdout.table(rows)
	return nil
}

func readiness(problem *fault.Error) string {
	if problem == nil {
		return "ready"
	}
	return string(problem.Code) + ": " + problem.Next
}

// probeOutcome is the JSON of probe and vet.
type probeOutcome struct {
	outcome
	setup.Probe
	Vetted bool `json:"vetted,omitempty"`
}

func (s *session) probeCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "probe NAME",
		Short:   "Make one small test call in the sandbox, and show the agent's raw output",
		Example: "  landrail agents probe codex",
		Args:    cobra.ExactArgs(1), ValidArgsFunction: s.completeAgents,
		RunE: s.action(func(ctx context.Context, args []string) error {
			probe, err := s.probe(ctx, args[0], true)
			if err != nil {
				return err
			}
			return s.finishProbe(probe, probe.Failure(), false)
		}),
	}
}

func (s *session) vetCommand() *cobra.Command {
	var yes bool
	command := &cobra.Command{
		Use:     "vet NAME",
		Short:   "Make a test call to an agent, and allow runs to call it",
		Example: "  landrail agents vet codex",
		Args:    cobra.ExactArgs(1), ValidArgsFunction: s.completeAgents,
		RunE: s.action(func(ctx context.Context, args []string) error {
			declined := fault.New(fault.AgentUnvetted, "runs cannot call %s until you confirm that they may", args[0]).
				Then("landrail agents vet %s --yes", args[0])
			if !yes && !s.interactive() {
				return cmp.Or(s.app.Setup.RequireAgent(args[0]), error(declined))
			}
			probe, err := s.probe(ctx, args[0], false)
			if err != nil {
				return err
			}
			if !probe.Passed {
				return s.finishProbe(probe, probe.Failure(), false)
			}
			if !yes {
				if yes, err = s.confirm(ctx, "Let runs call %s?", args[0]); !yes {
					return cmp.Or(err, error(declined))
				}
			}
			if err := s.app.Setup.Vet(ctx, probe); err != nil {
				return err
			}
			return s.finishProbe(probe, nil, true)
		}),
	}
	command.Flags().BoolVarP(&yes, "yes", "y", false, "allow it if the test call passes, without asking")
	return command
}

// payerAt says who pays, and where the requests go if not to the vendor.
func payerAt(p agent.Payer, address string) string {
	if address == "" {
		return payer(p)
	}
	return payer(p) + " at " + address
}

// probe makes a test call to an agent and shows the result. It shows the
// agent's raw output only if the call failed or showOutput is set.
func (s *session) probe(ctx context.Context, name string, showOutput bool) (setup.Probe, error) {
	s.stderr.line("making a test call to %s in the sandbox", name)
	probe, err := s.app.Setup.Probe(ctx, name)
	if err != nil || s.json {
		return probe, err
	}
	out := s.promptScreen()
	out.field("program", "%s %s", strings.Join(probe.Command, " "), probe.Version)
	out.field("pays", "%s", payerAt(probe.Payer, probe.Address))
	if showOutput || !probe.Passed {
		out.quote(probe.Transcript)
	}
	if probe.Passed {
		out.field("probe", "%s passed", out.paint(ansi.Green, "✓"))
	} else {
		out.field("probe", "%s failed", out.paint(ansi.Red, "✗"))
	}
	return probe, nil
}

func (s *session) finishProbe(probe setup.Probe, failure *fault.Error, vetted bool) error {
	switch {
	case s.json:
		return s.printJSON(probeOutcome{outcome: s.outcomeOf(failure), Probe: probe, Vetted: vetted})
	case failure != nil:
		return failure
	case vetted:
		s.stdout.line("%s is vetted", probe.Agent)
	}
	return nil
}

func (s *session) loginCommand() *cobra.Command {
	var fromStdin bool
	command := &cobra.Command{
		Use:   "login NAME",
		Short: "Log an agent in to your subscription, separately from your everyday login",
		Example: `  landrail agents login codex
  landrail agents login claude --from-stdin < token.txt`,
		Args: cobra.ExactArgs(1), ValidArgsFunction: s.completeAgents,
		RunE: s.action(func(ctx context.Context, args []string) (err error) {
			switch {
			case fromStdin:
				err = interruptible(ctx, func() error { return s.app.Setup.ImportLogin(ctx, args[0], s.stdin) })
			case s.interactive():
				err = s.app.Setup.Login(ctx, args[0], s.streams())
			default:
				err = fault.New(fault.Usage, "a login needs a terminal").
					Then("landrail agents login %s --from-stdin < FILE", args[0])
			}
			if err != nil {
				return err
			}
			if s.json {
				return s.printJSON(success)
			}
			s.stdout.line("%s is logged in", args[0])
			return nil
		}),
	}
	command.Flags().BoolVar(&fromStdin, "from-stdin", false,
		"store a token or credential file that you made for landrail alone")
	return command
}

func (s *session) completeAgents(
	_ *cobra.Command,
	args []string,
	_ string,
) (names []cobra.Completion, _ cobra.ShellCompDirective) {
	if len(args) == 0 && s.open() == nil {
		agents, _ := s.app.Setup.Agents() // a completion cannot show an error
		for _, info := range agents {
			names = append(names, info.Name)
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
