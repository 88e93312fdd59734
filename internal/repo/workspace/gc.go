package workspace

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gofrs/flock"

	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/base/suspended"
	"github.com/landrail/landrail/internal/repo/git"
)

// useLock is shared by every process that works on a repository, and held alone by gc.
const useLock = "use.lock"

// Use keeps gc out of the repository's private folder until the result is closed.
func (r *Repo) Use(ctx context.Context) (io.Closer, error) {
	file := filepath.Join(r.dir, useLock)
	err := errors.Join(privatefs.Dir(filepath.Dir(r.dir)), privatefs.Dir(r.dir), privatefs.CheckFile(file))
	if err != nil {
		return nil, err
	}
	held := flock.New(file)
	defer suspended.Relieve(file)()
	_, err = held.TryRLockContext(ctx, lockRetry)
	return held, err
}

// Folders lists the private folders of all repositories, which may be gone themselves.
func Folders(stateDir string) []string { return children(filepath.Join(stateDir, "repos")) }

func children(dir string) (paths []string) {
	entries, _ := os.ReadDir(dir) // what cannot be listed is not removed
	for _, entry := range entries {
		if entry.IsDir() {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

// An Idle is a repository's private folder that no other process can use until Close.
type Idle struct {
	io.Closer
	repo *Repo
}

// OpenIdle returns nil if the folder is in use.
func OpenIdle(ctx context.Context, host proc.Env, dir string) (*Idle, error) {
	r := &Repo{host: host, dir: dir}
	r.store = git.Private(host, r.Store())
	if err := r.checkFormat(); err != nil {
		return nil, err
	}
	held, err := lock(ctx, filepath.Join(dir, useLock), 0)
	if held == nil {
		return nil, err
	}
	return &Idle{Closer: held, repo: r}, nil
}

// Needs says what Collect must keep.
type Needs struct {
	Finished map[string]bool // the runs whose trees may go; any other run's stay
	Bases    map[string]bool // the trees that unfinished runs started from or merged onto
	// Undo lists, for finished runs, the trees that stay so that what they overwrote can be put back.
	Undo map[string][]string
	// Nothing means that no tree is needed. It is for a worker's copy, because the team's remote keeps
	// its runs.
	Nothing bool
}

func (n Needs) finished(run string) bool { return n.Nothing || n.Finished[run] }

// Freed is what Collect removed, in bytes.
type Freed struct {
	Slots, Objects, Temporary int64
	// Unsaved lists the checkouts that stay, since they may hold edits that are in no tree.
	Unsaved []string
}

// Collect removes the checkouts, and the objects that only finished runs need.
// Whatever refers to an object goes before it, so a kill leaves nothing broken.
func (i *Idle) Collect(ctx context.Context, needs Needs, remover privatefs.Remover) (freed Freed, err error) {
	r := i.repo
	temporary := []string{filepath.Join(r.Store(), "landing")}
	for _, dir := range children(r.dir) {
		kind, _, _ := strings.Cut(filepath.Base(dir), "-")
		if kind == "capture" || kind == "scratch" || kind == "trash" {
			temporary = append(temporary, dir)
		}
	}
	freed.Temporary, err = remover.Remove(temporary...)
	if err != nil {
		return freed, err
	}
	for _, dir := range children(filepath.Join(r.dir, "slots")) {
		work := r.checkout(dir, "work")
		if last, err := loadWorkState(work.record()); err != nil || last.Unsaved && !needs.finished(last.Run) {
			freed.Unsaved = append(freed.Unsaved, work.dir)
			continue
		}
		size, err := r.discard(dir, remover)
		freed.Slots += size
		if err != nil {
			return freed, err
		}
	}
	// Saving those edits will need trees that no ref keeps.
	if len(freed.Unsaved) == 0 && has(r.dir, "format") {
		freed.Objects, err = r.prune(ctx, needs, remover)
	}
	return freed, err
}

// discard moves a folder away first, so that no half of it is ever found in its place.
func (r *Repo) discard(dir string, remover privatefs.Remover) (int64, error) {
	if trash := filepath.Join(r.dir, "trash"); !remover.DryRun && isFolder(dir) {
		if err := os.Rename(dir, trash); err != nil {
			return 0, err
		}
		dir = trash
	}
	return remover.Remove(dir)
}

func (r *Repo) prune(ctx context.Context, needs Needs, remover privatefs.Remover) (_ int64, err error) {
	refs, objects := filepath.Join(r.Store(), "refs"), filepath.Join(r.Store(), "objects")
	unneeded := []string{filepath.Join(r.dir, "surveys")}
	var kept, undo []string
	for _, dir := range append(children(filepath.Join(refs, "runs")), filepath.Join(refs, "bases")) {
		isBases, run := filepath.Dir(dir) == refs, filepath.Base(dir)
		if !isBases && needs.finished(run) {
			unneeded = append(unneeded, r.editsFile(run), filepath.Join(r.dir, "kept", run))
			if len(needs.Undo[run]) == 0 {
				unneeded = append(unneeded, dir)
			} else if undo, err = r.keepForUndo(undo, run, needs.Undo[run], remover); err != nil {
				return 0, err
			}
			continue
		}
		trees, err := os.ReadDir(dir)
		if err != nil {
			return 0, err
		}
		// Bases stay or go together, since one may hold another's submodules and LFS content.
		needed := !isBases || len(kept) > 0 ||
			slices.ContainsFunc(trees, func(tree os.DirEntry) bool { return needs.Bases[tree.Name()] })
		for _, tree := range trees {
			if name := tree.Name(); objectID().MatchString(name) && needed {
				kept = append(kept, name)
			} else {
				unneeded = append(unneeded, filepath.Join(dir, name))
			}
		}
	}
	kept = append(kept, undo...)
	if len(kept) > 0 && has(r.dir, partialMark) { // git cannot repack trees whose files it lacks
		return 0, nil
	}
	// This also proves that the kept trees are whole, before anything goes.
	used, err := r.store.Stdin(git.Terminated(kept, "\n")).Line(ctx, "rev-list", "--objects", "--disk-usage", "--stdin")
	if err != nil {
		return 0, err
	}
	before := privatefs.Size(objects)
	freed, err := remover.Remove(unneeded...)
	if err != nil || remover.DryRun {
		staying, _ := strconv.ParseInt(used, 10, 64) // it is only an estimate
		return freed + max(0, before-staying), err
	}
	if len(kept) == 0 { // repack would leave the old packs, having nothing to write
		packs, _ := os.ReadDir(filepath.Join(objects, "pack"))
		for _, pack := range packs { // by name, so an index goes before its pack
			err = errors.Join(err, os.RemoveAll(filepath.Join(objects, "pack", pack.Name())))
		}
	} else {
		err = r.store.Config("repack.writeBitmaps=false").Run(ctx, "repack", "-a", "-d", "-l", "-n", "-q", "--window=0")
	}
	if err == nil {
		err = r.store.Run(ctx, "prune", "--expire=now")
	}
	return freed + max(0, before-privatefs.Size(objects)), err
}

// keepForUndo gives trees refs of the run's own, since the bases may go, and appends them to kept.
// It passes over a run that an earlier collection has emptied.
func (r *Repo) keepForUndo(kept []string, run string, trees []string, remover privatefs.Remover) ([]string, error) {
	for _, tree := range trees {
		if !r.Keeps(run, tree) && !has(filepath.Join(r.Store(), "refs", "bases"), tree) {
			continue
		}
		kept = append(kept, tree)
		if remover.DryRun {
			continue
		}
		if err := r.keep("runs/"+run, tree); err != nil {
			return nil, err
		}
	}
	return kept, nil
}
