package run

import "github.com/landrail/landrail/internal/repo"

// A FollowUp marks a run that answers the feedback on a pull request. Its base's Branch is the request's branch.
type FollowUp struct {
	// Origin is the run that opened the request.
	Origin string `json:"origin"`
	// Round counts the request's follow-ups, from 1.
	Round int `json:"round"`
	// Head is the request's last commit, which becomes the first parent of the run's commit.
	Head repo.Base `json:"head"`
	// Merges is the tip of the branch that the request conflicts with, or "". It is then the run's base and the
	// second parent of its commit, and the candidate begins as its merge with Head.
	Merges string `json:"merges,omitempty"`
	// Brief tells the agents the feedback, with the forge's text fenced. It is kept out of the goal, so that it
	// reaches no title and no commit message.
	Brief string `json:"brief"`
}

// Task returns the goal as the agents are told it.
func (t Terms) Task() string {
	if t.FollowUp == nil {
		return t.Goal
	}
	return t.Goal + "\n\n" + t.FollowUp.Brief
}

// MustMergeRequest reports whether the candidate has yet to become the merge of a pull request with its base.
func (s State) MustMergeRequest() bool {
	up := s.Terms.FollowUp
	return up != nil && up.Merges != "" && !s.Changed()
}

// StandsOnRequest reports whether the run is a follow-up that still has the base that it began with. Its commit
// then goes on the request's last commit, however far behind the person's branch is.
func (s State) StandsOnRequest() bool {
	up := s.Terms.FollowUp
	return up != nil && (up.Merges != "" || s.Terms.Base.Commit == up.Head.Commit)
}

// AwaitsPush reports whether the run is a follow-up that has landed on its request's branch, and is not pushed.
func (s State) AwaitsPush() bool {
	return s.Terms.FollowUp != nil && s.Status == StatusLanded && s.Remote == "" && !s.Undone() &&
		s.Landing.Commit != "" && s.Landing.Branch == s.Terms.Base.Branch
}
