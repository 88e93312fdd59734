package approval

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/base/checksum"
	"github.com/landrail/landrail/internal/task/manifest"
)

// workerFolder stands for a worker's folder for tasks, which may differ from one to the next.
const workerFolder = "WORKER"

// Portable is b as any worker with the same programs and scripts would bind it, if b is a team's.
func (b Binding) Portable() Binding {
	if !b.Team {
		return b
	}
	caller := b.Caller
	move := func(path string) string {
		if rest, below := strings.CutPrefix(path, caller); below && (rest == "" || rest[0] == '/') {
			return workerFolder + rest
		}
		return path
	}
	b.Caller, b.Dir, b.Program, b.Home = workerFolder, move(b.Dir), move(b.Program), ""
	b.AllowedPaths, b.Files = slices.Clone(b.AllowedPaths), slices.Clone(b.Files)
	for i, path := range b.AllowedPaths {
		b.AllowedPaths[i] = move(path)
	}
	for i, file := range b.Files {
		b.Files[i] = File{Path: move(file.Path), Target: move(file.Target), Content: file.Content}
	}
	if b.Command != nil {
		b.Command = new(*b.Command)
		b.Command.Cwd = b.Dir
	}
	return b
}

// Answers are a person's grants and denials, on their way to a team's workers.
type Answers struct {
	Grants  []Grant  `json:"grants,omitempty"`
	Denials []Denial `json:"denials,omitempty"`
}

// A Denial refuses one execution of a binding.
type Denial struct {
	ID       string `json:"approval_id"`
	TaskHash string `json:"task_hash"`
	Note     string `json:"note,omitempty"`
}

// Answers returns the unused ones that are for a team's executions in a manifest's workflow.
func (s Store) Answers(ctx context.Context, workflow string) (answers Answers, err error) {
	all, err := s.List(ctx)
	for _, a := range all {
		switch {
		case !a.Team || a.Workflow != workflow:
		case a.Status == Granted:
			answers.Grants = append(answers.Grants, a.Grant)
		case a.unheard:
			answers.Denials = append(answers.Denials, Denial{ID: a.ID, TaskHash: a.TaskHash, Note: a.Note})
		}
	}
	return answers, err
}

// A Claimer reports true for a name to one caller among all machines.
type Claimer func(ctx context.Context, name string) (won bool, err error)

// Take uses up an answer among all machines, or reports that it was gone.
func (claim Claimer) Take(ctx context.Context, taskHash, id string) (won bool, err error) {
	return claim(ctx, subjects+"/"+taskHash+"/"+id)
}

// A Receipt tells the person what an execution on a worker did about its approval.
type Receipt struct {
	// Used is the answer that it took, and Gone are those that another had taken.
	Used string   `json:"used,omitempty"`
	Gone []string `json:"gone,omitempty"`
	// Asks is set if it needs an approval and found no answer. Why is as in View.
	Asks *Binding `json:"asks,omitempty"`
	Why  string   `json:"why,omitempty"`
}

// Spend spends a grant on a worker, and writes what happened in receipt.
func (answers Answers) Spend(ctx context.Context, use Use, claim Claimer, receipt *Receipt) (*Grant, error) {
	hash, now := use.Binding.Digest(), time.Now()
	take := func(id string) (bool, error) {
		won, err := claim.Take(ctx, hash, id)
		if won {
			receipt.Used = id
		} else if err == nil {
			receipt.Gone = append(receipt.Gone, id)
		}
		return won, err
	}
	var bad error
	for _, grant := range answers.Grants {
		if grant.TaskHash != hash || !now.Before(grant.ExpiresAt) {
			continue
		}
		if err := grant.verify(use.Trust, use.Terms, now); err != nil {
			bad = cmp.Or(bad, err)
		} else if won, err := take(grant.ID); err != nil {
			return nil, err
		} else if won {
			return &grant, nil
		}
	}
	for _, denial := range answers.Denials {
		if denial.TaskHash != hash {
			continue
		}
		if won, err := take(denial.ID); err != nil {
			return nil, err
		} else if won {
			return nil, denied(denial.ID, use.Binding.Task, denial.Note)
		}
	}
	return nil, bad
}

// Settle records what a worker's execution of a binding did with the answers. It may be repeated.
func (s Store) Settle(ctx context.Context, taskHash, execution string, receipt Receipt) error {
	for _, id := range append([]string{receipt.Used}, receipt.Gone...) {
		e := event{kind: Consumed, ID: id}
		if id == receipt.Used {
			e.Execution = execution
		}
		err := s.amend(ctx, taskHash, func(h *history) (*event, error) {
			switch a := h.find(id); {
			case a == nil || !a.Team:
			case a.unheard:
				return &event{kind: refused, ID: id, Execution: e.Execution}, nil
			case a.Status == Granted,
				a.Status == Expired && a.Signature != "",
				a.Status == Consumed && a.Execution == "" && e.Execution != "":
				return &e, nil
			}
			return nil, nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Binds reports whether b, which another machine made, is of this task of this manifest.
func (b Binding) Binds(m *manifest.Manifest, t manifest.Task) bool {
	effective, err := json.Marshal(t)
	return err == nil && b.Manifest == m.Digest && b.Workflow == t.Workflow && b.Task == t.ID &&
		b.Effective == checksum.Of(effective)
}
