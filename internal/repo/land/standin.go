package land

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/repo/git"
)

// Git starts filters, signers, ssh and credential helpers in the checkout, and
// they may be scripts of the repository or load its modules. Once the checkout
// holds an agent's files, they are started in a stand-in for it, which has the
// tracked files as the run found them and links to everything else.

// Distrust says that the checkout may already hold an agent's files: those in
// which the trees differ from base, or in which the trees of an Apply do.
func (r *Repo) Distrust(base string, trees ...string) { r.base, r.distrusted = base, trees }

// An exposure is what one checkout holds of an agent's work.
type exposure struct {
	changed map[string]bool // the agent's paths, and the folders above them; nil if the checkout has none of it
	tracked map[string]indexEntry
	standIn string // "" until it is needed
}

// exposureOf compares the checkout at dir with the base, once in a transaction.
func (t *transaction) exposureOf(ctx context.Context, dir string) (*exposure, error) {
	if known := t.exposures[dir]; known != nil {
		return known, nil
	}
	e := &exposure{}
	if t.base == "" {
		return e, nil
	}
	var files []file
	for _, tree := range slices.Concat(t.distrusted, t.applying) {
		changes, err := t.changes(ctx, t.base, tree)
		if err != nil {
			return nil, err
		}
		for _, change := range changes {
			f := file{change: change}
			f.print, err = fingerprint(dir, f.path)
			if err != nil {
				return nil, err
			}
			files = append(files, f)
		}
	}
	draft, err := t.unfiltered(ctx, dir)
	if err != nil {
		return nil, err
	}
	found, err := record(ctx, draft.Env("GIT_INDEX_FILE="+t.temp("exposure")), t.base, files)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(files, func(f file) bool { return f.print != "" && found[f.path].entry != f.from }) {
		e.changed = map[string]bool{}
		for _, f := range files {
			e.changed[f.path] = true
			for parent := range parents(f.path) {
				e.changed[parent] = true
			}
		}
	}
	t.exposures[dir] = e
	return e, nil
}

// safeDir returns the folder in which to start the commands: the checkout at
// dir, or its stand-in. It refuses a command that would reach past the stand-in.
func (t *transaction) safeDir(ctx context.Context, dir string, commands []string) (string, error) {
	if t.base == "" ||
		!slices.ContainsFunc(commands, func(command string) bool { return t.mayUseCheckout(command, dir) }) {
		return dir, nil
	}
	e, err := t.exposureOf(ctx, dir)
	if err != nil || e.changed == nil {
		return dir, err
	}
	if e.standIn == "" {
		if err := t.makeStandIn(ctx, dir, e); err != nil {
			return "", err
		}
	}
	for _, command := range commands {
		for _, path := range t.findPrograms(command, e.standIn, t.host.Get("PATH")).Named {
			if name := e.reached(dir, path); name != "" {
				return "", fault.New(fault.CheckoutConflict,
					"your settings start a program that uses %s, which could run the agent's "+
						"version of a file outside the sandbox; name it by a path relative to the checkout, or "+
						"take this step with git yourself",
					filepath.Join(dir, name)).
					Then("git config --list --show-origin")
			}
		}
	}
	return e.standIn, nil
}

// reached returns path's name in the checkout at dir, if a program there may load the agent's files.
func (e *exposure) reached(dir, path string) string {
	if !exists(path) {
		return ""
	}
	link := filepath.Join(proc.Resolved(filepath.Dir(path)), filepath.Base(path))
	for _, resolved := range []string{proc.Resolved(path), link} {
		name, err := filepath.Rel(proc.Resolved(dir), resolved)
		if err != nil || !filepath.IsLocal(name) {
			continue
		}
		// An installed package may be a link to the project's own source.
		installed := slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool {
			return part == "node_modules" || part == ".venv" || part == "venv"
		})
		if name == "." || installed || e.changed[name] || e.tracked[name].regular() {
			return name
		}
	}
	return ""
}

func (t *transaction) makeStandIn(ctx context.Context, dir string, e *exposure) error {
	outer, err := os.MkdirTemp(t.scratch, "stand-in")
	if err != nil {
		return err
	}
	top := filepath.Join(outer, filepath.Base(dir))
	if err := os.Mkdir(top, 0o700); err != nil {
		return err
	}
	draft, err := t.unfiltered(ctx, dir)
	if err != nil {
		return err
	}
	draft = draft.Env("GIT_INDEX_FILE=" + t.temp("exposure"))
	if err := draft.Run(ctx, "read-tree", t.base); err != nil {
		return err
	}
	e.tracked, err = listIndex(ctx, draft)
	if err != nil {
		return err
	}
	var paths []string
	folders := map[string]bool{".": true}
	for path, present := range e.tracked {
		// What a sparse checkout lacks, a partial clone may never have fetched.
		if present.mode != submoduleMode && (e.changed[path] || exists(filepath.Join(dir, path))) {
			paths = append(paths, path)
			for parent := range parents(path) {
				folders[parent] = true
			}
		}
	}
	if err := draft.Stdin(terminated(paths)).
		Run(ctx, "checkout-index", "--prefix="+top+"/", "-z", "--stdin"); err != nil {
		return err
	}
	folders[".."] = true // for a remote or a key beside the checkout
	for folder := range folders {
		items, _ := os.ReadDir(filepath.Join(dir, folder)) // the agent may have removed it
		for _, item := range items {
			name := filepath.Join(folder, item.Name())
			if link := filepath.Join(top, name); !e.changed[name] && !exists(link) {
				if err := os.Symlink(filepath.Join(dir, name), link); err != nil {
					return err
				}
			}
		}
	}
	e.standIn = top
	return nil
}

// safeGit moves a runner of the checkout at dir to where the commands may start.
func (t *transaction) safeGit(ctx context.Context, in git.Runner, dir string, commands []string) (git.Runner, error) {
	safe, err := t.safeDir(ctx, dir, commands)
	if err != nil || safe == dir {
		return in, err
	}
	c, err := t.checkoutAt(ctx, dir)
	return in.In(safe).Env("GIT_DIR="+c.GitDir, "GIT_WORK_TREE="+safe), err
}
