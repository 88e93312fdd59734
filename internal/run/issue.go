package run

import "github.com/landrail/landrail/internal/run/commitmsg"

// An Issue is the issue on a forge that a run's goal came from. Its Number is 0 if there is none.
type Issue struct {
	// Forge is the address of the forge's web pages.
	Forge  string `json:"forge"`
	Repo   string `json:"repo"`
	Number int    `json:"number"`
	URL    string `json:"url"`
	Title  string `json:"title"`
}

// goalMessage is the commit message for want of any other. Only a goal that the person wrote may close an issue.
func (t Terms) goalMessage() string {
	switch {
	case t.Part != nil: // The goal is a step of the planner's.
		return commitmsg.FromOthers(t.Goal)
	case t.Issue.Number != 0: // The goal quotes the issue for the agents.
		return commitmsg.FromOthers(t.Issue.Title)
	}
	return commitmsg.FromGoal(t.Goal)
}
