package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/chromedp/chromedp"
)

// settleTime lets Chromium finish what it does after it has started.
const settleTime = 15 * time.Second

// webIdle measures the server and all of Chromium, with the inbox and the large diff open and left alone.
func webIdle(l *lab) (float64, string, error) {
	h, err := l.withLargeDiff(1_000, waitingRuns)
	if err != nil {
		return 0, "", err
	}
	inbox, origin, closeAll, err := h.signedInTab(l.env.Get("HOME"))
	if err != nil {
		return 0, "", err
	}
	defer closeAll()
	review, closeReview := chromedp.NewContext(inbox, chromedp.WithNewWindow(true))
	defer closeReview()
	err = chromedp.Do(review, chromedp.Navigate(origin+"/runs/1000"), chromedp.WaitVisible(chromedp.CSS(".line.added")))
	if err != nil {
		return 0, "", err
	}
	time.Sleep(settleTime)
	before := descendants()
	time.Sleep(idleTime)
	var server, browser, pages float64
	for pid, now := range descendants() {
		percent := 100 * (now.used - before[pid].used).Seconds() / idleTime.Seconds()
		if now.name == filepath.Base(l.landrail) {
			server += percent
		} else {
			browser += percent
		}
		if drawsPages(pid) {
			pages += percent
		}
	}
	// A page that had lost its server would be idle for the wrong reason.
	state, err := chromedp.Run(review, chromedp.Evaluate[string]("document.documentElement.dataset.connection"))
	if err == nil && state != "live" {
		err = fmt.Errorf("the page's connection is %q", state)
	}
	return server + browser, fmt.Sprintf(
		"server %.2f, Chromium %.2f (the pages %.2f), over %.0f s",
		server,
		browser,
		pages,
		idleTime.Seconds(),
	), err
}

// drawsPages reports whether a process is a renderer of web pages, and not of Chromium's own toolbar.
func drawsPages(pid int) bool {
	args, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid)) // it may have ended
	return strings.Contains(string(args), "--type=renderer") && !strings.Contains(string(args), "--top-chrome-webui")
}

// A process is what /proc says of one.
type process struct {
	name   string
	parent int
	// used is the processor time of the process and its finished children, in user and kernel mode.
	used time.Duration
}

func readProcess(pid int) (p process, err error) {
	const tick, parent, utime = 10 * time.Millisecond, 1, 11 // their places after the program's name
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return p, err
	}
	end := strings.LastIndex(string(stat), ") ")
	_, p.name, _ = strings.Cut(string(stat[:end]), "(")
	fields := strings.Fields(string(stat[end+1:]))
	for _, field := range fields[utime : utime+4] {
		ticks, err := strconv.Atoi(field)
		if err != nil {
			return p, err
		}
		p.used += time.Duration(ticks) * tick
	}
	p.parent, err = strconv.Atoi(fields[parent])
	return p, err
}

// descendants returns the processes that this one has started, and theirs, by id.
func descendants() map[int]process {
	all := map[int]process{}
	entries, _ := os.ReadDir("/proc") // only Linux has it
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			all[pid], _ = readProcess(pid) // it may have ended
		}
	}
	ours := map[int]process{}
	for pid, p := range all {
		for above := p.parent; above != 0; above = all[above].parent {
			if above == os.Getpid() {
				ours[pid] = p
			}
		}
	}
	return ours
}
