package manifest

import (
	"crypto/sha256"
	"fmt"

	"github.com/landrail/landrail/internal/base/checksum"
)

// Standalone is the target of a Plan.
const Standalone = "standalone"

// A Plan shows each task as it would run, for people and other tools. Nothing runs it.
type Plan struct {
	Target         string            `json:"target"`
	Version        string            `json:"version"`
	ManifestDigest string            `json:"manifest_digest"`
	Workflows      []PlannedWorkflow `json:"workflows"`
	Explain        []string          `json:"explain,omitempty"`
}

// A PlannedWorkflow is a graph of tasks.
type PlannedWorkflow struct {
	ID    string        `json:"id"`
	Name  string        `json:"name"`
	Tasks []PlannedTask `json:"tasks"`
	Edges []Edge        `json:"edges"`
}

// An Edge is a trigger, between stable ids.
type Edge struct {
	From      string `json:"from"`
	To        string `json:"to"`
	On        string `json:"on"`
	Condition string `json:"condition,omitempty"`
	DelayS    int    `json:"delay_s"`
}

// A PlannedTask is an effective task under its stable id, less the values that may be secret.
type PlannedTask struct {
	ID         string     `json:"id"`
	Source     Source     `json:"source"`
	ParentID   string     `json:"parent_compiled_id,omitempty"`
	Invocation Invocation `json:"invocation"`
	Task
}

// Source is where a planned task was written.
type Source struct {
	WorkflowID string `json:"workflow_id"`
	TaskID     string `json:"task_id"`
}

// Invocation is what starts a planned task.
type Invocation struct {
	Mode string `json:"mode"` // schedule or trigger
	*Schedule
	*Trigger
}

// stableID is the id that agentcli gives a task's job.
func stableID(workflow, task string) string {
	sum := sha256.Sum256([]byte(workflow + ":" + task))
	return fmt.Sprintf("%x", sum[:16])
}

// Compile makes the standalone plan.
func (m *Manifest) Compile(explain bool) Plan {
	plan := Plan{Target: Standalone, Version: currentVersion, ManifestDigest: m.Digest}
	for _, workflow := range m.Workflows {
		graph := PlannedWorkflow{ID: workflow.ID, Name: workflow.Name, Edges: []Edge{}}
		for _, task := range workflow.Tasks {
			planned := PlannedTask{
				ID:     stableID(workflow.ID, task.ID),
				Source: Source{WorkflowID: workflow.ID, TaskID: task.ID},
				Invocation: Invocation{
					Mode:     "schedule",
					Schedule: task.Schedule,
					Trigger:  task.Trigger,
				},
				Task: task.withoutSecrets(),
			}
			if len(m.Workflows) > 1 {
				planned.Name = workflow.Name + ": " + task.Name
			}
			if t := task.Trigger; t != nil {
				planned.Invocation.Mode, planned.ParentID = "trigger", stableID(workflow.ID, t.Parent)
				graph.Edges = append(
					graph.Edges,
					Edge{From: planned.ParentID, To: planned.ID, On: t.On, Condition: t.Condition, DelayS: t.DelayS},
				)
			}
			if explain {
				plan.Explain = append(plan.Explain, task.explain())
			}
			graph.Tasks = append(graph.Tasks, planned)
		}
		plan.Workflows = append(plan.Workflows, graph)
	}
	return plan
}

func (t Task) explain() string {
	line := t.Workflow + "/" + t.ID
	if t.Shell != nil {
		line += " runs " + t.Shell.Program
	} else {
		line += " prompts the agent " + t.Target.AgentID
	}
	if t.Trigger == nil {
		line += fmt.Sprintf(" at %q (%s)", t.Schedule.Cron, t.Schedule.TZ)
	} else if line += fmt.Sprintf(" after %s, on %s", t.Trigger.Parent, t.Trigger.On); t.Trigger.Condition != "" {
		line += fmt.Sprintf(" and %q", t.Trigger.Condition)
	}
	if t.Approval.Policy != "" {
		line += "; its approval is " + t.Approval.Policy
	}
	if !t.Enabled {
		line += "; it is disabled"
	}
	return line
}

// withoutSecrets copies what it changes, since tasks are shared.
func (t Task) withoutSecrets() Task {
	if t.Shell != nil {
		written := t.Shell
		t.Shell = &Shell{Program: written.Program, Args: written.Args, Cwd: written.Cwd, Env: map[string]string{}}
		for name, value := range written.Env {
			t.Shell.Env[name] = checksum.Of([]byte(value))
		}
		if written.Stdin != nil {
			t.Shell.Stdin = new(checksum.Of([]byte(*written.Stdin)))
		}
	}
	if t.Identity != nil {
		t.Identity = new(*t.Identity)
		t.Identity.Subject.Attributes = nil
		t.Identity.Auth.ProviderConfig = nil
		t.Identity.Auth.Inputs = nil
	}
	if t.Proof != nil {
		t.Proof = new(*t.Proof)
		if source := t.Proof.Proof; source != nil {
			t.Proof.Proof = &ProofSource{ValueFrom: source.ValueFrom.namesOnly()}
		}
		if source := t.Proof.CACertificateFrom; source != nil {
			t.Proof.CACertificateFrom = new(source.namesOnly())
		}
	}
	if t.Authorization != nil {
		t.Authorization = new(*t.Authorization)
		t.Authorization.ProviderConfig = nil
	}
	if t.Evidence != nil {
		t.Evidence = new(*t.Evidence)
		t.Evidence.ProviderConfig = nil
	}
	return t
}

func (v ValueFrom) namesOnly() ValueFrom { return ValueFrom{Env: v.Env, File: v.File, Vault: v.Vault} }
