package approval

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/store/journal"
	"github.com/landrail/landrail/internal/store/sign"
)

// A Store keeps approvals, for any number of processes at once.
type Store struct {
	Journal *journal.Journal
	// Dir holds the readable text of each request while it waits. The journal has only its digest.
	Dir string

	clock func() time.Time // nil is the real one
}

func (s Store) now() time.Time {
	if s.clock != nil {
		return s.clock()
	}
	return time.Now()
}

// Grant signs and records an approval of b. It answers b's request, if one waits.
func (s Store) Grant(ctx context.Context, b Binding, terms Terms, by Approver) (grant Grant, err error) {
	err = s.amend(ctx, b.Digest(), func(h *history) (*event, error) {
		statement := newStatement(b, terms)
		if waiting := h.first(isWaiting); waiting != nil {
			statement.ID = waiting.ID
		}
		grant, err = by.sign(statement, terms, s.now())
		return &event{kind: Granted, ID: grant.ID, Grant: &grant}, err
	})
	if err == nil {
		s.forget(grant.ID)
	}
	return grant, err
}

// A Use is one execution's claim on a grant.
type Use struct {
	Binding   Binding
	Terms     Terms
	Trust     sign.Trust
	Execution string
	ID        string // the only grant to consider, if not ""
}

// Spend uses up the oldest good grant for a binding, and returns nil if there
// is none to judge. A denial refuses one execution.
func (s Store) Spend(ctx context.Context, use Use) (spent *Grant, err error) {
	var denial *Approval
	err = s.amend(ctx, use.Binding.Digest(), func(h *history) (*event, error) {
		spent, denial = nil, nil
		var bad error
		for _, a := range h.approvals {
			if a.Status != Granted || cmp.Or(use.ID, a.ID) != a.ID {
				continue
			}
			err := a.verify(use.Trust, use.Terms, s.now())
			if err == nil {
				spent = &a.Grant
				return &event{kind: Consumed, ID: a.ID, Execution: use.Execution}, nil
			}
			bad = cmp.Or(bad, err)
		}
		denial = h.first(func(a *Approval) bool { return a.unheard })
		if denial != nil {
			return &event{kind: refused, ID: denial.ID, Execution: use.Execution}, nil
		}
		return nil, bad
	})
	switch {
	case err != nil:
		return nil, err
	case denial != nil:
		return nil, denied(denial.ID, denial.Task, denial.Note)
	}
	return spent, nil
}

func denied(id, task, note string) error {
	return fault.New(fault.ApprovalDenied,
		"%s", strings.TrimSuffix("approval "+id+" of task "+task+" was denied: "+note, ": ")).
		Then("run the task again, to ask anew")
}

// Standing is what an execution of a binding would meet now: a grant, a denial
// that has stopped none yet, a request that waits, or else the end of the latest.
func (s Store) Standing(ctx context.Context, taskHash string) (Status, error) {
	h, err := s.read(ctx, taskHash)
	if err != nil {
		return "", err
	}
	decisive := cmp.Or(
		h.first(func(a *Approval) bool { return a.Status == Granted }),
		h.first(func(a *Approval) bool { return a.unheard }),
		h.first(isWaiting),
	)
	switch {
	case decisive != nil:
		return decisive.Status, nil
	case len(h.approvals) == 0: // it was not asked for here, so nothing is known of an answer
		return Requested, nil
	}
	if latest := h.approvals[len(h.approvals)-1]; latest.Status != Denied {
		return latest.Status, nil
	}
	return Consumed, nil
}

// List returns every approval, oldest first.
func (s Store) List(ctx context.Context) ([]Approval, error) {
	names, err := s.Journal.SubjectsUnder(ctx, subjects)
	if err != nil {
		return nil, err
	}
	all := []Approval{}
	for _, name := range names {
		h, err := s.read(ctx, strings.TrimPrefix(name, subjects+"/"))
		if err != nil {
			return nil, err
		}
		for _, a := range h.approvals {
			all = append(all, *a)
		}
	}
	slices.SortFunc(all, func(a, b Approval) int { return a.Since.Compare(b.Since) })
	return all, nil
}

// Find returns one approval.
func (s Store) Find(ctx context.Context, id string) (Approval, error) {
	all, err := s.List(ctx)
	if i := slices.IndexFunc(all, func(a Approval) bool { return a.ID == id }); i >= 0 {
		return all[i], nil
	}
	return Approval{}, cmp.Or[error](
		err,
		fault.New(fault.InvalidInput, "there is no approval %q", id).Then("landrail task approvals"),
	)
}

// Approve signs the request id for exactly the binding that it showed.
func (s Store) Approve(ctx context.Context, id string, by Approver) (Approval, error) {
	return s.change(ctx, id, []Status{Requested}, func(a *Approval) (*event, error) {
		request, err := s.load(a)
		if err != nil {
			return nil, err
		}
		if !a.Team && request.Binding.Unchanged() != nil { // a worker's files are not here
			return nil, fault.New(fault.WrongState, "a file that task %s runs has changed since it asked", a.Task).
				Then("run the task again, to ask anew")
		}
		grant, err := by.sign(a.Statement, request.Terms, s.now())
		return &event{kind: Granted, Grant: &grant}, err
	})
}

// Deny refuses the request id.
func (s Store) Deny(ctx context.Context, id, reason string) (Approval, error) {
	return s.change(
		ctx,
		id,
		[]Status{Requested},
		func(*Approval) (*event, error) { return &event{kind: Denied, Note: reason}, nil },
	)
}

// Revoke ends a grant that has not been used, or a request.
func (s Store) Revoke(ctx context.Context, id, reason string) (Approval, error) {
	return s.change(
		ctx,
		id,
		[]Status{Requested, Granted},
		func(*Approval) (*event, error) { return &event{kind: Revoked, Note: reason}, nil },
	)
}

func (s Store) change(
	ctx context.Context,
	id string,
	from []Status,
	next func(*Approval) (*event, error),
) (Approval, error) {
	found, err := s.Find(ctx, id)
	if err != nil {
		return found, err
	}
	err = s.amend(ctx, found.TaskHash, func(h *history) (*event, error) {
		a := h.find(id)
		if a == nil || !slices.Contains(from, a.Status) {
			return nil, fault.New(fault.WrongState, "approval %s is already %s", id, cmp.Or(a, &found).Status).
				Then("landrail task approvals")
		}
		e, err := next(a)
		if err != nil {
			return nil, err
		}
		e.ID = id
		h.apply(*e, s.now())
		found = *a
		return e, nil
	})
	if err == nil {
		s.forget(id)
	}
	return found, err
}
