package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/tidwall/gjson"

	"github.com/landrail/landrail/internal/base/proc"
)

// sizedChange is an implementer that writes as many files, of as many lines, as the goal says.
const sizedChange = `set -- $(grep -o "files [0-9]* lines [0-9]*" | head -1); for n in $(seq $2); do ` +
	`seq -f "var row_%g_ = compute($n, 2) // one line of a large file" $4 >large$n.go; done`

// firstLinePainted resolves to the milliseconds from the start of the navigation until a frame holds the diff's first line.
const firstLinePainted = `new Promise((resolve, reject) => requestAnimationFrame(() => setTimeout(() =>
	document.querySelector(".line.added")?.innerText.includes("` + firstOfDiff + `")
		? resolve(performance.now()) : reject(new Error("the page shows no diff")))))`

// firstFileInBrowser measures the time until Chromium shows the first file of a change of 50,000 lines, against that
// for one of 50 lines. The result is the worse of two shapes: one huge file, and a thousand small ones.
func firstFileInBrowser(l *lab) (float64, string, error) {
	r, err := l.repository(small)
	if err != nil {
		return 0, "", err
	}
	h, err := l.newHome(sizedChange)
	if err != nil {
		return 0, "", err
	}
	for _, size := range []string{"files 1 lines 50", "files 1 lines 50000", "files 1000 lines 50"} {
		if _, _, err := h.command(r.dir, "run", "--no-plan", "--check", trivialCheck, "Add "+size); err != nil {
			return 0, "", err
		}
	}
	tab, origin, closeAll, err := h.signedInTab(r.dir)
	if err != nil {
		return 0, "", err
	}
	defer closeAll()
	open := func(run string) trial {
		return func() (time.Duration, error) {
			// The page before is left first, so that taking it down is no part of this one's time.
			if err := chromedp.Do(tab, chromedp.Navigate("about:blank")); err != nil {
				return 0, err
			}
			time.Sleep(300 * time.Millisecond)
			if err := chromedp.Do(tab, chromedp.Navigate(origin+"/runs/"+run)); err != nil {
				return 0, err
			}
			ms, err := chromedp.Run(tab, chromedp.Evaluate[float64](firstLinePainted, chromedp.EvalAwaitPromise))
			return time.Duration(ms * float64(time.Millisecond)), err
		}
	}
	huge, hugeFrom, err := ratio(1, 9, open("2"), open("1"))
	if err != nil {
		return 0, "", err
	}
	many, manyFrom, err := ratio(1, 9, open("3"), open("1"))
	return max(huge, many), fmt.Sprintf("one file %s; 1,000 files %s", hugeFrom, manyFrom), err
}

// signedInTab starts `landrail web`, and a Chromium that has opened its link.
func (h *home) signedInTab(dir string) (tab context.Context, origin string, closeAll func(), err error) {
	chromium, err := h.lab.env.LookPath("chromium")
	if err != nil {
		return nil, "", nil, err
	}
	ctx, stop := context.WithTimeout(h.lab.ctx, 5*time.Minute)
	printed, stdout := io.Pipe()
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		stdout.CloseWithError(proc.Run(ctx, proc.Command{
			Args: []string{h.lab.landrail, "web", "--json"}, Dir: dir,
			Env: h.lab.env.With("LANDRAIL_HOME=" + h.dir), Stdout: stdout, Stderr: os.Stderr,
		}))
	}()
	line, err := bufio.NewReader(printed).ReadString('\n')
	link := gjson.Get(line, "url").Str
	browser, quit := chromedp.NewExecAllocator(ctx, append(
		chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(chromium),
		chromedp.NoSandbox,
		chromedp.NoInheritEnv,
		chromedp.Env(h.lab.env...),
		chromedp.WindowSize(
			1400,
			1000,
		),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE *.localhost, EXCLUDE 127.0.0.1"),
	)...)
	tab, closeTab := chromedp.NewContext(browser, chromedp.WithErrorf(func(string, ...any) {}))
	closeAll = func() { closeTab(); quit(); stop(); _ = printed.Close(); <-ended }
	if err = errors.Join(err, chromedp.Do(tab, chromedp.Navigate(link))); err != nil {
		closeAll()
		return nil, "", nil, err
	}
	time.Sleep(time.Second) // the link goes on to the inbox by itself
	if origin, err = chromedp.Run(tab, chromedp.Evaluate[string]("location.origin")); err != nil {
		closeAll()
		return nil, "", nil, err
	}
	return tab, origin, closeAll, nil
}
