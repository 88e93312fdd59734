package review

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/run"
)

// The limits on a run's drafts. Together they keep a revision within the limit on a note.
const (
	MaxTextBytes  = 16 << 10
	MaxDrafts     = 200
	maxDraftBytes = 512 << 10
)

var validID = lazyregexp.New(`^[A-Za-z0-9-]{0,64}$`)

// An Edit is a new draft, or the new text of one.
type Edit struct {
	// ID names the draft. An editor may choose the name of a new one, so that a repeated request adds no second.
	ID string `json:"id"`
	// Version is the one that the text was written over, and 0 for a new draft.
	Version int `json:"version"`
	// Writer names the editor, whose own edits never conflict with each other. It may be empty.
	Writer string `json:"writer"`
	Text   string `json:"text"`
	// Place and Trees are where the person saw the comment. They count only if there is no such draft.
	Place Place `json:"place"`
	Trees Trees `json:"trees"`
	// Step is the text of the plan's step that the person saw.
	Step string `json:"step"`
}

// Save stores a draft and returns it. If someone else has edited or sent the draft in the meantime, their text
// stays, and this one becomes another draft at the same place, with another ID.
func (svc *Service) Save(ctx context.Context, id string, edit Edit) (Comment, error) {
	s, err := svc.loadOpen(ctx, id)
	if err != nil {
		return Comment{}, err
	}
	text, err := svc.checkEdit(s, edit)
	if err != nil {
		return Comment{}, err
	}
	var saved Comment
	err = svc.update(ctx, s, func(book *notebook) (err error) {
		at := book.find(edit.ID)
		if at < 0 {
			if saved, err = svc.comparer(s).anchor(ctx, edit); err != nil {
				return err
			}
		} else if saved = book.Comments[at]; saved.IsTick() {
			return invalid(s, "a ticked finding has no text to edit")
		} else if saved.Text == text {
			return nil
		} else if !saved.mayOverwrite(edit.Version, edit.Writer) {
			at, saved.ID, saved.Version, saved.Sent = -1, "", 0, nil
		}
		if saved.ID == "" {
			saved.ID = rand.Text()
		}
		saved.Text, saved.Writer, saved.Version = text, edit.Writer, saved.Version+1
		if at < 0 {
			book.Comments = append(book.Comments, saved)
		} else {
			book.Comments[at] = saved
		}
		return book.checkLimits(s)
	})
	return saved, err
}

// mayOverwrite reports whether an editor has seen all that the comment holds.
func (c Comment) mayOverwrite(version int, writer string) bool {
	return c.isDraft() && (c.Version == version || writer != "" && c.Writer == writer)
}

// checkEdit returns the text to store.
func (svc *Service) checkEdit(s run.State, edit Edit) (string, error) {
	if len(edit.Text) > MaxTextBytes {
		return "", invalid(s, "a comment may have %d KiB; shorten this one, or split it", MaxTextBytes>>10)
	}
	text := safetext.Text(edit.Text)
	switch {
	case strings.TrimSpace(text) == "":
		return "", invalid(s, "the comment is empty")
	case !validID().MatchString(edit.ID), !validID().MatchString(edit.Writer):
		return "", invalid(s, "the name of a comment has up to 64 letters, digits and hyphens")
	}
	agents, err := svc.CurrentAgents(s.Terms)
	if err != nil {
		return "", err
	}
	return text, agents.RefuseSecret("the comment", text)
}

func (n *notebook) checkLimits(s run.State) error {
	drafts, size := n.drafts(), 0
	for _, draft := range drafts {
		size += len(draft.Text) + len(draft.Place.Path) + len(strings.Join(draft.Quote, "\n"))
	}
	if len(drafts) > MaxDrafts || size > maxDraftBytes {
		return invalid(s, "a run may have %d unsent comments, with %d KiB in all; send or delete some first",
			MaxDrafts, maxDraftBytes>>10)
	}
	return nil
}

// Delete removes the draft that edit names, unless someone else has changed it since that version.
func (svc *Service) Delete(ctx context.Context, id string, edit Edit) error {
	s, err := svc.History.Load(ctx, id)
	if err != nil {
		return err
	}
	return svc.update(ctx, s, func(book *notebook) error {
		switch at := book.find(edit.ID); {
		case at < 0:
		case book.Comments[at].mayOverwrite(edit.Version, edit.Writer):
			book.Comments = slices.Delete(book.Comments, at, at+1)
		default:
			return fault.New(fault.WrongState, "that comment was edited or sent somewhere else, so it is kept").
				ThenDo(fault.VerbStatus.On(s.Run))
		}
		return nil
	})
}

// MarkViewed sets or clears the mark on a file as it is in tree.
func (svc *Service) MarkViewed(ctx context.Context, id, tree, path string, viewed bool) error {
	s, err := svc.History.Load(ctx, id)
	if err != nil {
		return err
	}
	version, err := s.NamedVersion(tree)
	if err != nil {
		return err
	}
	if viewed && !everChanged(s, path) {
		return invalid(s, "run %s changes nothing at %.200q", s.Run, path)
	}
	return svc.update(ctx, s, func(book *notebook) error {
		if book.Viewed == nil {
			book.Viewed = map[string]string{}
		}
		if delete(book.Viewed, path); viewed {
			book.Viewed[path] = version.Candidate.Tree
		}
		return nil
	})
}

func everChanged(s run.State, path string) bool {
	for _, version := range s.Versions {
		for _, file := range version.Candidate.Files {
			if file.Path == path {
				return true
			}
		}
	}
	return false
}

// loadOpen reads a run that takes comments.
func (svc *Service) loadOpen(ctx context.Context, id string) (run.State, error) {
	s, err := svc.History.Load(ctx, id)
	if err == nil && !TakesComments(s.Terms.Kind, s.Status) {
		err = fault.New(fault.WrongState, "run %s can no longer be revised, so it takes no comments", s.Run).
			ThenDo(fault.VerbStatus.On(s.Run))
	}
	return s, err
}

// TakesComments reports whether a run can still be revised, now or once its agents have stopped.
func TakesComments(kind run.Kind, status run.Status) bool {
	return kind == run.KindChange && status != run.StatusLanded && status != run.StatusRejected
}

func invalid(s run.State, format string, args ...any) error {
	return fault.New(fault.InvalidInput, format, args...).ThenDo(fault.VerbDiff.On(s.Run))
}
