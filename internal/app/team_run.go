package app

import (
	"context"
	"errors"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/run/mail"
	"github.com/landrail/landrail/internal/team"
	"github.com/landrail/landrail/internal/team/remote"
	"github.com/landrail/landrail/internal/team/temporal"
)

const (
	// A follower asks the remote less and less often while nothing happens.
	firstFollowPause, lastFollowPause = 200 * time.Millisecond, 2 * time.Second
	// followPatience is the silence after which it asks why.
	followPatience = 4 * time.Second
)

// A Noter is a Progress that can also be told why no worker's step arrives.
type Noter interface{ Note(line string) }

func (h *held) home(ctx context.Context) (team.Owner, config.User, error) {
	user, remote, err := h.app.teamRemote(ctx)
	return team.Owner{Engine: h.app.engine, Run: h.Run, Repo: h.performer.Repo, Remote: remote}, user, err
}

// receive takes in what the workers have done since the last look.
func (h *held) receive(ctx context.Context, home team.Owner, watch func(run.State, run.Event)) error {
	chain, err := home.Read(ctx)
	if err != nil {
		return err
	}
	return home.Pull(ctx, chain, h.app.postingQuestions(ctx, watch))
}

// postingQuestions adds to watch that an agent's question joins the run's mail, as it does in a local run.
func (a *App) postingQuestions(ctx context.Context, watch func(run.State, run.Event)) func(run.State, run.Event) {
	return func(state run.State, event run.Event) {
		if halted, is := event.(run.Halted); is && halted.Fault != nil && halted.Fault.Code == fault.AnswerNeeded &&
			state.OpenQuestion() != nil {
			open := state.OpenQuestion()
			// The run's own record has the question too.
			_ = mail.Box{
				Journal: a.engine.Journal,
			}.Send(
				ctx,
				mail.Message{
					Run:   state.Run,
					Kind:  mail.Question,
					From:  mail.Agent,
					Agent: open.Agent,
					Text:  open.Question,
				},
			)
		}
		watch(state, event)
	}
}

// awaitHome refuses a request while the workers have the run. A resume follows it, and a stop fetches it back.
func (h *held) awaitHome(ctx context.Context, request string) error {
	if !h.Delegated() || request == "stop" {
		return nil
	}
	home, _, err := h.home(ctx)
	if err == nil {
		err = h.receive(ctx, home, Detached.Event)
	}
	if id := h.State().Run; err == nil && h.Delegated() && request != "resume" {
		return fault.New(fault.RunBusy, "the team's workers are working on run %s", id).Then("landrail stop %s", id)
	}
	return err
}

// delegate is drive for a team's run: it gives the run to the workers and, unless detached, follows it until it halts.
func (h *held) delegate(ctx context.Context) error {
	if !h.AtWork() {
		return nil
	}
	ctx, release := h.Stoppable(ctx)
	defer release()
	home, user, err := h.home(ctx)
	var client *temporal.Client
	if err == nil {
		client, err = temporal.Dial(ctx, user.Temporal, h.app.env)
	}
	if err == nil {
		defer client.Close()
		err = h.send(ctx, home)
	}
	if err != nil && !h.Delegated() {
		return h.Halt(ctx, h.watch(ctx), err)
	}
	if err == nil {
		err = client.Wake(ctx, h.State().Terms.Team)
	}
	if err == nil && h.progress != Detached {
		err = h.follow(ctx, home, client)
	}
	if ctx.Err() != nil {
		return h.recall(context.WithoutCancel(ctx), h.watch(ctx))
	}
	return err
}

func (h *held) send(ctx context.Context, home team.Owner) error {
	if h.Delegated() {
		return nil
	}
	if state := h.State(); state.Unsaved() && state.Pending.Agent == "" { // the person's own edits, which are here
		if err := h.Step(
			ctx,
			h.performer,
			h.progress.Event,
			run.Next(state).(run.Began).Step,
		); err != nil ||
			!h.AtWork() {
			return err
		}
	}
	chain, err := home.Read(ctx)
	if err != nil {
		return err
	}
	return home.Send(ctx, chain)
}

// follow shows the workers' steps until the run is home again. It outlasts an absent remote.
func (h *held) follow(ctx context.Context, home team.Owner, client *temporal.Client) error {
	pause := firstFollowPause
	heard := time.Now()
	noted := ""
	watch := func(state run.State, event run.Event) {
		pause = firstFollowPause
		heard = time.Now()
		noted = ""
		h.watch(ctx)(state, event)
	}
	for h.Delegated() {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
		pause = min(pause*5/4, lastFollowPause)
		var note string
		switch err := h.receive(ctx, home, watch); {
		case fault.Is(err, fault.RemoteUnreachable):
			note = "the workers may be further on: " + fault.From(err).Message
		case err != nil:
			return err
		case time.Since(heard) > followPatience:
			heard = time.Now()
			if wait := workersWait(ctx, client, h.State()); wait != nil && wait.For == report.WaitResume {
				_ = client.Wake(ctx, h.State().Terms.Team) // the next round tries again
			} else if wait != nil {
				note = "waits " + wait.Message
			}
		}
		if noter, can := h.progress.(Noter); can && note != "" && note != noted {
			noted = note
			noter.Note(note)
		}
	}
	return nil
}

// recall ends the workers' work on the run, and brings it home with what they saved.
func (h *held) recall(ctx context.Context, watch func(run.State, run.Event)) error {
	if !h.Delegated() {
		return nil
	}
	id := h.State().Run
	home, user, err := h.home(ctx)
	if err != nil {
		return err
	}
	client, unheard := temporal.Dial(ctx, user.Temporal, h.app.env)
	if unheard == nil {
		defer client.Close()
		unheard = client.Stop(ctx, h.State().Terms.Team)
	}
	for {
		chain, err := home.Read(ctx)
		if err == nil {
			err = home.Pull(ctx, chain, watch)
		}
		switch {
		case !h.Delegated():
			return nil
		case fault.Is(err, fault.RemoteUnreachable):
			return fault.New(fault.RemoteUnreachable, "the stop of run %s is not recorded: %w", id, err).
				Then("landrail stop %s", id)
		case unheard != nil && (err != nil || h.State().Pending != nil): // a halt now would throw away the step's work
			return fault.New(fault.From(unheard).Code, "the worker that has run %s could not be told to stop: %w", id, unheard).
				Then("landrail stop %s", id)
		case err != nil: // what cannot be believed must not keep the person from what they have
			why := fault.From(err)
			return h.Halt(
				ctx,
				watch,
				fault.New(why.Code, "the run was stopped without the workers' latest steps: %s", why.Message).
					Then("landrail reject %s", id),
			)
		}
		// The push fences a worker that has not heard.
		if err := home.Send(ctx, chain, h.Interruption()); !errors.Is(err, remote.ErrMoved) {
			return err
		}
	}
}

// rejoin is a resume of a run that the workers already have.
func (h *held) rejoin(ctx context.Context, limits Limits) error {
	if id := h.State().Run; limits != (Limits{}) {
		return fault.New(fault.RunBusy, "the limits of run %s cannot change while the team's workers have it", id).
			Then("landrail stop %s", id)
	}
	return h.drive(ctx)
}
