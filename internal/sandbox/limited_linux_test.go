package sandbox_test

import (
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/sandbox"
	"github.com/landrail/landrail/internal/testenv"
)

// Every program here takes a bounded amount, so a broken limit costs only the test.
const (
	testMemory   = 48 << 20
	pythonHeader = "import mmap, os, signal, threading, time\nM = 1 << 20\n"
)

func (w *world) python(script string) (int, string, error) {
	return w.run(w.Context(), testenv.Program(w, "/usr/bin/python3"), "-Sc", pythonHeader+script)
}

// stoppedForMemory runs a script that then waits for longer than the test would.
func (w *world) stoppedForMemory(script string) {
	w.Helper()
	_, out, err := w.python(script + "\ntime.sleep(600)")
	if !fault.Is(err, fault.ResourceLimit) || !strings.Contains(fault.From(err).Next, "limits.memory") {
		w.Errorf("want an end for memory, got %v\n%s\n%s", err, script, out)
	}
}

func TestMemoryIsLimitedWhereverItIsHeld(t *testing.T) {
	conformUnconfined(t, func(w *world) {
		w.spec.Limits.Memory = testMemory
		// Three detached processes, none of which is over the limit alone, and which ignore SIGTERM.
		w.stoppedForMemory(`signal.signal(signal.SIGTERM, signal.SIG_IGN)
for _ in range(3):
    if os.fork() == 0:
        os.setsid()
        if os.fork(): os._exit(0)
        held = b"x" * (20 * M)
        break`)
		const fill = "\nfor _ in range(56): file.write(b'x' * M)"
		w.stoppedForMemory("file = open(os.memfd_create('hog'), 'wb')"+fill)
		w.stoppedForMemory("file = mmap.mmap(-1, 56 * M)"+fill)
		if !sandbox.Unmounted(w.backend) {
			w.stoppedForMemory("file = open('/dev/shm/hog', 'wb')"+fill+"\nfile.close()")
		}
	})
}

func TestSharedMemoryCountsOnceAndThreadsAreNotProcesses(t *testing.T) {
	conformUnconfined(t, func(w *world) {
		w.spec.Limits = sandbox.Limits{Memory: 64 << 20, Processes: 8}
		status, out, err := w.python(`held = b"x" * (8 * M)
reserved = mmap.mmap(-1, 1024 * M)
fd = os.memfd_create("shared")
os.ftruncate(fd, 32 * M)
shared = mmap.mmap(fd, 32 * M)
for _ in range(32): shared.write(b"x" * M)
for _ in range(5):
    if os.fork() == 0:
        shared[::4096]
        time.sleep(600)
for _ in range(30): threading.Thread(target=time.sleep, args=[600], daemon=True).start()
time.sleep(0.6)`)
		if status != 0 || err != nil {
			w.Errorf("status %d, %v\n%s", status, err, out)
		}
	})
}

func TestProcessesAreLimited(t *testing.T) {
	conformUnconfined(t, func(w *world) {
		w.spec.Limits.Processes = 20
		_, out, err := w.run(w.Context(), "sh", "-c", "for _ in $(seq 30); do (setsid sleep 600 &); done; sleep 600")
		if !fault.Is(err, fault.ResourceLimit) || !strings.Contains(err.Error(), "more than 20 processes") {
			w.Errorf("got %v\n%s", err, out)
		}
	})
}

func TestProgramsRunAtLowerPriority(t *testing.T) {
	conformUnconfined(t, func(w *world) {
		ours, err := unix.Getpriority(unix.PRIO_PROCESS, 0)
		w.must(err)
		w.equal(strings.TrimSpace(w.sh("nice")), strconv.Itoa(min(19, 20-ours+5)))
		w.equal(strings.TrimSpace(w.output(testenv.Program(w, "ionice"))), "best-effort: prio 7")
	})
}
