package memory

import (
	"fmt"
	"path/filepath"
	"strconv"
	"sync"
	"testing"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/store/journal"
)

var here = Scope{Repository: "/here"}

func open(t *testing.T) Store {
	t.Helper()
	j, err := journal.Open(t.Context(), filepath.Join(t.TempDir(), "state"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { j.Close() })
	return Store{j}
}

func TestRacingApprovalsStayWithinTheLimit(t *testing.T) {
	store := open(t)
	var ids []string
	for i := range MaxWaiting + 1 {
		fact, err := store.Propose(t.Context(), Fact{Scope: here, Run: strconv.Itoa(i), Text: fmt.Sprintf("%0*d", MaxText, i)})
		if (err != nil) != (i == MaxWaiting) {
			t.Fatalf("proposal %d: %v", i+1, err)
		}
		ids = append(ids, fact.ID)
	}
	var approving sync.WaitGroup
	for _, id := range ids[:MaxWaiting] {
		approving.Go(func() {
			if _, err := store.Decide(t.Context(), id, Approved); err != nil && !fault.Is(err, fault.WrongState) {
				t.Error(err)
			}
		})
	}
	approving.Wait()
	if facts, err := store.Counting(t.Context(), here); len(facts) != MaxApproved/MaxText || err != nil {
		t.Errorf("%d facts count, want %d: %v", len(facts), MaxApproved/MaxText, err)
	}
}

func TestANewerEntryIsRefused(t *testing.T) {
	store := open(t)
	if err := store.Journal.Append(t.Context(), subject(here.Repository), journal.Record{Kind: "memory.expired", Body: []byte("{}")}); err != nil {
		t.Fatal(err)
	}
	if _, err := store.Counting(t.Context(), here); !fault.Is(err, fault.FormatTooNew) {
		t.Errorf("got %v", err)
	}
}
