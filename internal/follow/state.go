// Package follow decides what is done about the feedback on a pull request: which of it goes to a new run, and
// which comments are answered. It is a pure function of its events. It can neither accept nor push, and it asks
// for a reply only once it has been told that the person pushed.
package follow

import (
	"slices"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/forge"
)

// A State is all that has been done about one request.
type State struct {
	// Origin is the run that opened the request.
	Origin string
	// Key makes the marks on replies impossible to guess.
	Key    string
	Rounds []Round
	// Pending is the step that has begun and has no outcome yet.
	Pending *Step
	// Working means that there may be a next step.
	Working bool
	// Fault says why the last work was cut short.
	Fault *fault.Error
}

// A Round is one batch of feedback, and the run that deals with it.
type Round struct {
	Feedback
	// Run is "" until the run is known to have started.
	Run     string
	Outcome Outcome
	// Answered lists the ids of the comments that have their reply.
	Answered []string
}

// An Outcome says how a round ended. It is empty while the round is open.
type Outcome string

// The outcomes of a round.
const (
	// Pushed means that the person pushed the run's commit, so the comments are due their replies.
	Pushed Outcome = "pushed"
	// Dropped means that the run was rejected or changed nothing. Its feedback is not taken up again.
	Dropped Outcome = "dropped"
	// Void means that no run started, or that the branch moved under one that was given up. Its feedback is new again.
	Void Outcome = "void"
)

// Feedback is what a request's reviewers, its CI and its base ask for. Its text is already bounded and redacted.
type Feedback struct {
	// Head is the request's last commit.
	Head     string          `json:"head"`
	Comments []forge.Comment `json:"comments,omitempty"`
	Failures []forge.Failure `json:"failures,omitempty"`
	Conflict *Conflict       `json:"conflict,omitempty"`
}

// A Conflict keeps a request from merging into its base.
type Conflict struct {
	Branch string   `json:"branch"`
	Commit string   `json:"commit"`
	Files  []string `json:"files"`
}

// Empty reports whether there is nothing to do.
func (f Feedback) Empty() bool { return len(f.Comments)+len(f.Failures) == 0 && f.Conflict == nil }

// Open returns the number of the round that has not ended, or 0. Rounds count from 1.
func (s State) Open() int {
	return 1 + slices.IndexFunc(s.Rounds, func(r Round) bool { return r.Outcome == "" })
}

// Round returns the round with that number.
func (s State) Round(number int) Round { return s.Rounds[number-1] }

// Fresh returns the part of the feedback that is to be acted on, and that no round has taken up.
func (s State) Fresh(all Feedback) Feedback {
	fresh := Feedback{Head: all.Head}
	for _, comment := range all.Comments {
		if comment.Author.CanWrite && asksForWork(comment) && !s.took(hasComment(comment.ID)) &&
			!hasComment(comment.ID)(fresh) {
			fresh.Comments = append(fresh.Comments, comment)
		}
	}
	for _, failure := range all.Failures {
		// A job that is run again on the same commit fails under a new id, and is still the same failure.
		same := func(f Feedback) bool {
			return f.Head == all.Head &&
				slices.ContainsFunc(f.Failures, func(old forge.Failure) bool { return old.Name == failure.Name })
		}
		if !s.took(same) {
			fresh.Failures = append(fresh.Failures, failure)
		}
	}
	sameConflict := func(f Feedback) bool {
		return f.Head == all.Head && f.Conflict != nil && slices.Equal(f.Conflict.Files, all.Conflict.Files)
	}
	if all.Conflict != nil && !s.took(sameConflict) {
		fresh.Conflict = all.Conflict
	}
	return fresh
}

// Outsiders returns the comments that are left to the person, because their authors may not write.
func Outsiders(comments []forge.Comment) (left []forge.Comment) {
	for _, comment := range comments {
		if !comment.Author.CanWrite && asksForWork(comment) {
			left = append(left, comment)
		}
	}
	return left
}

func asksForWork(comment forge.Comment) bool {
	return !comment.Resolved && comment.Verdict != forge.Approved && !isReply(comment.Body) && !blank(comment.Body)
}

func (s State) took(matches func(Feedback) bool) bool {
	return slices.ContainsFunc(s.Rounds, func(r Round) bool { return r.Outcome != Void && matches(r.Feedback) })
}

func hasComment(id string) func(Feedback) bool {
	return func(f Feedback) bool {
		return slices.ContainsFunc(f.Comments, func(c forge.Comment) bool { return c.ID == id })
	}
}

func (s State) answered(id string) bool {
	return slices.ContainsFunc(s.Rounds, func(r Round) bool { return slices.Contains(r.Answered, id) })
}
