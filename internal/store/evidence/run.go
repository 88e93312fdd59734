package evidence

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/store/sign"
)

// A Run is the record of a landed run. It travels, so it holds no path of the
// machine and no prose: text goes in as a Digest, or through Portable.
type Run struct {
	Run        string     `json:"run"`
	GoalDigest string     `json:"goal_digest"`
	Assurance  string     `json:"assurance,omitempty"` // of the accepted tree; "" in older records
	Base       Base       `json:"base"`
	Trees      Trees      `json:"trees"`
	Rebase     *Base      `json:"rebased_onto,omitempty"`
	Batch      []string   `json:"batch,omitempty"`  // the runs that were checked and landed together
	Commit     string     `json:"commit,omitempty"` // "" when the change was applied to the working files
	View       View       `json:"view"`
	Sandbox    Sandbox    `json:"sandbox"`
	Calls      []Call     `json:"calls"`
	Checks     []Check    `json:"checks"`
	Review     Review     `json:"review"`
	Flags      []string   `json:"flags"`
	Decisions  []Decision `json:"decisions"`
	Team       *Team      `json:"team,omitempty"` // nil for a run on one machine
}

// Team says who worked on a run that travelled, as the machine that landed it verified.
type Team struct {
	ID string `json:"id"` // of the record on the team's remote
	// Checkpoint is the last one that a worker signed. It names all before it.
	Checkpoint string   `json:"checkpoint"`
	Workers    []Worker `json:"workers"`
}

// A Worker is one key, and the steps whose checkpoints it signed.
type Worker struct {
	Name        string `json:"name,omitempty"` // in the allowed signers
	Fingerprint string `json:"fingerprint"`
	// Steps are those whose outcome it recorded, and Unfinished those that it only began.
	Steps      []string `json:"steps"`
	Unfinished []string `json:"unfinished,omitempty"`
}

// A Base is what a change was made on.
type Base struct {
	Commit string `json:"commit"`
	Tree   string `json:"tree"`
	Dirty  bool   `json:"dirty,omitempty"` // Tree has files that Commit lacks
}

// Trees are what each judge saw. One that nobody saw is "".
type Trees struct {
	Tested   string `json:"tested"`
	Reviewed string `json:"reviewed"`
	Accepted string `json:"accepted"`
	Landed   string `json:"landed"`
}

// A View says what of those trees the agents and the checks did not see.
type View struct {
	Excluded      []string `json:"excluded"` // the first MaxExcluded paths in the repository
	ExcludedCount int      `json:"excluded_count"`
	ChecksRead    []string `json:"checks_read,omitempty"` // patterns of those that checks did see
	History       bool     `json:"history,omitempty"`     // all could be read through git
}

// MaxExcluded keeps a note small where a whole folder is excluded.
const MaxExcluded = 1000

// Sandbox is the confinement of a run.
type Sandbox struct {
	Backend     string `json:"backend"`
	Permissions string `json:"permissions"`
	Approval    string `json:"approval"`
	InPlace     bool   `json:"in_place,omitempty"`
}

// A Call is one of an agent.
type Call struct {
	Role             string `json:"role"`
	Agent            string `json:"agent"`
	Adapter          string `json:"adapter"`
	Vendor           string `json:"vendor,omitempty"`
	Model            string `json:"model,omitempty"`
	ProfileDigest    string `json:"profile_digest"`
	TranscriptDigest string `json:"transcript_digest,omitempty"`
}

// A Check is how one command did on the tested tree, and on the base.
type Check struct {
	Name          string `json:"name,omitempty"`
	Command       string `json:"command,omitempty"`
	CommandDigest string `json:"command_digest"`
	BrowserDigest string `json:"browser_digest,omitempty"` // of a browser check's address, settings and scenarios
	Result        string `json:"result"`
	Base          string `json:"base"`
	LogDigest     string `json:"log_digest,omitempty"`
}

// Review is the verdict on the reviewed tree.
type Review struct {
	Agent       string `json:"agent"`
	Verdict     string `json:"verdict"`
	Independent bool   `json:"independent"`
	Blockers    int    `json:"blockers"`
	Notes       int    `json:"notes"`
}

// A Decision is one that steered the run.
type Decision struct {
	At   time.Time `json:"at"`
	Kind string    `json:"kind"`
	Tree string    `json:"tree,omitempty"`
	// ByPolicy means that the user's configuration decided, and no person.
	ByPolicy bool `json:"by_policy,omitempty"`
	// Choice is the agent that was switched to, or the answer to a question.
	Choice string `json:"choice,omitempty"`
	// TextDigest is of a revision's note, a waiver's reason or a question's subject.
	TextDigest string `json:"text_digest,omitempty"`
}

// Waived is the kind of an acceptance despite blockers or red checks.
const Waived = "accepted_with_waiver"

// SealRun signs the record of a landing.
func SealRun(signer *sign.Signer, r Run) (Envelope, error) {
	return seal(signer, runType, r.subjects(), r)
}

func (r Run) subjects() []subject {
	return []subject{{Name: "run/" + r.Run, Digest: digestSet{GitCommit: r.Commit, GitTree: r.Trees.Landed}}}
}

// Differences says why the four trees are not one. With none, they are.
func (r Run) Differences() []string {
	reasons, trees := []string{}, r.Trees
	for _, judge := range []struct{ did, tree, absent string }{
		{"tested", trees.Tested, "no check ran"},
		{"reviewed", trees.Reviewed, "there was no review"},
		{"accepted", trees.Accepted, "there was no acceptance"},
	} {
		switch {
		case judge.tree == "":
			reasons = append(reasons, fmt.Sprintf("no tree was %s: %s", judge.did, judge.absent))
		case judge.tree == trees.Landed:
		case judge.did == "tested" && len(r.Batch) > 0:
			reasons = append(reasons, "the tested tree has the changes of all the runs that landed together: "+
				strings.Join(r.Batch, ", "))
		case r.Rebase != nil && judge.tree == trees.Accepted:
			reasons = append(
				reasons,
				fmt.Sprintf("the %s tree was rebased onto %.7s before it landed", judge.did, r.Rebase.Commit),
			)
		default:
			reasons = append(reasons, fmt.Sprintf("the %s tree is not the one that landed", judge.did))
		}
	}
	return reasons
}

var (
	plainWord    = lazyregexp.New(`^[\pL\pN_.,:+@*&|-]+$`)
	relativePath = lazyregexp.New(`^[\pL\pN_.*][\pL\pN_.*/-]*$`)
)

// Portable returns text if it is made of plain words and paths that stay below
// a folder, and else "". It lists what is safe, as a path can hide in any syntax.
func Portable(text string) string {
	for word := range strings.FieldsSeq(text) {
		if !plainWord().MatchString(word) &&
			(!relativePath().MatchString(word) || slices.Contains(strings.Split(word, "/"), "..")) {
			return ""
		}
	}
	return text
}
