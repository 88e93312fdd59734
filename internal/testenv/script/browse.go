package script

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/check/browser"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/sandbox"
	"github.com/landrail/landrail/internal/testenv"
	"github.com/landrail/landrail/internal/testenv/sandboxtest"
)

// viewerName is the name under which Main offers runViewer to browse.
const viewerName = "page-viewer"

// A sight is what Chromium made of a page.
type sight struct {
	// Requests leaves out the page itself and data: addresses.
	Requests []string        `json:"requests"`
	Console  []string        `json:"console"`
	Page     json.RawMessage `json:"page"`
	PNG      []byte          `json:"png,omitempty"`
}

const describePage = `({
	title: document.title,
	text: document.body.innerText,
	tags: [...new Set([...document.querySelectorAll("*")].map(e => e.localName))].sort().join(" "),
	attributes: [...new Set([...document.querySelectorAll("*")].flatMap(e => e.getAttributeNames()))].sort().join(" "),
	images: [...document.images].map(image => image.naturalWidth),
	sheets: document.styleSheets.length,
	overflows: document.documentElement.scrollWidth > innerWidth,
})`

// browse opens a file in Chromium, in a sandbox with no network.
func browse(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, negated || len(args) != 3, "browse FILE WIDTH PNG")
	t := worldOf(ts).t
	chromium, backend := testenv.Program(t, "chromium"), sandboxtest.Backend(t)
	viewer, err := proc.Env{"PATH=" + ts.Getenv("PATH")}.LookPath(viewerName)
	ts.Check(err)
	scratch, err := os.MkdirTemp(ts.Getenv("WORK"), "browse-")
	ts.Check(err)
	var output strings.Builder
	spec, err := browser.Prepare(backend, sandbox.Spec{ // for what Chromium must see
		Dir: "/", Env: proc.Env{"PATH=" + testenv.SystemPath, "HOME=" + ts.Getenv("HOME")}, Scratch: scratch,
		Mounts: []sandbox.Mount{{Source: viewer}}, Stdout: &output, Stderr: ts.Stderr(),
	}, chromium, config.Browser{})
	ts.Check(err)
	spec.Args, spec.Stdin = []string{viewer, chromium, args[1]}, strings.NewReader(ts.ReadFile(args[0]))
	if status, err := backend.Run(context.Background(), spec); status != 0 || err != nil {
		ts.Fatalf("the viewer ended with %d: %v", status, err)
	}
	var seen sight
	ts.Check(json.Unmarshal([]byte(output.String()), &seen))
	ts.Check(os.WriteFile(ts.MkAbs(args[2]), seen.PNG, 0o644))
	seen.PNG = nil
	ts.Check(json.NewEncoder(ts.Stdout()).Encode(seen))
}

// runViewer is browse's program inside the sandbox.
func runViewer() {
	width, _ := strconv.ParseInt(os.Args[2], 10, 64)
	seen, err := view(os.Args[1], width)
	if err := errors.Join(err, json.NewEncoder(os.Stdout).Encode(seen)); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func view(chromium string, width int64) (seen sight, err error) {
	html, err := io.ReadAll(os.Stdin)
	path := filepath.Join(os.Getenv("HOME"), "page.html")
	if err := errors.Join(err, os.WriteFile(path, html, 0o600)); err != nil {
		return seen, err
	}
	tab, quit, err := browser.Launch(context.Background(), chromium)
	defer quit()
	if err != nil {
		return seen, err
	}
	var mu sync.Mutex
	requests, console := []string{}, []string{}
	err = chromedp.Listen(tab, func(event any) {
		mu.Lock()
		defer mu.Unlock()
		switch e := event.(type) {
		case *network.EventRequestWillBeSent:
			if url := e.Request.URL; url != "file://"+path && !strings.HasPrefix(url, "data:") {
				requests = append(requests, url)
			}
		case *log.EventEntryAdded:
			console = append(console, e.Entry.Text)
		}
	})
	opened := chromedp.Do(tab, chromedp.EmulateViewport(width, 800), chromedp.Navigate("file://"+path))
	if err := errors.Join(err, opened); err != nil {
		return seen, err
	}
	seen.PNG, err = chromedp.Run(tab, chromedp.FullScreenshot(100))
	if err != nil {
		return seen, err
	}
	// Events arrive in order, so all that the load and the painting caused come before this answer.
	page, err := chromedp.Run(tab, chromedp.Evaluate[string]("JSON.stringify("+describePage+")"))
	mu.Lock()
	defer mu.Unlock()
	seen.Page = json.RawMessage(page)
	seen.Requests = requests
	seen.Console = console
	return seen, err
}
