package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/tidwall/gjson"
)

const (
	idleRuns = 100
	// idleQueueMemory is the most MiB that they may take in all.
	idleQueueMemory = 100
	// idleQueueTime includes the pass over the whole queue that is made every 30 seconds.
	idleQueueTime = 31 * time.Second
)

// queueIdle measures every process that a hundred queued runs keep alive, while one run has the only place.
func queueIdle(l *lab) (float64, string, error) {
	r, err := l.repository(small)
	if err != nil {
		return 0, "", err
	}
	h, err := l.homeWith(fmt.Appendf(nil, agents+"queue: {max_running: 1}\n", "sleep 3600"))
	if err != nil {
		return 0, "", err
	}
	defer h.killDetached()
	for range 1 + idleRuns {
		if _, _, err := h.command(r.dir, "run", "--detach", "--check", trivialCheck, "Wait"); err != nil {
			return 0, "", err
		}
	}
	time.Sleep(2 * time.Second)
	_, waiting := h.detached()
	before, _, err := usage(waiting)
	if err != nil {
		return 0, "", err
	}
	time.Sleep(idleQueueTime)
	after, memory, err := usage(waiting)
	if err != nil {
		return 0, "", err
	}
	out, _, err := h.command(r.dir, "list", "--limit", strconv.Itoa(2*idleRuns), "--json")
	switch queued := gjson.GetBytes(out, `runs.#(state=="queued")#|#`).Int(); {
	case err != nil:
	case queued != idleRuns || len(waiting) == 0:
		err = fmt.Errorf("%d runs are queued, in %d processes", queued, len(waiting))
	case memory > idleQueueMemory:
		err = fmt.Errorf("the queued runs take %.0f MiB, and the target is %d", memory, idleQueueMemory)
	}
	detail := fmt.Sprintf("%.0f MiB, processes: %d, over %.0f s", memory, len(waiting), idleQueueTime.Seconds())
	return 100 * (after - before).Seconds() / idleQueueTime.Seconds(), detail, err
}

// detached returns the home's background processes: that of run 1, and all the others.
func (h *home) detached() (first, others []int) {
	dirs, _ := filepath.Glob("/proc/[0-9]*") // the pattern is sound
	for _, dir := range dirs {
		env, _ := os.ReadFile(dir + "/environ") // it may have ended
		args, _ := os.ReadFile(dir + "/cmdline")
		pid, err := strconv.Atoi(filepath.Base(dir))
		rest, ours := bytes.CutPrefix(args, []byte(h.lab.landrail+"\x00"))
		switch {
		case err != nil || !ours || !bytes.Contains(env, []byte("LANDRAIL_HOME="+h.dir+"\x00")):
		case string(rest) == "take-turn\x001\x00":
			first = append(first, pid)
		default:
			others = append(others, pid)
		}
	}
	return first, others
}

// killDetached ends the waiting runs first, so that none takes the place of the one at work.
func (h *home) killDetached() {
	first, others := h.detached()
	for _, pid := range append(others, first...) {
		_ = syscall.Kill(pid, syscall.SIGKILL) // unless it has ended
	}
}

// usage adds up the processor time and the resident memory, in MiB, of processes.
func usage(pids []int) (used time.Duration, memory float64, err error) {
	for _, pid := range pids {
		p, statErr := readProcess(pid)
		status, statusErr := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
		_, resident, _ := strings.Cut(string(status), "VmRSS:")
		var kibibytes float64
		_, scanErr := fmt.Sscan(resident, &kibibytes)
		if err := errors.Join(statErr, statusErr, scanErr); err != nil {
			return 0, 0, err
		}
		used, memory = used+p.used, memory+kibibytes/1024
	}
	return used, memory, nil
}
