package run

import (
	"cmp"
	"fmt"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/run/commitmsg"
)

// CommitTerms say how the message of a run's commit is made.
type CommitTerms struct {
	// Hooks are the repository's message hooks, in git's order.
	Hooks []MessageHook `json:"hooks,omitempty"`
	// Author is who the hooks take for the commit's author. It is set only if there are hooks.
	Author Author `json:"author,omitzero"`
	// NoTrailers leaves out landrail's own trailers.
	NoTrailers bool `json:"no_trailers,omitempty"`
}

// A MessageHook is a prepare-commit-msg or commit-msg hook.
type MessageHook struct {
	Event string       `json:"event"`
	Check config.Check `json:"check"`
}

// An Author is a name and an e-mail address, as git has them.
type Author struct {
	Name  string `json:"name,omitempty"`
	Email string `json:"email,omitempty"`
}

// Wording is the part of a [State] about the commit message.
type Wording struct {
	// ProposedMessage is the implementer's latest. OwnMessage is the person's, which no later round replaces.
	ProposedMessage, OwnMessage string

	hooked *MessageChecked
	// messageSentBack means that a hook's refusal has gone to the implementer since the last revision.
	messageSentBack bool
}

// DraftMessage returns the message as it was written, before the hooks and the trailers.
func (s State) DraftMessage() string {
	if draft := cmp.Or(s.OwnMessage, s.ProposedMessage); draft != "" {
		return draft
	}
	return s.Terms.goalMessage()
}

// Message returns the commit message that would land, with what the hooks added and with landrail's trailers.
func (s State) Message() string {
	text := s.DraftMessage()
	if checked := s.MessageCheck(); checked != nil {
		text = cmp.Or(checked.Text, text)
	}
	return commitmsg.WithTrailers(text, s.Trailers())
}

// HasMessage reports whether shown is the message that would land. It may lack the trailer
// of a waiver, since the person gives that after they have read the message.
func (s State) HasMessage(shown string) bool {
	if shown == s.Message() {
		return true
	}
	s.Acceptance = nil
	return shown == s.Message()
}

// Trailers returns the lines that landrail adds to the message. They hold only recorded facts and the person's words.
func (s State) Trailers() []string {
	review := s.Review()
	if review == nil || s.Terms.Commit.NoTrailers {
		return nil
	}
	trailers := []string{fmt.Sprintf("Landrail-Review: %s by %s", review.Verdict.Verdict, review.Agent)}
	if !review.Independent {
		trailers[0] += " (not independent)"
	}
	if s.Acceptance != nil && s.Acceptance.Waiver != "" {
		trailers = append(trailers, "Landrail-Waiver: "+commitmsg.OneLine(s.Acceptance.Waiver))
	}
	return trailers
}

// MessageCheck returns what the hooks made of the current message and candidate, or nil.
func (s State) MessageCheck() *MessageChecked {
	if c := s.hooked; c != nil && c.Tree == s.Candidate.Tree && c.Draft == s.DraftMessage() {
		return c
	}
	return nil
}

// hookBar says why none of the run's message hooks may run, or returns "".
func (t Terms) hookBar() string {
	switch {
	case len(t.Commit.Hooks) > 0 && t.Commit.Hooks[0].Check.Hooks == config.HooksOff:
		return "`hooks` is off in .landrail/config.yaml"
	case t.Team != "":
		return "a team's workers do not have your hooks"
	}
	return ""
}

// RunsMessageHooks reports whether there are message hooks, and they may run.
func (t Terms) RunsMessageHooks() bool { return len(t.Commit.Hooks) > 0 && t.hookBar() == "" }

// NeedsMessageCheck reports whether the hooks have yet to see the current message and candidate.
func (s State) NeedsMessageCheck() bool { return s.Terms.RunsMessageHooks() && s.MessageCheck() == nil }

// UnrunMessageHooks names each message hook that does not take effect, with the reason.
func (s State) UnrunMessageHooks() (unrun []string) {
	if checked := s.MessageCheck(); checked != nil {
		return checked.Unrun
	}
	if why := s.Terms.hookBar(); why != "" {
		for _, hook := range s.Terms.Commit.Hooks {
			unrun = append(unrun, "the "+hook.Check.Name+" did not run: "+why)
		}
	}
	return unrun
}

// MessageRefusal returns the words with which a hook refused the current message, or "".
func (s State) MessageRefusal() string {
	if checked := s.MessageCheck(); checked != nil {
		return checked.Refusal
	}
	return ""
}

// nextForMessage sends a refused message back to the implementer once, if the budget allows.
func (s State) nextForMessage() Event {
	if s.MessageRefusal() == "" || s.OwnMessage != "" || s.messageSentBack || !s.mayFix() {
		return nil
	}
	if began, ok := s.implement(WorkItem{Reason: ForMessage, From: s.Candidate.Tree}).(Began); ok {
		return began
	}
	return nil
}

// settleMessage brings the status of a run that waits for acceptance into line with its message.
func (s *State) settleMessage() {
	judged := s.Status == StatusWaiting && s.Fault != nil && s.WorkItem == nil &&
		(s.Fault.Code == fault.ChecksFailed || s.Fault.Code == fault.ReviewBlocked)
	if s.Status != StatusReady && s.Status != StatusAccepted && !judged {
		return
	}
	s.Status, s.Acceptance = StatusReady, nil
	if s.Fault = s.Obstacle(false); s.Fault != nil {
		s.Status = StatusWaiting
	}
}

// MessageChecked is what the message hooks made of a message.
type MessageChecked struct {
	Tree  string `json:"tree"`
	Draft string `json:"draft"`
	// Text is the message as the hooks left it. It is empty after a refusal.
	Text string `json:"text,omitempty"`
	// Refusal names the hook that refused the message, and has its words.
	Refusal string `json:"refusal,omitempty"`
	// Unrun has a sentence for each hook that could not run.
	Unrun []string        `json:"unrun,omitempty"`
	Took  config.Duration `json:"took"`
}

func (e MessageChecked) admit(s State) error { return s.admitEnd(e) }

func (e MessageChecked) fold(s *State) {
	s.Pending = nil
	s.Spend.Time += time.Duration(e.Took)
	s.hooked = &e
	s.settleMessage()
}

func (e MessageChecked) trees(to treeMap) Event {
	e.Tree = to(e.Tree)
	return e
}

// Reworded is the person's change to the commit message. It withdraws any acceptance, which covered the old one.
type Reworded struct {
	// Text is empty if the words stay as they are.
	Text string `json:"text,omitempty"`
	// NoTrailers says whether landrail's trailers are left out from now on.
	NoTrailers bool `json:"no_trailers,omitempty"`
}

// MayReword refuses unless the run has a candidate whose message can still change.
func (s State) MayReword() error {
	switch {
	case s.Terms.Kind != KindChange:
		return s.readOnlyFault()
	case !s.Changed():
		return fault.New(fault.WrongState, "run %s has no candidate", s.Run).ThenDo(fault.VerbStatus.On(s.Run))
	case s.Unsaved():
		return s.unsavedFault()
	}
	return s.requireOpen()
}

func (Reworded) admit(s State) error { return s.MayReword() }

func (e Reworded) fold(s *State) {
	s.OwnMessage = cmp.Or(e.Text, s.OwnMessage)
	s.Terms.Commit.NoTrailers = e.NoTrailers
	s.settleMessage()
}

func (e Reworded) trees(treeMap) Event { return e }
