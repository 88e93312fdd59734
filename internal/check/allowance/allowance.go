// Package allowance remembers what a person has allowed the checks of a repository to have.
package allowance

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/config"
)

const version = 1

// An answerRecord is one answer of the person's. Each has a file of its own, so writers need no lock.
type answerRecord struct {
	Version int          `json:"version"`
	Needs   []check.Need `json:"needs"`
}

// A Store holds the answers for one repository, which its linked worktrees share.
type Store struct{ dir string }

// For returns the store of the repository whose private folder is private. It writes nothing.
func For(paths config.Paths, private string) Store {
	return Store{dir: filepath.Join(paths.State, "allowed", filepath.Base(private))}
}

// Add remembers an answer. Earlier ones stay, for the branches that have other content.
func (s Store) Add(needs []check.Need) error {
	data, err := json.Marshal(answerRecord{Version: version, Needs: needs})
	if err != nil {
		return err
	}
	if err := errors.Join(privatefs.Dir(filepath.Dir(s.dir)), privatefs.Dir(s.dir)); err != nil {
		return err
	}
	return privatefs.WriteFile(filepath.Join(s.dir, fmt.Sprintf("%x.json", sha256.Sum256(data))), append(data, '\n'))
}

// List returns all that was allowed, each thing once, and in its order within an answer.
func (s Store) List() (allowed []check.Need, err error) {
	entries, err := os.ReadDir(s.dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	seen := map[check.Need]bool{}
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".json" { // a write that was cut short
			continue
		}
		record, err := read(filepath.Join(s.dir, entry.Name()))
		if err != nil {
			return nil, err
		}
		for _, need := range record.Needs {
			if !seen[need] {
				seen[need], allowed = true, append(allowed, need)
			}
		}
	}
	return allowed, nil
}

func read(file string) (record answerRecord, err error) {
	data, err := privatefs.ReadFile(file)
	if err != nil {
		return record, err
	}
	err = json.Unmarshal(data, &record)
	switch {
	case record.Version > version:
		return record, fault.New(fault.FormatTooNew, "%s was written by a newer landrail; upgrade, or withdraw it", file).
			Then("landrail trust --withdraw")
	case err != nil, record.Version != version:
		return record, fault.New(fault.RepoUntrusted, "the record of what you allowed here is damaged: %s", file).
			Then("landrail trust --withdraw")
	}
	return record, nil
}

// Withdraw forgets every answer, and reports whether there was one.
func (s Store) Withdraw() (had bool, err error) {
	entries, _ := os.ReadDir(s.dir) // the removal reports whatever is wrong with the folder
	return len(entries) > 0, privatefs.RemoveAll(s.dir)
}
