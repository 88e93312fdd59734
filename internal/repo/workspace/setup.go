package workspace

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/exclude"
	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/sandbox"
)

const (
	setupFormat = "v4"
	// keptSetups is how many of its bases' set-ups a slot keeps.
	keptSetups = 3
	// maxOutputs bounds the mounts that one set-up adds to a sandbox.
	maxOutputs = 2000
)

// A Setup is what set-up commands wrote. It lies outside both checkouts, so it
// cannot join a candidate. The zero Setup is empty.
type Setup struct {
	// Tree is what the commands ran on, or "" until they have all passed.
	Tree string
	// Layers holds the writes to each mounted folder, by its path inside.
	Layers map[string]string
	// Installed are the new dependency folders, and Built all other ignored output.
	Installed, Built []Output
	// Discarded lists what was written that git would not ignore.
	Discarded []string

	// ID tells this run of the commands from every other.
	ID    string
	Reads Reads
	// Denied are the hosts that the commands were refused.
	Denied []string
	// AgentCode says that the commands may have run what an agent wrote.
	AgentCode bool

	dir   string
	under *Setup // the result of the commands before these
}

// An Output is a file or folder that set-up added to the checkout.
type Output struct {
	Path   string // a slash path from the root
	Source string
	Folder bool
}

// ErrTooManyOutputs means that a set-up left more than a sandbox can show.
var ErrTooManyOutputs = errors.New("set-up left more than 2,000 separate ignored files and folders")

// BaseSetup returns the set-up that later runs in this slot find under key. Each kind has room of its own.
func (s *Slot) BaseSetup(kind, key string) (Setup, error) {
	return s.setup(filepath.Join(s.dir, kind+"setups"), key, keptSetups)
}

// CandidateSetup returns a set-up that only this run finds.
func (s *Slot) CandidateSetup(kind, key string) (Setup, error) {
	return s.setup(filepath.Join(s.dir, kind+"candidate-setups"), digest(s.run, key), 2) // with and without its code
}

// Over returns u as the stage that follows under. Show then shows under beneath it.
func (u Setup) Over(under Setup) Setup {
	u.under = &under
	return u
}

// IsOver reports whether u is the stage that follows under.
func (u Setup) IsOver(under Setup) bool { return u.under != nil && u.under.ID == under.ID }

// setup loads one set-up from parent, and removes those there that were not used recently.
func (s *Slot) setup(parent, key string, keep int) (Setup, error) {
	name := setupFormat + "-" + digest(key)
	order := filepath.Join(parent, "recent")
	recent, _ := load[[]string](order) // a lost order costs only time
	if len(recent) == 0 || recent[0] != name {
		recent = slices.Insert(slices.DeleteFunc(recent, func(other string) bool { return other == name }), 0, name)
		recent = recent[:min(keep, len(recent))]
		if err := errors.Join(privatefs.Dir(parent), save(order, recent)); err != nil {
			return Setup{}, err
		}
		entries, _ := os.ReadDir(parent)
		for _, old := range entries {
			if old.IsDir() && !slices.Contains(recent, old.Name()) {
				if err := (Setup{dir: filepath.Join(parent, old.Name())}).remove(); err != nil {
					return Setup{}, err
				}
			}
		}
	}
	dir := filepath.Join(parent, name)
	found, err := loadSetup(filepath.Join(dir, "record"))
	if err != nil {
		found = Setup{}
	}
	found.dir = dir
	return found, nil
}

// remove takes the record first, so that a crash leaves no half set-up that counts.
func (u Setup) remove() error {
	if err := os.RemoveAll(filepath.Join(u.dir, "record")); err != nil {
		return err
	}
	return privatefs.RemoveAll(u.dir)
}

// Reset empties u for a new attempt.
func (u *Setup) Reset() error {
	*u = Setup{ID: rand.Text(), dir: u.dir, under: u.under, Layers: map[string]string{}}
	return u.remove()
}

// Keep makes u keep the writes to the mounts at targets, which would have been thrown away.
func (u *Setup) Keep(mounts []sandbox.Mount, targets []string) error {
	for i, mount := range mounts {
		if mount.Access != sandbox.Throwaway || !slices.Contains(targets, mount.Target) {
			continue
		}
		upper := filepath.Join(u.dir, digest(mount.Target), "upper")
		if err := privatefs.Dir(upper); err != nil {
			return err
		}
		mounts[i].Access, mounts[i].Upper, u.Layers[mount.Target] = sandbox.Layered, upper, upper
	}
	return nil
}

// SetupTargets are the mounts of a checkout that set-up may write, with what under installed.
func (s *Slot) SetupTargets(under Setup) []string {
	targets := []string{s.repo.root}
	for _, dir := range s.provided() {
		targets = append(targets, filepath.Join(s.repo.root, dir))
	}
	for _, output := range slices.Concat(under.Installed, under.Built) {
		targets = append(targets, filepath.Join(s.repo.root, output.Path))
	}
	return targets
}

// Finish sorts what the commands wrote on tree, which the clean checkout must
// still hold. Nothing that would cover a file of the tree is kept.
func (s *Slot) Finish(u *Setup, tree string) error {
	upper := sandbox.Written(u.Layers[s.repo.root])
	delete(u.Layers, s.repo.root)
	err := s.sortOutputs(u, upper, "", []ignoreFile{{prefix: "", list: exclude.Parse(s.ignores)}}, false)
	if err != nil {
		return err
	}
	if len(u.Installed)+len(u.Built) > maxOutputs {
		return ErrTooManyOutputs
	}
	u.Tree = tree
	return nil
}

// Save lets a finished set-up be found again.
func (u Setup) Save() error { return save(filepath.Join(u.dir, "record"), recordSetup(u)) }

func (s *Slot) sortOutputs(u *Setup, upper, dir string, ignores []ignoreFile, ignored bool) error {
	entries, err := os.ReadDir(filepath.Join(upper, dir))
	if err != nil {
		return err
	}
	prefix := strings.TrimPrefix(dir+"/", "/")
	if file := filepath.Join(s.clean.dir, dir, ".gitignore"); realParents(s.clean.dir, prefix) && isRegular(file) {
		list, err := readIgnoreFile(file)
		if err != nil {
			return err
		}
		ignores = append(slices.Clip(ignores), ignoreFile{prefix: prefix, list: list})
	}
	for _, e := range entries {
		name := prefix + e.Name()
		output := Output{Path: name, Source: filepath.Join(upper, name), Folder: e.IsDir()}
		had, err := os.Lstat(filepath.Join(s.clean.dir, name))
		isNew, unwanted := absent(err), ignored || isIgnored(ignores, name, e.IsDir())
		switch {
		case reserved(e.Name()), e.Name() == "__pycache__", slices.Contains(s.provided(), name):
		case u.Layers[filepath.Join(s.repo.root, name)] != "": // the mount point of an earlier command's output
		case isNew && e.IsDir() && s.isDependency(output, unwanted):
			u.Installed = append(u.Installed, output)
		case isNew && unwanted && (e.IsDir() || e.Type().IsRegular()):
			u.Built = append(u.Built, output)
		case e.IsDir():
			if err := s.sortOutputs(u, upper, name, ignores, unwanted); err != nil {
				return err
			}
		case err != nil || !unchanged(had, e) && !sameContent(filepath.Join(s.clean.dir, name), output.Source):
			u.Discarded = append(u.Discarded, name)
		}
	}
	return nil
}

func (s *Slot) isDependency(o Output, ignored bool) bool {
	return slices.Contains(s.survey.Dependencies, o.Path) || path.Base(o.Path) == "node_modules" ||
		isRegular(
			filepath.Join(o.Source, "pyvenv.cfg"),
		) || ignored && (path.Ext(o.Path) == ".egg-info" || path.Base(o.Path) == "vendor")
}

func unchanged(had fs.FileInfo, now fs.DirEntry) bool {
	info, err := now.Info()
	return err == nil && info.Size() == had.Size() &&
		(had.Mode().Type() == fs.ModeSymlink || info.ModTime().Equal(had.ModTime()))
}

// sameContent reports whether two regular files, of a size that generated source can have, hold the same bytes.
func sameContent(first, second string) bool {
	var contents [2][]byte
	for i, file := range []string{first, second} {
		info, err := os.Lstat(file)
		if err != nil || !info.Mode().IsRegular() || info.Size() > maxCompared {
			return false
		}
		if contents[i], err = os.ReadFile(file); err != nil {
			return false
		}
	}
	return bytes.Equal(contents[0], contents[1])
}

func isRegular(file string) bool {
	info, err := os.Lstat(file)
	return err == nil && info.Mode().IsRegular()
}

// Wrote reports whether the commands left anything that sandboxes get.
func (u Setup) Wrote() bool {
	for _, layer := range u.Layers {
		if entries, _ := os.ReadDir(sandbox.Written(layer)); len(entries) > 0 {
			return true
		}
	}
	return len(u.Installed)+len(u.Built) > 0
}

// Overlaps reports whether u, or a stage before it, made name, something in it, or a folder that holds it.
func (u Setup) Overlaps(name string) bool {
	return u.under != nil && u.under.Overlaps(name) ||
		slices.ContainsFunc(slices.Concat(u.Installed, u.Built), func(o Output) bool {
			return under(o.Path, name) || under(name, o.Path)
		})
}

// Folders are the host folders that hold what u installed.
func (u Setup) Folders() []fs.FS {
	var folders []fs.FS
	for _, layer := range u.Layers {
		folders = append(folders, os.DirFS(sandbox.Written(layer)))
	}
	for _, output := range u.Installed {
		folders = append(folders, os.DirFS(output.Source))
	}
	return folders
}

// NoLongerWritten lists the files in the user's dependency folders that old wrote and now did not.
// The paths start at the root, which in a sandbox without mounts is not the user's path.
func (s *Slot) NoLongerWritten(old, now Setup) (files []string, err error) {
	for _, dir := range s.provided() {
		target := filepath.Join(s.repo.root, dir)
		if old.Layers[target] == "" || now.Layers[target] == "" {
			continue
		}
		err := fs.WalkDir(
			os.DirFS(sandbox.Written(old.Layers[target])),
			".",
			func(name string, e fs.DirEntry, err error) error {
				if err != nil || !e.Type().IsRegular() {
					return err
				}
				if isRegular(filepath.Join(target, name)) && old.wrote(target, name) && !now.wrote(target, name) {
					files = append(files, path.Join(dir, name))
				}
				return nil
			},
		)
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

// wrote reports whether u wrote a file of the user's folder at target.
func (u Setup) wrote(target, name string) bool {
	layer := u.Layers[target]
	info, err := os.Lstat(filepath.Join(sandbox.Written(layer), name))
	if err != nil || sandbox.Written(layer) == layer {
		return !absent(err)
	}
	users, err := os.Lstat(filepath.Join(target, name)) // the layer is a whole copy
	return err != nil || !users.ModTime().Equal(info.ModTime())
}

// Show adds u to the mounts of a sandbox on one of the slot's checkouts. No
// write there reaches u, and no output covers anything that the checkout has.
func (s *Slot) Show(u Setup, mounts []sandbox.Mount) (_ []sandbox.Mount, err error) {
	if u.under != nil {
		if mounts, err = s.Show(*u.under, mounts); err != nil {
			return nil, err
		}
	}
	mounts = slices.Clone(mounts)
	dir := s.clean.dir
	for i, mount := range mounts {
		if layer, ok := u.Layers[mount.Target]; ok &&
			(mount.Access == sandbox.Throwaway || mount.Access == sandbox.Layered) {
			mounts[i].Layers = append(slices.Clip(mount.Layers), layer)
		}
		if mount.Source == s.work.dir {
			dir = s.work.dir
		}
	}
	for _, output := range slices.Concat(u.Installed, u.Built) {
		if !vacant(dir, output) {
			continue
		}
		mount := sandbox.Mount{Source: output.Source, Target: filepath.Join(s.repo.root, output.Path)}
		switch {
		case dir == s.work.dir && !output.Folder: // its mount point would be a file of the candidate
			continue
		case dir == s.work.dir:
			mount.Access, mount.Upper = sandbox.Layered, filepath.Join(s.dir, "layers", digest(mount.Target), "upper")
			_, _, err := makeFolderBelow(dir, output.Path)
			if err := errors.Join(err, privatefs.Dir(mount.Upper)); err != nil {
				return nil, err
			}
		case output.Folder:
			mount.Access = sandbox.Throwaway
		}
		mounts = append(mounts, mount)
	}
	return mounts, nil
}

// vacant reports whether the checkout in dir has nothing at o's path or in its way.
func vacant(dir string, o Output) bool {
	for name := range parents(o.Path + "/") {
		if info, err := os.Lstat(filepath.Join(dir, name)); err != nil || !info.IsDir() {
			return absent(err)
		}
	}
	entries, err := os.ReadDir(filepath.Join(dir, o.Path))
	return o.Folder && err == nil && len(entries) == 0
}

// Describe writes the name and the object id of each file for which choose is true.
func (l Listing) Describe(ctx context.Context, out io.Writer, choose func(path string) bool) error {
	return l.each(ctx, func(e entry) {
		if choose(e.Path) {
			fmt.Fprintf(out, "%q %s\n", e.Path, e.ID)
		}
	}, "-r", l.tree)
}
