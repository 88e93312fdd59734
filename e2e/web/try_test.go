package web

import (
	"net"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/landrail/landrail/internal/testenv"
)

// tryServer is a candidate's server. It prints the Cookie and Referer of each request, and tries to set
// cookies for every name below localhost.
const tryServer = `import http.server

class Pages(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        print("got", self.path, "cookie", self.headers["Cookie"], "referer", self.headers["Referer"])
        script = self.path == "/worker.js"
        self.send_response(200)
        self.send_header("Content-Type", "text/javascript" if script else "text/html")
        self.send_header("Set-Cookie", "tossed=1; Domain=localhost; Path=/")
        self.end_headers()
        self.wfile.write(b"" if script else b"<!doctype html><h1>" + open("a.txt", "rb").read() + b"</h1>")

    def log_message(self, *args):
        pass

http.server.ThreadingHTTPServer(("127.0.0.1", 8000), Pages).serve_forever()
`

// tryAddress waits for the link to the candidate's server, and returns where it leads.
func tryAddress(p *tab) *url.URL {
	p.t.Helper()
	p.see(".try-open", "Open port 8000")
	address, err := url.Parse(p.eval(`document.querySelector(".try-open").href`))
	p.check(err)
	return address
}

func requireClosed(t *testing.T, address *url.URL) {
	t.Helper()
	if conn, err := net.Dial("tcp", "127.0.0.1:"+address.Port()); err == nil {
		conn.Close()
		t.Errorf("%s is still open", address)
	}
}

func TestTryRunsTheTreeOnScreen(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "python3")
	w := newWorld(t, files{"repo/server.py": tryServer, "repo/Procfile": "web: python3 server.py\n"})
	w.landrail("run", "change a.txt")
	first := w.json("status", "1").Get("candidate.tree").String()
	p := w.open("/runs/1")

	p.fill("#try-command", "cat a.txt; echo '"+strings.ReplaceAll(hostile, "'", "")+"'; exit 3")
	p.click("#try > form button")
	p.see("#try-state", "Exit status 3")
	p.see(".try-output", "two\n\"></textarea><img")
	p.inert()

	p.click("#try > form button")
	address := tryAddress(p)
	p.see("#try-state", "from Procfile, on tree "+first[:7])
	p.usable()

	// The run moves on, and another tab learns what is running.
	w.write("agents/impl.sh", "echo three >a.txt\n")
	w.landrail("revise", "1", "make it three")
	p.see("#try-stale", "This is not the run's candidate")
	other := w.open("/runs/1")
	other.see("#try-stale", "Press Start to try that")
	candidate := w.newTab()
	candidate.visit(address.String())
	candidate.see("h1", "two")
	other.see(".try-output", "got / cookie None")
	other.eval(`document.getElementById("try").scrollIntoView({block: "center"})`)
	other.screenshot("try")

	other.click("#try > form button")
	other.gone("#try-stale")
	newer := tryAddress(other)
	requireClosed(t, address)
	candidate.visit(newer.String())
	candidate.see("h1", "three")
	other.click("#try-stop button")
	p.see("#try-state", "Stopped")
	requireClosed(t, newer)

	// The older page starts the tree that it shows, and the server's end is the program's.
	p.click("#try > form button")
	address = tryAddress(p)
	candidate.visit(address.String())
	candidate.see("h1", "two")
	w.stop()
	requireClosed(t, address)
}

func TestCandidatesPageCannotReachTheReviewPage(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "python3")
	w := newWorld(t, files{
		"repo/server.py": tryServer,
		"repo/Procfile":  "web: false\n",
		"repo/.landrail/config.yaml": `checks:
  - browser:
      start: python3 server.py
      url: http://localhost:8000/start
      scenarios: [{name: home, steps: [{visible: h1}]}]
`,
	})
	w.landrail("run", "change a.txt")
	p := w.open("/runs/1")
	p.click("#try > form button")
	address := tryAddress(p)
	p.see("#try-state", "from the browser check")
	id := p.eval(`document.querySelector("#try-stop input").value`)

	// The link itself gives the page no opener, no referrer and no cookie.
	p.click(".try-open")
	p.until("document.hidden")
	_, err := chromedp.Call(p.ctx, page.BringToFront, cdp.Empty{})
	w.check(err)
	p.see(".try-output", "got /start cookie None referer None")
	if rel := p.eval(`document.querySelector(".try-open").rel`); !strings.Contains(rel, "noopener") {
		t.Errorf("the link has rel=%q", rel)
	}

	// The page is even told the review page's address, which it could not learn.
	review, err := url.Parse(w.origin)
	w.check(err)
	candidate := w.newTab()
	candidate.visit(address.String())
	got := candidate.eval(`(async (review, name, id) => {
		for (const domain of ["", "; Domain=localhost", "; Domain=" + name]) document.cookie = "planted=1" + domain;
		localStorage.setItem("kept", "1");
		await navigator.serviceWorker.register("/worker.js");
		const attempt = (url, options) => fetch(url, {credentials: "include", ...options}).then(r => r.type, () => "refused");
		await attempt(review + "/runs/1/try/stop", {method: "POST", mode: "no-cors", body: new URLSearchParams({try: id})});
		await attempt("http://" + name + ":" + location.port + "/under-the-reviews-name", {mode: "no-cors"});
		const frame = document.body.appendChild(document.createElement("iframe"));
		await new Promise(loaded => { frame.onload = loaded; frame.src = review + "/runs/1"; });
		const read = await attempt(review + "/runs/1");
		await attempt("/last");
		return read;
	})(` + quoted(w.origin) + "," + quoted(review.Hostname()) + "," + quoted(id) + ")")
	candidate.takeFaults() // the browser says that it refused the frame
	if got != "refused" {
		t.Errorf("the candidate's page read the review page: %s", got)
	}
	p.see(".try-output", "got /last cookie tossed=1; planted=1")
	if output := p.text(".try-output"); strings.Contains(output, "landrail-") || strings.Contains(output, "under-the") {
		t.Errorf("the candidate's server got the review page's cookie or name:\n%s", output)
	}
	p.reload()
	p.see("#try-state", "Running")
	if cookies := p.eval("document.cookie"); cookies != "" {
		t.Errorf("the review page has the cookies %q", cookies)
	}

	// Nothing carries over to the next try.
	p.click("#try > form button")
	p.until(`![undefined, ` + quoted(address.String()) + `].includes(document.querySelector(".try-open")?.href)`)
	candidate.visit(tryAddress(p).String())
	p.see(".try-output", "got /start cookie None")
	left := candidate.eval(`navigator.serviceWorker.getRegistrations().then(all => all.length + localStorage.length)`)
	if left != "0" {
		t.Errorf("%s things carried over", left)
	}
}
