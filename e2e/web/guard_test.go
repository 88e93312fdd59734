package web

import (
	"context"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"regexp"
	"runtime"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/landrail/landrail/internal/testenv"
	"github.com/landrail/landrail/internal/ui/web"
)

// headers are a request's headers, with Host among them.
type headers map[string]string

func (h headers) with(changes headers) headers {
	joined := maps.Clone(h)
	maps.Copy(joined, changes)
	return joined
}

// port returns the port of the world's server.
func (w *world) port() string { return w.origin[strings.LastIndexByte(w.origin, ':')+1:] }

// send makes one request of the world's server without a browser. An empty header is left out.
func (w *world) send(method, path string, sent headers, form url.Values) (status int, header http.Header, body string) {
	w.t.Helper()
	ctx, cancel := context.WithTimeout(w.t.Context(), waitLimit)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, "http://127.0.0.1:"+w.port()+path,
		strings.NewReader(form.Encode()))
	w.check(err)
	request.Host = sent["Host"]
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for name, value := range sent {
		if value != "" {
			request.Header.Set(name, value)
		}
	}
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	w.check(err)
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	w.check(err)
	return response.StatusCode, response.Header, string(content)
}

// signIn uses a link, and returns the headers that the page's own requests would have.
func (w *world) signIn(link string) headers {
	w.t.Helper()
	own := headers{"Host": strings.TrimPrefix(w.origin, "http://")}
	_, header, _ := w.send("GET", linkPath(link), own, nil)
	cookie, err := http.ParseSetCookie(header.Get("Set-Cookie"))
	w.check(err)
	if !cookie.HttpOnly || cookie.SameSite != http.SameSiteStrictMode || cookie.Domain != "" {
		w.t.Errorf("the cookie is %s", cookie)
	}
	return own.with(headers{"Cookie": cookie.Name + "=" + cookie.Value, "Origin": w.origin, "Sec-Fetch-Site": "same-origin"})
}

func TestNoRouteAnswersAStranger(t *testing.T) {
	w := newWorld(t, nil)
	tree := w.json("run", "a confidential goal").Get("candidate.tree").String()
	own := w.signIn(w.serve())
	host, _, _ := strings.Cut(own["Host"], ":")
	before := w.landrail("audit", "--json")

	plain := headers{"Host": "127.0.0.1:" + w.port(), "Origin": "http://127.0.0.1:" + w.port()}
	strangers := []struct {
		name    string
		changes headers
		status  int
	}{
		{"no cookie", headers{"Cookie": ""}, 401},
		{"an empty cookie", headers{"Cookie": "landrail-session="}, 401},
		{"a guessed cookie", headers{"Cookie": "landrail-session=" + strings.Repeat("A", 26)}, 401},
		{"another origin", headers{"Origin": "http://example.com", "Sec-Fetch-Site": ""}, 403},
		{"another port", headers{"Origin": "http://" + host + ":8000", "Sec-Fetch-Site": ""}, 403},
		{"an opaque origin", headers{"Origin": "null", "Sec-Fetch-Site": ""}, 403},
		{"a link on another site", headers{"Origin": "", "Sec-Fetch-Site": "cross-site"}, 403},
		{"a link on another port", headers{"Origin": "", "Sec-Fetch-Site": "same-site"}, 403},
		{"another host", headers{"Host": "example.com", "Origin": "http://example.com"}, 421},
		{"a browser's cookie at the plain address", plain, 401},
		{"a browser at the plain address", plain.with(headers{"Sec-Fetch-Dest": "empty"}), 421},
		{"a longer host", headers{"Host": host + ".example.com", "Origin": "http://" + host + ".example.com"}, 421},
	}
	wildcard := regexp.MustCompile(`\{[^}]+\}`)
	form := url.Values{"tree": {tree}, "goal": {"more"}, "text": {"more"}}
	for _, pattern := range append(web.Routes(), "GET /unknown", "PUT /", "OPTIONS /") {
		method, path, _ := strings.Cut(strings.ReplaceAll(pattern, "{$}", ""), " ")
		path = wildcard.ReplaceAllString(path, "1")
		for _, stranger := range strangers {
			status, header, body := w.send(method, path, own.with(stranger.changes), form)
			if status != stranger.status || strings.Contains(body, "confidential") || strings.Contains(body, host) {
				t.Errorf("%s with %s: status %d, want %d\n%.200s", pattern, stranger.name, status, stranger.status, body)
			}
			if header.Get("Cache-Control") != "no-store" || header.Get("Set-Cookie") != "" ||
				!strings.Contains(header.Get("Content-Security-Policy"), "frame-ancestors 'none'") {
				t.Errorf("%s with %s has the headers %v", pattern, stranger.name, header)
			}
		}
		if method == "POST" {
			if status, _, _ := w.send(method, path, own.with(headers{"Origin": ""}), form); status != 403 {
				t.Errorf("%s with no origin: status %d", pattern, status)
			}
		}
	}
	if after := w.landrail("audit", "--json"); after != before {
		t.Errorf("the journal changed from\n%s\nto\n%s", before, after)
	}

	// The same request is answered when nothing is wrong with it, also through a forwarded port.
	forwarded := own.with(headers{"Host": host + ":9000", "Origin": "http://" + host + ":9000"})
	for _, sent := range []headers{own, forwarded, own.with(headers{"Cookie": "landrail-session=x; " + own["Cookie"]})} {
		if status, _, body := w.send("GET", "/runs/1", sent, nil); status != 200 || !strings.Contains(body, "confidential") {
			t.Errorf("the page's own request with %v: status %d", sent, status)
		}
	}
	if status, _, body := w.send("POST", "/unknown", own, url.Values{"text": {strings.Repeat("x", 1<<20)}}); status != 400 ||
		!strings.Contains(body, "1.0 MiB") {
		t.Errorf("a long form: status %d, %.200s", status, body)
	}
}

func TestALinkWorksOnce(t *testing.T) {
	w := newWorld(t, nil)
	link := w.serve()
	own := w.signIn(link)
	stranger := headers{"Host": own["Host"]}
	for _, path := range []string{linkPath(link), "/enter", "/enter?token=../address.json"} {
		if status, header, _ := w.send("GET", path, stranger, nil); status != 401 || header.Get("Set-Cookie") != "" {
			t.Errorf("%s: status %d, %v", path, status, header)
		}
	}

	w.landrail("run", "change it")
	second := w.json("web", "1")
	if second.Get("serving").Bool() {
		t.Errorf("a second command serves too: %s", second.Raw)
	}
	path := linkPath(second.Get("url").String())
	if _, header, _ := w.send("GET", path, stranger, nil); header.Get("Location") != "/runs/1" {
		t.Errorf("the second command's link leads to %q", header.Get("Location"))
	}
	if code := w.json("web", "7").Get("code").String(); code != "run_not_found" {
		t.Errorf("an unknown run gives %q", code)
	}

	w.stop()
	if conn, err := net.Dial("tcp", "127.0.0.1:"+w.port()); err == nil {
		conn.Close()
		t.Error("the port is open after the command has ended")
	}
	w.serve()
	if status, _, _ := w.send("GET", "/assets/base.js", own, nil); status != 401 {
		t.Errorf("an earlier server's cookie: status %d", status)
	}
}

func TestAScriptFollowsTheLinkAndABrowserIsSentOn(t *testing.T) {
	python := testenv.Program(t, "python3")
	w := newWorld(t, nil)
	link := w.serve()
	browser := headers{"Host": "127.0.0.1:" + w.port(), "Sec-Fetch-Dest": "document", "Sec-Fetch-Site": "none"}
	_, header, _ := w.send("GET", linkPath(link), browser, nil)
	if header.Get("Location") != w.origin+linkPath(link) || header.Get("Set-Cookie") != "" {
		t.Errorf("a browser at the plain address gets %v", header)
	}

	cookie := strings.TrimSpace(w.exits(0, python, "-c", `import sys, urllib.request as u
cookies = u.HTTPCookieProcessor()
assert b"Start the run" in u.build_opener(cookies).open(sys.argv[1]).read()
print(*(c.name + "=" + c.value for c in cookies.cookiejar))`, link))
	private := headers{"Host": strings.TrimPrefix(w.origin, "http://"), "Cookie": cookie}
	if status, _, _ := w.send("GET", "/", private, nil); status != 401 {
		t.Errorf("a script's cookie at the private name: status %d", status)
	}
	if status, header, _ := w.send("GET", linkPath(link), browser, nil); status != 401 || header.Get("Location") != "" {
		t.Errorf("a spent link: status %d, %v", status, header)
	}
}

func TestAnotherUserCannotUseALink(t *testing.T) {
	if runtime.GOOS != "linux" || os.Geteuid() != 0 {
		t.Skip("needs root on Linux, to act as another user")
	}
	curl := testenv.Program(t, "curl")
	w := newWorld(t, nil)
	link := w.serve()
	command := w.command(curl, "--silent", "--include", link)
	command.Dir = "/"
	command.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
	answer, err := command.Output()
	w.check(err)
	if !strings.HasPrefix(string(answer), "HTTP/1.1 403") || strings.Contains(string(answer), "Set-Cookie") {
		t.Errorf("another user is told %.600s", answer)
	}
	w.signIn(link) // it has not been spent
}

func TestAnotherLocalSiteGetsNoCookieAndNoAnswer(t *testing.T) {
	w := newWorld(t, nil)
	p := w.open("/no-such-page")
	var leaked atomic.Value
	site := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if sent := fmt.Sprint(r.Header); strings.Contains(sent, "landrail-") {
			leaked.Store(sent)
		}
		out.Header().Set("Content-Type", "text/html")
		fmt.Fprint(out, "<p>a development server</p>")
	}))
	defer site.Close()
	_, port, _ := net.SplitHostPort(site.Listener.Addr().String())

	for _, host := range []string{"127.0.0.1", "localhost", "candidate.localhost"} {
		p.eval("location.assign(" + quoted("http://"+host+":"+port) + ")")
		p.see("p", "a development server")
		if told := p.eval("document.referrer + document.cookie"); told != "" {
			t.Errorf("%s is told %q", host, told)
		}
		// Even a site that knew the address could not read it, or send the person there.
		if got := p.eval("fetch(" + quoted(w.origin) + `, {credentials: "include"}).then(() => "read", () => "refused")`); got != "refused" {
			t.Errorf("%s has %s the page", host, got)
		}
		p.eval("location.assign(" + quoted(w.origin) + ")")
		p.see("h1", "Another site cannot open this page")
		p.visit("/no-such-page")
		p.see("nav", "Inbox")
	}
	if sent := leaked.Load(); sent != nil {
		t.Errorf("the other site was sent %s", sent)
	}

	// A link that is clicked on another site, as in a terminal in a browser, still signs in.
	p.visit(site.URL)
	p.eval("location.assign(" + quoted(w.json("web").Get("url").String()) + ")")
	p.see("nav", "Inbox")
}

func TestACheckCannotBeGivenThePagesPort(t *testing.T) {
	w := newWorld(t, nil)
	w.serve()
	w.write("repo/.landrail/config.yaml", "checks: [{name: ok, run: cat a.txt}]\nservices: ['127.0.0.1:"+w.port()+"']\n")
	if refusal := w.json("run", "change it"); refusal.Get("code").String() != "invalid_config" ||
		!strings.Contains(refusal.Get("message").String(), "landrail web") {
		t.Errorf("the run gives %s", refusal.Raw)
	}
}
