package web

import (
	"bufio"
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/testenv"
	"github.com/landrail/landrail/internal/testenv/sandboxtest"
	"github.com/landrail/landrail/internal/testenv/script"
)

// waitLimit is how long a test waits for something that should happen at once, on a busy machine.
const waitLimit = 90 * time.Second

// files maps paths below a world's folder to their content.
type files map[string]string

// A world is a scratch home with a repository, and the scripted agents impl and rev of e2e/README.md.
type world struct {
	t *testing.T
	// dir holds repo, agents, home and landrail.
	dir, repo string
	env       proc.Env
	program   string
	server    *exec.Cmd
	// origin is the server's address, such as http://landrail-x.localhost:4000, once it has been started.
	origin string
	// profile is the first tab, whose cookies the other tabs share.
	profile context.Context
}

// newWorld commits what is under repo/, and vets the agents. By default the repository holds a.txt, impl writes "two"
// to it and rev passes that. config.yaml is appended to the user's configuration, straight after the last agent.
func newWorld(t *testing.T, given files) *world {
	t.Helper()
	testenv.Slow(t)
	testenv.Program(t, "git")
	sandboxtest.Backend(t)
	dir := proc.Resolved(t.TempDir())
	w := &world{t: t, dir: dir, repo: filepath.Join(dir, "repo"), program: testenv.Program(t, "landrail")}
	home := filepath.Join(dir, "home")
	w.env = proc.Env{
		"HOME=" + home, "LANDRAIL_HOME=" + filepath.Join(dir, "landrail"), "LANG=C.UTF-8", "GIT_CONFIG_NOSYSTEM=1",
		"PATH=" + filepath.Join(dir, "bin") + ":" + filepath.Dir(w.program) + ":" + testenv.SystemPath, "WORK=" + dir,
	}
	t.Cleanup(func() {
		w.stop()
		script.EndDetached(home)
		_ = privatefs.RemoveAll(dir) // it holds read-only folders, and the testing package reports what is left
	})
	all := files{
		"home/.gitconfig": "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n",
		"repo/a.txt":      "one\n",
		"agents/wrapper":  script.AgentWrapper,
		"agents/impl.sh":  "echo two >a.txt; echo changed a.txt\n",
		"agents/rev.sh":   "pass\n",
	}
	maps.Copy(all, given)
	for path, content := range all {
		w.write(path, content)
	}
	w.configure(given["config.yaml"])
	w.sh("git init -q && git add -A && git commit -qm base")
	w.landrail("agents", "vet", "impl", "--yes")
	w.landrail("agents", "vet", "rev", "--yes")
	return w
}

// profiles returns the configuration's entries for these scripted agents.
func (w *world) profiles(names ...string) string {
	var entries strings.Builder
	for _, name := range names {
		fmt.Fprintf(&entries,
			"  %[1]s: {adapter: command, vendor: %[1]s, command: [/bin/sh, %[2]s/wrapper, %[1]s], read: [%[2]s]}\n",
			name, filepath.Join(w.dir, "agents"))
	}
	return entries.String()
}

func (w *world) configure(rest string) {
	config := "agents:\n" + w.profiles("impl", "rev") + rest
	if !strings.Contains(rest, "roles:") {
		config += "\nroles: {implementer: [impl], reviewer: [rev]}\n"
	}
	w.check(privatefs.Dir(filepath.Join(w.dir, "landrail")))
	w.check(privatefs.WriteFile(filepath.Join(w.dir, "landrail", "config.yaml"), []byte(config)))
}

func (w *world) check(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

// write writes a file below the world's folder, such as agents/impl.sh.
func (w *world) write(path, content string) {
	w.t.Helper()
	path = filepath.Join(w.dir, path)
	w.check(os.MkdirAll(filepath.Dir(path), 0o755))
	w.check(os.WriteFile(path, []byte(content), 0o644))
}

func (w *world) command(program string, args ...string) *exec.Cmd {
	command := exec.Command(program, args...)
	command.Dir, command.Env = w.repo, w.env
	return command
}

// exits runs a program in the repository, requires its exit status, and returns its stdout.
func (w *world) exits(status int, program string, args ...string) string {
	w.t.Helper()
	var stderr strings.Builder
	command := w.command(program, args...)
	command.Stderr = &stderr
	stdout, err := command.Output()
	if command.ProcessState.ExitCode() != status {
		w.t.Fatalf("%s %q: %v, want exit status %d\n%s%s", program, args, err, status, stdout, &stderr)
	}
	return string(stdout)
}

// landrail runs a command that must succeed.
func (w *world) landrail(args ...string) string {
	w.t.Helper()
	return w.exits(0, w.program, args...)
}

// sh runs a line of shell that must succeed.
func (w *world) sh(line string) string {
	w.t.Helper()
	return w.exits(0, "/bin/sh", "-c", line)
}

// json runs a command with --json, whatever its exit status.
func (w *world) json(args ...string) gjson.Result {
	w.t.Helper()
	stdout, err := w.command(w.program, append([]string{"--json"}, args...)...).Output()
	if !gjson.ValidBytes(stdout) {
		w.t.Fatalf("landrail %q printed no JSON: %v\n%s", args, err, stdout)
	}
	return gjson.ParseBytes(stdout)
}

// awaitStatus waits until a run has a status.
func (w *world) awaitStatus(id, status string) {
	w.t.Helper()
	var report gjson.Result
	for start := time.Now(); time.Since(start) < waitLimit; time.Sleep(150 * time.Millisecond) {
		if report = w.json("status", id); report.Get("state").String() == status {
			return
		}
	}
	w.t.Fatalf("run %s did not become %s:\n%s", id, status, report.Raw)
}

// serve starts `landrail web`, and returns its link.
func (w *world) serve() string {
	w.t.Helper()
	w.server = w.command(w.program, "web", "--json")
	w.server.Stderr = os.Stderr
	stdout, err := w.server.StdoutPipe()
	w.check(err)
	w.check(w.server.Start())
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	link := gjson.Get(line, "url").String()
	if link == "" {
		w.t.Fatalf("landrail web printed no link on its first line: %q", line)
	}
	stored, err := os.ReadFile(filepath.Join(w.dir, "landrail", "web", "address.json"))
	w.check(err)
	w.origin = "http://" + gjson.GetBytes(stored, "host").String() + ":" + gjson.GetBytes(stored, "port").String()
	return link
}

// linkPath returns a link without its origin.
func linkPath(link string) string {
	_, query, _ := strings.Cut(link, "/enter")
	return "/enter" + query
}

// stop interrupts the server, which must end cleanly.
func (w *world) stop() {
	w.t.Helper()
	server := w.server
	if server == nil {
		return
	}
	w.server = nil
	_ = server.Process.Signal(syscall.SIGINT) // Wait reports a server that has already ended
	defer time.AfterFunc(waitLimit, func() { _ = server.Process.Kill() }).Stop()
	if err := server.Wait(); err != nil {
		w.t.Errorf("landrail web did not stop cleanly: %v", err)
	}
}

// restart stops the server if it is running, starts it again, and opens its link in a new tab as the command would.
func (w *world) restart() {
	w.t.Helper()
	w.stop()
	w.newTab().visit(w.serve())
}

// open shows a path in a new tab. The first call starts the server and signs in.
func (w *world) open(path string) *tab {
	w.t.Helper()
	first := w.profile == nil
	page := w.newTab()
	if w.server == nil {
		page.visit(w.serve())
	} else if first {
		page.visit(w.json("web").Get("url").String())
	}
	page.visit(w.origin + path)
	return page
}
