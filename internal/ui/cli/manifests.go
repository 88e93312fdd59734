package cli

import (
	"context"
	"encoding/json"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"github.com/landrail/landrail/internal/app/tasks"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/compat/openclaw"
	"github.com/landrail/landrail/internal/task/manifest"
)

// manifestCommands read and write manifests, and run nothing.
func (s *session) manifestCommands() []*cobra.Command {
	return []*cobra.Command{
		s.taskInitCommand(),
		s.validateCommand(),
		s.schemaCommand(),
		s.compileCommand(),
		s.convertCommand(),
		s.mergeCommand(),
		s.registryCommand(),
	}
}

func (s *session) taskInitCommand() *cobra.Command {
	var starter tasks.Starter
	command := &cobra.Command{
		Use:   "init",
		Short: "Write a manifest with one confined task",
		Example: `  landrail task init
  landrail task init --tool ./backup.sh --task-id backup --output backup.yaml`,
		Args: cobra.NoArgs,
		RunE: s.action(func(context.Context, []string) error {
			m, err := s.app.Tasks.InitManifest(starter)
			if err != nil {
				return err
			}
			if err := s.printManifest(m, starter.Output); err != nil || s.json {
				return err
			}
			s.stdout.field("next", "landrail task exec %s %s", shellescape.Quote(starter.Output), starter.Task)
			return nil
		}),
	}
	command.Flags().StringVar(&starter.Output, "output", "tasks.yaml",
		"the new `FILE`; JSON unless it ends in .yaml or .yml")
	command.Flags().StringVar(&starter.Tool, "tool", "", "the `PROGRAM` that the task runs")
	command.Flags().StringVar(&starter.Workflow, "workflow-id", "default", "the workflow's `ID`")
	command.Flags().StringVar(&starter.Task, "task-id", "hello", "the task's `ID`")
	return command
}

func (s *session) validateCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "validate MANIFEST",
		Short:   "Report every problem in a manifest, or print its digest if there is none",
		Long:    "It runs nothing, and contacts no provider.",
		Example: "  landrail task validate tasks.yaml",
		Args:    cobra.ExactArgs(1),
		RunE: s.action(func(_ context.Context, args []string) error {
			m, report, err := s.app.Tasks.ValidateManifest(args[0], s.stdin)
			if s.json {
				result := struct {
					outcome
					Digest   string             `json:"manifest_digest,omitempty"`
					Errors   []manifest.Problem `json:"errors"`
					Warnings []manifest.Problem `json:"warnings"`
				}{outcome: success, Digest: "", Errors: report.Errors, Warnings: report.Warnings}
				if err != nil {
					result.outcome = s.outcomeOf(fault.From(err))
				} else {
					result.Digest = m.Digest
				}
				return s.printJSON(result)
			}
			s.printManifestWarnings(report.Warnings)
			if err == nil {
				s.stdout.field("valid", "%s", m.Digest)
			}
			return err
		}),
	}
}

func (s *session) printManifestWarnings(warnings []manifest.Problem) {
	for _, warning := range warnings {
		s.stderr.field("warning", "%s", warning.String())
	}
}

func (s *session) schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:       "schema [manifest|workflow|task]",
		Short:     "Print the JSON Schema of manifests, for an editor",
		Example:   "  landrail task schema > manifest.schema.json",
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: []string{"manifest", "workflow", "task"},
		RunE: s.action(func(_ context.Context, args []string) error {
			schema, err := manifest.Schema(append(args, "manifest")[0])
			switch {
			case err != nil:
				return fault.New(fault.Usage, "%w", err).Then("landrail task schema")
			case !s.json:
				return s.printJSON(schema)
			}
			return s.printJSON(struct {
				outcome
				Schema *manifest.JSONSchema `json:"schema"`
			}{outcome: success, Schema: schema})
		}),
	}
}

func (s *session) compileCommand() *cobra.Command {
	var target, path string
	var explain bool
	command := &cobra.Command{
		Use:   "compile MANIFEST",
		Short: "Print each task with what it inherits, and the triggers between them",
		Example: `  landrail task compile tasks.yaml --explain
  landrail task compile tasks.yaml --write plan.json`,
		Args: cobra.ExactArgs(1),
		RunE: s.action(func(_ context.Context, args []string) error {
			m, err := s.app.Tasks.LoadManifest(args[0], s.stdin)
			if err != nil {
				return err
			}
			plan, err := openclaw.For(s.app.Site).CompileManifest(m, target, explain)
			if err != nil {
				return s.withMismatches(err)
			}
			if path != "" {
				if err := openclaw.For(s.app.Site).SavePlan(plan, path); err != nil {
					return err
				}
			}
			if s.json {
				return s.printJSON(struct {
					outcome
					*openclaw.Compiled
					Path string `json:"path,omitempty"`
				}{outcome: success, Compiled: plan, Path: path})
			}
			s.printManifestWarnings(m.Warnings)
			for _, caveat := range plan.Caveats {
				s.stderr.field("warning", "%s", caveat)
			}
			if path == "" {
				return s.printJSON(plan.Output)
			}
			s.stdout.field("wrote", "%s", path)
			return nil
		}),
	}
	command.Flags().
		StringVar(&target, "target", manifest.Standalone, "the `KIND` of plan: standalone or "+openclaw.Target)
	command.Flags().StringVar(&path, "write", "", "write the plan to `FILE`, inside the working folder")
	command.Flags().BoolVar(&explain, "explain", false, "add a sentence about each task")
	return command
}

func (s *session) convertCommand() *cobra.Command {
	return s.manifestOutput(&cobra.Command{
		Use:     "convert MANIFEST",
		Short:   "Turn a manifest of version 0.1 into 0.2",
		Example: "  landrail task convert old.json --output tasks.yaml",
		Args:    cobra.ExactArgs(1),
	}, func(args []string) (*manifest.Manifest, error) { return s.app.Tasks.ConvertManifest(args[0], s.stdin) })
}

func (s *session) mergeCommand() *cobra.Command {
	return s.manifestOutput(&cobra.Command{
		Use:     "merge MANIFEST MANIFEST...",
		Short:   "Join manifests into one",
		Long:    "They must share a version, and no workflow id. Profiles that share an id must be equal.",
		Example: "  landrail task merge backup.yaml deploy.yaml --output all.yaml",
		Args:    cobra.MinimumNArgs(2),
	}, func(args []string) (*manifest.Manifest, error) { return s.app.Tasks.MergeManifests(args, s.stdin) })
}

// manifestOutput completes a command that makes a manifest, to print or to save.
func (s *session) manifestOutput(
	command *cobra.Command,
	derive func(args []string) (*manifest.Manifest, error),
) *cobra.Command {
	path := command.Flags().String("output", "", "write a new `FILE`; JSON unless it ends in .yaml or .yml")
	command.RunE = s.action(func(_ context.Context, args []string) error {
		m, err := derive(args)
		if err == nil && *path != "" {
			err = s.app.Tasks.SaveManifest(m, *path)
		}
		if err != nil {
			return err
		}
		return s.printManifest(m, *path)
	})
	return command
}

// printManifest prints m, or the path where it was saved.
func (s *session) printManifest(m *manifest.Manifest, path string) error {
	if s.json {
		return s.printJSON(struct {
			outcome
			Manifest json.RawMessage    `json:"manifest"`
			Digest   string             `json:"manifest_digest"`
			Path     string             `json:"path,omitempty"`
			Warnings []manifest.Problem `json:"warnings"`
		}{outcome: success, Manifest: m.Canonical, Digest: m.Digest, Path: path, Warnings: m.Warnings})
	}
	s.printManifestWarnings(m.Warnings)
	if path == "" {
		return s.printJSON(json.RawMessage(m.Canonical))
	}
	s.stdout.field("wrote", "%s", path)
	return nil
}
