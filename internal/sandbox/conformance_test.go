package sandbox_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/sandbox"
	"github.com/landrail/landrail/internal/testenv"
	"github.com/landrail/landrail/internal/testenv/sandboxtest"
	"github.com/landrail/landrail/internal/testenv/staticagent"
)

// backends are all held to the tests that call conform.
var backends = []string{"native", "bwrap", "bwrap-overlays"}

// hostOf returns the environment in which Select finds that back end. The
// system's bwrap has no overlays on Debian 12 and Ubuntu 24.04.
func hostOf(t testing.TB, name string) proc.Env {
	switch name {
	case "bwrap":
		testenv.Program(t, "bwrap")
	case "bwrap-overlays":
		return proc.Env{"PATH=" + filepath.Dir(testenv.Recent(t, "bwrap"))}
	}
	return proc.Env{"PATH=" + testenv.SystemPath}
}

// testTimeout turns a hang into a failure. It is shorter than a heartbeat's life.
const testTimeout = 40 * time.Second

// A world is a user's machine: a home with a repository in it, our state with a
// private copy, and a spec that shows that copy at the repository's path.
type world struct {
	*testing.T
	backend                      sandbox.Backend
	dir, home, repo, state, work string
	agent                        string
	host                         proc.Env
	spec                         sandbox.Spec
}

// conformUnconfined is for what holds under `none` too.
func conformUnconfined(t *testing.T, test func(w *world)) { conform(t, test, sandbox.None) }

func conform(t *testing.T, test func(w *world), more ...string) {
	t.Parallel()
	for _, name := range slices.Concat(backends, more) {
		t.Run(name, func(t *testing.T) { test(newWorld(t, name)) })
	}
}

func newWorld(t *testing.T, name string) *world {
	sandboxtest.Backend(t)
	host := hostOf(t, name)
	backend, err := sandbox.Select(strings.TrimSuffix(name, "-overlays"), host)
	if err != nil {
		t.Fatal(err)
	}
	dir, err := os.MkdirTemp("", "world") // t.TempDir is too long for a socket's path
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = privatefs.RemoveAll(dir) })
	w := &world{T: t, backend: backend, host: host, dir: dir, agent: staticagent.Path(t)}
	// Each of these characters means something in a mount option.
	w.home = w.mkdir(dir, `a, b:c\ =é`)
	w.repo, w.state = w.mkdir(w.home, "repo"), w.mkdir(w.home, "state")
	w.work = w.mkdir(w.state, "work")
	w.spec = sandbox.Spec{
		Dir:     w.repo,
		Env:     proc.Env{"HOME=" + w.home, "PATH=" + testenv.SystemPath},
		Mounts:  []sandbox.Mount{{Source: w.work, Target: w.repo, Access: sandbox.Writable}, {Source: w.agent}},
		Scratch: filepath.Join(w.state, "scratch"),
	}
	return w
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) mkdir(parts ...string) string {
	path := filepath.Join(parts...)
	w.must(os.MkdirAll(path, 0o755))
	return path
}

// file creates a file whose content is its own name.
func (w *world) file(parts ...string) string {
	path := filepath.Join(parts...)
	w.mkdir(filepath.Dir(path))
	w.must(os.WriteFile(path, []byte(filepath.Base(path)+"\n"), 0o644))
	return path
}

func (w *world) link(text string, parts ...string) string {
	path := filepath.Join(parts...)
	w.mkdir(filepath.Dir(path))
	w.must(os.Symlink(text, path))
	return path
}

func (w *world) mount(mounts ...sandbox.Mount) { w.spec.Mounts = append(w.spec.Mounts, mounts...) }

// run returns the status and the output of both streams, unless the spec has its own.
func (w *world) run(ctx context.Context, args ...string) (int, string, error) {
	ctx, cancel := context.WithTimeout(ctx, testTimeout)
	defer cancel()
	var out strings.Builder
	spec := w.spec
	if spec.Args = args; spec.Stdout == nil {
		spec.Stdout, spec.Stderr = &out, &out
	}
	status, err := w.backend.Run(ctx, spec)
	return status, out.String(), err
}

// output runs a program that must succeed.
func (w *world) output(args ...string) string {
	w.Helper()
	status, out, err := w.run(w.Context(), args...)
	if status != 0 || err != nil {
		w.Fatalf("%q: status %d, %v\n%s", args, status, err, out)
	}
	return out
}

func (w *world) sh(script string, args ...string) string {
	w.Helper()
	return w.output(append([]string{"sh", "-ec", script, "sh"}, args...)...)
}

// allowed and denied have the static program try verb on each operand.
func (w *world) allowed(verb string, operands ...string) {
	w.Helper()
	w.attempt("allowed", verb, operands)
}

func (w *world) denied(verb string, operands ...string) {
	w.Helper()
	w.attempt("denied", verb, operands)
}

func (w *world) attempt(want, verb string, operands []string) {
	w.Helper()
	args := []string{w.agent}
	for _, operand := range operands {
		args = append(args, verb, operand)
	}
	out := w.output(args...)
	for _, operand := range operands {
		if line := verb + " " + operand + ": " + want; !strings.Contains(out, line) {
			w.Errorf("want %q in:\n%s", line, out)
		}
	}
}

// refused checks that no sandbox is built, for the given reason.
func (w *world) refused(reason string) {
	w.Helper()
	_, out, err := w.run(w.Context(), w.agent, "say", "started")
	if !fault.Is(err, fault.SandboxUnavailable) || !strings.Contains(err.Error(), reason) || fault.From(err).Next == "" || out != "" {
		w.Errorf("got %v and output %q, want a refusal with %q", err, out, reason)
	}
}

func (w *world) equal(got, want any) {
	w.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		w.Errorf("(-want +got)\n%s", diff)
	}
}

// holds checks the names in a host folder.
func (w *world) holds(dir string, want ...string) {
	w.Helper()
	entries, err := os.ReadDir(dir)
	w.must(err)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	if !slices.Equal(names, want) {
		w.Errorf("%s holds %q, want %q", dir, names, want)
	}
}

func (w *world) content(parts ...string) string {
	w.Helper()
	data, err := os.ReadFile(filepath.Join(parts...))
	w.must(err)
	return string(data)
}

func (w *world) await(what string, done func() bool) {
	w.Helper()
	for start := time.Now(); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Since(start) > testTimeout {
			w.Fatalf("gave up waiting for %s", what)
		}
	}
}

// An errand is one Run for a parent process of its own to make.
type errand struct {
	Backend     string
	Host        proc.Env
	Args        []string
	Dir         string
	Env         proc.Env
	Mounts      []sandbox.Mount
	Scratch     string
	DeniedCalls []uint32

	NoHostSockets bool
}

const errandVariable = "LANDRAIL_TEST_ERRAND"

// parent returns the command for a process that runs args in the sandbox, and
// prints their output or its own error.
func (w *world) parent(deniedCalls []uint32, args ...string) proc.Command {
	self, err := os.Executable()
	w.must(err)
	encoded, err := json.Marshal(errand{w.backend.Name(), w.host, args, w.spec.Dir, w.spec.Env, w.spec.Mounts, w.spec.Scratch, deniedCalls, w.spec.NoHostSockets})
	w.must(err)
	return proc.Command{Args: []string{self}, Env: proc.Env{errandVariable + "=" + string(encoded), "GORACE=atexit_sleep_ms=0"}}
}

func TestMain(m *testing.M) {
	encoded := os.Getenv(errandVariable)
	if encoded == "" {
		m.Run()
		return
	}
	if err := runErrand(encoded); err != nil {
		failure := fault.From(err)
		fmt.Printf("%s: %s\nnext: %s\n", failure.Code, failure.Message, failure.Next)
	}
}

func runErrand(encoded string) error {
	var e errand
	if err := json.Unmarshal([]byte(encoded), &e); err != nil {
		return err
	}
	if err := denyCalls(e.DeniedCalls); err != nil {
		return err
	}
	backend, err := sandbox.Select(e.Backend, e.Host)
	if err != nil {
		return err
	}
	_, err = backend.Run(context.Background(), sandbox.Spec{
		Args: e.Args, Dir: e.Dir, Env: e.Env, Mounts: e.Mounts, Scratch: e.Scratch, Stdout: os.Stdout, Stderr: os.Stdout,
		NoHostSockets: e.NoHostSockets,
	})
	return err
}
