package app

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/engine"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/run/step"
	"github.com/landrail/landrail/internal/store/journal"
)

// Progress follows a run while this process works on it.
type Progress interface {
	// Event is told each event once it is recorded, with the state that it led to.
	Event(state run.State, event run.Event)
	// Activity is told what the current step is doing, possibly from another goroutine.
	Activity(line string)
	// Asked is told each question once it waits, from another goroutine.
	Asked(question journal.Question)
}

// held is a run that this process may change.
type held struct {
	*engine.Run
	app       *App
	agents    *agentSet
	performer *step.Performer
	progress  Progress
	queued    bool // by this request, so that it is to be handed over
}

// drive works on the run until it halts, which a queued one has.
func (h *held) drive(ctx context.Context) error {
	if h.State().Terms.Team != "" {
		return h.delegate(ctx)
	}
	return h.Drive(ctx, h.performer, h.watch(ctx))
}

func (h *held) watch(ctx context.Context) func(run.State, run.Event) {
	return func(state run.State, event run.Event) {
		h.progress.Event(state, event)
		if _, called := event.(run.Called); called || !state.Status.AtWork() {
			h.app.announce(ctx, state.Run)
		}
	}
}

// Start begins a proposed run and works on it until it halts.
func (a *App) Start(ctx context.Context, proposal Draft, progress Progress) (*report.Report, error) {
	if proposal.Terms.After != "" {
		return a.Detach(ctx, proposal)
	}
	run, err := a.begin(ctx, proposal)
	if err != nil {
		return nil, err
	}
	return a.work(ctx, run, "run", progress, func(h *held) error { return h.drive(ctx) })
}

// begin records a proposed run, and holds it.
func (a *App) begin(ctx context.Context, proposal Draft) (*engine.Run, error) {
	terms, err := a.freeze(ctx, proposal)
	if err != nil {
		return nil, err
	}
	if proposal.queued {
		return a.engine.Enqueue(ctx, terms)
	}
	return a.engine.Start(ctx, terms)
}

// freeze completes a proposal's terms with what takes work to find out.
func (a *App) freeze(ctx context.Context, proposal Draft) (terms run.Terms, err error) {
	if proposal, err = a.Confine(ctx, proposal); err != nil {
		return terms, err
	}
	if terms, err = a.capture(ctx, proposal.Terms); err != nil {
		return terms, err
	}
	if terms.Team != "" {
		if err := a.checkPortable(ctx, terms); err != nil {
			return terms, err
		}
	}
	terms.Memories, err = a.memories(ctx, terms)
	return terms, err
}

// Resume goes on from where a run stopped, with any new limits. A run with
// nothing left to do is only reported.
func (a *App) Resume(ctx context.Context, id string, limits Limits, progress Progress) (*report.Report, error) {
	return a.change(ctx, id, "resume", progress, func(h *held) error {
		if h.Delegated() {
			return h.rejoin(ctx, limits)
		}
		if _, err := h.takeEdits(ctx); err != nil {
			return err
		}
		switch state := h.State(); {
		case state.Status == run.StatusAccepted && state.Landing != nil:
			return h.finishLanding(ctx, a.lander(h, false))
		case state.Status == run.StatusReady, state.Status == run.StatusAccepted, state.Status == run.StatusLanded:
			return nil
		}
		return h.goOn(ctx, limits)
	})
}

// Revise sends the candidate back to the implementer with the person's note.
func (a *App) Revise(ctx context.Context, id, note string, limits Limits, progress Progress) (*report.Report, error) {
	note, err := validateText("note", note, `landrail revise `+id+` "what to change"`)
	if err != nil {
		return nil, err
	}
	return a.change(ctx, id, "revise", progress, func(h *held) error {
		if err := h.agents.refuseSecret("the note", note); err != nil {
			return err
		}
		if _, err := h.takeEdits(ctx); err != nil {
			return err
		}
		return h.goOn(ctx, limits, run.Revised{Note: note})
	})
}

// goOn records the person's request and drives the run.
func (h *held) goOn(ctx context.Context, limits Limits, request ...run.Event) error {
	if err := h.reopen(ctx, limits, request...); err != nil {
		return err
	}
	return h.drive(ctx)
}

// reopen records the person's request and that the run goes on: both, or neither.
func (h *held) reopen(ctx context.Context, limits Limits, request ...run.Event) error {
	terms := h.State().Terms
	shares, err := h.app.holdRace(ctx, h.State(), engine.RaceBudget)
	if err != nil {
		return err
	}
	defer shares.Close()
	budget, err := h.budget(ctx, limits)
	if err != nil {
		return err
	}
	terms.Roles.Agents = h.agents.refreshProfiles(terms.Roles.Agents)
	if err := checkReadable(terms); err != nil {
		return err
	}
	request = append(request, run.Resumed{Budget: budget, Agents: terms.Roles.Agents})
	follows := h.State().Follows != ""
	if follows && h.State().Status != run.StatusRejected {
		if _, err := h.app.predecessor(ctx, h.State()); err != nil {
			return err
		}
	}
	h.queued = follows || h.progress == Detached && terms.Team == ""
	if h.queued {
		request = append(request, run.Halted{Status: run.StatusQueued})
	}
	return h.Record(ctx, request...)
}

// change claims a run and does a person's request on it.
func (a *App) change(
	ctx context.Context,
	id, request string,
	progress Progress,
	do func(*held) error,
) (*report.Report, error) {
	id, err := a.runID(ctx, id)
	if err != nil {
		return nil, err
	}
	run, err := a.engine.Claim(ctx, id)
	if err != nil {
		return nil, err
	}
	return a.work(ctx, run, request, progress, do)
}

// work does a request on a held run and lets the run go. A refusal is recorded,
// and comes back in the report.
func (a *App) work(
	ctx context.Context,
	claimed *engine.Run,
	request string,
	progress Progress,
	do func(*held) error,
) (*report.Report, error) {
	defer claimed.Release() //nolint:errcheck // closing a lock file loses nothing
	h := &held{Run: claimed, app: a, progress: progress}
	var err error
	h.performer, h.agents, err = a.performer(ctx, claimed.State().Terms)
	if err == nil {
		_ = h.performer.RecallSecrets(ctx, claimed.State()) // each step insists on it, and a rejection needs no trees
		h.performer.Logs, h.performer.Questions = a.engine.Dir(claimed.State().Run), a.engine
		h.performer.Mail.Journal, h.performer.Memory.Journal = a.engine.Journal, a.engine.Journal
		h.performer.Apply = a.lander(h, false).Apply
		if progress != nil {
			h.performer.Activity, h.performer.Asked = progress.Activity, func(question journal.Question) {
				progress.Asked(question)
				a.announce(ctx, question.Run)
			}
		}
		if err = h.awaitHome(
			ctx,
			request,
		); err == nil &&
			slices.Contains([]string{"reject", "revise", "open", "restore"}, request) {
			err = h.giveUpLanding(ctx)
		}
		if err == nil {
			err = do(h)
		}
		err = errors.Join(err, h.performer.Close())
	}
	switch status := claimed.State().Status; {
	case err == nil && h.queued && status == run.StatusQueued:
		return a.handOver(ctx, claimed)
	case err != nil && request == TurnCommand && status.AtWork(): // no one would see a refusal
		return a.giveUp(ctx, claimed, err)
	}
	if err == nil {
		return a.withMail(ctx, a.withRace(ctx, claimed.State(), a.withTeam(ctx, a.report(claimed.State())))), nil
	}
	refusal := fault.From(err)
	if refusal.Next == "" {
		refusal.Next = "landrail status " + claimed.State().Run
	} else if flags, unnamed := strings.CutPrefix(refusal.Next, "landrail land --"); unnamed { // package land knows no runs, and the latest may be another
		refusal.Next = "landrail land " + claimed.State().Run + " --" + flags
	}
	if err := claimed.Record(ctx, run.Refused{Request: request, Fault: refusal}); err != nil {
		return nil, errors.Join(refusal, err)
	}
	report := a.report(claimed.State())
	report.Refuse(refusal)
	return report, nil
}
