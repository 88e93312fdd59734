package land

import (
	"context"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/repo/git"
)

const (
	fileMode       = "100644"
	executableMode = "100755"
	submoduleMode  = "160000"
)

// An entry is what git records for a path.
type entry struct{ mode, id string }

var absent entry

func (e entry) regular() bool { return e.mode == fileMode || e.mode == executableMode }

// A change is one path that differs between two trees.
type change struct {
	path     string
	from, to entry
}

func (t *transaction) changes(ctx context.Context, from, to string, flags ...string) ([]change, error) {
	fields, err := t.draft(t.root).Fields(ctx,
		slices.Concat([]string{"diff-tree", "-r", "-z", "--raw", "--no-renames", "--ignore-submodules=none"}, flags,
			[]string{from, to, "--"})...)
	if err != nil {
		return nil, err
	}
	var changes []change
	for pair := range slices.Chunk(fields, 2) {
		c := change{path: pair[1]}
		var status string
		_, err := fmt.Sscanf(pair[0], ":%s %s %s %s %s", &c.from.mode, &c.to.mode, &c.from.id, &c.to.id, &status)
		if err != nil {
			return nil, fmt.Errorf("diff-tree printed %q: %w", pair[0], err)
		}
		switch status {
		case "A":
			c.from = absent
		case "D":
			c.to = absent
		}
		changes = append(changes, c)
	}
	return changes, nil
}

// An indexEntry is one path of an index. An unmerged one equals no entry of a tree.
type indexEntry struct {
	entry
	skipWorktree bool
}

func listIndex(ctx context.Context, in git.Runner) (map[string]indexEntry, error) {
	fields, err := in.Fields(ctx, "ls-files", "-z", "-t", "--stage")
	index := make(map[string]indexEntry, len(fields))
	for _, field := range fields {
		info, path, _ := strings.Cut(field, "\t")
		if parts := strings.Fields(info); len(parts) == 4 && parts[3] == "0" {
			index[path] = indexEntry{entry: entry{mode: parts[1], id: parts[2]}, skipWorktree: parts[0] == "S"}
		} else {
			index[path] = indexEntry{entry: entry{mode: "unmerged"}}
		}
	}
	return index, err
}

// setEntries gives each change's path its new entry in an index, or removes it.
func setEntries(ctx context.Context, in git.Runner, changes []change) error {
	var records []string
	for _, c := range changes {
		if c.to == absent {
			records = append(records, "0 "+c.from.id+"\t"+c.path)
		} else {
			records = append(records, c.to.mode+" "+c.to.id+"\t"+c.path)
		}
	}
	return in.Stdin(terminated(records)).Run(ctx, "update-index", "-z", "--index-info")
}

// terminated is the input of a git command run with -z.
func terminated(records []string) io.Reader {
	var input strings.Builder
	for _, record := range records {
		input.WriteString(record + "\x00")
	}
	return strings.NewReader(input.String())
}

// parents yields the folders above a slash path, outermost first.
func parents(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := range len(path) {
			if path[i] == '/' && !yield(path[:i]) {
				return
			}
		}
	}
}
