package workspace

import (
	"context"
	"errors"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/exclude"
	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/base/redact"
	"github.com/landrail/landrail/internal/repo"
	"github.com/landrail/landrail/internal/repo/git"
	"github.com/landrail/landrail/internal/repo/rewrite"
)

// This file keeps the slot's folder of base objects, which has the base's files and its history.

// historyFormat changes whenever the same repository would get another history.
const historyFormat = "1"

func (s *Slot) baseObjects() string { return filepath.Join(s.dir, "objects") }

// baseRecord is the file that says what baseObjects holds.
func (s *Slot) baseRecord() string { return s.baseObjects() + ".record" }

// HideSecrets keeps these secrets out of the messages that git shows. Call it before the slot's other methods.
func (s *Slot) HideSecrets(known *redact.Redactor) { s.secrets = known }

// GitDigest returns a text that changes with anything that git shows of the base: a commit, a ref or a remote.
func (s *Slot) GitDigest(ctx context.Context) (string, error) {
	base, err := s.packBase(ctx)
	return digest(s.branch(), base.Head, base.Refs, base.Symbolic, base.Shallow, base.Config), err
}

// packBase fills the object folder that sandboxes see, unless it is already right. It looks at the user's
// refs only once, so that the history does not change under a sandbox.
func (s *Slot) packBase(ctx context.Context) (packRecord, error) {
	if s.history.Key != "" {
		return s.history, nil
	}
	wanted, fill, err := s.wantedHistory(ctx)
	if err != nil {
		return packRecord{}, err
	}
	if last, err := load[packRecord](s.baseRecord()); err == nil && last.Key == wanted && isFolder(s.baseObjects()) {
		s.history = last
		return last, nil
	}
	if err := os.RemoveAll(s.baseRecord()); err != nil {
		return packRecord{}, err
	}
	if err := s.repo.packShards(ctx, s.baseObjects(), s.survey.Base.Visible); err != nil {
		return packRecord{}, incomplete(s.base, err)
	}
	record, err := fill()
	if err != nil {
		return packRecord{}, incomplete(s.base, err)
	}
	record.Key, record.Tree = wanted, s.survey.Base.Visible
	if err := save(s.baseRecord(), record); err != nil {
		return packRecord{}, err
	}
	s.history = record
	return record, nil
}

// wantedHistory returns the key of the history to show, and the function that adds it to the object folder.
// While the run has a stash or a branch, that is the history on which they were made.
func (s *Slot) wantedHistory(ctx context.Context) (key string, fill func() (packRecord, error), err error) {
	kept, err := s.loadKept()
	if err != nil {
		return "", nil, err
	}
	if kept.Git.Objects != "" {
		dir := s.keptHistory(kept.Git)
		pinned, err := load[packRecord](filepath.Join(dir, keptFile))
		if err == nil && pinned.Tree == s.survey.Base.Visible {
			return pinned.Key, func() (packRecord, error) { return pinned, linkHistory(dir, s.baseObjects()) }, nil
		}
	}
	refs := rewrite.Refs{Branch: s.base.Branch}
	if !s.base.Plain {
		if refs, err = rewrite.ListRefs(ctx, s.repo.user.Env("GIT_ALLOW_PROTOCOL="), s.base.Branch); err != nil {
			return "", nil, err
		}
	}
	key = digest(historyFormat, s.base.Commit, s.base.Tree, s.survey.Base.Visible, refs, s.view.Key(),
		exclude.Builtins(), s.secrets.Digest(), s.repo.gitFile("config"), s.repo.gitFile("shallow"))
	return key, func() (packRecord, error) { return s.writeHistory(ctx, refs) }, nil
}

// gitFile returns the text of a file in the user's git folder, or "".
func (r *Repo) gitFile(name string) string {
	text, _ := os.ReadFile(filepath.Join(r.common, name)) // most repositories are not shallow
	return string(text)
}

// historyReader is borrowing, for a command that follows parents.
func (r *Repo) historyReader() git.Runner {
	return r.borrowing().Env("GIT_SHALLOW_FILE=" + filepath.Join(r.common, "shallow"))
}

func (s *Slot) writeHistory(ctx context.Context, refs rewrite.Refs) (packRecord, error) {
	secrets, err := s.messageSecrets(ctx)
	if err != nil {
		return packRecord{}, err
	}
	request := rewrite.Request{
		Git: s.repo.historyReader(), Hash: s.repo.hash, Refs: refs, Show: s.showMergeBase,
		Base:  rewrite.Checkout{Stored: s.base.Tree, Shown: s.survey.Base.Visible},
		Rules: s.rules, OldContent: s.view.History, Redact: secrets.String, Limits: rewrite.DefaultLimits,
	}
	for _, e := range s.survey.Base.Hidden {
		request.Excluded = append(request.Excluded, e.ID)
	}
	var config string
	if !s.base.Plain {
		request.Commit = s.base.Commit
		if config, err = rewrite.RemoteConfig(ctx, s.repo.user, s.base.Branch, s.secrets.String); err != nil {
			return packRecord{}, err
		}
	}
	history, err := rewrite.Write(ctx, request, s.baseObjects())
	return packRecord{
		Head: history.Head, Refs: history.Refs, Symbolic: refs.Symbolic, Shallow: history.Shallow, Config: config,
	}, err
}

// messageSecrets returns the known secrets, and those that are set in the base's excluded files.
func (s *Slot) messageSecrets(ctx context.Context) (*redact.Redactor, error) {
	const maxSize, maxFiles = 16 << 10, 64 // larger files and folders of them are data, which no message quotes
	secrets := s.secrets.Without()
	files := slices.DeleteFunc(slices.Clone(s.survey.Base.Hidden), func(e entry) bool { return !e.regular() })
	slices.SortStableFunc(
		files,
		func(a, b entry) int { return strings.Count(a.Path, "/") - strings.Count(b.Path, "/") },
	)
	err := eachBlob(
		ctx,
		s.repo.store,
		files[:min(len(files), maxFiles)],
		func(_ entry, size int64, in io.Reader) error {
			if size > maxSize {
				return nil
			}
			content, err := io.ReadAll(in)
			secrets.Add(redact.Assigned(content)...)
			return err
		},
	)
	if has(s.repo.dir, partialMark) && ctx.Err() == nil {
		err = nil // the clone may never have fetched them
	}
	return secrets, err
}

// showMergeBase returns the tree that a run on that commit would be shown, or "" if git cannot read it.
func (s *Slot) showMergeBase(ctx context.Context, commit, tree string) (string, error) {
	found, err := s.repo.survey(ctx, repo.Base{Commit: commit, Tree: tree, Conversion: s.base.Conversion}, s.view)
	if damaged(ctx, err) {
		return "", nil
	}
	return found.Base.Visible, err
}

// keptHistory is the folder that has the history on which a run's saved refs were made.
func (s *Slot) keptHistory(saved savedGit) string {
	return filepath.Join(s.repo.keptDir(s.run), saved.Objects, "history")
}

// keepHistory saves the slot's history with the refs that stand on it.
func (s *Slot) keepHistory(saved savedGit, history packRecord) error {
	dir := s.keptHistory(saved)
	if err := linkHistory(s.baseObjects(), dir); err != nil {
		return err
	}
	return save(filepath.Join(dir, keptFile), history)
}

// linkHistory gives one object folder of ours the packs of history that another has.
func linkHistory(from, to string) error {
	err := privatefs.Dir(filepath.Join(to, "pack"))
	for _, name := range regularFiles(from, "pack") {
		if strings.HasPrefix(path.Base(name), rewrite.PackPrefix) && !has(to, name) {
			err = errors.Join(err, os.Link(filepath.Join(from, name), filepath.Join(to, name)))
		}
	}
	return err
}
