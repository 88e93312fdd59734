package fleet

import (
	"encoding/base64"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/store/evidence"
	"github.com/landrail/landrail/internal/store/journal"
	"github.com/landrail/landrail/internal/testenv"
)

var runs = flag.Int("fleet.runs", testenv.Size(10, 60), "how many runs the workers get, at least 10")

// The runs to which something happens.
const (
	killedRun  = 2 // its worker dies in its first call
	outageRun  = 8 // the server is restarted during its first call
	failingRun = 9 // its agent fails, with the secret and the goal in its error
)

// A fate is what must come of a run. No budget has a call to spare.
type fate struct {
	budget int
	calls  string
	code   fault.Code // "" for a run that ends ready
}

func fateOf(run int) fate {
	switch {
	case run == killedRun:
		return fate{2, "implement implement", fault.BudgetExhausted} // the lost call counts
	case run == failingRun:
		return fate{2, "implement", fault.AgentFailed}
	case run%10 == 3:
		return fate{3, "implement fix review", ""}
	case run%10 == 6:
		return fate{2, "implement fix", fault.BudgetExhausted}
	}
	return fate{2, "implement review", ""}
}

func answer(run int, call string) string {
	switch {
	case run == failingRun:
		return "fail"
	case call == "implement" && strings.Contains(fateOf(run).calls, "fix"):
		return "broken"
	}
	return "painted"
}

func TestThreeWorkersOutlastAKillAndARestart(t *testing.T) {
	testenv.Slow(t)
	killed, outage := newHold(), newHold()
	m := newTeam(t, &vendor{answer: answer, holds: map[int]*hold{killedRun: killed, outageRun: outage}, calls: map[int][]call{}})
	for run := 1; run <= *runs; run++ {
		args := []string{"run", "--detach", "--max-calls", strconv.Itoa(fateOf(run).budget), fmt.Sprintf("%s-%d", goalText, run)}
		if run <= failingRun || answer(run, "implement") == "broken" { // a check doubles what a run costs
			args = append(args, "--check", "! grep broken a.txt")
		}
		m.person.landrail(nil, args...)
	}

	victim := m.awaitCaller(killed)
	victim.killWorker()
	m.awaitCaller(outage)
	m.server.Kill()
	m.must(m.server.Start())
	close(outage.release)
	m.await("another worker to go on", 100*time.Millisecond, func() bool { return len(m.vendor.callsOf(killedRun)) > 1 })
	victim.startWorker()
	m.awaitRest()

	busy := map[string]int{}
	for run := 1; run <= *runs; run++ {
		m.expect(run, fateOf(run))
		for _, made := range m.vendor.callsOf(run) {
			busy[made.worker]++
		}
	}
	if t.Log("calls by worker:", busy); len(busy) != 3 || busy["person"] > 0 {
		t.Errorf("the calls were not made by the three workers")
	}

	m.person.landrail(nil, "resume", strconv.Itoa(killedRun), "--max-calls", "3", "--detach")
	m.awaitRest()
	m.expect(killedRun, fate{3, "implement implement review", ""})
	m.expectWorkersInEvidence(victim)
	m.expectNoLeak()
}

func (m *team) awaitRest() {
	m.Helper()
	m.await("every run to rest", 2*time.Second, func() bool {
		var listed struct{ Runs []journal.Summary }
		m.person.landrail(&listed, "list", "--limit", strconv.Itoa(2**runs))
		if len(listed.Runs) != *runs {
			m.Fatalf("%d runs are listed", len(listed.Runs))
		}
		return !slices.ContainsFunc(listed.Runs, func(run journal.Summary) bool { return run.Status == "running" || run.Status == "queued" })
	})
}

func (m *team) expect(current int, want fate) {
	m.Helper()
	var report report.Report
	out, _ := m.person.output(m.program, "status", strconv.Itoa(current), "--json") // its exit status is the run's
	m.must(json.Unmarshal(out, &report))
	calls := m.vendor.callsOf(current)
	got := fate{report.Budget.MaxCalls, kindsOf(calls), report.Code}
	if got != want || (report.State == run.StatusReady) != (want.code == "") || report.Spend.Calls != len(calls) {
		m.Errorf("run %d is %s (%s) with %d calls counted, %+v; want %+v", current, report.State, report.Message, report.Spend.Calls, got, want)
	}
}

// expectWorkersInEvidence lands the killed run, and holds its evidence against what the vendor saw.
func (m *team) expectWorkersInEvidence(victim *machine) {
	id := strconv.Itoa(killedRun)
	var report report.Report
	m.person.landrail(&report, "status", id)
	m.person.landrail(nil, "accept", id, "--tree", report.Candidate.Tree)
	m.person.landrail(nil, "land", id, "--commit")
	if got, want := m.person.run("git", "show", "HEAD:a.txt", "HEAD:"+excludedName), "painted "+id+"\n"+excludedText+"\n"; got != want {
		m.Errorf("landed %q, want %q", got, want)
	}

	var verified evidence.Verified
	if m.person.landrail(&verified, "verify", "HEAD"); verified.Run.Team == nil {
		m.Fatal("the evidence names no team")
	}
	m.person.run("git", "-C", "../remote.git", "merge-base", "--is-ancestor", verified.Run.Team.Checkpoint, "refs/landrail/runs/"+verified.Run.Team.ID)
	shown := m.person.run(m.program, "verify", "HEAD")
	var signed []string
	for _, worker := range verified.Run.Team.Workers {
		if known := m.workers[worker.Name]; known == nil || known.fingerprint != worker.Fingerprint {
			m.Errorf("the evidence names %+v", worker)
		}
		for _, step := range worker.Steps {
			if step == "implement" || step == "review" {
				signed = append(signed, worker.Name+" did "+step)
			}
		}
		for _, step := range worker.Unfinished {
			signed = append(signed, worker.Name+" began "+step)
		}
	}
	calls := m.vendor.callsOf(killedRun)
	want := []string{victim.name + " began implement", calls[1].worker + " did implement", calls[2].worker + " did review"}
	if !slices.Equal(slices.Sorted(slices.Values(signed)), slices.Sorted(slices.Values(want))) {
		m.Errorf("the evidence says %q, want %q", signed, want)
	}
	if !regexp.MustCompile(`(?m)^worker +` + regexp.QuoteMeta(victim.name+" "+victim.fingerprint) + `: .*implement \(unfinished\)`).MatchString(shown) {
		m.Errorf("verify shows:\n%s", shown)
	}
}

// expectNoLeak searches each place for what must be there too, so that a blind search fails.
func (m *team) expectNoLeak() {
	ids := strings.Fields(m.person.run("git", "-C", "../remote.git", "for-each-ref", "--format=%(refname:lstrip=3)", "refs/landrail/runs"))
	if len(ids) != *runs {
		m.Fatalf("the remote has %d runs", len(ids))
	}
	var history, database strings.Builder
	m.must(m.server.History(m.Context(), &history))
	m.server.Kill()
	files, _ := filepath.Glob(filepath.Join(m.dir, "temporal", "temporal.db*"))
	for _, file := range files { // these also hold what no history does: heartbeats, and the errors of retried steps
		data, err := os.ReadFile(file)
		m.must(err)
		database.Write(data)
	}
	var payloads []string
	for _, id := range ids {
		payloads = append(payloads, `\"`+id+`\"`)
	}
	private := []string{secret, excludedName, excludedText}
	m.search("Temporal's history", history.String(), payloads, append(private, goalText, "a.txt", m.dir))
	m.search("Temporal's database", database.String(), ids, append(private, goalText, "grep broken", m.repo))
	m.search("the remote", m.person.run("git", "-C", "../remote.git", "cat-file", "--batch-all-objects", "--batch"), []string{goalText, "painted 1\n", "[redacted] " + goalText}, private)
}

func (m *team) search(place, text string, present, absent []string) {
	m.Logf("searched %d bytes of %s", len(text), place)
	for _, wanted := range present {
		if !strings.Contains(text, wanted) {
			m.Errorf("%s lacks %q", place, wanted)
		}
	}
	for _, unwanted := range absent {
		forms := []string{unwanted}
		for skip := 0; skip < 3 && len(unwanted) > 12; skip++ { // in base64, at any offset
			part := unwanted[skip:]
			forms = append(forms, base64.StdEncoding.EncodeToString([]byte(part[:len(part)/3*3])))
		}
		for _, form := range forms {
			if at := strings.Index(text, form); at >= 0 {
				m.Errorf("%s has %q: %q", place, unwanted, text[max(0, at-100):min(len(text), at+100)])
			}
		}
	}
}
