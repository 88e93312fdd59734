package web

import (
	"sync"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/store/journal"
)

// underway knows the action that this server is taking on each run, so that every tab can show it
// and none can start a second one.
type underway struct {
	mu    sync.Mutex
	byRun map[string]actionStatus
}

// An actionStatus is how far an action on a run has come.
type actionStatus struct {
	// Doing is empty once the action has ended. Detail is its latest step.
	Doing, Detail string
	// Unseen is the failure of an action whose tab was closed before it ended.
	Unseen *fault.Error
}

func (u *underway) status(id string) actionStatus {
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.byRun[id]
}

func (u *underway) begin(id, doing string) error {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.byRun[id].Doing != "" {
		return fault.New(fault.RunBusy, "another action on run %s is under way, so this one was not taken", id).
			Then("wait until it has ended")
	}
	if u.byRun == nil {
		u.byRun = map[string]actionStatus{}
	}
	u.byRun[id] = actionStatus{Doing: doing}
	return nil
}

func (u *underway) describe(id, detail string) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if doing := u.byRun[id].Doing; doing != "" {
		u.byRun[id] = actionStatus{Doing: doing, Detail: detail}
	}
}

func (u *underway) end(id string, unseen error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	delete(u.byRun, id)
	if unseen != nil {
		u.byRun[id] = actionStatus{Unseen: fault.From(unseen)}
	}
}

// A runAction is a request that changes a run. It is that change's runs.Progress and landing.Narrator.
type runAction struct {
	*request
	// run is the run as it stood when the action began.
	run      *report.Report
	underway *underway
}

// onRun returns the handler of an action on the run that the address names.
func (u *underway) onRun(doing string, do func(runAction) error) func(*request) error {
	return func(r *request) (err error) {
		id, err := r.app.History.RunID(r.ctx, r.PathValue("id"))
		if err != nil {
			return err
		}
		if err := u.begin(id, doing); err != nil {
			return err
		}
		defer func() {
			var unseen error
			if r.Context().Err() != nil {
				unseen = err
			}
			u.end(id, unseen)
		}()
		r.server.changes.announce()
		current, err := r.app.History.Status(r.ctx, id)
		if err != nil {
			return err
		}
		return do(runAction{request: r, run: current, underway: u})
	}
}

// requireTreeOnScreen refuses a form that was drawn for another candidate. The operations that take
// a tree compare it again while they hold the run.
func (a runAction) requireTreeOnScreen() error {
	if a.field("tree") == a.run.Tree() {
		return nil
	}
	const format = "the candidate of run %s changed after this page showed it, so nothing was done; it is now tree %s"
	return fault.New(fault.CandidateChanged, format, a.run.ID, run.Short(a.run.Tree())).
		Then("open the new candidate, and read it first")
}

// Event shows each step that begins.
func (a runAction) Event(_ run.State, event run.Event) {
	if began, ok := event.(run.Began); ok {
		a.Note("step: " + report.StepName(began.Step.Label()))
	}
}

// Activity is too frequent to show. The timeline has it.
func (runAction) Activity(string) {}

// Asked shows nothing, since the inbox has the question.
func (runAction) Asked(journal.Question) {}

// Landing shows what a landing waits for.
func (a runAction) Landing(line string) { a.Note(line) }

// Note shows a line beside the action.
func (a runAction) Note(line string) {
	a.underway.describe(a.run.ID, line)
	a.server.changes.announce()
}
