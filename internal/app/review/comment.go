package review

import (
	"fmt"
	"time"

	"github.com/landrail/landrail/internal/base/safetext"
)

// A Kind says what a comment is about.
type Kind string

// The kinds of comment. A finding or a mutant that the person has ticked is a comment with no text.
const (
	OnLines   Kind = "lines"
	OnFile    Kind = "file"
	OnStep    Kind = "step"
	OnChange  Kind = "change"
	OnFinding Kind = "finding"
	OnMutant  Kind = "mutant"
)

// A Side is one of the two versions of a file in a diff.
type Side string

// The sides of a diff.
const (
	Old Side = "old"
	New Side = "new"
)

// A Place is what a comment points at.
type Place struct {
	Kind Kind `json:"kind"`
	// Path is the file as the diff names it, which for a renamed file is its new name.
	Path string `json:"path,omitempty"`
	Side Side   `json:"side,omitempty"`
	// Start and End are the first and the last line, from 1.
	Start int `json:"start,omitempty"`
	End   int `json:"end,omitempty"`
	// Step counts a plan's steps from 1.
	Step int `json:"step,omitempty"`
}

// String words the place on one line.
func (p Place) String() string {
	switch {
	case p.Kind == OnStep:
		return fmt.Sprintf("step %d of the plan", p.Step)
	case p.Path == "":
		return "the whole change"
	case p.Start == 0:
		return safetext.Name(p.Path)
	}
	text := fmt.Sprintf("%s, line %d", safetext.Name(p.Path), p.Start)
	if p.End > p.Start {
		text = fmt.Sprintf("%s, lines %d-%d", safetext.Name(p.Path), p.Start, p.End)
	}
	if p.Side == Old {
		text += " before the change"
	}
	return text
}

// A Comment is a draft, or one that has been sent. This is a stored format.
type Comment struct {
	ID string `json:"id"`
	// Version grows with each edit.
	Version int `json:"version"`
	// Writer is the editor that made the last edit.
	Writer string `json:"writer,omitempty"`
	Place  Place  `json:"place"`
	// Trees are those that Place refers to.
	Trees Trees `json:"trees"`
	// OldPath is the name that a renamed file has in Trees.From.
	OldPath string `json:"old_path,omitempty"`
	// Quote has the lines or the step as the person saw them, or the words of a finding or a mutant.
	Quote []string `json:"quote,omitempty"`
	Text  string   `json:"text,omitempty"`
	Sent  *Sent    `json:"sent,omitempty"`
}

// Sent says when a comment went to the agents.
type Sent struct {
	At time.Time `json:"at"`
	// Tree is the candidate that they started from.
	Tree string `json:"tree"`
	// Plan is the digest of the plan that they started from.
	Plan string `json:"plan,omitempty"`
}

func (c Comment) isDraft() bool { return c.Sent == nil }

// IsTick reports whether the comment is a ticked finding or mutant.
func (c Comment) IsTick() bool { return c.Place.Kind == OnFinding || c.Place.Kind == OnMutant }
