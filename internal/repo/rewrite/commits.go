package rewrite

import (
	"bufio"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/repo/git"
)

// A commit is the place of a real commit in the history.
type commit struct {
	id, tree string
	parents  []string
}

// A commitList holds the commits to show: the base and its ancestors, newest first, and then the others.
type commitList struct {
	inOrder []*commit
	byID    map[string]*commit
}

// listCommits chooses the commits to show. The commit of every ref is among them.
func (w *rewriter) listCommits(ctx context.Context, tips map[string]tip) (commitList, error) {
	list := commitList{byID: map[string]*commit{}}
	walk := fmt.Sprint("--max-count=", w.Limits.Commits)
	if w.OldContent {
		walk = "--max-count=-1"
	}
	unlisted := func() []string {
		ids := map[string]bool{}
		for _, tip := range tips {
			if list.byID[tip.commit] == nil {
				ids[tip.commit] = true
			}
		}
		return slices.Sorted(maps.Keys(ids))
	}
	if err := list.add(ctx, w.Git, []string{w.Commit}, walk); err != nil {
		return list, err
	}
	if others := unlisted(); len(others) > 0 {
		if err := list.add(ctx, w.Git, append(others, "^"+w.Commit), walk); err != nil {
			return list, err
		}
	}
	if others := unlisted(); len(others) > 0 {
		return list, list.add(ctx, w.Git, others, "--no-walk")
	}
	return list, nil
}

// add appends the commits that rev-list finds.
func (l *commitList) add(ctx context.Context, from git.Runner, revisions []string, walk string) error {
	return from.Stdin(git.Terminated(revisions, "\n")).Each(ctx, func(line string) {
		if fields := strings.Fields(line); len(fields) >= 2 && l.byID[fields[0]] == nil {
			found := &commit{id: fields[0], tree: fields[1], parents: fields[2:]}
			l.inOrder, l.byID[found.id] = append(l.inOrder, found), found
		}
	}, "rev-list", "--no-commit-header", "--format=%H %T %P%x00", walk, "--stdin")
}

// parentsFirst returns the commits' ids, each after those of its parents.
func (l commitList) parentsFirst() []string {
	ids := make([]string, 0, len(l.inOrder))
	entered := map[string]bool{}
	isNew := func(id string) bool { return l.byID[id] != nil && !entered[id] }
	for _, start := range slices.Backward(l.inOrder) {
		if !isNew(start.id) {
			continue
		}
		entered[start.id] = true
		for path := []*commit{start}; len(path) > 0; {
			last := path[len(path)-1]
			if i := slices.IndexFunc(last.parents, isNew); i >= 0 {
				entered[last.parents[i]] = true
				path = append(path, l.byID[last.parents[i]])
			} else {
				ids, path = append(ids, last.id), path[:len(path)-1]
			}
		}
	}
	return ids
}

// writeCommits writes every commit, with its tree from trees or else with a notice.
func (w *rewriter) writeCommits(
	ctx context.Context,
	commits commitList,
	trees map[string]string,
) (history History, err error) {
	ids := commits.parentsFirst()
	err = w.Git.Stdin(git.Terminated(ids, "\n")).Read(ctx, func(answers *bufio.Reader) error {
		for number, id := range ids {
			text, err := readObject(answers)
			if err != nil {
				return err
			}
			tree := trees[id]
			if tree == "" {
				tree = w.noticeTree(number + 1)
			}
			lines := []string{"tree " + tree + "\n"}
			for _, parent := range commits.byID[id].parents {
				if w.ids[parent] != "" {
					lines = append(lines, "parent "+w.ids[parent]+"\n")
				}
			}
			header := strings.Join(lines, "")
			w.ids[id] = w.pack.add(commitObject, w.recommit(text, header))
			if isRoot(header) && !isRoot(text) {
				history.Shallow = append(history.Shallow, w.ids[id])
			}
			if id == w.Commit {
				history.Head = w.ids[id]
				if tree != w.Base.Shown {
					history.Head = w.addCommit(w.Base.Shown, history.Head, commitDate(text), "Uncommitted changes")
				}
			}
		}
		return nil
	}, "cat-file", "--batch", "--buffer")
	return history, err
}

// noticeTree returns a tree that differs from every other, so that no comparison with it comes out empty.
func (w *rewriter) noticeTree(number int) string {
	blob := w.pack.add(blobObject, notice(number))
	return w.pack.add(treeObject, formatTree([]namedEntry{{name: noticeName, entry: entryOf(modeFile, blob)}}))
}

// isRoot reports whether the text of a commit names no parent.
func isRoot(text string) bool {
	_, rest, _ := strings.Cut(text, "\n")
	return !strings.HasPrefix(rest, "parent ")
}

// recommit gives a commit the tree and the parents that links names. A commit that changes loses its
// signatures, which would no longer hold.
func (w *rewriter) recommit(text, links string) string {
	if rest, same := strings.CutPrefix(text, links); same && strings.HasPrefix(rest, "author ") &&
		w.Redact(rest) == rest {
		return text
	}
	header, message, _ := strings.Cut(text, "\n\n")
	return links + w.Redact(keepHeaders(header, "author", "committer", "encoding")+"\n"+message)
}

// keepHeaders returns the lines of an object's header that have one of these keys.
func keepHeaders(header string, keys ...string) string {
	var kept strings.Builder
	for line := range strings.SplitSeq(header, "\n") {
		if key, _, _ := strings.Cut(line, " "); slices.Contains(keys, key) {
			kept.WriteString(line + "\n")
		}
	}
	return kept.String()
}

// commitDate returns the committer's date from the text of a commit.
func commitDate(text string) string {
	header, _, _ := strings.Cut(text, "\n\n")
	committer := keepHeaders(header, "committer")
	if date := strings.Fields(committer[strings.LastIndexByte(committer, '>')+1:]); len(date) == 2 {
		return date[0] + " " + date[1]
	}
	return standInDate
}
