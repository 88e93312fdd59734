package keeper

import (
	"errors"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/config"
)

// leavingDoor leads to keepers that pass their runs to got, and leave at the first chance.
func leavingDoor(t *testing.T, got chan<- Run) Door {
	door := Door{Socket: filepath.Join(t.TempDir(), strings.Repeat("long", 30), "socket"), Patience: time.Minute}
	door.Start = func(listener *os.File) error {
		desk, err := Open(listener, door.Socket)
		if err != nil {
			return err
		}
		go func() {
			for !desk.CloseIfIdle() {
				<-desk.Changed()
				for _, run := range desk.Take() {
					got <- run
				}
			}
		}()
		return nil
	}
	return door
}

func lockedRun(t *testing.T, id string) Run {
	lock, err := os.Create(filepath.Join(t.TempDir(), "lock"))
	if err == nil {
		err = unix.Flock(int(lock.Fd()), unix.LOCK_EX)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { lock.Close() })
	env := proc.Env{"ID=" + id, "BYTES=\xff\n", "LARGE=" + strings.Repeat(id, 100_000)}
	return Run{ID: id, Dir: "/folder \xfe" + id, Env: env, Lock: lock}
}

func isLocked(t *testing.T, path string) bool {
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	return errors.Is(unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB), unix.EWOULDBLOCK)
}

func TestEachRunArrivesOnceAndWholeWhileKeepersComeAndGo(t *testing.T) {
	const commands = 40
	got := make(chan Run, 2*commands)
	door := leavingDoor(t, got)
	var giving sync.WaitGroup
	var mu sync.Mutex
	given := map[string]Run{}
	for i := range commands {
		run := lockedRun(t, strconv.Itoa(i))
		giving.Go(func() {
			// A command whose every attempt meets a keeper that is leaving keeps its run.
			if door.Give(t.Context(), run) == nil {
				mu.Lock()
				defer mu.Unlock()
				given[run.ID] = run
			}
		})
	}
	giving.Wait()
	if len(given) == 0 {
		t.Fatal("no run was given")
	}
	for range len(given) {
		run := <-got
		want, found := given[run.ID]
		if !found || run.Dir != want.Dir || !slices.Equal(run.Env, want.Env) {
			t.Fatalf("run %s arrived twice, unasked or changed", run.ID)
		}
		delete(given, run.ID)
		want.Lock.Close()
		if !isLocked(t, want.Lock.Name()) {
			t.Errorf("the lock of run %s did not come with it", run.ID)
		}
		run.Lock.Close()
	}
}

func TestASilentKeeperIsReplacedAndHasNoLock(t *testing.T) {
	got := make(chan Run, 1)
	door := leavingDoor(t, got)
	if err := os.MkdirAll(filepath.Dir(door.Socket), 0o700); err != nil {
		t.Fatal(err)
	}
	address, forget, err := shortAddress(door.Socket)
	if err != nil {
		t.Fatal(err)
	}
	defer forget()
	silent, err := net.ListenUnix("unix", address)
	if err != nil {
		t.Fatal(err)
	}
	defer silent.Close()
	door.Patience = time.Second
	run := lockedRun(t, "1")
	if err := door.Give(t.Context(), run); err != nil {
		t.Fatal(err)
	}
	(<-got).Lock.Close()
	run.Lock.Close()
	if isLocked(t, run.Lock.Name()) {
		t.Error("the silent keeper has the lock")
	}
}

func TestARunWithoutConsentIsNotKept(t *testing.T) {
	door := Door{Socket: filepath.Join(t.TempDir(), "socket"), Patience: time.Minute}
	var desk *Desk
	door.Start = func(listener *os.File) (err error) {
		desk, err = Open(listener, door.Socket)
		return err
	}
	address, forget, err := shortAddress(door.Socket)
	if err != nil {
		t.Fatal(err)
	}
	defer forget()
	conn, _, err := door.connect(t.Context(), address, nil)
	if err != nil {
		t.Fatal(err)
	}
	run := lockedRun(t, "1")
	if err := errors.Join(await(conn), send(conn, run), await(conn)); err != nil {
		t.Fatal(err)
	}
	if desk.CloseIfIdle() {
		t.Error("the keeper left during a hand-over")
	}
	conn.Close()
	<-desk.Changed()
	run.Lock.Close()
	if len(desk.Take()) > 0 || isLocked(t, run.Lock.Name()) || !desk.CloseIfIdle() {
		t.Error("the keeper kept the run")
	}
}

func TestAnotherProgramOrConfigurationHasItsOwnKeeper(t *testing.T) {
	paths, other := config.Paths{State: "/state", Config: "/one"}, config.Paths{State: "/state", Config: "/two"}
	socket := Socket(paths, "/bin/landrail")
	if socket == Socket(other, "/bin/landrail") || socket == Socket(paths, "/opt/landrail") {
		t.Error("they share a keeper")
	}
	if again := Socket(paths, "/bin/landrail"); again != socket {
		t.Errorf("the same command gets %s and then %s", socket, again)
	}
}
