package crash

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/testenv"
)

// addingAgent adds the file that the goal names.
const addingAgent = `[ "$LANDRAIL_ROLE" = probe ] && { echo ready; exit; }
[ "$LANDRAIL_ROLE" = reviewer ] && { echo '{"verdict": "pass", "summary": "fine", "findings": []}'; exit; }
echo new >"$(grep -o 'queued-[0-9]' | sort | tail -n 1)"
echo done
`

// TestKillInTheQueue kills a queue of three accepted runs and one that no one has accepted.
// The runs are made once, and each trial starts from a copy that is put back in the same place.
func TestKillInTheQueue(t *testing.T) {
	testenv.Slow(t)
	lab := newLab(t)
	tr := lab.trial(t)
	tr.must(privatefs.WriteFile(filepath.Join(lab.dir, "agents", "agent"), []byte(addingAgent)))
	for n := 1; n <= 4; n++ {
		tr.landrail("run", "--check", "true", fmt.Sprintf("add queued-%d", n))
	}
	tr.landrail("accept", "1", "2", "3")
	saved := tr.dir + ".saved"
	tr.must(exec.Command("cp", "-a", tr.dir, saved).Run())

	land := []string{"land", "--all", "--commit", "--rebase"}
	points, trials := tr.kill(point{calls: landCalls}, land...), testenv.Size(3, 8)
	random := rand.New(rand.NewPCG(*killSeed, 1))
	for i := range trials {
		tr.must(privatefs.RemoveAll(tr.dir))
		tr.must(exec.Command("cp", "-a", saved, tr.dir).Run())
		n := 1 + (i*points+random.IntN(points))/trials
		tr.kill(point{calls: landCalls, n: n, linger: time.Millisecond}, land...)
		commits := strings.TrimSpace(tr.run("git", "rev-list", "--count", "HEAD"))
		t.Logf("the kill at %d of %d left %s commits", n, points, commits)
		if commits != "1" && commits != "4" {
			t.Fatal("the branch is at a tree that no check has seen")
		}

		// If the branch has not moved, the person can still take back an acceptance.
		want := "queued-1 queued-2 queued-3"
		if commits == "1" && i%2 == 1 {
			tr.landrail("reject", "2")
			want = "queued-1 queued-3"
		}
		tr.landrail(land...)
		added := strings.Fields(tr.run("git", "log", "--reverse", "--format=", "--name-only", "--", "queued-*"))
		total := strings.TrimSpace(tr.run("git", "rev-list", "--count", "HEAD"))
		if strings.Join(added, " ") != want || total != fmt.Sprint(1+len(added)) {
			t.Fatalf("%s commits added %v, want %s", total, added, want)
		}
		for _, name := range added {
			tr.landrail("verify", "--run", strings.TrimPrefix(name, "queued-"))
		}
		if status := tr.run("git", "status", "--porcelain"); status != "MM mine.txt\n" {
			t.Fatalf("the status is\n%s", status)
		}
	}
}
