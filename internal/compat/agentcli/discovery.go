package agentcli

import (
	"cmp"
	"context"

	"github.com/landrail/landrail/internal/app"
	"github.com/landrail/landrail/internal/app/tasks"
	"github.com/landrail/landrail/internal/compat/openclaw"
	"github.com/landrail/landrail/internal/task/manifest"
)

// A Command is one of the command line's.
type Command struct {
	Name    string `json:"command"`
	Summary string `json:"summary"`
}

func (s *server) discoveryMethods() []method {
	return []method{
		define("ping", "Answer", constant(struct {
			outcome
			Pong bool `json:"pong"`
		}{outcome: success, Pong: true})),
		define("version", "Give landrail's version, and the newest of manifests", constant(struct {
			outcome
			Package  string `json:"package_version"`
			Manifest string `json:"manifest_version"`
		}{outcome: success, Package: s.Version, Manifest: manifestVersion})),
		define("targets", "List the kinds of plan", constant(struct {
			outcome
			Targets []openclaw.TargetInfo `json:"targets"`
		}{outcome: success, Targets: openclaw.Targets()})),
		define("paths", "Name landrail's folders", withApp(s, paths)),
		define("schema", "Give the JSON Schema of a manifest, workflow or task", schema),
		define("describe", "Describe a topic", s.describe),
	}
}

func paths(_ context.Context, a *app.App, _ struct{}) (any, error) {
	return struct {
		outcome
		Paths tasks.OwnPaths `json:"paths"`
	}{outcome: success, Paths: a.Tasks.OwnPaths()}, nil
}

type topicParams struct {
	Target string `json:"target"`
	Legacy bool   `json:"legacy"`
}

func schema(_ context.Context, p topicParams) (any, error) {
	if p.Legacy {
		return nil, badParams("there is no legacy schema, only JSON Schema")
	}
	found, err := manifest.Schema(cmp.Or(p.Target, "manifest"))
	if err != nil {
		return nil, badParams("%w", err)
	}
	return struct {
		outcome
		Format string               `json:"schema_format"`
		Schema *manifest.JSONSchema `json:"schema"`
	}{outcome: success, Format: "json-schema-draft-2020-12", Schema: found}, nil
}

type description struct {
	Name    string `json:"name"`
	Summary string `json:"summary"`
	Items   any    `json:"items,omitempty"` // a list, whose kind goes with the name
}

func (s *server) describe(_ context.Context, p topicParams) (any, error) {
	for _, topic := range []description{
		{
			Name:    "manifest",
			Summary: "Workflows, and the profiles of identity, proof, policy and evidence that their tasks name",
			Items:   nil,
		},
		{
			Name:    "workflow",
			Summary: "Tasks that may trigger each other, and the defaults that they inherit",
			Items:   nil,
		},
		{
			Name:    "task",
			Summary: "A command or a prompt, its contract, and the schedule or trigger that starts it",
			Items:   nil,
		},
		{Name: "targets", Summary: "The kinds of plan", Items: openclaw.Targets()},
		{Name: "commands", Summary: "The commands of `landrail task`", Items: s.Commands},
		{Name: "rpc", Summary: "The methods of this server", Items: s.methods},
	} {
		if topic.Name == cmp.Or(p.Target, "commands") {
			return struct {
				outcome
				Description description `json:"description"`
			}{outcome: success, Description: topic}, nil
		}
	}
	return nil, badParams("%.80q is none of manifest, workflow, task, targets, commands and rpc", p.Target)
}
