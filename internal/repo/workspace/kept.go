package workspace

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/repo"
)

// keptWork is what a run's implementer left outside the candidate. It belongs
// to the run and not to a slot, which another run may use between two calls.
type keptWork struct {
	Base    string  // the tree that all of this stands on
	Ignored []entry // the ignored source, as a checkout holds it
	Git     savedGit
	Asides  []repo.Aside // from the stash and the branches
}

// A savedGit is the refs of the implementer's git folder. It is zero if they held nothing but the candidate.
type savedGit struct {
	Start   string // the commit that stands for the base
	Refs    agentRefs
	Objects string // the folder, beside the record, that has a pack of them
}

const keptFile = "record"

// keptDir holds a run's keptWork.
func (r *Repo) keptDir(run string) string { return filepath.Join(r.dir, "kept", run) }

// loadKept returns nothing once the run has moved to another base.
func (s *Slot) loadKept() (keptWork, error) {
	kept, err := loadKeptWork(filepath.Join(s.repo.keptDir(s.run), keptFile))
	if kept.Base != s.base.Tree {
		kept = keptWork{Base: s.base.Tree}
	}
	return kept, err
}

// setAside saves the work that is not in visible, the tree that was made of the scanned checkout.
// That includes lent, the generated files that the implementer edited.
func (s *Slot) setAside(
	ctx context.Context,
	visible string,
	found *scan,
	lent []entry,
) (asides []repo.Aside, err error) {
	kept, err := s.loadKept()
	if err != nil {
		return nil, err
	}
	ignored := found.ignoredFiles()
	edited := s.state.Left.Touched
	source := union(
		ignored.source(),
		ignored.usedSource(edited),
		ignored.namedData(edited),
		ignored.stillThere(slices.Concat(kept.Ignored, lent)),
	)
	kept.Ignored = nil
	if len(source) > 0 {
		aside := repo.Aside{Kind: repo.AsideIgnored, Paths: source[:min(len(source), maxDropped)]}
		kept.Ignored, err = s.storeIgnored(ctx, source)
		if err != nil {
			return nil, err
		}
		with, err := s.repo.edit(ctx, visible, kept.Ignored)
		if err != nil {
			return nil, err
		}
		aside.Tree, err = s.keepAside(ctx, with)
		if err != nil {
			return nil, err
		}
		asides = append(asides, aside)
	}
	if err := s.saveSideWork(ctx, visible, &kept); err != nil {
		return nil, err
	}
	asides = append(asides, kept.Asides...)
	dir := s.repo.keptDir(s.run)
	if len(asides) == 0 && kept.Git.Start == "" {
		return nil, privatefs.RemoveAll(dir)
	}
	if err := save(filepath.Join(dir, keptFile), recordKeptWork(kept)); err != nil {
		return nil, err
	}
	return asides, removeUnless(dir, func(name string) bool { return name == keptFile || name == kept.Git.Objects })
}

func (s *Slot) storeIgnored(ctx context.Context, names []string) (entries []entry, err error) {
	err = s.repo.inScratch(func(dir string) error {
		entries, err = addFiles(ctx, s.work.git.Env("GIT_INDEX_FILE="+filepath.Join(dir, "index")), names)
		return err
	})
	return entries, err
}

// keepAside keeps the full tree of visible for the run, and returns it.
func (s *Slot) keepAside(ctx context.Context, visible string) (string, error) {
	full, _, err := s.converter().restore(ctx, s.state.Given, visible)
	if err == nil && !s.survey.Shape.bare() { // its files may differ from the full tree's
		err = s.repo.keep("runs/"+s.run, visible)
	}
	if err != nil {
		return "", err
	}
	return full, s.repo.keep("runs/"+s.run, full)
}

// restoreKept puts the run's kept work into a fresh checkout and git folder, and completes their record.
func (s *Slot) restoreKept(ctx context.Context, record *workState) error {
	kept, err := s.loadKept()
	if err != nil {
		return err
	}
	base, err := s.packBase(ctx)
	if err != nil {
		return err
	}
	index, err := os.Lstat(filepath.Join(s.work.gitDir(), "index"))
	if err != nil {
		return err
	}
	record.Start, record.IndexTime = base.Head, index.ModTime()
	if kept.Git.Start != "" {
		record.Start = kept.Git.Start
		if err := s.restoreGit(kept.Git, base); err != nil {
			return err
		}
	}
	return s.restoreIgnored(ctx, kept.Ignored)
}

// restoreIgnored writes the files that the checkout lacks and has room for.
func (s *Slot) restoreIgnored(ctx context.Context, files []entry) error {
	files = slices.DeleteFunc(files, func(e entry) bool { return has(s.work.dir, e.Path) })
	if len(files) == 0 {
		return nil
	}
	// The old record does not list them, so a kill from here on must lead to a rebuild.
	if err := os.RemoveAll(s.work.record()); err != nil {
		return err
	}
	return eachBlob(ctx, s.repo.store, files, func(e entry, _ int64, content io.Reader) error {
		if _, ok, err := makeFolderBelow(s.work.dir, path.Dir(e.Path)); !ok {
			return err
		}
		mode := fs.FileMode(0o644)
		if e.Mode == "100755" {
			mode = 0o755
		}
		return createFile(filepath.Join(s.work.dir, e.Path), mode, content)
	})
}

// restoreGit replaces the branches and tags of a fresh git folder with the saved ones.
func (s *Slot) restoreGit(saved savedGit, base packRecord) error {
	dir, refs := s.work.gitDir(), saved.Refs
	objects := filepath.Join(s.repo.keptDir(s.run), saved.Objects)
	for _, name := range regularFiles(objects, "pack") {
		err := copyFile(filepath.Join(objects, name), filepath.Join(dir, "objects", name))
		if err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	all := map[string]string{}
	maps.Copy(all, base.Refs)
	maps.DeleteFunc(all, func(name, _ string) bool { return isCarriedRef(name) })
	maps.Copy(all, refs.Refs)
	var log strings.Builder
	files := map[string]string{"packed-refs": packedRefs(all), "HEAD": "ref: " + refs.Head + "\n"}
	if objectID().MatchString(refs.Head) {
		files["HEAD"] = refs.Head + "\n"
	}
	for _, entry := range refs.Stash {
		log.WriteString(entry.Line + "\n")
		files[stashRef], files[stashLog] = entry.ID+"\n", log.String()
	}
	return errors.Join(
		privatefs.RemoveAll(filepath.Join(dir, "refs", "heads")),
		privatefs.Dir(filepath.Join(dir, "refs", "heads")),
		writeFiles(dir, files),
	)
}
