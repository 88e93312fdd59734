package egress

import (
	"bytes"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/landrail/landrail/internal/sandbox"
	"github.com/landrail/landrail/internal/testenv"
	"github.com/landrail/landrail/internal/testenv/sandboxtest"
)

// client prints the status and the body of each URL, as an ordinary program
// that follows the proxy variables gets them.
const client = `
import sys, urllib.error, urllib.request
for url in sys.argv[1:]:
    try:
        answer = urllib.request.urlopen(url)
    except urllib.error.HTTPError as refusal:
        answer = refusal
    except OSError:
        print("no connection")
        continue
    print(answer.status, answer.read().decode().strip())
`

func TestFromInsideTheSandbox(t *testing.T) {
	t.Parallel()
	backend := sandboxtest.Backend(t)
	env := testenv.Env(t)
	if _, err := env.LookPath("python3"); err != nil {
		testenv.Missing(t, "the system's python3")
	}
	origin, listed, unlisted := mock(t, hello), mock(t, hello), mock(t, hello)
	secure, ca := tlsMock(t, hello)
	upstream := mock(t, func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Header.Get("X-Api-Key") == key) })
	g := (&world{
		names:  map[string][]string{"example.com": {"203.0.113.7"}},
		routes: map[string]string{"203.0.113.7:80": origin, "203.0.113.7:443": secure, upstream: upstream},
	}).gateway(t, Config{Hosts: []string{"example.com", listed}, Broker: &Broker{Upstream: "http://" + upstream, Header: "x-api-key", Key: key}})

	cases := [][2]string{
		{"http://example.com/a", "200 hello example.com/a"},
		{"https://example.com/b", "200 hello example.com/b"},
		{"http://other.test/", "403 landrail: the sandbox may not reach other.test:80"},
		{"http://" + listed, "200 hello " + listed},
		{"http://" + unlisted, "no connection"},
		{g.BaseURL(), "200 true"},
	}
	var out bytes.Buffer
	spec := sandbox.Spec{
		Args: []string{"python3", "-c", client}, Dir: "/", Env: env.With(g.Env()...).With("SSL_CERT_FILE=" + ca),
		Mounts: []sandbox.Mount{{Source: ca}}, Scratch: filepath.Join(t.TempDir(), "scratch"), Ports: g.Ports(), Stdout: &out, Stderr: &out,
	}
	for _, c := range cases {
		spec.Args = append(spec.Args, c[0])
	}
	status, err := backend.Run(t.Context(), spec)
	lines := strings.Split(strings.TrimSpace(out.String()), "\n")
	if status != 0 || err != nil || len(lines) != len(cases) {
		t.Fatalf("status %d, %v\n%s", status, err, &out)
	}
	for i, c := range cases {
		if !strings.HasPrefix(lines[i], c[1]) {
			t.Errorf("%s: %s", c[0], lines[i])
		}
	}
}
