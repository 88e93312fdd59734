package journal

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/landrail/landrail/internal/base/proc"
)

const holderVariable = "JOURNAL_TO_HOLD"

func TestASuspendedWriterBlocksNoOther(t *testing.T) {
	record := Record{Kind: "note", Body: []byte("{}")}
	if dir := os.Getenv(holderVariable); dir != "" {
		stopInTransaction(t, dir, record)
		return
	}
	dir := t.TempDir() + "/state"
	j, err := Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	defer j.Close()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	started, ended := make(chan int, 1), make(chan error, 1)
	go func() {
		ended <- proc.Run(context.Background(), proc.Command{
			Args:    []string{self, "-test.run=^" + t.Name() + "$"},
			Env:     proc.Env{holderVariable + "=" + dir},
			Started: func(pid int) { started <- pid },
		})
	}()
	awaitStop := func(pid int) {
		for start := time.Now(); ; time.Sleep(10 * time.Millisecond) {
			stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
			if err != nil || time.Since(start) > time.Minute {
				t.Fatalf("the holder is not stopped: %s %v", stat, err)
			} else if strings.Contains(string(stat), ") T ") {
				return
			}
		}
	}
	pid := <-started
	defer func() {
		_ = syscall.Kill(pid, syscall.SIGKILL) // it may have failed
		<-ended
	}()
	awaitStop(pid)
	if err := j.Append(t.Context(), "both", record); err != nil {
		t.Fatal(err)
	}
	if entries, err := j.Entries(t.Context(), "both"); len(entries) != 2 {
		t.Errorf("%d entries, %v", len(entries), err)
	}
	awaitStop(pid)
}

func stopInTransaction(t *testing.T, dir string, record Record) {
	t.Helper()
	j, err := Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	defer j.Close()
	err = j.transact(t.Context(), func(tx *sql.Tx) error {
		// A signal to its own thread takes effect before the call returns.
		if err := unix.Tgkill(os.Getpid(), unix.Gettid(), unix.SIGSTOP); err != nil {
			return err
		}
		return appendEntry(t.Context(), tx, "both", record)
	})
	if err != nil {
		t.Fatal(err)
	}
	time.Sleep(time.Hour) // until it is killed
}
