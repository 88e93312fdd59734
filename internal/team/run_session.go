package team

import (
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/engine"
	"github.com/landrail/landrail/internal/repo"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/run/step"
	"github.com/landrail/landrail/internal/team/remote"
)

// A WorkerSession is a worker's hold on a coding run, for one step.
type WorkerSession struct {
	engine.Replica[run.State, run.Event, run.Step]
	remote *remote.Remote
	chain  *remote.Chain

	performer *step.Performer
	terms     run.Terms
}

// NewWorkerSession folds a run's chain.
func NewWorkerSession(remote *remote.Remote, chain *remote.Chain) (*WorkerSession, error) {
	v := &WorkerSession{remote: remote, chain: chain}
	v.Replica = engine.ReplicaOfRun(v)
	return v, fold(v.Replica, chain)
}

// Project names the run's repository and its owner. No two people share a
// worker's caches, since one's set-up commands could poison them for the other.
func (v *WorkerSession) Project() string {
	sum := sha256.Sum256([]byte(v.chain.Checkpoints[0].Signer.Fingerprint + "\n" + v.State().Terms.Root))
	return fmt.Sprintf("%x", sum[:8])
}

// Localise returns the run's terms as those of a local run at root, with none of the person's agents.
func Localise(terms run.Terms, root, sandbox string) run.Terms {
	terms.Root = root
	terms.Sandbox = sandbox
	terms.Roles.Agents = nil
	terms.SettingsDigest = ""
	terms.Team = ""
	terms.View, terms.Base.Conversion.LFSStorage = repo.View{Rules: terms.View.Rules}, ""
	return terms
}

// Work does the run's next step with the worker's performer, under the localised terms.
func (v *WorkerSession) Work(
	ctx context.Context,
	performer *step.Performer,
	terms run.Terms,
	watch engine.Watcher[run.State, run.Event],
) error {
	v.performer, v.terms = performer, terms
	err := performer.Repo().Receive(ctx, v.chain.ID, v.remote.Store(), terms.Base.Tree, v.chain.Trees()...)
	if err != nil {
		return err
	}
	err = writeFiles(ctx, v.remote, v.chain.Checkpoints, performer.Logs(), step.PromptExt, step.TranscriptExt, ".diff")
	if err != nil {
		return err
	}
	return v.Advance(ctx, v, watch)
}

// local is the state as the worker's performer sees it. Its name changes with each
// call, so that a rescue finds the edits of the call that was cut off and no earlier ones.
func (v *WorkerSession) local(state run.State) run.State {
	state.Run, state.Terms = fmt.Sprintf("%s-%d", v.chain.ID, state.Spend.Calls), v.terms
	return state
}

// Allow implements engine.Performer.
func (v *WorkerSession) Allow(state run.State, next run.Step) error {
	if next.Role() != "" && v.terms.Roles.Agent(next.Agent).Profile.Name == "" {
		return fault.New(fault.AgentMissing, "this worker has no agent named %s of the vendor %s", next.Agent, state.Terms.Roles.Agent(next.Agent).Profile.Vendor).
			Then("landrail agents list")
	}
	return v.performer.Allow(v.local(state), next)
}

// Perform implements engine.Performer. Its errors are for the person, who knows the run by its number.
func (v *WorkerSession) Perform(ctx context.Context, state run.State, record func(run.Event) error) (run.Event, error) {
	local := v.local(state)
	event, err := v.performer.Perform(ctx, local, record)
	if err == nil {
		return event, nil
	}
	why, redactor := fault.From(err).ForRun(state.Run), v.performer.Redactor()
	return event, &fault.Error{
		Code:    why.Code,
		Message: "on a worker: " + redactor.String(why.Message),
		Next:    redactor.String(why.Next),
	}
}

// Save implements engine.Store.
func (v *WorkerSession) Save(ctx context.Context, _ run.State, events []run.Event) (err error) {
	entry := remote.Entry{Store: v.performer.Repo().Store()}
	for _, event := range events {
		entry.Trees = append(entry.Trees, run.Trees(event)...)
	}
	entry.Events, err = Encode(run.Encode, events...)
	if err != nil {
		return err
	}
	entry.Files, err = newFiles(v.performer.Logs(), v.chain)
	if err != nil {
		return err
	}
	_, intent := events[len(events)-1].(run.Began)
	return Save(ctx, v.remote, v.chain, entry, intent)
}
