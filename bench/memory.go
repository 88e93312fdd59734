package main

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"
)

func memoryAtScale(l *lab) (float64, string, error) {
	r, h, err := l.filled(large)
	if err != nil {
		return 0, "", err
	}
	again, err := h.peak(r, trivialCheck)
	return max(h.firstPeak, again), fmt.Sprintf("first run %.0f, warm %.0f", h.firstPeak, again), err
}

func memoryWithLongLine(l *lab) (float64, string, error) {
	const longLine = `head -c 100000000 /dev/zero | tr "\0" x; echo`
	r, err := l.repository(small)
	if err != nil {
		return 0, "", err
	}
	h, err := l.newHome(edit + "; " + longLine)
	if err != nil {
		return 0, "", err
	}
	peak, err := h.peak(r, longLine)
	return peak, "100 MB from the agent and from the check", err
}

// peak returns the most resident memory of one run's own process, in MiB. It
// polls the kernel's high-water mark, since rusage would count git's too.
func (h *home) peak(r *repository, check string) (float64, error) {
	var kibibytes float64
	var polling sync.WaitGroup
	h.started = func(pid int) {
		polling.Go(func() {
			for ; ; time.Sleep(time.Millisecond) {
				status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
				_, mark, alive := strings.Cut(string(status), "VmHWM:")
				if !alive {
					return
				}
				_, _ = fmt.Sscan(mark, &kibibytes) // no reading at all is an error below
			}
		})
	}
	_, err := h.run(r, check)
	polling.Wait()
	h.started = nil
	if err == nil && kibibytes == 0 {
		err = errors.New("/proc gave no VmHWM")
	}
	return kibibytes / 1024, err
}
