package web

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// screenshotsVariable names a folder for the pictures that tests take. Without it they take none.
const screenshotsVariable = "LANDRAIL_TEST_SCREENSHOTS"

// A tab is one page in the world's browser profile. Its methods wait for their element, and end the test on failure.
// An uncaught exception, a breach of the content security policy or an alert() also fails the test.
type tab struct {
	*world
	ctx   context.Context
	close func()

	mu     sync.Mutex
	faults []string
}

// newTab opens an empty tab, which shares its cookies with the world's other tabs.
func (w *world) newTab() *tab {
	w.t.Helper()
	p := &tab{world: w}
	if w.profile == nil {
		p.ctx, p.close = chromedp.NewContext(sharedChromium(w.t), chromedp.WithNewBrowserContext())
		w.profile = p.ctx
	} else {
		p.ctx, p.close = chromedp.NewContext(w.profile, chromedp.WithNewWindow(true))
	}
	w.t.Cleanup(func() {
		p.close()
		for _, fault := range p.takeFaults() {
			w.t.Errorf("in the page: %s", fault)
		}
	})
	w.check(chromedp.Listen(p.ctx, p.record))
	p.resize(1280, 800)
	return p
}

func (p *tab) record(event any) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch e := event.(type) {
	case *runtime.EventExceptionThrown:
		details, _ := json.Marshal(e.ExceptionDetails)
		p.faults = append(p.faults, string(details))
	case *log.EventEntryAdded:
		if strings.Contains(e.Entry.Text, "Content Security Policy") {
			p.faults = append(p.faults, e.Entry.Text)
		}
	case *page.EventJavascriptDialogOpening:
		if e.Type != "beforeunload" {
			p.faults = append(p.faults, "a dialog opened: "+e.Message)
		}
		accept := page.HandleJavaScriptDialogParams{Accept: true}
		go func() { _, _ = chromedp.Call(p.ctx, page.HandleJavaScriptDialog, accept) }()
	}
}

// takeFaults returns what would fail the test, and forgets it.
func (p *tab) takeFaults() (faults []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	faults, p.faults = p.faults, nil
	return faults
}

func (p *tab) do(actions ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, waitLimit)
	defer cancel()
	p.check(chromedp.Do(ctx, actions...))
}

func (p *tab) resize(width, height int64) { p.t.Helper(); p.do(chromedp.EmulateViewport(width, height)) }

// visit goes to a whole address, or to a path on the server.
func (p *tab) visit(address string) {
	p.t.Helper()
	if strings.HasPrefix(address, "/") {
		address = p.origin + address
	}
	p.do(chromedp.Navigate(address))
}

func (p *tab) reload() { p.t.Helper(); p.do(chromedp.Reload()) }

func (p *tab) try(expression string) (string, error) {
	ctx, cancel := context.WithTimeout(p.ctx, waitLimit)
	defer cancel()
	return chromedp.Run(ctx,
		chromedp.Evaluate[string]("(async () => String(await ("+expression+"\n)))()", chromedp.EvalAwaitPromise))
}

// eval returns the value of a JavaScript expression as a string, after awaiting it.
func (p *tab) eval(expression string) string {
	p.t.Helper()
	value, err := p.try(expression)
	p.check(err)
	return value
}

// until waits for a JavaScript expression to be truthy, across navigations.
func (p *tab) until(expression string) {
	p.t.Helper()
	var err error
	for start := time.Now(); time.Since(start) < waitLimit; time.Sleep(30 * time.Millisecond) {
		var value string
		if value, err = p.try(`document.readyState === "complete" && Boolean(` + expression + ")"); value == "true" {
			return
		}
	}
	shown, _ := p.try("location.href + '\\n' + document.body.innerText.slice(0, 4000)")
	p.t.Fatalf("never true: %s (%v)\nThe page shows %s", expression, err, shown)
}

// quoted writes a string as JavaScript.
func quoted(text string) string {
	encoded, _ := json.Marshal(text) // a string always encodes
	return string(encoded)
}

// shown is the JavaScript for the visible elements that match a selector.
func shown(selector string) string {
	return "[...document.querySelectorAll(" + quoted(selector) + ")].filter(e => e.checkVisibility())"
}

// see waits until a visible element that matches the selector holds the text, which may be "".
func (p *tab) see(selector, text string) {
	p.t.Helper()
	p.until(shown(selector) + ".some(e => (e.innerText ?? e.textContent).includes(" + quoted(text) + "))")
}

// gone waits until no visible element matches.
func (p *tab) gone(selector string) { p.t.Helper(); p.until(shown(selector) + ".length === 0") }

// text returns the text of the first visible match.
func (p *tab) text(selector string) string {
	p.t.Helper()
	p.see(selector, "")
	return p.eval(shown(selector) + "[0].innerText")
}

// value returns the value of the first visible field that matches.
func (p *tab) value(selector string) string {
	p.t.Helper()
	p.see(selector, "")
	return p.eval(shown(selector) + "[0].value")
}

// click presses the mouse on the first visible match, once nothing covers it.
func (p *tab) click(selector string) { p.t.Helper(); p.clickOn(shown(selector) + "[0]") }

// press clicks the first visible button, link or summary whose text starts with the label.
// While a dialog is open, it looks only there.
func (p *tab) press(label string) {
	p.t.Helper()
	p.clickOn(shown("button, a, summary") + `.find(e => (document.querySelector(":modal") ?? document).contains(e) && ` +
		"e.innerText.trim().startsWith(" + quoted(label) + "))")
}

func (p *tab) clickOn(element string) {
	p.t.Helper()
	p.until(`(e => {
		if (!e || e.disabled) return false;
		e.scrollIntoView({block: "center", behavior: "instant"});
		const box = e.getClientRects()[0];
		window.testPoint = [box.x + box.width / 2, box.y + box.height / 2];
		return e.contains(document.elementFromPoint(...testPoint));
	})(` + element + ")")
	var x, y float64
	_, err := fmt.Sscanf(p.eval(`testPoint.join(" ")`), "%g %g", &x, &y)
	p.check(err)
	p.do(chromedp.MouseClickXY(x, y))
}

// fill replaces the text of the first visible field that matches, as typing would.
func (p *tab) fill(selector, text string) {
	p.t.Helper()
	p.until("(e => e && (e.focus(), e.select(), document.activeElement === e))(" + shown(selector) + "[0])")
	_, err := chromedp.Call(p.ctx, input.InsertText, input.InsertTextParams{Text: text})
	p.check(err)
}

// keys types at the focus. Package kb has the special keys, such as kb.Tab and kb.Escape.
func (p *tab) keys(keys string, options ...chromedp.KeyOption) {
	p.t.Helper()
	p.do(chromedp.KeyEvent(keys, options...))
}

// systemTheme makes the system prefer "light" or "dark".
func (p *tab) systemTheme(theme string) {
	p.t.Helper()
	_, err := chromedp.Call(p.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: theme}},
	})
	p.check(err)
}

// screenshot writes the window as NAME-dark.png and NAME-light.png, if pictures were asked for.
func (p *tab) screenshot(name string) {
	p.t.Helper()
	dir := os.Getenv(screenshotsVariable)
	if dir == "" {
		return
	}
	p.check(os.MkdirAll(dir, 0o755))
	for _, theme := range []string{"dark", "light"} {
		p.systemTheme(theme)
		png, err := chromedp.Run(p.ctx, chromedp.CaptureScreenshot())
		p.check(err)
		p.check(os.WriteFile(filepath.Join(dir, name+"-"+theme+".png"), png, 0o644))
	}
}

// hostile is markup for every text that a page shows. inert finds it if it became elements.
const hostile = `"'></textarea><img data-hostile src=x onerror=alert(1)><script data-hostile>alert(2)</script>`

// inert requires that no hostile text has become markup.
func (p *tab) inert() {
	p.t.Helper()
	if found := p.eval(`document.querySelector("[data-hostile], [onerror]")?.outerHTML ?? ""`); found != "" {
		p.t.Errorf("text became markup: %s", found)
	}
}

// usable requires that the page fits a window 800 pixels wide, and that every control has a name for a screen reader.
func (p *tab) usable() {
	p.t.Helper()
	p.resize(800, 800)
	if p.eval("document.documentElement.scrollWidth > innerWidth") == "true" {
		p.t.Error("the page is wider than 800 pixels")
	}
	p.resize(1280, 800)
	if nameless := p.eval(shown("a[href], button, input, select, textarea, summary, dialog") + `.filter(e =>
		!(e.ariaLabel || e.hasAttribute("aria-labelledby") || e.labels?.length ||
			e.matches("a, button, summary") && e.textContent.trim())).map(e => e.outerHTML).join("\n")`); nameless != "" {
		p.t.Errorf("controls without a name:\n%s", nameless)
	}
}
