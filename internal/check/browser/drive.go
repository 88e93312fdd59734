package browser

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/landrail/landrail/internal/base/awake"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/config"
)

// The driver's exit statuses. The last two mean what they do for a shell: the check could not start.
const (
	exitFailed   = 1
	exitUnusable = 126
	exitNotFound = 127
)

// chromiumTimeout is how long Chromium may playStep to start, to load a page or to answer.
const chromiumTimeout = 2 * time.Minute

// A driver plays one check.
type driver struct {
	check  config.Browser
	proxy  string // for the pages' requests, or ""
	frames *json.Encoder
	log    io.Writer
}

// Drive carries out the plan on stdin, and returns the check's exit status. It
// confines nothing, so it belongs inside the check's sandbox.
func Drive(ctx context.Context, env proc.Env, stdin io.Reader, stdout, log io.Writer) int {
	var p plan
	if err := json.NewDecoder(stdin).Decode(&p); err != nil || p.Version != planVersion {
		fmt.Fprintln(log, "This command takes a plan from the same version of landrail, and is not for use by hand.")
		return exitUnusable
	}
	d := driver{check: p.Check, frames: json.NewEncoder(stdout), log: log}
	// Chromium takes no password in a proxy's address, and without our sandbox the proxy has one.
	if proxy, err := url.Parse(env.Get("HTTP_PROXY")); err == nil && proxy.User == nil {
		d.proxy = proxy.Host
	} else {
		fmt.Fprintln(log, "In this kind of sandbox, pages reach only localhost, whatever network.checks lists.")
	}
	chromium, quit, err := Launch(ctx, p.Chromium)
	defer quit()
	if err == nil {
		err = d.checkSelectors(chromium)
	}
	if err != nil {
		fmt.Fprintln(log, err)
		return exitUnusable
	}
	if d.check.Start == "" {
		return 0
	}
	return d.serveAndPlay(chromium, env)
}

func (d driver) serveAndPlay(chromium context.Context, env proc.Env) int {
	site, err := newServer(d.check.URL)
	if err != nil {
		fmt.Fprintln(d.log, err)
		return exitUnusable
	}
	defer site.start(chromium, env, d.check.Start)()
	if err := site.await(chromium); err != nil {
		fmt.Fprintf(d.log, "No scenario ran: %v.\n%s", err, site.lastOutput())
		if code := proc.ExitCode(err); code == exitUnusable || code == exitNotFound {
			return code
		}
		return exitFailed
	}
	failed := 0
	for i := range d.check.Scenarios {
		if !d.play(chromium, i) {
			failed++
		}
	}
	if failed == 0 {
		fmt.Fprintln(d.log, "Every scenario passed.")
		return 0
	}
	fmt.Fprintf(d.log, "%s%d of %d scenarios failed.\n", site.lastOutput(), failed, len(d.check.Scenarios))
	return exitFailed
}

// Launch starts Chromium with an empty profile. Call quit even after an error.
func Launch(ctx context.Context, path string) (_ context.Context, quit func(), err error) {
	profile, err := os.MkdirTemp("", "chromium-")
	if err != nil {
		return nil, func() {}, err
	}
	output := proc.NewTail(2 << 10)
	options := []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(path), chromedp.UserDataDir(profile), chromedp.CombinedOutput(output),
		// Chromium's own requests go nowhere, and so are not reported as the check's.
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1"),
		chromedp.Flag("disable-features", "AutofillServerCommunication,OptimizationHints,Translate"),
		chromedp.Flag("password-store", "basic"),
	}
	for _, flag := range []string{
		"headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking",
		"disable-component-update", "disable-sync", "disable-extensions", "disable-breakpad",
		"no-proxy-server", "use-mock-keychain",
		"no-sandbox", // Chromium's own sandbox needs privileges that ours takes away.
	} {
		options = append(options, chromedp.Flag(flag, true))
	}
	ctx, kill := chromedp.NewExecAllocator(ctx, options...)
	// chromedp would log the events of a newer protocol as errors.
	ctx, cancel := chromedp.NewContext(ctx, chromedp.WithErrorf(func(string, ...any) {}))
	quit = func() { cancel(); kill(); _ = os.RemoveAll(profile) }
	// A deadline on the first call would also end the browser later, so this uses a timer.
	defer awake.AfterFunc(chromiumTimeout, kill)()
	if err := chromedp.Do(ctx); err != nil {
		return nil, quit, fmt.Errorf("%s does not start in the sandbox: %w\n%s", path, err, output)
	}
	return ctx, quit, nil
}

// checkSelectors has Chromium itself judge the CSS, so that a typo is not taken for a fault of the page.
func (d driver) checkSelectors(chromium context.Context) error {
	var wrong []error
	for _, scenario := range d.check.Scenarios {
		for i, step := range scenario.Steps {
			if step.Target == "" || strings.HasPrefix(step.Target, config.TextTarget) {
				continue
			}
			valid, err := call[bool](
				chromium,
				`selector => { try { document.querySelector(selector); return true } catch { return false } }`,
				step.Target,
			)
			if err != nil {
				return err
			}
			if !valid {
				const format = "scenario %q, step %d: %q is not a CSS selector; " +
					"correct it in the repository's configuration, and start a new run"
				wrong = append(wrong, fmt.Errorf(format, scenario.Name, i+1, step.Target))
			}
		}
	}
	return errors.Join(wrong...)
}
