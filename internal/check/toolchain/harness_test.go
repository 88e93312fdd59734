package toolchain

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/sandbox"
	"github.com/landrail/landrail/internal/testenv"
	"github.com/landrail/landrail/internal/testenv/sandboxtest"
)

// secret marks what must not be readable inside.
const secret = "fake-secret-0123456789"

// files maps slash paths to contents. "-> x" makes a symlink, "#!" a script.
type files map[string]string

// A machine is a scratch home folder with a repository in it.
type machine struct {
	*testing.T
	dir, home, root string
	host            proc.Env
	caches          Caches
}

func newMachine(t *testing.T) *machine {
	t.Parallel()
	dir := resolved(t.TempDir())
	t.Cleanup(func() { _ = privatefs.RemoveAll(dir) }) // Go's module cache is read-only
	m := &machine{T: t, dir: dir, home: dir + "/home", root: dir + "/home/work/repo", caches: Caches{dir + "/repo-caches", dir + "/slot"}}
	m.host = proc.Env{"HOME=" + m.home, "PATH=" + testenv.SystemPath}
	m.write(m.root, files{"README": ""})
	return m
}

// expand replaces ~ with the home folder.
func (m *machine) expand(text string) string { return strings.ReplaceAll(text, "~", m.home) }

func (m *machine) write(dir string, all files) {
	m.Helper()
	for name, content := range all {
		path := filepath.Join(dir, name)
		m.must(os.MkdirAll(filepath.Dir(path), 0o755))
		if target, isLink := strings.CutPrefix(content, "-> "); isLink {
			m.must(os.Symlink(m.expand(target), path))
		} else if strings.HasPrefix(content, "#!") {
			m.must(os.WriteFile(path, []byte(m.expand(content)+"\n"), 0o755))
		} else {
			m.must(os.WriteFile(path, []byte(content), 0o644))
		}
	}
}

func (m *machine) must(err error) {
	m.Helper()
	if err != nil {
		m.Fatal(err)
	}
}

func (m *machine) prependPath(dirs ...string) {
	m.host = m.host.With("PATH=" + m.expand(strings.Join(dirs, ":")) + ":" + m.host.Get("PATH"))
}

// install puts a real toolchain on PATH.
func (m *machine) install(program string) {
	m.prependPath(filepath.Dir(testenv.Program(m, program)))
}

// shell runs a command of the test's own on the host.
func (m *machine) shell(dir, script string) string {
	m.Helper()
	out, err := proc.Output(m.Context(), proc.Command{Args: []string{"/bin/sh", "-ec", script}, Dir: dir, Env: m.host})
	m.must(err)
	return strings.TrimSpace(string(out))
}

func (m *machine) discover() *Set {
	m.Helper()
	set, err := Discover(m.Context(), m.host, m.root)
	m.must(err)
	return set
}

func (m *machine) provide(use Use) Provision {
	m.Helper()
	p, err := m.discover().Provide(use, m.caches)
	m.must(err)
	return p
}

// try runs script in the sandbox, on a throwaway layer over the repository.
func (m *machine) try(p Provision, script string) (status int, output string) {
	m.Helper()
	ctx, cancel := context.WithTimeout(m.Context(), 5*time.Minute)
	defer cancel()
	var out bytes.Buffer
	status, err := sandboxtest.Backend(m).Run(ctx, sandbox.Spec{
		Args: []string{"/bin/sh", "-ec", "exec 2>&1\n" + script}, Dir: m.root, Env: p.Env, Hide: p.Hide,
		Mounts:  append(slices.Clone(p.Mounts), sandbox.Mount{Source: m.root, Access: sandbox.Throwaway}),
		Scratch: m.dir + "/scratch", Stdout: &out,
	})
	m.must(err)
	return status, strings.TrimSpace(out.String())
}

func (m *machine) run(p Provision, script string) string {
	m.Helper()
	status, output := m.try(p, script)
	if status != 0 {
		m.Fatalf("%s: status %d\n%s", script, status, output)
	}
	return output
}

func (m *machine) expect(p Provision, script, want string) {
	m.Helper()
	if got := m.run(p, script); !strings.Contains(got, m.expand(want)) {
		m.Errorf("%s: want %q in\n%s", script, want, got)
	}
}

// expectNoSecret searches all that the sandbox shows of the machine.
func (m *machine) expectNoSecret(p Provision) {
	m.Helper()
	if found := m.run(p, "{ grep -rl "+secret+" "+m.dir+"; env | grep "+secret+"; } || true"); found != "" {
		m.Errorf("readable inside:\n%s", found)
	}
}

// checks returns the commands that are detected at the root, one to a line.
func (m *machine) checks() string {
	return strings.Join(commands(Detect(os.DirFS(m.root), ".", OnPath(m.host))), "\n")
}
