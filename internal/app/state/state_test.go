package state

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/store/journal"
	"github.com/landrail/landrail/internal/store/sign"
	"github.com/landrail/landrail/internal/testenv"
)

func newState(t *testing.T) *State {
	t.Helper()
	s, err := New(testenv.Env(t))
	must(t, err)
	t.Cleanup(func() { s.Close() })
	return s
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestConcurrentRequestsShareOneEngineAndSignAllTheyRecord(t *testing.T) {
	s, dir := newState(t), t.TempDir()
	var all sync.WaitGroup
	for i := range 8 {
		all.Go(func() {
			req := s.Request(dir)
			defer req.Close()
			if err := req.Note(t.Context(), "test", "test.noted", i); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	if len(s.engines) != 1 {
		t.Fatalf("%d engines were opened", len(s.engines))
	}

	path := journal.CheckpointPath(s.paths.State)
	signed, err := os.ReadFile(path)
	must(t, err)
	trust, err := sign.Trust{}.WithKey(sign.OwnKey(s.paths.State), sign.DefaultPrincipal, journal.Namespace)
	must(t, err)
	audit, err := s.engines[0].Journal.Audit(t.Context(), strings.NewReader(string(signed)), trust)
	if err != nil || audit.Entries != 8 || audit.Unsigned != 0 {
		t.Errorf("got %+v, %v, want 8 signed entries", audit, err)
	}

	reader := s.Request(dir)
	_, err = reader.OpenEngine(t.Context())
	must(t, err)
	reader.Close()
	if now, _ := os.ReadFile(path); len(now) != len(signed) {
		t.Error("a request that only read added a checkpoint")
	}
}

func TestALaterRequestSeesAnEditedConfiguration(t *testing.T) {
	s := newState(t)
	must(t, os.MkdirAll(s.paths.Config, 0o700))
	for _, want := range []int{3, 5} {
		text := fmt.Sprintf("budget:\n  max_calls: %d\n", want)
		must(t, os.WriteFile(filepath.Join(s.paths.Config, "config.yaml"), []byte(text), 0o600))
		if user, err := s.Request("/").User(); err != nil || user.Budget.MaxCalls != want {
			t.Errorf("got %d, %v, want %d", user.Budget.MaxCalls, err, want)
		}
	}
}

func TestALaterRequestDoesNotWriteToARemovedJournal(t *testing.T) {
	s, dir := newState(t), t.TempDir()
	for range 2 {
		must(t, os.RemoveAll(s.paths.State))
		req := s.Request(dir)
		must(t, req.Note(t.Context(), "test", "test.noted", nil))
		if head, err := req.Engine().Journal.Head(t.Context()); err != nil || head.Seq != 1 {
			t.Errorf("got %d entries, %v, want a new journal with one", head.Seq, err)
		}
		req.Close()
	}
}

func TestAnItemIsNewOnceAndOnlyIfItBeganDuringTheRequest(t *testing.T) {
	s := newState(t)
	first, second := s.Request("/"), s.Request("/")
	old, recent := time.Now().Add(-time.Hour), time.Now().Add(time.Hour)
	var got []bool
	for _, req := range []*Request{first, second} {
		req.Notify(func(isNew func(string, time.Time) bool) { got = append(got, isNew("1", old), isNew("2", recent)) })
		req.Close()
	}
	if want := []bool{false, true, false, false}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestALaterRequestRefusesAJournalThatWasUpgraded(t *testing.T) {
	s, dir := newState(t), t.TempDir()
	first := s.Request(dir)
	opened, err := first.OpenEngine(t.Context())
	must(t, err)
	first.Close()

	db, err := sql.Open("sqlite", opened.Journal.Path())
	must(t, err)
	defer db.Close()
	_, err = db.ExecContext(t.Context(), "PRAGMA user_version = 1000")
	must(t, err)
	if _, err := s.Request(dir).OpenEngine(t.Context()); !fault.Is(err, fault.FormatTooNew) {
		t.Errorf("got %v, want format_too_new", err)
	}
}
