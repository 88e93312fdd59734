package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/landrail/landrail/internal/agent/plugin"
)

func (s *session) pluginCommand() *cobra.Command {
	var variables []string
	install := s.pluginVerb(
		"install",
		"Register the MCP server and a skill with a host",
		"installed; restart %s, and ask it for landrail by name",
		func(request plugin.Request) (*plugin.Plan, error) { return s.app.Setup.PlanPlugin(request, variables) },
	)
	install.Flags().StringArrayVar(&variables, "env", nil,
		"have the host pass on the variable `NAME` too; its value is not written")
	uninstall := s.pluginVerb(
		"uninstall",
		"Take the server and the skill out of a host's settings",
		"uninstalled from %s",
		func(request plugin.Request) (*plugin.Plan, error) { return s.app.Setup.PlanPluginRemoval(request) },
	)
	command := &cobra.Command{
		Use:   "plugin",
		Short: "Let Claude Code, Codex or another agent CLI hand tasks to landrail",
		Example: `  landrail plugin install claude --dry-run
  landrail plugin install codex`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return errors.New("say install or uninstall") },
	}
	command.AddCommand(install, uninstall)
	return command
}

func (s *session) pluginVerb(
	verb, short, done string,
	makePlan func(plugin.Request) (*plugin.Plan, error),
) *cobra.Command {
	var force, dryRun bool
	command := &cobra.Command{
		Use:       verb + " " + strings.Join(plugin.Hosts, "|"),
		Short:     short,
		Args:      cobra.ExactArgs(1),
		ValidArgs: plugin.Hosts,
	}
	command.Example = "  landrail plugin " + verb + " codex --dry-run"
	command.RunE = s.action(func(_ context.Context, args []string) error {
		plan, err := makePlan(plugin.Request{Host: args[0], Force: force})
		if err != nil {
			return err
		}
		if !s.json {
			s.printPluginChanges(plan)
		}
		if !dryRun {
			if err := plan.Apply(); err != nil {
				return err
			}
		}
		switch {
		case s.json:
			return s.printJSON(struct {
				outcome
				*plugin.Plan
				DryRun bool `json:"dry_run"`
			}{outcome: success, Plan: plan, DryRun: dryRun})
		case len(plan.Changes) == 0:
			s.stdout.line("nothing to change")
		case dryRun:
			s.stdout.line("dry run: nothing was changed")
		default:
			s.stdout.line(done, plan.Host)
		}
		return nil
	})
	command.Flags().BoolVar(&dryRun, "dry-run", false, "show the changes, and make none")
	command.Flags().BoolVar(&force, "force", false,
		"overwrite or remove an entry or a skill named landrail, even if you wrote or edited it")
	return command
}

func (s *session) printPluginChanges(plan *plugin.Plan) {
	for _, change := range plan.Changes {
		s.stdout.field(change.Action, "%s", change.Path)
		s.stdout.quote(change.Text)
	}
	if plan.Note != "" {
		s.stdout.field("note", "%s", plan.Note)
	}
}
