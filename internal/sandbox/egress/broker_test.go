package egress

import (
	"bufio"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/base/redact"
)

const key = "sk-fake/0123456789+abcdef"

// brokerFor serves a broker whose upstream is handler, below /v1.
func brokerFor(t *testing.T, handler http.HandlerFunc) (address string) {
	t.Helper()
	upstream := mock(t, handler)
	g := (&world{routes: map[string]string{"localhost:81": upstream}}).gateway(t, Config{
		Broker: &Broker{Upstream: "http://localhost:81/v1", Header: "Authorization", Scheme: "Bearer", Key: key + "\r\n"},
	})
	if g.BaseURL() != "http://127.0.0.1:61874/v1" {
		t.Errorf("base URL %s", g.BaseURL())
	}
	address, _ = serve(t, g.Ports()[1])
	return address
}

func TestTheBrokerSwapsCredentials(t *testing.T) {
	t.Parallel()
	broker := brokerFor(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Fprintln(w, r.Header.Get("Authorization") == "Bearer "+key, r.Host, r.RequestURI, string(body), r.Header)
	})
	got := readAll(t, send(t, broker, request("POST /v1/messages?key=mine&beta=true",
		"Authorization: Bearer mine\r\nX-Api-Key: mine\r\nCookie: a=mine\r\nProxy-Authorization: mine\r\n"+
			"X-Forwarded-Host: mine\r\nConnection: Authorization\r\nVendor-Version: kept\r\nContent-Length: 4\r\n")+"body"))
	if !strings.Contains(got, "true localhost:81 /v1/messages?beta=true body") || !strings.Contains(got, "kept") || strings.Contains(got, "mine") {
		t.Error(got)
	}
}

func TestTheKeyCannotBeSteered(t *testing.T) {
	t.Parallel()
	var calls atomic.Int32
	broker := brokerFor(t, func(w http.ResponseWriter, r *http.Request) {
		calls.Add(1)
		if r.URL.Path == "/v1/moved" {
			http.Redirect(w, r, "/v1/followed", http.StatusTemporaryRedirect)
			return
		}
		hello(w, r)
	})
	for _, line := range []string{
		"GET /admin", "GET /v1x", "GET /v1/../admin", "GET /v1/%2e%2e/admin", "GET /v1/..%2fadmin", "GET /v1/%252e%252e/admin",
		"GET /v1/..;/admin", `GET /v1/..\admin`, "GET //other.test/v1/x", "GET http:other.test", "TRACE /v1/x", "CONNECT other.test:443",
	} {
		method, target, _ := strings.Cut(line, " ")
		if status, body := ask(t, broker, method, target); status != http.StatusForbidden || calls.Load() != 0 {
			t.Errorf("%s: %d %q", line, status, body)
		}
	}
	if _, body := ask(t, broker, "GET", "http://other.test/v1/x"); body != "hello localhost:81/v1/x" {
		t.Errorf("an absolute URL gave %q", body)
	}
	if status, _ := ask(t, broker, "GET", "/v1/moved"); status != http.StatusTemporaryRedirect || calls.Load() != 2 {
		t.Errorf("a redirect gave %d after %d calls", status, calls.Load())
	}
}

func TestTheKeyNeverComesBack(t *testing.T) {
	t.Parallel()
	for name, echo := range map[string]http.HandlerFunc{
		"error": func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "bad key "+key, http.StatusUnauthorized) },
		"split": func(w http.ResponseWriter, _ *http.Request) {
			for _, c := range key {
				fmt.Fprintf(w, "%c", c)
				w.(http.Flusher).Flush()
			}
		},
		"header": func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Location", "/?k="+url.QueryEscape(key)) },
		"interim": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Link", key)
			w.WriteHeader(http.StatusEarlyHints)
		},
		"trailer": func(w http.ResponseWriter, _ *http.Request) {
			w.(http.Flusher).Flush()
			w.Header().Set(http.TrailerPrefix+"Echo", key)
		},
		"gzip": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Encoding", "gzip")
			packed := gzip.NewWriter(w)
			fmt.Fprint(packed, key)
			packed.Close()
		},
		"not http": func(w http.ResponseWriter, _ *http.Request) {
			conn, _, _ := http.NewResponseController(w).Hijack()
			fmt.Fprint(conn, key+"\r\n\r\n")
			conn.Close()
		},
	} {
		got := readAll(t, send(t, brokerFor(t, echo), request("GET /v1/x", "Accept-Encoding: gzip, br\r\n")))
		if strings.Contains(got, "0123456789") || !strings.Contains(got, redact.Mask) {
			t.Errorf("%s: %q", name, got)
		}
	}
}

func TestAnAnswerThatCannotBeSearchedIsRefused(t *testing.T) {
	t.Parallel()
	broker := brokerFor(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "br")
		fmt.Fprint(w, "packed")
	})
	if status, body := ask(t, broker, "GET", "/v1/x"); status != http.StatusBadGateway || strings.Contains(body, "packed") {
		t.Error(status, body)
	}
}

func TestTheBrokerStreams(t *testing.T) {
	t.Parallel()
	broker := brokerFor(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, "data: {}\n\n")
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	})
	response, err := http.ReadResponse(bufio.NewReader(send(t, broker, request("GET /v1/x", ""))), nil) //nolint:bodyclose // it never ends; send closes the connection
	if err != nil {
		t.Fatal(err)
	}
	event := make([]byte, len("data: {}\n\n"))
	if _, err := io.ReadFull(response.Body, event); err != nil || string(event) != "data: {}\n\n" {
		t.Errorf("%q, %v", event, err)
	}
}

func TestTheBrokerUsesTheUsersProxyAndAuthorities(t *testing.T) {
	t.Parallel()
	upstream, ca := tlsMock(t, func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Header.Get("X-Api-Key") == key) })
	for setting, want := range map[string]string{
		"SSL_CERT_FILE=" + ca: "true", "NODE_EXTRA_CA_CERTS=" + ca: "true", "SSL_CERT_DIR=" + filepath.Dir(ca): "true",
		"UNRELATED=" + ca: "certificate",
	} {
		g := (&world{routes: map[string]string{"proxy.test:3128": mock(t, companyProxy(upstream))}}).gateway(t, Config{
			Host:   proc.Env{"HTTPS_PROXY=http://user:p%40ss@proxy.test:3128", setting},
			Broker: &Broker{Upstream: "https://example.com", Header: "x-api-key", Key: key},
		})
		broker, _ := serve(t, g.Ports()[1])
		if _, body := ask(t, broker, "GET", "/x"); !strings.Contains(body, want) {
			t.Errorf("%s: %q", setting, body)
		}
	}
}

func TestUnsafeBrokersAreRefused(t *testing.T) {
	t.Parallel()
	for _, b := range []Broker{
		{Upstream: "http://example.com", Header: "k", Key: key},
		{Upstream: "http://10.0.0.5:8080", Header: "k", Key: key},
		{Upstream: "http://localhost.example.com", Header: "k", Key: key},
		{Upstream: "example.com", Header: "k", Key: key},
		{Upstream: "https://me:" + url.QueryEscape(key) + "@example.com", Header: "k", Key: key},
		{Upstream: "https://example.com?k=" + key, Header: "k", Key: key},
		{Upstream: "https://example.com", Header: "a b", Key: key},
		{Upstream: "https://example.com", Header: "k"},
		{Upstream: "https://example.com", Header: "k", Key: key + "\nX: y"},
	} {
		if _, err := New(Config{Broker: &b}); err == nil || fault.From(err).Code.Exit() != fault.ExitUsage || strings.Contains(err.Error(), "0123456789") {
			t.Errorf("%+v: %v", b, err)
		}
	}
}
