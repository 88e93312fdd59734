package browser

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/testenv"
)

const trickyPage = `<!doctype html><meta charset="utf-8">
<p id="clear" style="opacity: 0">a</p>
<p id="away" style="position: absolute; left: -999px">b</p>
<div style="height: 0; overflow: hidden"><p id="clipped">c</p></div>
<details><summary>d</summary><p id="folded">e</p></details>
<div style="position: relative"><button id="under">f</button><div id="cover" style="position: absolute; inset: 0"></div></div>
<button id="off" disabled>g</button>
<button id="throws" onclick="console.error('about to', 42); missing()">h</button>
<form action="next.html"><label>Name <input name="q"></label></form>
<button style="margin-top: 2000px" onclick="if (confirm('sure?')) this.textContent = 'Gone'">Delete "it"</button>
`

func TestScenariosInChromium(t *testing.T) {
	env, dir := testenv.Env(t), t.TempDir()
	t.Setenv("HOME", env.Get("HOME"))
	for name, text := range map[string]string{"index.html": trickyPage, "next.html": `<body><script src="http://cdn.test/lib.js"></script>`} {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Host != "cdn.test" {
			t.Errorf("Chromium asked for %s of its own accord", r.Host)
		}
		_, _ = io.WriteString(w, "document.write('got ' + location.search)")
	}))
	defer proxy.Close()
	free, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	must(t, free.Close())
	check := config.Browser{
		Start: fmt.Sprintf("%s -m http.server -d %s -b 127.0.0.1 %d", testenv.Program(t, "python3"), dir, free.Addr().(*net.TCPAddr).Port),
		URL:   "http://" + free.Addr().String(),
	}
	scenario := func(path string, steps ...config.Step) config.Scenario {
		return config.Scenario{URL: check.URL + path, Viewport: config.Viewport{Width: 300, Height: 300}, Steps: steps}
	}
	do := func(verb, target string) config.Step { return config.Step{Verb: verb, Target: target} }
	drive := func(wantExit int, wantLines ...string) {
		t.Helper()
		input, err := json.Marshal(plan{planVersion, testenv.Program(t, "chromium"), check})
		must(t, err)
		var frames, log bytes.Buffer
		exit := Drive(t.Context(), env.With("HTTP_PROXY="+proxy.URL), bytes.NewReader(input), &frames, &log)
		if exit != wantExit || frames.Len() > 0 {
			t.Errorf("exit status %d, and %d bytes of screenshots that were not asked for\n%s", exit, frames.Len(), &log)
		}
		for _, line := range wantLines {
			if !strings.Contains(log.String(), line) {
				t.Errorf("no %q in:\n%s", line, &log)
			}
		}
	}

	check.Wait, check.Scenarios = config.Duration(chromiumTimeout), []config.Scenario{scenario("/",
		do(config.Hidden, "#clear, #away, #clipped, #folded"),
		do(config.Click, `text=Delete "it"`), do(config.Visible, "text=Gone"),
		config.Step{Verb: config.Type, Target: "text=Name", Text: "Al\n"}, do(config.Visible, "text=got ?q=Al"),
		do(config.NoConsoleErrors, ""),
	)}
	drive(0, "Every scenario passed")

	check.Wait, check.Scenarios = 0, []config.Scenario{
		scenario("/", do(config.Click, "#under")),
		scenario("/", do(config.Click, "#off")),
		scenario("/", do(config.Hidden, "p, summary")),
		scenario("/", do(config.Click, "#throws"), do(config.NoConsoleErrors, "")),
		scenario("/absent", do(config.Hidden, "#anything")),
	}
	drive(exitFailed,
		`would land on <div id="cover">`, `<button id="off"> is disabled`, "<summary> is visible",
		"console.error: about to 42", "ReferenceError: missing is not defined", "status 404", "5 of 5 scenarios failed")
}

func TestServerThatDoesNotServe(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	serve := func(start string, wantExit int, want string) {
		t.Helper()
		var log bytes.Buffer
		d := driver{check: config.Browser{Start: start, URL: "http://" + taken.Addr().String()}, log: &log}
		if exit := d.serveAndPlay(t.Context(), proc.Env{"PATH=/bin"}); exit != wantExit || !strings.Contains(log.String(), want) {
			t.Errorf("%s: exit status %d\n%s", start, exit, &log)
		}
	}
	serve("true", exitUnusable, "before the start command has run")
	must(t, taken.Close())
	serve("true", exitFailed, "must stay in the foreground")
	serve("echo syntax error; exit 3", exitFailed, "syntax error")
	serve("no-such-server", exitNotFound, "not found")
}
