package crash

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/landrail/landrail/internal/engine"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/testenv"
)

var (
	killSeed   = flag.Uint64("kill.seed", 1, "seed of TestKillAnywhere's points")
	killTrials = flag.Int("kill.trials", testenv.Size(6, fullTrials), "runs in TestKillAnywhere, each killed twice")
)

const (
	// fullTrials is enough for a kill to fall in every phase.
	fullTrials  = 100
	killTimeout = 3 * time.Minute
)

// The system calls that make points: those that change files or wait for a
// child. A run's hundreds of removals are of scratch files, and would crowd out the rest.
var (
	runCalls  = []uint64{unix.SYS_WAITID, unix.SYS_RENAMEAT, unix.SYS_RENAMEAT2, unix.SYS_LINKAT, unix.SYS_MKDIRAT, unix.SYS_FSYNC}
	landCalls = append([]uint64{unix.SYS_UNLINKAT}, runCalls...)
)

// theCalls are those of a run that nothing interrupts.
var theCalls = []string{"implement", "fix", "review"}

// midCall are an agent's requests to its vendor. Landrail makes few system calls
// while an agent works, so every tenth run is killed at one of these instead.
var midCall = []string{"call/implement", "edit/1", "call/fix", "edit/2", "call/review"}

// TestKillAnywhere kills the real landrail once in each of many runs, and once
// in the landing of each. An unharmed trial counts the points; every other
// trial draws from its own equal share of them.
func TestKillAnywhere(t *testing.T) {
	testenv.Slow(t)
	lab := newLab(t)
	whole := lab.trial(t)
	runPoints := whole.kill(point{calls: runCalls}, whole.runArgs()...)
	if calls := whole.vendor.calls(); !slices.Equal(calls, theCalls) || !whole.vendor.sawSleeper() {
		t.Fatalf("an unharmed run called %v; its stray process was seen: %v", calls, whole.vendor.sawSleeper())
	}
	whole.landrail("accept", "1")
	landPoints := whole.kill(point{calls: landCalls}, "land", "1", "--commit")

	var mu sync.Mutex
	tally := map[string]int{}
	random := rand.New(rand.NewPCG(*killSeed, 0))
	draw := func(calls []uint64, share, points int) point {
		n := 1 + (share*points+random.IntN(points)) / *killTrials
		return point{calls: calls, n: n, linger: time.Duration(random.Int64N(int64(30 * time.Millisecond)))}
	}
	t.Run("at", func(t *testing.T) {
		for i := range *killTrials {
			inRun, inLand := draw(runCalls, i, runPoints), draw(landCalls, i, landPoints)
			inLand.linger /= 10 // git is quicker than a sandbox
			t.Run(fmt.Sprintf("%d,%d", inRun.n, inLand.n), func(t *testing.T) {
				t.Parallel()
				var seen []string
				// The number of points varies a little, and a process that ended before its own was not killed.
				for try := 0; len(seen) == 0; try++ {
					if try == 8 {
						t.Fatal("the points are never reached")
					}
					inRun.n, inLand.n = max(inRun.n-try, 1), max(inLand.n-try, 1)
					trial := lab.trial(t)
					if i%10 == 5 {
						trial.vendor.holdAt.Store(midCall[i/10%len(midCall)])
						inRun = point{when: trial.vendor.held}
					}
					if run := trial.killRun(inRun); run != nil {
						if landing := trial.killLanding(inLand, i%2 == 0); landing != "" {
							seen = append(slices.Clip(run), landing)
						}
					}
				}
				mu.Lock()
				defer mu.Unlock()
				for _, what := range seen {
					tally[what]++
				}
			})
		}
	})

	t.Logf("a run has %d points and a landing %d", runPoints, landPoints)
	for _, what := range slices.Sorted(maps.Keys(tally)) {
		t.Logf("%3d %s", tally[what], what)
	}
	if *killTrials < fullTrials {
		return
	}
	for _, phase := range []string{
		"run: prepare", "run: baseline", "run: implement", "run: failing check", "run: fix", "run: passing check", "run: review",
		"call: answered, edits unsaved", "call: cut off and made again", "land: untouched", "land: between", "land: landed",
	} {
		if tally[phase] == 0 {
			t.Errorf("no kill fell in %q", phase)
		}
	}
}

// kill runs landrail up to a point, and requires all its processes to end with it.
func (tr *trial) kill(at point, args ...string) int {
	made, err := killAt(at, append([]string{tr.lab.landrail}, args...), tr.repo, tr.env)
	tr.must(err)
	for start := time.Now(); len(tr.processes()) > 0; time.Sleep(5 * time.Millisecond) {
		if time.Since(start) > killTimeout {
			tr.Fatalf("these outlived landrail: %q", tr.processes())
		}
	}
	return made
}

// killRun kills a run, completes it, and says where the kill fell, if it did.
//
// A call is finished once its answer is in the journal. The mock vendor counts
// calls: it may see again only the last one before the kill, if that was not finished.
func (tr *trial) killRun(at point) (seen []string) {
	if tr.kill(at, tr.runArgs()...) < at.n || at.when != nil && !tr.vendor.holding.Load() {
		return nil
	}
	before := tr.vendor.calls()
	state, finished := tr.recorded()
	phase := phaseOf(state, finished)
	seen = append(seen, "run: "+phase)
	if state.Run == "" {
		tr.landrail(tr.runArgs()...)
	} else {
		tr.landrail("resume", "1")
	}

	after := tr.vendor.calls()[len(before):]
	if cut := len(before) - finished; cut < 0 || cut > 1 || !slices.Equal(after, theCalls[finished:]) {
		tr.Fatalf("the vendor saw %v before the kill and %v after it, with %d finished", before, after, finished)
	} else if cut == 1 {
		seen = append(seen, "call: cut off and made again")
	} else if phase == "implement" && finished == 1 || phase == "fix" && finished == 2 {
		seen = append(seen, "call: answered, edits unsaved")
	}
	if state, _ = tr.recorded(); state.Status != run.StatusReady {
		tr.Fatalf("the resumed run is %s: %v", state.Status, state.Fault)
	}
	if now := tr.look(); now != tr.lab.untouched {
		tr.Fatalf("the run changed the repository to %+v", now)
	}
	tr.tree = state.Candidate.Tree
	return seen
}

// recorded returns the run as the journal has it, and how many calls have an answer there.
func (tr *trial) recorded() (last run.State, finished int) {
	home := filepath.Join(tr.dir, "landrail")
	if _, err := os.Stat(filepath.Join(home, "runs")); err != nil {
		return last, 0
	}
	runs, err := engine.Open(tr.Context(), home)
	tr.must(err)
	defer runs.Close()
	err = runs.Replay(tr.Context(), "1", func(_ time.Time, event run.Event, state run.State) {
		if _, ok := event.(run.Called); ok {
			finished++
		}
		last = state
	})
	if err != nil && !strings.Contains(err.Error(), "there is no run") {
		tr.Fatal(err)
	}
	return last, finished
}

func phaseOf(state run.State, finished int) string {
	switch {
	case state.Run == "":
		return "not yet recorded"
	case state.Pending == nil:
		return "between steps"
	case state.Pending.Kind == run.Implement && len(state.Checked) > 0:
		return "fix"
	case state.Pending.Kind == run.Check && finished == 1:
		return "failing check"
	case state.Pending.Kind == run.Check:
		return "passing check"
	}
	return string(state.Pending.Kind)
}

// killLanding kills a landing, completes it, and says what the kill had left, if it fell.
func (tr *trial) killLanding(at point, byResume bool) string {
	tr.landrail("accept", "1")
	land := []string{"land", "1", "--commit"}
	reached := tr.kill(at, land...) == at.n
	left := tr.look()
	_, lockErr := os.Stat(filepath.Join(tr.repo, ".git", "index.lock"))
	if state, _ := tr.recorded(); byResume && state.Landing != nil {
		tr.landrail("resume", "1")
	} else {
		tr.landrail(land...)
	}

	landed, old := tr.look(), tr.lab.untouched
	if state, _ := tr.recorded(); state.Status != run.StatusLanded {
		tr.Fatalf("the run is %s", state.Status)
	}
	if got, want := tr.run("git", "rev-parse", "HEAD^{tree}", "HEAD^"), tr.tree+"\n"+old.head; got != want {
		tr.Fatalf("the tree and the parent are\n%swant\n%s", got, want)
	}
	if status := tr.run("git", "status", "--porcelain", "--ignored"); status != "MM mine.txt\n" || landed.files[0] != old.files[0] {
		tr.Fatalf("the user's own edit is %q, and the status is\n%s", landed.files[0], status)
	}
	for _, edit := range tr.vendor.edits() {
		if !strings.Contains(landed.files[1], edit+"\n") {
			tr.Errorf("edit %s was lost: %q", edit, landed.files[1])
		}
	}
	for _, pattern := range []string{"repo/.git/*.lock", "repo/.git/refs/heads/*.lock", "repo/.git/landrail*", "repo/.landrail*", "landrail/cache/scratch/*"} {
		if litter, _ := filepath.Glob(filepath.Join(tr.dir, pattern)); len(litter) > 0 {
			tr.Errorf("left behind: %q", litter)
		}
	}

	switch {
	case !reached:
		return ""
	case left == old:
		return "land: untouched"
	case left == landed:
		return "land: landed"
	}
	// Files, branch and index cannot change in one instant. Until they all have,
	// no file is torn, and the lock keeps the user's git from recording the mixture.
	for i, content := range left.files {
		if content != old.files[i] && content != landed.files[i] {
			tr.Errorf("the kill left %s as %q", watchedFiles[i], content)
		}
	}
	if lockErr != nil {
		tr.Errorf("the kill left %+v with the index unlocked", left)
	}
	return "land: between"
}
