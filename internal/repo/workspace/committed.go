package workspace

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/repo/git"
	"github.com/landrail/landrail/internal/sandbox"
)

// This file serves a check that compares commits.

// Branch is the name of the branch that git has checked out in a sandbox.
func (s *Slot) Branch() string { return strings.TrimPrefix(s.branch(), branchPrefix) }

// HasChanges reports whether the checkout in these mounts differs from the base.
func (s *Slot) HasChanges(mounts []sandbox.Mount) bool { return s.stagedMount(mounts) >= 0 }

// stagedMount returns the index of the mount of a .git that has changes staged, or -1.
func (s *Slot) stagedMount(mounts []sandbox.Mount) int {
	return slices.IndexFunc(mounts, func(m sandbox.Mount) bool {
		return s.packed[m.Source] != "" && s.packed[m.Source] != s.survey.Base.Visible
	})
}

// Committed returns the mounts of a check with another .git, in which the checkout's changes are one commit
// on the base. They hold until the next call. It returns nil if the checkout has no changes.
func (s *Slot) Committed(ctx context.Context, mounts []sandbox.Mount) ([]sandbox.Mount, error) {
	i := s.stagedMount(mounts)
	if i < 0 {
		return nil, nil
	}
	staged := mounts[i].Source
	dir, tree := staged+".committed", s.packed[staged]
	if err := s.fillGitDir(ctx, dir, tree); err != nil {
		return nil, err
	}
	text := fmt.Sprintf("tree %s\nparent %s\nauthor %s %d +0000\ncommitter %[3]s %[4]d +0000\n\n%s\n",
		tree, s.history.Head, identity, time.Now().Unix(), "chore: commit the change that is being checked")
	commit, err := writeObject(
		ctx,
		s.repo.store.Env("GIT_OBJECT_DIRECTORY="+filepath.Join(dir, "objects")),
		"commit",
		text,
	)
	if err != nil {
		return nil, err
	}
	mounts = slices.Clone(mounts)
	mounts[i].Source = dir
	return mounts, errors.Join(
		privatefs.WriteFile(filepath.Join(dir, s.branch()), []byte(commit+"\n")),
		copyFile(filepath.Join(staged, "index"), filepath.Join(dir, "index")),
	)
}

// LeftOut returns the first of some revisions and ranges that works in the user's repository, or "".
// It is for those that failed in a sandbox. Where the user's history is not at hand, every one counts.
func (s *Slot) LeftOut(ctx context.Context, revisions []string) (string, error) {
	if s.base.Plain {
		return "", nil
	}
	for _, revision := range revisions {
		names := []string{s.base.Commit}
		for name := range strings.SplitSeq(strings.Replace(revision, "...", "..", 1), "..") {
			if name = strings.TrimPrefix(name, "^"); name != "" {
				names = append(names, name)
			}
		}
		answers, err := s.repo.user.Env("GIT_ALLOW_PROTOCOL=").Stdin(git.Terminated(names, "\x00")).
			Line(ctx, "cat-file", "--batch-check=found", "-z")
		if err != nil && !damaged(ctx, err) { // git dies of some names, such as @{upstream} where there is none
			return "", err
		}
		hasBase := strings.HasPrefix(answers, "found")
		if !hasBase || answers+"\n" == strings.Repeat("found\n", len(names)) {
			return revision, nil
		}
	}
	return "", nil
}
