package land

// This file is the stored format of a landing. The records are encoded with gob,
// which matches fields by name: a renamed field silently reads as zero. So never
// rename a field here or change its type.

import (
	"bytes"
	"encoding/gob"
	"errors"
	"io/fs"
	"os"
	"time"

	"al.essio.dev/pkg/shellescape"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/privatefs"
)

const formatVersion = 1

// storedRecord lists what a file may hold, so that no other type is stored by accident.
type storedRecord interface{ journalRecord | receiptRecord }

// A journalRecord is a journal as it is stored.
type journalRecord struct {
	Version          int
	Branch, From, To string
	Checkout         checkoutRecord
	Head             string
	Stage            string
	Swaps            []swapRecord
	RefUpdate        time.Time
}

type checkoutRecord struct{ Dir, GitDir string }

type swapRecord struct{ Path, New, Old, Before, After string }

// A receiptRecord remembers the files that an Apply merged, so that a second Apply does not merge them again.
type receiptRecord struct {
	Version int
	Merged  map[string]string // fingerprints by path
}

func recordJournal(j journal) journalRecord {
	record := journalRecord{
		Version:   formatVersion,
		Branch:    j.Branch,
		From:      j.From,
		To:        j.To,
		Checkout:  checkoutRecord(j.Checkout),
		Head:      j.Head,
		Stage:     j.Stage,
		RefUpdate: j.RefUpdate,
	}
	for _, s := range j.Swaps {
		record.Swaps = append(record.Swaps, swapRecord(s))
	}
	return record
}

func (r journalRecord) value() journal {
	j := journal{
		Branch:    r.Branch,
		From:      r.From,
		To:        r.To,
		Checkout:  checkout(r.Checkout),
		Head:      r.Head,
		Stage:     r.Stage,
		RefUpdate: r.RefUpdate,
	}
	for _, s := range r.Swaps {
		j.Swaps = append(j.Swaps, swap(s))
	}
	return j
}

// writeRecord uses gob, because JSON cannot hold a file name that is not UTF-8.
func writeRecord[T storedRecord](path string, record T) error {
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(record); err != nil {
		return err
	}
	return privatefs.WriteFile(path, data.Bytes())
}

// readRecord fills in record, whose Version field version points at.
func readRecord[T storedRecord](path string, record *T, version *int) (found bool, err error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	err = gob.NewDecoder(bytes.NewReader(data)).Decode(record)
	switch {
	case *version > formatVersion:
		return false, fault.New(fault.FormatTooNew, "%s was left by a newer landrail; land with that one", path).
			Then("landrail --version")
	case err != nil:
		return false, fault.New(fault.LandFailed,
			"the record of an earlier landing is damaged; look over git status, then remove it: %w", err).
			Then("rm %s", shellescape.Quote(path))
	}
	return true, nil
}
