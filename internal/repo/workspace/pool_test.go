package workspace

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
)

func (f *fixture) rescue(run string) files {
	f.Helper()
	saved, found, err := f.repo.Rescue(f.Context(), run)
	if f.ok(err); !found {
		return nil
	}
	return f.tree(saved.Tree)
}

func TestSlotIsSweptForAnotherRun(t *testing.T) {
	start := files{".gitignore": "*.log\nout/\n", "d/a": "same", "d/b": "same"}
	f := newFixture(t, start)
	slot := f.acquire("1")
	saved := f.edit(slot, f.base.Tree, `
		mkdir -p out/shut empty/deeper; touch out/shut/x d/x.log "$(printf '\377').log"; chmod 000 out/shut out
		git init -q d; git init -q nested; mkfifo d/fifo; touch -t 202001010000 d/a; ln -f d/a d/b`)
	f.equal("tree", saved.Tree, f.base.Tree)
	f.ok(slot.Release())

	slot = f.acquire("1")
	f.edit(slot, saved.Tree, "test -e d/x.log")
	f.ok(slot.Release())

	next := f.acquire("2")
	f.equal("slot", next.Dir(), slot.Dir())
	f.equal("checkout", f.onDisk(f.work(next, f.base.Tree)[0].Source), start)
	f.sh(next.work.dir, "test ! d/a -ef d/b")
}

func TestSweepFollowsNoSymlink(t *testing.T) {
	f := newFixture(t, files{"d/a": "a"})
	outside := t.TempDir()
	f.write(outside, files{"a": "mine", "m/x": "mine", ".env": "mine"})
	f.write(f.root, files{"d/m/x": "dependency"})
	f.view.Dependencies = []string{"d/m", "d/n"}
	f.ok(os.Mkdir(f.root+"/d/n", 0o755))
	slot := f.acquire("1")
	saved := f.edit(slot, f.base.Tree, "echo >>d/a")
	f.clean(slot, saved.Tree, ForChecks)
	f.edit(slot, saved.Tree, "touch d/.env")
	f.sh(slot.work.dir, "rm -r d; ln -s "+outside+" d")
	saved = f.snapshot(slot)
	f.equal("mounts", len(f.clean(slot, saved.Tree, ForChecks)), 3)
	f.work(slot, f.base.Tree)
	f.equal("outside", f.onDisk(outside), files{"a": "mine", "m/x": "mine", ".env": "mine"})
}

func TestConcurrentRunsGetTheirOwnSlots(t *testing.T) {
	f := newFixture(t, files{"a": "a", ".env": "s"})
	trees := make([]string, 6)
	var group errgroup.Group
	for i := range trees {
		group.Go(func() error {
			slot, err := f.repo.Acquire(t.Context(), fmt.Sprint(i), f.base, f.view)
			if err != nil {
				return err
			}
			defer func() { _ = slot.Release() }()
			if _, err := slot.Work(t.Context(), f.base.Tree); err != nil {
				return err
			}
			if err := os.WriteFile(filepath.Join(slot.work.dir, fmt.Sprint(i)), nil, 0o600); err != nil {
				return err
			}
			saved, err := slot.Snapshot(t.Context())
			trees[i] = saved.Tree
			return err
		})
	}
	f.ok(group.Wait())
	for i, tree := range trees {
		f.equal("tree", f.tree(tree), files{"a": "a", ".env": "s", fmt.Sprint(i): ""})
	}
}

// TestKilledProcessLosesNothing runs itself as the process that dies.
func TestKilledProcessLosesNothing(t *testing.T) {
	if root := os.Getenv("DOOMED_ROOT"); root != "" {
		f := &fixture{T: t, host: os.Environ(), root: root, state: os.Getenv("DOOMED_STATE")}
		f.reopen()
		f.resolve()
		slot := f.acquire("1")
		f.clean(slot, f.base.Tree, ForChecks)
		f.write(f.work(slot, f.base.Tree)[0].Source, files{"a": "edited"})
		f.write(slot.Dir(), files{"work.index.lock": "", "clean.index.lock": ""})
		f.ok(syscall.Kill(os.Getpid(), syscall.SIGKILL))
		select {}
	}
	f := newFixture(t, files{"a": "a", "\xff/.env": "s"})
	die := func() {
		err := proc.Run(t.Context(), proc.Command{
			Args: []string{must(os.Executable()), "-test.run=^" + t.Name() + "$"},
			Env:  f.host.With("DOOMED_ROOT="+f.root, "DOOMED_STATE="+f.state),
		})
		f.equal("exit status", proc.ExitCode(err), 128+int(syscall.SIGKILL))
	}
	want := files{"a": "edited", "\xff/.env": "s"}

	die()
	f.equal("rescued", f.rescue("1"), want)
	f.equal("rescued again", f.rescue("1"), want)
	f.equal("another run's", f.rescue("2"), files(nil))

	die()
	other := f.acquire("2")
	f.equal("slot", filepath.Base(other.Dir()), "0")
	f.clean(other, f.edit(other, f.base.Tree, `test "$(cat a)" = a; touch b`).Tree, ForChecks)
	f.equal("rescued after reuse", f.rescue("1"), want)

	f.edit(f.acquire("1"), f.base.Tree, "")
	f.equal("after the next Work", f.rescue("1"), files(nil))
}

func TestRescueCoversASnapshotThatWasNeverRecorded(t *testing.T) {
	f := newFixture(t, files{"a": "a"})
	f.edit(f.acquire("1"), f.base.Tree, "touch b")
	f.equal("rescued", f.rescue("1"), files{"a": "a", "b": ""})
}

func TestRescueLeavesALiveRunAlone(t *testing.T) {
	f := newFixture(t, files{"a": "a"})
	f.work(f.acquire("1"), f.base.Tree)
	_, _, err := f.repo.Rescue(t.Context(), "1")
	f.refused(err, fault.RunBusy)
}

func TestFailedSaveBlocksTheSweep(t *testing.T) {
	for _, command := range []string{"update-index", "fast-import"} {
		t.Run(command, func(t *testing.T) {
			f := newFixture(t, files{"a": "a", ".env": "s"})
			broken := filepath.Join(t.TempDir(), "broken")
			f.wrapGit(`case "$*" in *" ` + command + `"*) test ! -e ` + broken + ` || exit 1; esac`)
			f.reopen()
			slot := f.acquire("1")
			f.sh(f.work(slot, f.base.Tree)[0].Source, "printf edited >a; touch "+broken)

			_, err := slot.Snapshot(t.Context())
			f.refused(err, fault.SaveFailed)
			_, err = slot.Work(t.Context(), f.base.Tree)
			f.refused(err, fault.SaveFailed)
			f.ok(slot.Release())
			_, _, err = f.repo.Rescue(t.Context(), "1")
			f.refused(err, fault.SaveFailed)
			f.work(f.acquire("2"), f.base.Tree)
			f.equal("checkout", f.onDisk(slot.work.dir), files{"a": "edited"})

			f.ok(os.Remove(broken))
			f.equal("rescued", f.rescue("1"), files{"a": "edited", ".env": "s"})
		})
	}
}

func TestSaveNeedsNoIndex(t *testing.T) {
	f := newFixture(t, files{".gitignore": "kept", "kept": "k"})
	slot := f.acquire("1")
	for _, damage := range []string{"rm ../work.index", "rm ../work.index; echo torn >../work.index"} {
		f.equal(damage, f.tree(f.edit(slot, f.base.Tree, "touch new; "+damage).Tree), files{".gitignore": "kept", "kept": "k", "new": ""})
	}
}

func TestInterruptedMoveIsRebuilt(t *testing.T) {
	f := newFixture(t, files{"a": "a"})
	broken := filepath.Join(t.TempDir(), "broken")
	f.wrapGit(`case "$*" in *read-tree*|*checkout-index*) test ! -e ` + broken + ` || { touch half "$GIT_INDEX_FILE.lock"; exit 1; }; esac`)
	f.reopen()
	slot := f.acquire("1")
	f.clean(slot, f.base.Tree, ForChecks)
	tree := f.edit(slot, f.base.Tree, "echo more >>a; touch b "+broken).Tree
	_, cleanErr := slot.Clean(t.Context(), tree, ForChecks)
	_, workErr := slot.Work(t.Context(), f.base.Tree)
	if cleanErr == nil || workErr == nil {
		t.Fatalf("the moves gave %v and %v, want two errors", cleanErr, workErr)
	}
	f.ok(os.Remove(broken))
	f.equal("clean", f.onDisk(f.clean(slot, f.base.Tree, ForChecks)[0].Source), files{"a": "a"})
	f.equal("work", f.onDisk(f.work(slot, f.base.Tree)[0].Source), files{"a": "a"})
}

func TestWarmRunStartsFewGitProcesses(t *testing.T) {
	f := newFixture(t, files{"a": "a", "d/.env": "s"})
	log := filepath.Join(t.TempDir(), "log")
	f.wrapGit(`echo "$*" >>` + log)
	f.reopen()
	run := func(name string) string {
		f.ok(os.WriteFile(log, nil, 0o600))
		slot := f.acquire(name)
		f.clean(slot, f.base.Tree, ForChecks)
		tree := f.edit(slot, f.base.Tree, "echo "+name+" >a").Tree
		f.clean(slot, tree, ForChecks)
		f.clean(slot, tree, ForReading)
		f.ok(slot.Release())
		return string(must(os.ReadFile(log)))
	}
	run("1")
	calls := run("2")
	if strings.Count(calls, "\n") > 17 || strings.Contains(calls, "read-tree") || strings.Contains(calls, "ls-tree") || strings.Contains(calls, "--revs") {
		t.Errorf("a warm run started:\n%s", calls)
	}
}
