package execute

import (
	"cmp"
	"context"
	"errors"

	"github.com/landrail/landrail/internal/base/awake"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/task/approval"
	"github.com/landrail/landrail/internal/task/manifest"
	"github.com/landrail/landrail/internal/task/shell"
)

// IsQuestion reports whether a prompt task may change nothing.
func IsQuestion(t manifest.Task) bool { return t.Intent.ReadOnly || t.Intent.Mode == "plan" }

// A Prompter works out the run of a prompt task, or refuses a limit that the run would not keep. It starts and
// writes nothing. Together with an error, it returns what it had found out until then.
type Prompter func(ctx context.Context, t manifest.Task, binding approval.Binding) (Prompt, error)

// A Prompt is the run that a prompt task would start.
type Prompt struct {
	Notices []string
	// Sandbox names the run's back end.
	Sandbox string
	// Sealed keeps the run's answer out of deliveries.
	Sealed bool
	// Run starts the run, and works on it until it halts. The agents get briefing as data, unless it is "".
	Run func(ctx context.Context, briefing string) (Answer, error)
}

// An Answer is how the run of a prompt task ended.
type Answer struct {
	Run, Sandbox, Text string
	OK                 bool
	Code               fault.Code
	Exit               int
	// Notice tells the person what the run has left for them, or is "".
	Notice string
}

func (x *Execution) planPrompt(ctx context.Context) (err error) {
	if x.runner.options.Prompt == nil {
		return fault.New(fault.UnsupportedCapability, "prompt task %s cannot run here", x.task.ID)
	}
	x.planned, err = x.runner.options.Prompt(ctx, x.task, x.place.Binding)
	x.warn(x.planned.Notices...)
	x.Sandbox.Backend = cmp.Or(x.planned.Sandbox, x.Sandbox.Backend)
	return err
}

// prompt has the agents do the task. A change ends before a person, as any run does.
func (x *Execution) prompt(ctx context.Context) error {
	limited, cancel := shell.Within(ctx, x.timeout())
	defer cancel()
	answer, err := x.planned.Run(limited, x.briefing)
	if err != nil {
		return err
	}
	r := x.runner
	x.Run, x.Sandbox.Backend = answer.Run, answer.Sandbox
	x.Result = shell.Answered(r.redactor, r.options.Stdout, answer.Text+"\n", answer.Exit, awake.Since(x.Timestamp))
	switch {
	case answer.OK:
		x.warn(answer.Notice)
		return x.unwritten(x.Result)
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(limited.Err(), context.DeadlineExceeded):
		x.Result.TimedOut = true
		return fault.New(fault.TaskTimeout, "task %s passed its timeout; run %s keeps any edits", x.task.ID, x.Run).
			Then("landrail resume %s", x.Run)
	}
	return fault.New(fault.TaskFailed, "task %s: run %s ended with %s", x.task.ID, x.Run, answer.Code).
		Then("landrail status %s", x.Run)
}
