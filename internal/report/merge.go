package report

import (
	"strings"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/run"
)

// MergeStatus says how a candidate stands to the tip of its branch.
type MergeStatus string

// The ways in which a candidate can stand to its branch.
const (
	MergeCurrent  MergeStatus = "current"
	MergeClean    MergeStatus = "clean"
	MergeConflict MergeStatus = "conflict"
)

// A Prospect is what would happen if a candidate landed now.
type Prospect struct {
	// Merge is "" if no candidate waits, or there is no branch to compare with.
	Merge MergeStatus
	// Conflicts are the paths that conflict with the branch.
	Conflicts []string
	// ConflictsWith are the other waiting runs that conflict with this one. Only the inbox looks for them.
	ConflictsWith []string
	// Instead replaces the usual next command, where that would be refused.
	Instead fault.Action
}

// Foresee adds a candidate's prospect to its report.
func (r *Report) Foresee(p Prospect) {
	r.Merge, r.Conflicts = p.Merge, p.Conflicts
	if p.Instead.Verb != "" {
		r.action, r.Next = p.Instead, p.Instead.String()
	}
}

// Rows shows a prospect. A candidate that is current and conflicts with nothing has no rows.
func (p Prospect) Rows() (rows []Row) {
	switch p.Merge {
	case MergeClean:
		rows = append(rows, Row{Text: "behind its branch, and merges cleanly"})
	case MergeConflict:
		rows = append(rows, Row{Severity: Bad, Text: "conflicts with its branch in " + run.SomePaths(p.Conflicts)})
	}
	if len(p.ConflictsWith) > 0 {
		rows = append(rows, Row{Severity: Warning, Text: "conflicts with run " + strings.Join(p.ConflictsWith, ", ")})
	}
	return labelled("merge", rows)
}

// Undone is how a landing was taken back.
type Undone struct {
	// Commit is the commit that reverts the landing. It is absent if only the working files changed.
	Commit string `json:"commit,omitempty"`
}

// UndoneOf returns nil unless a run's landing was taken back.
func UndoneOf(s run.State) *Undone {
	if !s.Undone() {
		return nil
	}
	return &Undone{Commit: s.Undo.Commit}
}

func (r *Report) mergeRows() []Row {
	switch {
	case r.Undone == nil:
		return Prospect{Merge: r.Merge, Conflicts: r.Conflicts}.Rows()
	case r.Undone.Commit == "":
		return []Row{{Label: "undone", Severity: Warning, Text: "in the working files"}}
	}
	return []Row{{Label: "undone", Severity: Warning, Text: "by commit " + run.Short(r.Undone.Commit)}}
}
