package workspace

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/repo"
	"github.com/landrail/landrail/internal/sandbox"
	"github.com/landrail/landrail/internal/testenv"
)

// files maps paths to contents. A content that begins with "-> " is a symlink.
type files map[string]string

// A fixture is a user's repository with one commit, opened.
type fixture struct {
	*testing.T
	host        proc.Env
	root, state string
	repo        *Repo
	base        repo.Base
	view        repo.View
}

func newFixture(t *testing.T, content files, initFlags ...string) *fixture {
	t.Helper()
	f := emptyFixture(t, initFlags...)
	f.commit(content)
	return f
}

func emptyFixture(t *testing.T, initFlags ...string) *fixture {
	t.Helper()
	testenv.Slow(t)
	t.Parallel()
	testenv.Program(t, "git")
	dir := must(filepath.EvalSymlinks(t.TempDir()))
	t.Cleanup(func() { _ = privatefs.RemoveAll(dir) })
	f := &fixture{T: t, host: testenv.Env(t), root: filepath.Join(dir, "my: repo"), state: filepath.Join(dir, "state")}
	f.ok(os.Mkdir(f.root, 0o755))
	f.sh(f.root, "git init -q "+strings.Join(initFlags, " "))
	f.reopen()
	return f
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (f *fixture) ok(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) equal(what string, got, want any) {
	f.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		f.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func (f *fixture) refused(err error, code fault.Code) {
	f.Helper()
	if !fault.Is(err, code) || fault.From(err).Next == "" {
		f.Fatalf("got %v, want %s with a next command", err, code)
	}
}

func (f *fixture) reopen() {
	f.Helper()
	var err error
	f.repo, err = Open(f.Context(), f.host, f.root, f.state)
	f.ok(err)
}

func (f *fixture) sh(dir, script string) string {
	f.Helper()
	out, err := proc.Output(f.Context(), proc.Command{Args: []string{"sh", "-ec", script}, Dir: dir, Env: f.host})
	if err != nil {
		f.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (f *fixture) write(dir string, content files) {
	f.Helper()
	for name, text := range content {
		file := filepath.Join(dir, name)
		f.ok(os.MkdirAll(filepath.Dir(file), 0o755))
		if target, ok := strings.CutPrefix(text, "-> "); ok {
			f.ok(os.Symlink(target, file))
		} else {
			f.ok(os.WriteFile(file, []byte(text), 0o644))
		}
	}
}

// commit adds content in the user's repository, ignored or not, and makes that the base.
func (f *fixture) commit(content files) {
	f.Helper()
	f.write(f.root, content)
	f.sh(f.root, "git add -Af && git commit -q --allow-empty -m change")
	f.resolve()
}

func (f *fixture) resolve() {
	f.Helper()
	var err error
	f.base, err = f.repo.Resolve(f.Context(), "")
	f.ok(err)
}

func (f *fixture) acquire(run string) *Slot {
	f.Helper()
	_, err := f.repo.Import(f.Context(), f.base, f.view)
	f.ok(err)
	slot, err := f.repo.Acquire(f.Context(), run, f.base, f.view)
	f.ok(err)
	f.Cleanup(func() { _ = slot.Release() })
	return slot
}

func (f *fixture) work(slot *Slot, tree string) []sandbox.Mount {
	f.Helper()
	mounts, err := slot.Work(f.Context(), tree)
	f.ok(err)
	return mounts
}

func (f *fixture) clean(slot *Slot, tree string, purpose Purpose) []sandbox.Mount {
	f.Helper()
	mounts, err := slot.Clean(f.Context(), tree, purpose)
	f.ok(err)
	return mounts
}

func (f *fixture) snapshot(slot *Slot) Snapshot {
	f.Helper()
	snapshot, err := slot.Snapshot(f.Context())
	f.ok(err)
	return snapshot
}

// edit plays an implementer that runs script on tree.
func (f *fixture) edit(slot *Slot, tree, script string) Snapshot {
	f.Helper()
	f.sh(f.work(slot, tree)[0].Source, script)
	return f.snapshot(slot)
}

// tree reads a tree of the store with git's own commands.
func (f *fixture) tree(id string) files {
	f.Helper()
	content := files{}
	for _, line := range must(f.repo.store.Fields(f.Context(), "ls-tree", "-r", "-z", id)) {
		header, name, _ := strings.Cut(line, "\t")
		switch fields := strings.Fields(header); fields[0] {
		case modeGitlink:
			content[name] = "submodule"
		case "120000":
			content[name] = "-> " + string(must(f.repo.store.Output(f.Context(), "cat-file", "blob", fields[2])))
		default:
			content[name] = string(must(f.repo.store.Output(f.Context(), "cat-file", "blob", fields[2])))
		}
	}
	return content
}

// onDisk reads a checkout. An empty folder, other than the mount point for .git, ends in a slash.
func (f *fixture) onDisk(dir string) files {
	f.Helper()
	content := files{}
	f.ok(filepath.WalkDir(dir, func(file string, found fs.DirEntry, err error) error {
		switch name := must(filepath.Rel(dir, file)); {
		case err != nil:
			return err
		case found.IsDir() && name != ".git" && len(must(os.ReadDir(file))) == 0:
			content[name+"/"] = ""
		case found.Type() == fs.ModeSymlink:
			content[name] = "-> " + must(os.Readlink(file))
		case found.Type().IsRegular():
			content[name] = string(must(os.ReadFile(file)))
		case !found.IsDir():
			content[name] = "special"
		}
		return nil
	}))
	return content
}

// fingerprint records everything about dir that a write would change.
func (f *fixture) fingerprint(dir string) files {
	f.Helper()
	prints := files{}
	f.ok(filepath.Walk(dir, func(file string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		stat := info.Sys().(*syscall.Stat_t)
		prints[file] = fmt.Sprint(info.Mode(), info.ModTime(), stat.Ino, stat.Nlink)
		if info.Mode().IsRegular() {
			prints[file] += fmt.Sprintf(" %x", sha256.Sum256(must(os.ReadFile(file))))
		}
		return nil
	}))
	return prints
}

// wrapGit puts a script in front of git, from the next reopen.
func (f *fixture) wrapGit(script string) {
	f.Helper()
	dir := f.TempDir()
	// Sh writes it, since a file that we hold open cannot be run while another test forks.
	f.write(dir, files{"text": "#!/bin/sh\n" + script + "\nexec " + must(f.host.LookPath("git")) + ` "$@"` + "\n"})
	f.sh(dir, "cat text >git && chmod +x git")
	f.host = f.host.With("PATH=" + dir + ":" + f.host.Get("PATH"))
}
