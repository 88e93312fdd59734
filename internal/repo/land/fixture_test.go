package land

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/repo/git"
	"github.com/landrail/landrail/internal/testenv"
)

// files maps paths to contents. "-> x" is a symlink, a content that starts with
// "#!" is executable, and gone removes the path.
type files map[string]string

const gone = "\x00gone"

// A fixture is a user's repository with one commit, and a store beside it.
type fixture struct {
	*Repo
	t          *testing.T
	base, tree string
}

func newFixture(t *testing.T, initial files) *fixture {
	t.Helper()
	testenv.Slow(t)
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	f := &fixture{t: t, Repo: Open(testenv.Env(t), filepath.Join(dir, "my repo"), filepath.Join(dir, "sto:re"))}
	must(t, os.Mkdir(f.root, 0o755))
	f.write(initial)
	f.sh(`git init -q --template= && git add -Af && git commit -qm base --allow-empty && git init -q --template= --bare "$1"`, f.store)
	f.rebase()
	return f
}

// rebase makes HEAD the base of the next candidate.
func (f *fixture) rebase() {
	f.base, f.tree, _ = strings.Cut(f.sh(`git push -qf --no-verify "$1" HEAD:refs/heads/base && git rev-parse HEAD HEAD^{tree}`, f.store), "\n")
}

// sh runs a script as the user, in their checkout.
func (f *fixture) sh(script string, args ...string) string {
	f.t.Helper()
	out, err := proc.Output(f.t.Context(), proc.Command{Args: append([]string{"sh", "-ec", script, "sh"}, args...), Dir: f.root, Env: f.host})
	if err != nil {
		f.t.Fatalf("%s: %v", script, err)
	}
	return strings.TrimRight(string(out), "\n")
}

func (f *fixture) write(contents files) { writeFiles(f.t, f.root, contents) }

// candidate makes a tree in the store alone: the base with edits.
func (f *fixture) candidate(edits files) string {
	f.t.Helper()
	work := f.t.TempDir()
	store := git.Private(f.host, f.store).In(work).Env("GIT_WORK_TREE="+work, "GIT_INDEX_FILE="+filepath.Join(f.t.TempDir(), "index"))
	must(f.t, store.Run(f.t.Context(), "read-tree", "--reset", "-u", f.base))
	writeFiles(f.t, work, edits)
	must(f.t, store.Run(f.t.Context(), "add", "-Af"))
	tree, err := store.Line(f.t.Context(), "write-tree")
	must(f.t, err)
	return tree
}

func (f *fixture) commit(edits files) string {
	f.t.Helper()
	commit, err := f.Commit(f.t.Context(), f.candidate(edits), f.base, "change")
	must(f.t, err)
	return commit
}

// state is all that a refusal must leave alone: files, index, refs, and the names in .git.
func (f *fixture) state() files {
	state := readFiles(f.t, f.root)
	state["(git)"] = f.sh(`git ls-files -s; git for-each-ref; cd "$(git rev-parse --git-dir)"; find . -path ./objects -prune -o -type f -print | sort`)
	return state
}

// refuses requires that call fails with code, says each of words and changes nothing.
func (f *fixture) refuses(code fault.Code, call func() error, words ...string) {
	f.t.Helper()
	before := f.state()
	wantFault(f.t, call(), code, words...)
	equal(f.t, before, f.state())
}

func wantFault(t *testing.T, err error, code fault.Code, words ...string) {
	t.Helper()
	if !fault.Is(err, code) || fault.From(err).Next == "" {
		t.Fatalf("got %v, want %s with a next command", err, code)
	}
	for _, word := range words {
		if !strings.Contains(fault.From(err).Message+fault.From(err).Next, word) {
			t.Errorf("%q does not say %q", err, word)
		}
	}
}

func writeFiles(t *testing.T, dir string, contents files) {
	t.Helper()
	for path, content := range contents {
		if content == gone {
			must(t, os.RemoveAll(filepath.Join(dir, path)))
		}
	}
	for path, content := range contents {
		if content == gone {
			continue
		}
		path = filepath.Join(dir, path)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.RemoveAll(path))
		if target, ok := strings.CutPrefix(content, "-> "); ok {
			must(t, os.Symlink(target, path))
		} else if strings.HasPrefix(content, "#!") {
			must(t, os.WriteFile(path, []byte(content), 0o755))
		} else {
			must(t, os.WriteFile(path, []byte(content), 0o644))
		}
	}
}

// readFiles also lists empty folders, and marks a mode that does not fit the content.
func readFiles(t *testing.T, dir string) files {
	t.Helper()
	found := files{}
	must(t, filepath.WalkDir(dir, func(path string, item fs.DirEntry, err error) error {
		must(t, err)
		name, _ := filepath.Rel(dir, path)
		info, err := item.Info()
		must(t, err)
		switch {
		case name == ".git" && item.IsDir():
			return fs.SkipDir
		case name == ".git":
		case item.IsDir():
			if items, _ := os.ReadDir(path); len(items) == 0 {
				found[name] = "(empty folder)"
			}
		case item.Type() == fs.ModeSymlink:
			target, err := os.Readlink(path)
			found[name] = "-> " + target
			return err
		default:
			data, err := os.ReadFile(path)
			if found[name] = string(data); strings.HasPrefix(found[name], "#!") != (info.Mode()&0o100 != 0) {
				found[name] += "(other mode)"
			}
			return err
		}
		return nil
	}))
	return found
}

func merged(layers ...files) files {
	all := files{}
	for _, layer := range layers {
		for path, content := range layer {
			if all[path] = content; content == gone {
				delete(all, path)
			}
		}
	}
	return all
}

// The base and the edits of a change with one of every kind.
var (
	everyBase = files{
		"edit": "1\n", "remove/me": "x\n", "script": "plain\n", "link": "-> edit", "binary": "\x00\x01", "keep": "k\n",
		"to-folder": "f\n", "to-file/a/b": "b\n", "link-to-folder": "-> to-file",
	}
	everyEdit = files{
		"edit": "2\n", "remove/me": gone, "script": "#!/bin/sh\n", "link": "-> keep", "binary": "\x00\x02",
		"to-folder": gone, "to-folder/a": "a\n", "to-file/a/b": gone, "to-file": "f\n", "link-to-folder": gone, "link-to-folder/a/b": "c\n",
		"new/deep/-n *\t\"é\"\n:(x)": "odd\n",
	}
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}
