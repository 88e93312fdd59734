package land

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
)

// TestMain lets the test binary be a landing that SIGKILLs itself at a numbered
// pause, or at the first at which a file has a given content.
func TestMain(m *testing.M) {
	if len(os.Args) != 7 || os.Args[1] != "advance" && os.Args[1] != "apply" {
		os.Exit(m.Run())
	}
	verb, root, store, from, to, when := os.Args[1], os.Args[2], os.Args[3], os.Args[4], os.Args[5], os.Args[6]
	r, pauses := Open(os.Environ(), root, store), 0
	r.pause = func() {
		pauses++
		path, content, _ := strings.Cut(when, "=")
		if data, err := os.ReadFile(filepath.Join(root, path)); strconv.Itoa(pauses) == when || err == nil && string(data) == content {
			_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
			select {}
		}
	}
	if err := r.either(context.Background(), verb, from, to); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func (r *Repo) either(ctx context.Context, verb, from, to string) error {
	if verb == "apply" {
		return r.Apply(ctx, from, to)
	}
	return r.Advance(ctx, "main", from, to)
}

// killed lands in a child process, and reports whether that died before the end.
func (f *fixture) killed(verb, from, to, when string) bool {
	f.t.Helper()
	self, err := os.Executable()
	must(f.t, err)
	err = proc.Run(f.t.Context(), proc.Command{Args: []string{self, verb, f.root, f.store, from, to, when}, Env: f.host})
	if proc.ExitCode(err) == 128+int(syscall.SIGKILL) {
		return true
	}
	must(f.t, err)
	return false
}

func TestALandingKilledAtAnyPointIsFinishedByTheNext(t *testing.T) {
	t.Parallel()
	base := files{"edit": "1\n2\n3\n4\n", "to-folder": "f\n", "to-file/a": "a\n", "keep": "k\n"}
	edits := files{"edit": "1\n2\n3\nfour\n", "to-folder": gone, "to-folder/a": "a\n", "to-file/a": gone, "to-file": "-> edit"}
	for _, verb := range []string{"advance", "apply"} {
		t.Run(verb, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, base)
			from, to, own := f.base, f.commit(edits), files{"keep": "mine\n"}
			want, head, status := merged(base, edits, own), to, " M keep"
			if verb == "apply" {
				own["edit"], want["edit"] = "one\n2\n3\n4\n", "one\n2\n3\nfour\n"
				from, to, head, status = f.tree, f.candidate(edits), f.base, " M edit\n M keep\n D to-file/a\n D to-folder"
			}
			f.write(own)
			f.sh(`cp -Rp . ../pristine`)

			point := 1
			for ; f.killed(verb, from, to, strconv.Itoa(point)); point++ {
				if got := readFiles(t, f.root)["edit"]; got != merged(base, own)["edit"] && got != want["edit"] {
					t.Errorf("half written: %q", got)
				}
				f.killed(verb, from, to, strconv.Itoa(1+point%8)) // and again, while it recovers
				must(t, f.either(t.Context(), verb, from, to))
				equal(t, want, readFiles(t, f.root))
				equal(t, head+"\n"+status, f.sh(`git rev-parse HEAD; git status --porcelain -uno; find .git -name '*landrail*' -o -name '*.lock'
					cd ..; rm -rf "$1"; cp -Rp pristine "$1"`, f.root))
				if t.Failed() {
					t.Fatalf("killed at pause %d", point)
				}
			}
			if point < 15 {
				t.Errorf("only %d points were tried", point)
			}
		})
	}
}

func TestEditsAfterAKillAreTheUsers(t *testing.T) {
	t.Parallel()
	base, edits := files{"a": "1\n", "c": "1\n"}, files{"a": "2\n", "b": "2\n", "c": "2\n", "d": "2\n"}
	for _, verb := range []string{"advance", "apply"} {
		for path := range edits { // a and b are in place at the kill, c and d not yet
			t.Run(verb+" "+path, func(t *testing.T) {
				t.Parallel()
				f := newFixture(t, base)
				to := f.commit(edits)
				equal(t, true, f.killed(verb, f.base, to, "b=2\n"))
				f.write(files{path: "mine\n"})
				wantFault(t, f.either(t.Context(), verb, f.base, to), fault.CheckoutConflict, strconv.Quote(path))
				equal(t, merged(base, files{path: "mine\n"}), readFiles(t, f.root))
				equal(t, f.base+"\n"+f.tree, f.sh(`git rev-parse HEAD; git write-tree`))
			})
		}
	}
}

func TestWorkDoneAfterAKillSurvivesRecovery(t *testing.T) {
	t.Parallel()
	base, edits := files{"a": "1\n", "b": "1\n", "c": "1\n"}, files{"a": "2\n", "b": "2\n"}

	t.Run("committed", func(t *testing.T) {
		t.Parallel()
		f := newFixture(t, base)
		to := f.commit(edits)
		equal(t, true, f.killed("advance", f.base, to, "a=2\n"))
		f.sh(`rm .git/index.lock; git add -A; git commit -qm mine`)
		wantFault(t, f.advance(to), fault.BaseMoved)
		equal(t, merged(base, files{"a": "2\n"}), readFiles(t, f.root))
		equal(t, "", f.sh(`git status --porcelain`))
	})
	t.Run("staged", func(t *testing.T) {
		t.Parallel()
		f := newFixture(t, base)
		to := f.commit(edits)
		equal(t, true, f.killed("advance", f.base, to, ".git/refs/heads/main="+to+"\n"))
		f.sh(`rm .git/index.lock; echo mine | tee a > c; git add c; : > .git/index.lock`)
		f.refuses(fault.CheckoutConflict, func() error { return f.advance(to) }, "another git")
		f.sh(`rm .git/index.lock`)
		must(t, f.advance(to))
		equal(t, " M a\nM  c", f.sh(`git status --porcelain`))
	})
}

func TestOnlyOurOwnRefLocksAreBroken(t *testing.T) {
	t.Parallel()
	for _, ours := range []bool{true, false} {
		t.Run(fmt.Sprint(ours), func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, files{"a": "1\n"})
			to := f.commit(files{"a": "2\n"})
			held := map[bool]string{true: to, false: f.base}[ours]
			// This git dies with the locks in hand, and takes its parent along.
			bin, clean := t.TempDir(), f.host
			writeFiles(t, bin, files{"git": "#!/bin/sh\ncase $* in *update-ref*) echo " + held +
				" > .git/refs/heads/main.lock; : > .git/HEAD.lock; kill -KILL $PPID $$;; esac\nPATH=${PATH#*:} exec git \"$@\"\n"})
			f.host = clean.With("PATH=" + bin + ":" + clean.Get("PATH"))
			equal(t, true, f.killed("advance", f.base, to, "never"))
			f.host = clean

			if ours {
				must(t, f.advance(to))
				equal(t, "2", f.sh(`cat a; git status --porcelain; find .git -name '*.lock'`))
			} else {
				wantFault(t, f.advance(to), fault.LandFailed, "main.lock")
				equal(t, "1\n"+held, f.sh(`cat a .git/refs/heads/main.lock .git/HEAD.lock`))
			}
		})
	}
}
