package remote

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/store/sign"
)

// format is the version of a checkpoint's statement.
const format = 1

// The paths in a checkpoint's commit.
const (
	statementPath = "checkpoint.json"
	signaturePath = "checkpoint.json.sig"
	filesFolder   = "files/"
)

// maxFile bounds one file of a checkpoint, in bytes.
const maxFile = 64 << 20

const (
	maxStatement   = 16 << 20
	maxSignature   = 64 << 10
	maxChain       = 128 << 20 // all of a chain's statements
	maxCheckpoints = 10_000
)

// An Event is one fact, as its decider encodes it.
type Event struct {
	Kind string          `json:"kind"`
	Body json.RawMessage `json:"body"`
}

// A statement is what a checkpoint's signature covers. It names its chain and
// its predecessor, so that it holds in no other place.
type statement struct {
	Format   int       `json:"format"`
	Ref      string    `json:"ref"`
	Previous string    `json:"previous,omitempty"`
	Time     time.Time `json:"time"`
	// Nonce keeps apart two writers with one key and the same events, who would otherwise both win.
	Nonce  string            `json:"nonce"`
	Events []Event           `json:"events,omitempty"`
	Files  map[string]string `json:"files,omitempty"`
	Trees  []string          `json:"trees,omitempty"`
}

// A Checkpoint is one verified link of a chain, with what it added.
type Checkpoint struct {
	Commit string
	Signer sign.Signed
	Time   time.Time // by the signer's clock
	Events []Event
	Files  map[string]string // the SHA-256 of each, by name
	Trees  []string

	size int
}

func (s statement) checkpoint(commit string, signer sign.Signed, size int) Checkpoint {
	return Checkpoint{
		Commit: commit,
		Signer: signer,
		Time:   s.Time,
		Events: s.Events,
		Files:  s.Files,
		Trees:  s.Trees,
		size:   size,
	}
}

// A Chain is a record as far as it was read. It is for one goroutine.
type Chain struct {
	Kind        Kind
	ID          string
	Checkpoints []Checkpoint // oldest first; none for a chain that is yet to begin
}

// Tip is the last checkpoint's commit, or "".
func (c *Chain) Tip() string {
	if len(c.Checkpoints) == 0 {
		return ""
	}
	return c.Checkpoints[len(c.Checkpoints)-1].Commit
}

// Trees lists the trees that the chain carries, oldest first.
func (c *Chain) Trees() (trees []string) {
	for _, point := range c.Checkpoints {
		trees = append(trees, point.Trees...)
	}
	return trees
}

func (c *Chain) ref() string { return refOf(c.Kind, c.ID) }

func (c *Chain) has(commit string) bool {
	return slices.ContainsFunc(c.Checkpoints, func(point Checkpoint) bool { return point.Commit == commit })
}

// parseStatement refuses a statement that is not for ref, or names what is unsafe to hand to git or to write.
func parseStatement(ref string, data []byte) (s statement, err error) {
	var version struct {
		Format int `json:"format"`
	}
	if err := json.Unmarshal(data, &version); err != nil {
		return s, err
	}
	if version.Format > format {
		return s, fault.New(fault.FormatTooNew,
			"%s has a checkpoint of format %d, and this landrail reads %d", ref, version.Format, format).
			Then("install the latest landrail")
	}
	if err := json.Unmarshal(data, &s); err != nil {
		return s, err
	}
	if s.Ref != ref {
		return s, fmt.Errorf("it was signed for %.80q", s.Ref)
	}
	return s, s.check()
}

func (s statement) check() error {
	if s.Format != format || s.Previous != "" && !objectID().MatchString(s.Previous) {
		return errors.New("its format or its predecessor is malformed")
	}
	for name := range maps.Keys(s.Files) {
		if !isName(name) {
			return fmt.Errorf("%.80q is not a plain file name", name)
		}
	}
	for _, tree := range s.Trees {
		if !objectID().MatchString(tree) {
			return fmt.Errorf("%.80q is not the SHA-1 id of a tree", tree)
		}
	}
	return nil
}
