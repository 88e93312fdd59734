package approval

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/store/journal"
)

// Each binding is one subject of the journal, so that a gate reads only its own entries.
const subjects = "approval"

// A Status is where an approval stands.
type Status string

// The statuses. Each but Expired is also an entry's kind, after "approval.".
const (
	Requested Status = "requested" // waits in the inbox
	Granted   Status = "granted"
	Consumed  Status = "consumed"
	Denied    Status = "denied"
	Revoked   Status = "revoked"
	Withdrawn Status = "withdrawn" // a later request or grant took its place
	Expired   Status = "expired"
	// refused is the entry that a denial has stopped its one execution.
	refused Status = "refused"
)

// Statuses are those that an Approval can have.
var Statuses = []Status{Requested, Granted, Consumed, Denied, Revoked, Withdrawn, Expired}

// An Approval is a request or a grant, with what became of it.
type Approval struct {
	Grant
	Status    Status    `json:"status"`
	Since     time.Time `json:"since"`
	Execution string    `json:"execution_id,omitempty"`
	// Note is the reason for a denial or a revocation.
	Note string `json:"note,omitempty"`

	request string // the digest of the request's file
	// unheard is a denial that has not yet stopped an execution.
	unheard bool
}

// An event is the body of an entry.
type event struct {
	Version   int    `json:"v"`
	ID        string `json:"approval_id"`
	Grant     *Grant `json:"grant,omitempty"` // unsigned in a request
	Request   string `json:"request_digest,omitempty"`
	Execution string `json:"execution_id,omitempty"`
	Note      string `json:"note,omitempty"`

	kind Status
}

// A history is the approvals of one binding, oldest first.
type history struct {
	approvals []*Approval
	last      int64
}

func (h *history) find(id string) *Approval {
	return h.first(func(a *Approval) bool { return a.ID == id })
}

func (h *history) first(matches func(*Approval) bool) *Approval {
	if i := slices.IndexFunc(h.approvals, matches); i >= 0 {
		return h.approvals[i]
	}
	return nil
}

// apply only ever moves an approval forward, so a grant that is written again stays spent.
func (h *history) apply(e event, at time.Time) {
	a := h.find(e.ID)
	switch {
	case a == nil && e.Grant != nil:
		h.approvals = append(h.approvals, &Approval{Grant: *e.Grant, Status: e.kind, Since: at, request: e.Request})
	case a == nil:
	case e.kind == refused:
		a.unheard, a.Execution = false, e.Execution
	case e.kind == Consumed && a.Status == Consumed && a.Execution == "": // a worker that lost the race for it told first
		a.Execution = e.Execution
	case e.kind == Granted && a.Status == Requested:
		a.Grant, a.Status = *e.Grant, Granted
	case e.Grant == nil && (a.Status == Requested || a.Status == Granted):
		a.Status = e.kind
		a.Execution = e.Execution
		a.Note = e.Note
		a.unheard = e.kind == Denied
	}
	if e.kind == Granted { // the person has changed their mind
		for _, other := range h.approvals {
			other.unheard = false
		}
	}
}

func (s Store) read(ctx context.Context, taskHash string) (*history, error) {
	entries, err := s.Journal.Entries(ctx, subjects+"/"+taskHash)
	if err != nil {
		return nil, err
	}
	h := &history{}
	for _, entry := range entries {
		var e event
		err := json.Unmarshal(entry.Body, &e)
		if e.Version > format {
			return nil, fault.TooNew(
				"journal entry %d is an approval of format %d, and this landrail reads up to %d",
				entry.Seq,
				e.Version,
				format,
			)
		}
		_, unnamed := fmt.Sscanf(entry.Kind, subjects+".%s", &e.kind)
		if err != nil || unnamed != nil || (e.Grant != nil) != (e.kind == Requested || e.kind == Granted) {
			return nil, fault.New(fault.AuditBroken, "journal entry %d is not an approval", entry.Seq).
				Then("landrail audit --check")
		}
		if e.Grant == nil ||
			e.Grant.ID == e.ID && e.Grant.TaskHash == taskHash { // a grant that was copied here is not for this binding
			h.apply(e, entry.At)
		}
		h.last = entry.Seq
	}
	for _, a := range h.approvals {
		if a.Status == Granted && !s.now().Before(a.ExpiresAt) ||
			a.Status == Requested && !a.ExpiresAt.IsZero() && !s.now().Before(a.ExpiresAt) {
			a.Status = Expired
		}
	}
	return h, nil
}

// amend appends the event, if any, that decide makes of a binding's history. If
// another process wrote first, decide is asked again.
func (s Store) amend(ctx context.Context, taskHash string, decide func(*history) (*event, error)) error {
	for {
		h, err := s.read(ctx, taskHash)
		if err != nil {
			return err
		}
		e, err := decide(h)
		if e == nil || err != nil {
			return err
		}
		e.Version = format
		body, err := json.Marshal(e)
		if err != nil {
			return err
		}
		first, err := s.Journal.AppendAfter(
			ctx,
			subjects+"/"+taskHash,
			h.last,
			journal.Record{Kind: subjects + "." + string(e.kind), Body: body},
		)
		if first || err != nil {
			return err
		}
	}
}
