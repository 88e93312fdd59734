// Package memory keeps facts about repositories in the journal. An agent can
// only propose one; it counts once a person has approved it.
package memory

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/store/journal"
)

const (
	// MaxApproved bounds the approved text of one scope, in bytes.
	MaxApproved = 8 << 10
	// MaxPerRun bounds one run's proposals.
	MaxPerRun = 5
	// MaxWaiting bounds a repository's undecided proposals.
	MaxWaiting = 20
)

const (
	prefix   = "memory"
	idDigits = 10
)

// Status says where a fact stands. It also names the fact's entries in the journal.
type Status string

// The statuses of a fact.
const (
	Proposed Status = "proposed"
	Approved Status = "approved"
	Dropped  Status = "dropped"
)

// A Scope says whose prompts a fact joins.
type Scope struct {
	Repository string `json:"repository"`
	// Named is a named agent, or "" for every agent.
	Named string `json:"named,omitempty"`
}

// A Fact is one line about a repository.
type Fact struct {
	// ID is a digest of the scope and the text, so an approval names exactly one wording.
	ID string `json:"id"`
	Scope
	Text string `json:"text"`
	// Run and Agent say who proposed it. Both are "" for the person's own.
	Run   string `json:"run,omitempty"`
	Agent string `json:"agent,omitempty"`

	Status Status    `json:"status"`
	Since  time.Time `json:"since,omitzero"`
}

// IsID reports whether id has the form of a fact's.
func IsID(id string) bool { return strings.HasPrefix(id, "m") }

// A Store holds the facts of one journal.
type Store struct{ Journal *journal.Journal }

// Propose records an agent's fact for a person to decide on. One that was ever
// proposed before is refused, so what a person dropped does not come back.
func (s Store) Propose(ctx context.Context, fact Fact) (_ Fact, err error) {
	if fact.Repository, err = s.nameOf(fact.Repository); err != nil {
		return fact, err
	}
	fact.ID, fact.Status = fact.id(), Proposed
	return s.update(ctx, fact.Repository, func(facts []Fact) (Fact, error) {
		var ofRun, waiting int
		for _, other := range facts {
			if other.ID == fact.ID {
				return fact, fmt.Errorf("this fact is already %s", other.Status)
			}
			if other.Run == fact.Run {
				ofRun++
			}
			if other.Status == Proposed {
				waiting++
			}
		}
		switch {
		case ofRun >= MaxPerRun:
			return fact, fmt.Errorf("a run may propose %d facts, and this one has", MaxPerRun)
		case waiting >= MaxWaiting:
			return fact, errors.New("too many proposals already wait for the person")
		}
		return fact, nil
	})
}

// Add records a person's own fact, which needs no approval.
func (s Store) Add(ctx context.Context, scope Scope, text string) (_ Fact, err error) {
	if scope.Repository, err = s.nameOf(scope.Repository); err != nil {
		return Fact{}, err
	}
	fact := Fact{Scope: scope, Text: text, Status: Approved}
	fact.ID = fact.id()
	return s.update(ctx, scope.Repository, func(facts []Fact) (Fact, error) {
		if i := index(facts, fact.ID); i >= 0 {
			fact.Run, fact.Agent = facts[i].Run, facts[i].Agent
		}
		return fact, fits(facts, fact)
	})
}

// Decide approves a fact that waits, or drops any.
func (s Store) Decide(ctx context.Context, id string, status Status) (Fact, error) {
	all, err := s.filed(ctx)
	if err != nil {
		return Fact{}, err
	}
	i := index(all, id)
	if i < 0 {
		return Fact{}, fault.New(fault.InvalidInput, "there is no fact %q", id).Then("landrail memory list --all")
	}
	return s.update(ctx, all[i].Repository, func(facts []Fact) (Fact, error) {
		fact := facts[index(facts, id)]
		if fact.Status == Dropped {
			return fact, fault.New(fault.WrongState, "%s was already dropped", id).Then("landrail memory add TEXT")
		}
		fact.Status = status
		if status == Dropped {
			return fact, nil
		}
		return fact, fits(facts, fact)
	})
}

// Of returns a repository's facts of every status, oldest first.
func (s Store) Of(ctx context.Context, repository string) ([]Fact, error) {
	name, err := s.nameOf(repository)
	if err != nil {
		return nil, err
	}
	return s.read(ctx, subject(name))
}

// filed returns the facts of every repository as they are stored.
func (s Store) filed(ctx context.Context) (all []Fact, err error) {
	subjects, err := s.Journal.SubjectsUnder(ctx, prefix)
	if err != nil {
		return nil, err
	}
	for _, name := range subjects {
		facts, err := s.read(ctx, name)
		if err != nil {
			return nil, err
		}
		all = append(all, facts...)
	}
	return all, nil
}

// Counting returns the approved facts that hold in scope: the repository's, and the named agent's.
func (s Store) Counting(ctx context.Context, scope Scope) ([]Fact, error) {
	facts, err := s.Of(ctx, scope.Repository)
	return slices.DeleteFunc(
		facts,
		func(f Fact) bool { return f.Status != Approved || f.Named != "" && f.Named != scope.Named },
	), err
}

// fits refuses an approval beyond the limit, so that no approved fact is ever left out of a prompt.
func fits(facts []Fact, fact Fact) error {
	size := len(fact.Text)
	for _, other := range facts {
		if other.Status == Approved && other.Scope == fact.Scope && other.ID != fact.ID {
			size += len(other.Text)
		}
	}
	if size > MaxApproved {
		return fault.New(fault.WrongState,
			"the approved facts would take %d bytes of each prompt, and the limit is %d; remove one first",
			size, MaxApproved).
			Then("landrail memory remove ID")
	}
	return nil
}

func (s Store) update(
	ctx context.Context,
	repository string,
	change func([]Fact) (Fact, error),
) (fact Fact, err error) {
	err = s.Journal.Update(ctx, subject(repository), func(entries []journal.Entry) (journal.Record, error) {
		facts, err := fold(entries)
		if err != nil {
			return journal.Record{}, err
		}
		if fact, err = change(facts); err != nil {
			return journal.Record{}, err
		}
		fact.Since = time.Time{} // the entry has the time
		body, err := json.Marshal(fact)
		return journal.Record{Kind: prefix + "." + string(fact.Status), Body: body}, err
	})
	return fact, err
}

func (s Store) read(ctx context.Context, subject string) ([]Fact, error) {
	entries, err := s.Journal.Entries(ctx, subject)
	if err != nil {
		return nil, err
	}
	return fold(entries)
}

// fold takes each entry as the whole of a fact from then on.
func fold(entries []journal.Entry) (facts []Fact, err error) {
	for _, entry := range entries {
		status := Status(strings.TrimPrefix(entry.Kind, prefix+"."))
		if !slices.Contains([]Status{Proposed, Approved, Dropped}, status) {
			return nil, fault.TooNew("the memory has an entry (%q) from a newer landrail", entry.Kind)
		}
		fact := Fact{Since: entry.At}
		if err := json.Unmarshal(entry.Body, &fact); err != nil {
			return nil, fmt.Errorf("decode %s: %w", entry.Kind, err)
		}
		if i := index(facts, fact.ID); i >= 0 {
			facts[i] = fact
		} else {
			facts = append(facts, fact)
		}
	}
	return facts, nil
}

func index(facts []Fact, id string) int {
	return slices.IndexFunc(facts, func(f Fact) bool { return f.ID == id })
}

// id is the same for texts that differ only in case or a final full stop.
func (f Fact) id() string {
	text := strings.ToLower(strings.TrimSuffix(f.Text, "."))
	return "m" + digest(f.Repository + "\x00" + f.Named + "\x00" + text)[:idDigits]
}

func subject(repository string) string { return prefix + "/" + digest(repository)[:32] }

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}
