// Package testmemory remembers which tests of a repository are flaky, and which a person has waived.
package testmemory

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/config"
)

const version = 1

// flakyLife is how long a test counts as flaky after it was seen to vary. It may have been repaired since.
const flakyLife = 30 * 24 * time.Hour

// The kinds of record, which start a file's name.
const (
	flaky  = "flaky"
	waived = "waived"
)

// A record is one fact about one test. Each has a file of its own, so writers need no lock.
// The file's name has a digest of the test's, which a sealed run must not leave in the clear.
type record struct {
	Version int       `json:"version"`
	At      time.Time `json:"at"`
	Reason  string    `json:"reason,omitempty"`
}

// A Store holds the records of one repository. A record that cannot be read excuses nothing.
type Store struct{ dir string }

// For returns the store of the repository whose private folder is private. It writes nothing.
func For(paths config.Paths, private string) Store {
	return Store{dir: filepath.Join(paths.State, "tests", filepath.Base(private))}
}

// AddFlaky remembers that a test of the check with that result has both passed and failed on one base.
func (s Store) AddFlaky(of check.Result, test check.Test, now time.Time) error {
	return s.write(s.file(flaky, of, test), record{Version: version, At: now})
}

// Flaky reports whether a test was recently seen to be flaky.
func (s Store) Flaky(of check.Result, test check.Test, now time.Time) bool {
	found := read(s.file(flaky, of, test))
	return found.Version == version && now.Sub(found.At) < flakyLife
}

// Waive remembers the person's reason for going on while a test fails.
func (s Store) Waive(of check.Result, test check.Test, reason string, now time.Time) error {
	return s.write(s.file(waived, of, test), record{Version: version, At: now, Reason: reason})
}

// Waiver returns the latest reason for which the tests were waived, or "" unless every one was.
func (s Store) Waiver(of check.Result, tests []check.Test) string {
	var latest record
	for _, test := range tests {
		found := read(s.file(waived, of, test))
		if found.Reason == "" {
			return ""
		}
		if !found.At.Before(latest.At) {
			latest = found
		}
	}
	return latest.Reason
}

// Withdraw forgets every record, and reports whether there was one.
func (s Store) Withdraw() (had bool, err error) {
	entries, _ := os.ReadDir(s.dir) // the removal reports whatever is wrong with the folder
	return len(entries) > 0, privatefs.RemoveAll(s.dir)
}

func (s Store) file(kind string, of check.Result, test check.Test) string {
	key := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", check.Label(of.Command, of.Dir), test.Suite, test.Name))
	return filepath.Join(s.dir, fmt.Sprintf("%s-%x.json", kind, key))
}

func (s Store) write(file string, fact record) error {
	data, err := json.Marshal(fact)
	if err != nil {
		return err
	}
	if err := errors.Join(privatefs.Dir(filepath.Dir(s.dir)), privatefs.Dir(s.dir)); err != nil {
		return err
	}
	return privatefs.WriteFile(file, append(data, '\n'))
}

// read returns the zero record for a file that is missing, damaged or of another version.
func read(file string) (found record) {
	data, err := privatefs.ReadFile(file)
	if err != nil || json.Unmarshal(data, &found) != nil || found.Version != version {
		return record{}
	}
	return found
}
