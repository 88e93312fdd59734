package cli

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/landrail/landrail/internal/app/tasks"
)

func (s *session) registryCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "registry",
		Short:   "Keep manifests under names that work in any folder",
		Example: "  landrail task registry add backup.yaml\n  landrail task run backup",
		Args:    cobra.NoArgs,
		RunE:    s.helpOnly,
	}
	command.AddCommand(s.registryAddCommand(), &cobra.Command{
		Use:     "list",
		Short:   "List the stored manifests",
		Example: "  landrail task registry list",
		Args:    cobra.NoArgs,
		RunE:    s.action(func(context.Context, []string) error { return s.listRegistry() }),
	}, &cobra.Command{
		Use:     "show NAME",
		Short:   "Print a stored manifest",
		Example: "  landrail task registry show backup",
		Args:    cobra.ExactArgs(1),
		RunE: s.action(func(_ context.Context, args []string) error {
			m, err := s.app.Tasks.RegisteredManifest(args[0])
			if err != nil {
				return err
			}
			return s.printManifest(m, "")
		}),
	}, &cobra.Command{
		Use:     "remove NAME",
		Short:   "Remove a stored manifest",
		Example: "  landrail task registry remove backup",
		Args:    cobra.ExactArgs(1),
		RunE: s.action(func(_ context.Context, args []string) error {
			if err := s.app.Tasks.Unregister(args[0]); err != nil {
				return err
			}
			if s.json {
				return s.printJSON(success)
			}
			s.stdout.field("removed", "%s", args[0])
			return nil
		}),
	})
	return command
}

func (s *session) registryAddCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "add MANIFEST",
		Short:   "Store a copy of a valid manifest, in place of any with that name",
		Example: "  landrail task registry add tasks.yaml --name backup",
		Args:    cobra.ExactArgs(1),
	}
	name := command.Flags().String("name", "", "the `NAME`; by default the file's, without its extension")
	command.RunE = s.action(func(_ context.Context, args []string) error {
		entry, replaced, err := s.app.Tasks.Register(args[0], *name, s.stdin)
		switch {
		case err != nil:
			return err
		case s.json:
			return s.printJSON(struct {
				outcome
				tasks.Registered
				Replaced bool `json:"replaced"`
			}{outcome: success, Registered: entry, Replaced: replaced})
		case replaced:
			s.stdout.field("replaced", "%s", entry.Name)
		default:
			s.stdout.field("added", "%s", entry.Name)
		}
		return nil
	})
	return command
}

func (s *session) listRegistry() error {
	entries, err := s.app.Tasks.Registry()
	switch {
	case err != nil:
		return err
	case s.json:
		return s.printJSON(struct {
			outcome
			Entries []tasks.Registered `json:"entries"`
		}{outcome: success, Entries: entries})
	case len(entries) == 0:
		s.stdout.line("the registry is empty; add to it with: landrail task registry add MANIFEST")
		return nil
	}
	rows := [][]string{{"NAME", "WORKFLOWS"}}
	for _, entry := range entries {
		rows = append(rows, []string{entry.Name, cmp.Or(oneLine(entry.Problem), strings.Join(entry.Workflows, ", "))})
	}
	s.stdout.table(rows)
	return nil
}
