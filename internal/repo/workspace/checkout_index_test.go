package workspace

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// fileOperations are shell commands on two random paths, $1 and $2. Many fail, which does no harm.
var fileOperations = []string{
	`echo more >>$1`,
	`mkdir -p $1 && echo new >$1/f`,
	`rm -rf $1`,
	`rm -rf $1 && echo file >$1`,
	`rm -rf $1 && mkdir $1`,
	`mv $1 $2`,
	`mv $1 away && mv $2 $1 && mv away $2`,
	`mv $1 away && ln -s "$PWD/away" $1`,
	`cp -a $1 $2`,
	`chmod +x $1`,
	`chmod 500 $1`,
	`mkfifo $1.pipe`,
	`echo log >$1.log`,
	`echo secret >$1/.env`,
	`echo '*' >$1/.gitignore`,
	`mkdir $1/.git`,
	// These leave the file's size and modification time, and the names in its folder, as they were.
	`cp -p $1/f was && printf X | dd of=$1/f conv=notrunc && touch -r was $1/f; rm -f was`,
	`ln $1/f link && printf Y | dd of=link conv=notrunc; rm -f link`,
}

func operationsBase() files {
	content := files{".gitignore": "*.log\n", "b/.env": "hidden", "a/link": "-> f", "a.b": "dot", "a0": "zero"}
	for _, dir := range []string{"", "a/", "a/a/", "a/b/", "a/b/a/", "b/", "b/a/", "b/b/", "still/deep/"} {
		content[dir+"f"] = "in " + dir
	}
	return content
}

func randomOperations(random *rand.Rand) string {
	name := func() string {
		return []string{"a", "b", "f", "a/a", "a/b", "a/f", "b/a", "b/b", "a/b/a", "a/b/f", "a/link"}[random.IntN(11)]
	}
	var script strings.Builder
	for range 1 + random.IntN(5) {
		operation := fileOperations[random.IntN(len(fileOperations))]
		fmt.Fprintf(&script, "set -- %s %s; (%s) 2>/dev/null || true\n", name(), name(), operation)
	}
	return script.String()
}

// walked returns the tree that a full walk makes of the slot, with an index that knows no file's times.
func (f *fixture) walked(slot *Slot) (*scan, string) {
	other := *slot
	other.work.git = slot.work.git.Env("GIT_INDEX_FILE=" + filepath.Join(f.TempDir(), "index"))
	f.ok(other.work.reindex(f.Context(), slot.state.Given.Visible))
	found, tree, err := other.stage(f.Context())
	f.ok(err)
	return found, tree
}

func TestStagingInPartAgreesWithAFullWalk(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		t.Run(format, func(t *testing.T) {
			f := newFixture(t, operationsBase(), "--object-format="+format)
			random := rand.New(rand.NewPCG(uint64(len(format)), 1))
			var fresh files
			for run := range 10 {
				slot, tree := f.acquire(fmt.Sprint(run)), f.base.Tree
				if run%4 > 0 {
					slot.TrustSandbox()
				}
				for round := range 2 {
					work := f.work(slot, tree)[0].Source
					if fresh == nil {
						fresh = f.onDisk(work)
					} else if round == 0 {
						f.equal("swept checkout", f.onDisk(work), fresh)
					}
					script := randomOperations(random)
					f.sh(work, script)
					got, gotTree, err := slot.stageInPart(t.Context())
					f.ok(err)
					f.equal("the tree of the index after\n"+script, must(slot.work.git.Line(t.Context(), "write-tree")), gotTree)
					want, wantTree := f.walked(slot)
					f.equal("the tree after\n"+script, gotTree, wantTree)
					lists := func(w *scan) [][]string { return [][]string{w.added, w.deleted, w.litter, w.dropped, w.ignored} }
					f.equal("the lists after\n"+script, lists(got), lists(want))
					tree = f.snapshot(slot).Tree
				}
				f.ok(slot.Release())
			}
		})
	}
}

func TestWhatHappensBetweenRunsIsUndone(t *testing.T) {
	start := files{"d/a": "1", "e/b": "2"}
	for name, c := range map[string]struct {
		trusted, restarted bool
		script             string
	}{
		"a deletion":              {trusted: true, script: "rm e/b"},
		"a deleted folder":        {trusted: true, script: "rm -r e"},
		"a replaced file":         {trusted: true, script: "echo other >e/new; mv e/new e/b"},
		"a power cut":             {trusted: true, restarted: true, script: ": >e/b"},
		"a process that lived on": {script: "echo late >>e/b"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, start)
			slot := f.acquire("1")
			if c.trusted {
				slot.TrustSandbox()
			}
			f.edit(slot, f.base.Tree, "echo more >>d/a")
			if c.restarted {
				slot.state.Settled = "an earlier start"
				f.ok(save(slot.work.record(), recordWorkState(slot.state)))
			}
			f.ok(slot.Release())
			f.sh(slot.work.dir, c.script)
			f.equal("checkout", f.onDisk(f.work(f.acquire("2"), f.base.Tree)[0].Source), start)
		})
	}
}

func TestAWriteThroughAMappingIsSaved(t *testing.T) {
	f := newFixture(t, files{"d/a": "old"})
	slot := f.acquire("1")
	file := must(os.OpenFile(filepath.Join(f.work(slot, f.base.Tree)[0].Source, "d/a"), os.O_RDWR, 0))
	mapped := must(syscall.Mmap(int(file.Fd()), 0, 3, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED))
	f.ok(file.Close())
	copy(mapped, "new")
	f.ok(syscall.Munmap(mapped))
	f.equal("tree", f.tree(f.snapshot(slot).Tree), files{"d/a": "new"})
}

func TestAnIndexThatOnlyGitReadsLosesNoEdit(t *testing.T) {
	f := newFixture(t, files{"d/a": "1", "e/b": "2"})
	for run, spoil := range []func(c checkout){
		func(c checkout) { f.ok(c.git.Run(t.Context(), "update-index", "--index-version", "4")) },
		func(c checkout) { f.ok(os.Truncate(c.index(), 90)) },
	} {
		slot := f.acquire(fmt.Sprint(run))
		f.sh(f.work(slot, f.base.Tree)[0].Source, "echo new >>d/a")
		spoil(slot.work)
		f.equal("tree", f.tree(f.snapshot(slot).Tree), files{"d/a": "1new\n", "e/b": "2"})
		f.ok(slot.Release())
	}
}

func TestAWarmRunGivesGitNoWholeIndex(t *testing.T) {
	f := newFixture(t, files{"d/a": "1", "d/gone": "2", "e/b": "3"})
	log := filepath.Join(t.TempDir(), "log")
	f.wrapGit(`echo "$GIT_INDEX_FILE $*" >>` + log)
	f.reopen()
	for _, run := range []string{"1", "2"} {
		f.ok(os.WriteFile(log, nil, 0o600))
		slot := f.acquire(run)
		f.clean(slot, f.edit(slot, f.base.Tree, "rm d/gone; mkdir n; echo "+run+" | tee d/a n/new").Tree, ForChecks)
		f.ok(slot.Release())
	}
	for line := range strings.Lines(string(must(os.ReadFile(log)))) {
		if strings.Contains(line, ".index ") && !slices.Contains(strings.Fields(line), "diff-tree") {
			t.Errorf("git was given a whole index: %s", line)
		}
	}
}
