package approval

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/base/checksum"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/privatefs"
)

// A Request puts a binding before a person.
type Request struct {
	Version int       `json:"v"`
	ID      string    `json:"approval_id"`
	Binding Binding   `json:"binding"`
	Terms   Terms     `json:"terms"`
	View    View      `json:"view"`
	Since   time.Time `json:"since"`
}

func isWaiting(a *Approval) bool { return a.Status == Requested }

func (s Store) file(id string) string { return filepath.Join(s.Dir, id+".json") }

// forget may fail: Waiting removes what is left.
func (s Store) forget(id string) { _ = os.Remove(s.file(id)) }

// Ask opens a request for b, unless one waits, and returns its id. It takes the
// place of any request for another state of the same task.
func (s Store) Ask(ctx context.Context, b Binding, terms Terms, view View) (id string, err error) {
	statement := newStatement(b, terms)
	if terms.TimeoutS > 0 {
		statement.ExpiresAt = s.now().UTC().Add(time.Duration(terms.TimeoutS) * time.Second)
	}
	data, err := json.Marshal(
		Request{Version: format, ID: statement.ID, Binding: b, Terms: terms, View: view, Since: s.now()},
	)
	if err != nil {
		return "", err
	}
	err = s.amend(ctx, statement.TaskHash, func(h *history) (*event, error) {
		if waiting := h.first(isWaiting); waiting != nil {
			if _, err := s.load(waiting); err == nil {
				id = waiting.ID
				return nil, nil
			}
		}
		id = statement.ID
		return &event{
				kind:    Requested,
				ID:      id,
				Grant:   &Grant{Statement: statement},
				Request: checksum.Of(data),
			}, privatefs.WriteFile(
				s.file(id),
				data,
			)
	})
	if err != nil || id != statement.ID {
		s.forget(statement.ID)
		return id, err
	}
	others, err := s.Waiting(ctx)
	for _, other := range others {
		if was := other.Binding; other.ID != id && other.View.Source == view.Source && was.Caller == b.Caller &&
			was.Workflow == b.Workflow &&
			was.Task == b.Task &&
			was.InstanceID == b.InstanceID {
			err = errors.Join(err, s.withdraw(ctx, other))
		}
	}
	return id, err
}

func (s Store) withdraw(ctx context.Context, r Request) error {
	err := s.amend(ctx, r.Binding.Digest(), func(h *history) (*event, error) {
		if a := h.find(r.ID); a != nil && isWaiting(a) {
			return &event{kind: Withdrawn, ID: r.ID}, nil
		}
		return nil, nil
	})
	if err == nil {
		s.forget(r.ID)
	}
	return err
}

// load reads a request's file, and holds it to the journal's digest.
func (s Store) load(a *Approval) (r Request, err error) {
	data, err := os.ReadFile(s.file(a.ID))
	if err != nil || checksum.Of(data) != a.request || json.Unmarshal(data, &r) != nil ||
		r.Binding.Digest() != a.TaskHash {
		return r, fault.New(fault.AuditBroken, "the text of request %s is missing or was changed", a.ID).
			Then("run the task again, to ask anew")
	}
	return r, nil
}

// Waiting returns the requests that a person can answer, and removes the text of those that are over.
func (s Store) Waiting(ctx context.Context) (requests []Request, err error) {
	files, err := os.ReadDir(s.Dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, file := range files {
		var claimed Request
		id := strings.TrimSuffix(file.Name(), ".json")
		if data, err := os.ReadFile(s.file(id)); err != nil || !IsID(id) || json.Unmarshal(data, &claimed) != nil {
			continue // answered meanwhile, or half written
		}
		h, err := s.read(ctx, claimed.Binding.Digest())
		if err != nil {
			return nil, err
		}
		switch a := h.find(id); {
		case a == nil && s.now().Sub(claimed.Since) < time.Hour: // its entry may be on the way
		case a == nil || !isWaiting(a):
			s.forget(id)
		default:
			if request, err := s.load(a); err == nil { // a changed text is shown to nobody
				requests = append(requests, request)
			}
		}
	}
	return requests, nil
}
