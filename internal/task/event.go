package task

import (
	"time"

	"github.com/landrail/landrail/internal/base/codec"
	"github.com/landrail/landrail/internal/base/fault"
)

// An Event is one recorded fact about a workflow.
type Event interface{ event() }

// Kinds gives each event its stored name.
var Kinds = codec.Kinds[Event]{
	"task.started": Started{},
	"task.began":   Began{},
	"task.waited":  Waited{},
	"task.ended":   Ended{},
	"task.halted":  Halted{},
	"task.resumed": Resumed{},
	"task.decided": Decided{},
}

// Started is a workflow's first event.
type Started struct {
	ID    string `json:"id"`
	Terms Terms  `json:"terms"`
}

// Began is the intent to perform a step.
type Began struct {
	Step Step `json:"step"`
}

// Waited ends a step that had an Until.
type Waited struct{}

// Ended is the outcome of one attempt at a task, or its refusal.
type Ended struct {
	Task string `json:"task"`
	// Status is Succeeded, Failed, Waiting for an approval, or after an
	// interrupt Unknown, and Queued if the task had not been launched.
	Status    Status       `json:"status"`
	At        time.Time    `json:"at"`
	Execution string       `json:"execution_id"`
	Hash      string       `json:"effective_task_hash,omitempty"`
	Launched  bool         `json:"launched"` // false for a refusal
	Fault     *fault.Error `json:"fault,omitempty"`
	// Fires names the children whose triggers this outcome met.
	Fires    []string `json:"fires,omitempty"`
	Run      string   `json:"run,omitempty"` // of a prompt task
	Evidence string   `json:"evidence,omitempty"`
	// OutputLost says that the task's output could not be written. Another attempt would only repeat its effect.
	OutputLost bool `json:"output_lost,omitempty"`
}

// Halted says that the work was interrupted, or that its process died.
type Halted struct {
	Fault *fault.Error `json:"fault"`
}

// Resumed takes the work up again, and tries the approvals that it waited for.
type Resumed struct{}

// Decided is a person's answer to a workflow that waits.
type Decided struct {
	Choice string `json:"choice"`
	// Fires is as in Ended, for Done and Fail.
	Fires []string  `json:"fires,omitempty"`
	At    time.Time `json:"at"`
}

// The choices. Done and Fail say how a task that was cut short really ended.
const (
	Retry = "retry"
	Done  = "done"
	Fail  = "failed"
	Abort = "abort"
)

func (Started) event() {}
func (Began) event()   {}
func (Waited) event()  {}
func (Ended) event()   {}
func (Halted) event()  {}
func (Resumed) event() {}
func (Decided) event() {}
