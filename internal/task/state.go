// Package task decides what a manifest's workflow does. Like package loop it
// performs no I/O and reads no clock: a State is the fold of its events, Next
// says what to do in a state, and Admit says which events a state allows.
//
// Events are stored, so they hold names and digests and never a task's
// arguments, variables, input or output.
package task

import (
	"slices"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
)

// Terms are frozen when a workflow starts.
type Terms struct {
	Mode Mode `json:"mode"`
	// Source finds the manifest again. It is "" for one from stdin or the command line.
	Source   string  `json:"source,omitempty"`
	Digest   string  `json:"manifest_digest"`
	Dir      string  `json:"dir"` // the caller's folder
	Workflow string  `json:"workflow_id"`
	Nodes    []Node  `json:"tasks"` // each after its parent
	Options  Options `json:"options,omitzero"`
	// Team is the workflow's id on a team's remote, if the team's workers run its tasks.
	Team string `json:"team,omitempty"`
}

// Mode is the command that started a workflow.
type Mode string

// Exec is one task without its children; Run is a tree of tasks.
const (
	Exec Mode = "exec"
	Run  Mode = "run"
)

// Options are the caller's overrides, for every task.
type Options struct {
	TimeoutMS            int64  `json:"timeout_ms,omitempty"`
	InstanceID           string `json:"instance_id,omitempty"`
	ApprovalID           string `json:"approval_id,omitempty"`
	SigningKey           string `json:"signing_key,omitempty"` // a path
	RequireEvidence      bool   `json:"require_evidence,omitempty"`
	RequireAuthorization bool   `json:"require_authorization,omitempty"`
}

// A Node is as much of a task as it takes to schedule it.
type Node struct {
	ID       string `json:"id"`
	Parent   string `json:"parent,omitempty"`
	DelayS   int    `json:"delay_s,omitempty"`
	Disabled bool   `json:"disabled,omitempty"`
	Retries  int    `json:"retries,omitempty"`
	// Repeatable tasks may start again when no one knows how they ended.
	Repeatable bool `json:"repeatable,omitempty"`
}

// Status is where a workflow or one of its tasks stands.
type Status string

// Only a workflow is Stopped. Only a task is Planned, Queued, Skipped or Unknown.
const (
	Planned   Status = "planned" // its parent has not ended
	Queued    Status = "queued"
	Running   Status = "running"
	Waiting   Status = "waiting" // for a person
	Unknown   Status = "unknown" // it was cut short, and may have had its effect
	Stopped   Status = "stopped"
	Succeeded Status = "success"
	Failed    Status = "failed"
	Skipped   Status = "skipped"
)

// Over reports whether nothing more can happen.
func (s Status) Over() bool { return s == Succeeded || s == Failed || s == Skipped }

// A State is a workflow after some events.
type State struct {
	ID     string
	Terms  Terms
	Status Status
	Fault  *fault.Error
	Tasks  []Progress // in the order of Terms.Nodes
	// Pending has begun and has no outcome yet.
	Pending *Step
	// Now is the latest time that an event has told.
	Now time.Time
}

// Progress is one task's part of a State.
type Progress struct {
	Node
	Status   Status
	Reason   string    // why it was skipped, or who said how it ended
	ReadyAt  time.Time // while it is Queued
	Attempts int
	Failures int
	Last     Ended // its latest attempt
}

// A Step runs a task or, with Until, waits for its time.
type Step struct {
	Task  string    `json:"task"`
	Until time.Time `json:"until,omitzero"`
}

// Task returns the progress of the task with this id, or nil.
func (s State) Task(id string) *Progress {
	return s.find(func(p Progress) bool { return p.ID == id })
}

func (s State) first(status Status) *Progress {
	return s.find(func(p Progress) bool { return p.Status == status })
}

func (s State) find(wanted func(Progress) bool) *Progress {
	if i := slices.IndexFunc(s.Tasks, wanted); i >= 0 {
		return &s.Tasks[i]
	}
	return nil
}
