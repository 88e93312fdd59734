package journal

import (
	"sync"
	"testing"

	"github.com/landrail/landrail/internal/base/fault"
)

func TestAQuestionIsAnsweredOnce(t *testing.T) {
	dir := t.TempDir() + "/state"
	connections := make([]*Journal, 8)
	for i := range connections {
		j, err := Open(t.Context(), dir)
		if err != nil {
			t.Fatal(err)
		}
		defer j.Close()
		connections[i] = j
	}
	j := connections[0]
	asked, err := j.Ask(t.Context(), Question{Run: "1", Choices: []string{"allow", "deny"}})
	if err != nil {
		t.Fatal(err)
	}
	var group sync.WaitGroup
	winners := make(chan string, len(connections))
	for i, other := range connections {
		group.Go(func() {
			choice := asked.Choices[i%2]
			if first, err := other.Answer(t.Context(), asked, choice); err != nil {
				t.Error(err)
			} else if first {
				winners <- choice
			}
		})
	}
	group.Wait()
	if err := j.Withdraw(t.Context(), asked.ID); err != nil {
		t.Fatal(err)
	}
	entries, _ := j.Entries(t.Context(), asked.ID)
	q, err := j.Question(t.Context(), asked.ID)
	if err != nil || len(winners) != 1 || q.Answer != <-winners || len(entries) != 2 {
		t.Fatalf("%+v, %v, with %d entries", q, err, len(entries))
	}

	if _, err := j.db.ExecContext(t.Context(), `UPDATE entries SET body = '{"answer":"other"}' WHERE kind = ?`, kindAnswered); err != nil {
		t.Fatal(err)
	}
	if _, err := j.Question(t.Context(), asked.ID); !fault.Is(err, fault.AuditBroken) {
		t.Errorf("an edited answer gave %v", err)
	}
}
