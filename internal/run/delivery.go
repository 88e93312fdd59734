package run

import (
	"cmp"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/repo"
)

// Delivery is the part of a [State] about accepting, landing and publishing the candidate.
type Delivery struct {
	// Shown lists the trees that were offered to the person.
	Shown      []string
	Acceptance *Accepted
	// Rebased is the last merge of the candidate with a branch that has moved.
	Rebased *Rebased
	// Landing is only an intent until the run's status is StatusLanded.
	Landing *Landing
	// Remote is where the landed commit was pushed.
	Remote  string
	PullURL string
	// Pull is the open pull request. It is nil when a program of the user's opened it.
	Pull *Pull
	// Rejection is the person's note on rejecting the run.
	Rejection string
}

// startRound withdraws the acceptance, and the merge that was made from it.
func (d *Delivery) startRound() {
	d.Acceptance = nil
	d.Rebased = nil
}

// MayLand refuses unless the person has accepted the candidate as it is now.
func (s State) MayLand() error {
	switch {
	case s.Terms.Kind != KindChange:
		return s.readOnlyFault()
	case s.Status == StatusLanded:
		return s.requireOpen()
	case s.Status == StatusAccepted && s.Acceptance.Tree == s.Candidate.Tree:
		return nil
	case s.Status == StatusReady:
		return fault.New(fault.NotAccepted, "no one has accepted run %s", s.Run).ThenDo(s.AcceptAction())
	default:
		return fault.New(fault.NotAccepted, "run %s is %s, not accepted", s.Run, s.Status).
			ThenDo(fault.VerbStatus.On(s.Run))
	}
}

// Rebased is the accepted tree merged onto a branch that has moved.
type Rebased struct {
	// From is the accepted tree.
	From string    `json:"from"`
	Onto repo.Base `json:"onto"`
	// Candidate is the merged tree. It has conflict markers if there are Conflicts.
	Candidate Candidate      `json:"candidate"`
	Conflicts []string       `json:"conflicts,omitempty"`
	Results   []check.Result `json:"results,omitempty"`
	// Together, if set, names the runs whose changes are all in Candidate. No run goes on from such a merge.
	Together []string `json:"together,omitempty"`
}

func (e Rebased) admit(s State) error { return cmp.Or(s.admitEnd(e), s.MayLand()) }

func (e Rebased) fold(s *State) {
	s.Pending = nil
	if len(e.Together) == 0 {
		s.Rebased = &e
	}
	s.noteSecrets(e.Onto.Tree, e.Candidate)
}

func (e Rebased) trees(to treeMap) Event {
	e.Candidate = *e.Candidate.mapTrees(to)
	e.From = to(e.From)
	e.Onto.Tree = to(e.Onto.Tree)
	return e
}

// Landing records the intent to change the user's repository.
type Landing struct {
	Tree string `json:"tree"`
	// Commit is "" when the change is applied to the working files only.
	Commit string `json:"commit,omitempty"`
	Branch string `json:"branch,omitempty"`
	// From is the branch's tip before, or "" for a new branch. With no Commit it
	// is the tree whose difference from Tree is applied.
	From string `json:"from,omitempty"`
	// Message is the person's own, if they gave one.
	Message string `json:"message,omitempty"`
	// Batch is set if the run lands together with others.
	Batch *Batch `json:"batch,omitempty"`
}

func (e Landing) admit(s State) error {
	if err := s.MayLand(); err != nil {
		return err
	}
	if e.Commit != "" && s.Terms.Base.Dirty {
		return outOfOrder(e)
	}
	if e.Batch != nil {
		return e.Batch.admit(s, e.Tree)
	}
	if e.Tree == s.Acceptance.Tree {
		return nil
	}
	if merge := s.Rebased; merge == nil || merge.From != s.Acceptance.Tree || merge.Candidate.Tree != e.Tree {
		return fault.New(fault.NotAccepted, "tree %s is not the accepted one", Short(e.Tree)).
			ThenDo(fault.VerbStatus.On(s.Run))
	}
	if obstacle := s.MergeObstacle(); obstacle != nil {
		return obstacle
	}
	return nil
}

func (e Landing) fold(s *State) {
	s.Landing = &e
	if e.Batch != nil {
		s.Rebased = &e.Batch.Merge
	}
}

func (e Landing) trees(to treeMap) Event {
	e.Tree = to(e.Tree)
	if batch := e.Batch; batch != nil {
		e.Batch = &Batch{Runs: batch.Runs, Tree: to(batch.Tree), Merge: batch.Merge.trees(to).(Rebased)}
		if batch.Base != "" {
			e.Batch.Base = to(batch.Base)
		}
	}
	if e.Commit == "" { // Otherwise From is a commit.
		e.From = to(e.From)
	}
	return e
}

// Landed means that the last Landing is complete.
type Landed struct{}

func (e Landed) admit(s State) error {
	if s.Landing == nil {
		return outOfOrder(e)
	}
	return s.Landing.admit(s)
}

func (Landed) fold(s *State) { s.Status = StatusLanded }

func (e Landed) trees(treeMap) Event { return e }

// Abandoned means that the last Landing was refused and changed nothing.
type Abandoned struct{}

func (Abandoned) admit(s State) error { return s.MayLand() }

func (Abandoned) fold(s *State) {
	if s.Landing != nil && s.Landing.Batch != nil { // its merge stands on commits that have not landed
		s.Rebased = nil
	}
	s.Landing = nil
}

func (e Abandoned) trees(treeMap) Event { return e }

// MayPublish refuses unless the run has landed as a commit.
func (s State) MayPublish() error {
	switch {
	case s.Status != StatusLanded:
		if err := s.MayLand(); err != nil {
			return err
		}
		return fault.New(fault.Usage, "run %s has no commit yet", s.Run).
			ThenDo(fault.VerbLand.On(s.Run, "--commit", "--push"))
	case s.Landing.Commit == "":
		return fault.New(fault.WrongState, "run %s was applied to the working files, so it has no commit", s.Run).
			Then("git commit")
	}
	return nil
}

// Pushed means that the landed commit reached a remote.
type Pushed struct {
	Remote string `json:"remote"`
}

func (Pushed) admit(s State) error { return s.MayPublish() }

func (e Pushed) fold(s *State) { s.Remote = e.Remote }

func (e Pushed) trees(treeMap) Event { return e }

// PullRequestOpened means that a pull request is open for the landed commit.
type PullRequestOpened struct {
	URL string `json:"url"`
	// Pull is nil when a program of the user's opened the request.
	Pull *Pull `json:"pull,omitempty"`
}

func (PullRequestOpened) admit(s State) error { return s.MayPublish() }

func (e PullRequestOpened) fold(s *State) { s.PullURL, s.Pull = e.URL, e.Pull }

func (e PullRequestOpened) trees(treeMap) Event { return e }
