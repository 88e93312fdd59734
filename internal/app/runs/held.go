package runs

import (
	"context"

	"github.com/landrail/landrail/internal/app/state"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/engine"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/run/mail"
	"github.com/landrail/landrail/internal/run/memory"
	"github.com/landrail/landrail/internal/run/step"
	"github.com/landrail/landrail/internal/store/journal"
)

// A Held is a run that this process may change, with what it takes to work on it.
type Held struct {
	*engine.Run
	Agents    *state.AgentSet
	Performer *step.Performer
	Progress  Progress

	svc      *Service
	executor Executor
	detach   bool
	// busy is set if the executor's own workers still have the run, which only a Change that joins allows.
	busy *fault.Error
	// queued means that this request has queued the run, which is then handed to another process.
	queued bool
}

// hold sets up the agents, the repository and the performer of a claimed run. The caller closes the performer.
func (svc *Service) hold(ctx context.Context, claimed *engine.Run, options Options) (*Held, error) {
	s := claimed.State()
	deps, agents, err := svc.StepDeps(ctx, s.Terms)
	if err != nil {
		return nil, err
	}
	h := &Held{
		Run:      claimed,
		Agents:   agents,
		Progress: options.Progress,
		svc:      svc,
		executor: svc.Executors.For(s.Terms),
		detach:   options.Detach,
	}
	if h.Progress == nil {
		h.Progress = unwatched{}
	}
	deps.Logs = svc.Engine().Dir(s.Run)
	deps.LoadRun = svc.Engine().Load
	deps.Activity = h.Progress.Activity
	deps.Apply = svc.checkoutOf(s, deps.Repo, false).Apply
	deps.Operator = step.LocalOperator{
		Store:  svc.Engine(),
		Mail:   mail.Box{Journal: svc.Engine().Journal},
		Memory: memory.Store{Journal: svc.Engine().Journal},
		Asked: func(question journal.Question) {
			h.Progress.Asked(question)
			svc.Announce(ctx, question.Run)
		},
	}
	h.Performer = step.New(deps)
	_ = h.Performer.RecallSecrets(ctx, s) // each step insists on it, and a rejection needs no trees
	return h, nil
}

// job is the run as its executor takes it, with no one watching.
func (h *Held) job() engine.Job[run.State, run.Event, run.Step] {
	return engine.Job[run.State, run.Event, run.Step]{
		Held:      h.Held,
		Performer: h.Performer,
		Watch:     unwatched{}.Event,
		Note:      h.Progress.Note,
		Detach:    h.detach,
	}
}

// drive works on the run until it halts. A queued run has halted already.
func (h *Held) drive(ctx context.Context) error { return h.driveWith(ctx, h.Performer) }

// driveWith is drive with the steps done by performer.
func (h *Held) driveWith(ctx context.Context, performer engine.Performer[run.State, run.Event, run.Step]) error {
	if err := h.joinStack(ctx); err != nil {
		return h.Halt(ctx, h.Progress.Event, err)
	}
	job := h.job()
	job.Performer = performer
	job.Watch = func(s run.State, event run.Event) {
		h.Progress.Event(s, event)
		if _, called := event.(run.Called); called || !s.Status.AtWork() {
			h.svc.Announce(ctx, s.Run)
		}
	}
	return h.executor.Drive(ctx, job)
}

// settle saves the edits that a killed process left behind, and records that the run is stopped.
func (h *Held) settle(ctx context.Context) error { return h.executor.Settle(ctx, h.job()) }

func (h *Held) roster() roster { return roster{AgentSet: h.Agents, executor: h.executor} }

// OptionalText checks a text of the person's that is about to be stored, and that may be absent.
func (h *Held) OptionalText(what, text, example string) (string, error) {
	if text == "" {
		return "", nil
	}
	text, err := validateText(what, text, example)
	if err != nil {
		return "", err
	}
	return text, h.Agents.RefuseSecret("the "+what, text)
}
