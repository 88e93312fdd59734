package history

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/store/journal"
	"github.com/landrail/landrail/internal/store/sign"
)

// An AuditEntry is one entry of the journal.
type AuditEntry struct {
	Seq     int64           `json:"seq"`
	At      time.Time       `json:"at"`
	Subject string          `json:"subject"`
	Kind    string          `json:"kind"`
	Body    json.RawMessage `json:"body"`
	// Damaged says that the stored body is not JSON. Body then holds it as a string.
	Damaged bool `json:"-"`
}

// Audit lists the journal's last entries, of one subject if that is not "". A limit of 0 means all.
func (svc *Service) Audit(ctx context.Context, subject string, limit int) ([]AuditEntry, error) {
	state, err := svc.OpenEngine(ctx)
	if err != nil {
		return nil, err
	}
	entries, err := state.Journal.Latest(ctx, strings.TrimPrefix(subject, "#"), limit)
	if err == nil && subject != "" && len(entries) == 0 {
		return nil, fault.New(fault.RunNotFound, "the journal has no run or other subject %q", subject).
			Then("landrail list --all")
	}
	listed := make([]AuditEntry, len(entries))
	for i, entry := range entries {
		damaged := !json.Valid(entry.Body)
		if damaged { // it was edited, and is still worth seeing
			entry.Body, _ = json.Marshal(string(entry.Body)) // a string always encodes
		}
		listed[i] = AuditEntry{Seq: entry.Seq, At: entry.At, Subject: entry.Subject, Kind: entry.Kind, Body: entry.Body}
		listed[i].Damaged = damaged
	}
	return listed, err
}

// CheckJournal holds the journal to its checkpoints, or to a copy of them that
// was kept elsewhere. They must be by landrail's own key, or by AllowedSigners if that names a file.
func (svc *Service) CheckJournal(ctx context.Context, copied, allowedSigners string) (audit journal.Audit, err error) {
	state, err := svc.OpenEngine(ctx)
	if err != nil {
		return audit, err
	}
	var trust sign.Trust
	if allowedSigners != "" {
		trust, err = svc.AllowedSigners(allowedSigners)
	} else {
		trust, err = trust.WithKey(sign.OwnKey(svc.Paths().State), sign.DefaultPrincipal, journal.Namespace)
	}
	if err != nil {
		return audit, err
	}
	path := journal.CheckpointPath(svc.Paths().State)
	if copied != "" {
		path = svc.Abs(copied)
	}
	file, err := os.Open(path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && copied == "":
		return state.Journal.Audit(ctx, strings.NewReader(""), trust)
	case err != nil:
		return audit, fault.New(fault.InvalidInput, "cannot read the checkpoints: %w", err).
			Then("landrail audit --help")
	}
	defer file.Close()
	return state.Journal.Audit(ctx, file, trust)
}
