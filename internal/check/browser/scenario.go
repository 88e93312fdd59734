package browser

import (
	"context"
	_ "embed" // for inspect.js
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"

	"github.com/landrail/landrail/internal/base/awake"
	"github.com/landrail/landrail/internal/config"
)

//go:embed inspect.js
var inspectScript string

// settleTime is how long no_console_errors lets the step before it have its effects.
const settleTime = 300 * time.Millisecond

// An inspection is what inspect.js found.
type inspection struct {
	// Problem says why the step cannot go on yet, or is "".
	Problem string  `json:"problem"`
	Remark  string  `json:"remark"`
	X       float64 `json:"x"`
	Y       float64 `json:"y"`
}

// play runs one scenario in a browser context of its own, up to its first failing step.
func (d driver) play(chromium context.Context, index int) (passed bool) {
	scenario := d.check.Scenarios[index]
	fmt.Fprintf(d.log, "Scenario %q at %s:\n", scenario.Name, scenario.Viewport)
	tab, closeTab := chromedp.NewContext(
		chromium,
		chromedp.WithNewBrowserContext(func(p *target.CreateBrowserContextParams) { p.ProxyServer = d.proxy }),
	)
	defer closeTab()
	var pageConsole console
	err := chromedp.Listen(tab, func(event any) {
		if _, asks := event.(*page.EventJavascriptDialogOpening); asks {
			accept := page.HandleJavaScriptDialogParams{Accept: true}
			// A dialog that stays open fails the step, so the error can be dropped.
			go func() { _, _ = chromedp.Call(tab, page.HandleJavaScriptDialog, accept) }()
		}
		pageConsole.record(event)
	})
	if err == nil {
		err = open(tab, scenario)
	}
	passed = d.logStep("open "+scenario.URL, "", err)
	for _, step := range scenario.Steps {
		if !passed {
			fmt.Fprintf(d.log, "  not run %s\n", step)
			continue
		}
		var remark string
		remark, err = d.playStep(tab, step, &pageConsole)
		passed = d.logStep(step.String(), remark, err)
	}
	if !passed {
		for _, line := range pageConsole.lines() {
			fmt.Fprintf(d.log, "  console: %s\n", line)
		}
		if errors.Is(err, errNoAnswer) {
			return false
		}
		const script = `() => location.href + " reads: " + document.body.innerText.replace(/\s+/g, " ").slice(0, 600)`
		if shown, err := call[string](tab, script); err == nil {
			fmt.Fprintf(d.log, "  the page at %.900s\n", shown)
		}
	}
	if d.check.Screenshots {
		if err := d.screenshot(tab, index); err != nil {
			fmt.Fprintf(d.log, "  no screenshot: %v\n", err)
		}
	}
	return passed
}

func (d driver) logStep(what, remark string, err error) (passed bool) {
	if err != nil {
		fmt.Fprintf(d.log, "  FAILED  %s: %.1000v\n", what, err)
	} else {
		fmt.Fprintf(d.log, "  ok      %s%.100s\n", what, remark)
	}
	return err == nil
}

func open(tab context.Context, scenario config.Scenario) error {
	resize := chromedp.EmulateViewport(int64(scenario.Viewport.Width), int64(scenario.Viewport.Height))
	if _, err := run(tab, resize); err != nil {
		return err
	}
	response, err := run(tab, chromedp.NavigateResponse(scenario.URL))
	if err == nil && response != nil && response.Status >= http.StatusBadRequest {
		return fmt.Errorf("the server answered with status %d", response.Status)
	}
	return err
}

func (d driver) playStep(tab context.Context, step config.Step, pageConsole *console) (remark string, err error) {
	if step.Verb == config.NoConsoleErrors {
		// Events arrive in order, so all that came before the answer have been recorded.
		const script = `ms => new Promise(done => setTimeout(() => done({` +
			`problem: document.readyState == "complete" ? "" : "the page is still loading"}), ms))`
		_, err := d.await(tab, script, settleTime.Milliseconds())
		if err == nil && len(pageConsole.lines()) > 0 {
			err = errors.New("the console has errors")
		}
		return "", err
	}
	seen, err := d.await(tab, inspectScript, step)
	switch {
	case err != nil:
	case step.Verb == config.Click:
		_, err = run(tab, chromedp.MouseClickXY(seen.X, seen.Y))
	case step.Verb == config.Type:
		_, err = run(tab, chromedp.KeyEvent(step.Text))
	}
	return seen.Remark, err
}

// await calls a script until it finds no problem. Its last call begins after
// the wait is over, so a slow machine still gets the whole wait.
func (d driver) await(tab context.Context, script string, argument any) (inspection, error) {
	for deadline := time.Now().Add(time.Duration(d.check.Wait)); ; time.Sleep(pollInterval) {
		last := time.Now().After(deadline)
		seen, err := call[inspection](tab, script, argument) // fails while the page navigates
		if err == nil && seen.Problem != "" {
			err = fmt.Errorf("%s (waited %s)", seen.Problem, d.check.Wait)
		}
		if err == nil || last || errors.Is(err, errNoAnswer) || tab.Err() != nil {
			return seen, err
		}
	}
}

func (d driver) screenshot(tab context.Context, index int) error {
	image, err := run(tab, chromedp.CaptureScreenshot())
	if err == nil {
		err = checkImage(image, d.check.Scenarios[index].Viewport)
	}
	if err != nil {
		return err
	}
	return d.frames.Encode(frame{Scenario: index, PNG: image})
}

var errNoAnswer = errors.New("the page did not answer or finish loading within two minutes")

func run[T any](tab context.Context, action chromedp.Action[T]) (T, error) {
	limited, cancel := awake.WithTimeout(tab, chromiumTimeout)
	defer cancel()
	result, err := chromedp.Run(limited, action)
	if errors.Is(err, context.DeadlineExceeded) {
		err = errNoAnswer
	}
	return result, err
}

// call calls a JavaScript function in the page. The arguments travel as JSON, so they stay data.
func call[T any](tab context.Context, function string, arguments ...any) (result T, err error) {
	encoded, err := json.Marshal(append([]any{}, arguments...))
	if err != nil {
		return result, err
	}
	return run(tab, chromedp.Evaluate[T](fmt.Sprintf("(%s\n)(...%s)", function, encoded), chromedp.EvalAwaitPromise))
}
