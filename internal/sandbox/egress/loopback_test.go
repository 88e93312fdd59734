package egress

import (
	"bytes"
	"path/filepath"
	"strings"
	"testing"

	"github.com/landrail/landrail/internal/sandbox"
	"github.com/landrail/landrail/internal/testenv"
	"github.com/landrail/landrail/internal/testenv/sandboxtest"
)

// ownClient serves on every address, and asks for each spelling with Python and with curl.
const ownClient = `
import http.server, socket, subprocess, sys, threading, urllib.request
class Server(http.server.ThreadingHTTPServer):
    address_family = socket.AF_INET6
class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self): self.send_response(204); self.end_headers()
    def log_message(*_): pass
server = Server(("::", 0), Handler)
threading.Thread(target=server.serve_forever, daemon=True).start()
for host in ["127.0.0.1", "127.8.9.10", "0.0.0.0", "[::1]", "[::]", "localhost", "app.localhost", socket.gethostname()]:
    url = "http://%s:%d/" % (host, server.server_address[1])
    assert urllib.request.urlopen(url).status == 204, url
    subprocess.run(["curl", "-fsSg", url], check=True)
try: socket.getaddrinfo("other.test", 80)
except socket.gaierror: print("reached")
try: urllib.request.urlopen("http://%s/" % sys.argv[1])
except urllib.error.HTTPError as refusal: print(refusal.status)
`

func TestAProgramReachesItsOwnServerByEverySpelling(t *testing.T) {
	t.Parallel()
	backend, env := sandboxtest.Backend(t), testenv.Env(t)
	for _, program := range []string{"python3", "curl"} {
		if _, err := env.LookPath(program); err != nil {
			testenv.Missing(t, "the system's "+program)
		}
	}
	g := (&world{}).gateway(t, Config{})
	// This server is the test's, on the host, and the spelling sends the client to the proxy.
	outside := strings.Replace(mock(t, hello), "127.0.0.1", "[::ffff:127.0.0.1]", 1)
	var out bytes.Buffer
	status, err := backend.Run(t.Context(), sandbox.Spec{
		Args: []string{"python3", "-c", ownClient, outside}, Dir: "/", Env: env.With(g.Env()...),
		Scratch: filepath.Join(t.TempDir(), "scratch"), Ports: g.Ports(), Stdout: &out, Stderr: &out,
	})
	if status != 0 || err != nil || out.String() != "reached\n403\n" || len(g.Denied()) != 1 {
		t.Errorf("status %d, %v, denied %q\n%s", status, err, g.Denied(), &out)
	}
}
