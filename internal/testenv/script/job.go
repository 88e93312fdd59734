package script

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/creack/pty"
	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/sys/unix"

	"github.com/landrail/landrail/internal/base/proc"
)

// A job is a command that runs beside its script.
type job struct {
	cmd            *exec.Cmd
	terminal       *os.File
	display        *display   // if the terminal was given a size
	stdout, stderr sharedText // a terminal's output is all in stderr
	expected       int        // how much of stderr an expect has consumed
	done           chan struct{}
	err            error
}

type sharedText struct {
	mu   sync.Mutex
	text strings.Builder
}

func (s *sharedText) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.Write(p)
}

func (s *sharedText) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.String()
}

func start(ts *testscript.TestScript, negated bool, args []string) {
	onTerminal, emulated := len(args) > 0 && strings.HasPrefix(args[0], "-tty"), false
	size := &pty.Winsize{Rows: 50, Cols: 200}
	if onTerminal {
		emulated = args[0] != "-tty"
		if emulated {
			_, err := fmt.Sscanf(args[0], "-tty=%dx%d", &size.Cols, &size.Rows)
			ts.Check(err)
		}
		args = args[1:]
	}
	usage(ts, negated || len(args) < 2, "start [-tty[=COLUMNSxROWS]] JOB COMMAND...")
	ts.Check(ts.Exec("env", "-0"))
	env := proc.Env(strings.Split(strings.TrimSuffix(ts.ReadFile("stdout"), "\x00"), "\x00"))
	program, err := env.LookPath(args[1])
	ts.Check(err)
	j := &job{cmd: exec.Command(program, args[2:]...), done: make(chan struct{})}
	j.cmd.Dir, j.cmd.Env = ts.MkAbs("."), env
	if onTerminal {
		j.terminal, err = pty.StartWithSize(j.cmd, size)
	} else {
		j.cmd.Stdout, j.cmd.Stderr = &j.stdout, &j.stderr
		err = j.cmd.Start()
	}
	ts.Check(err)
	var shown io.Writer = &j.stderr
	if emulated {
		j.display = newDisplay(int(size.Cols), int(size.Rows), j.terminal)
		shown = io.MultiWriter(shown, j.display)
	}
	go func() {
		if onTerminal {
			_, _ = io.Copy(shown, j.terminal) // ends with an error, once the command is gone
			defer j.terminal.Close()
		}
		j.err = j.cmd.Wait()
		close(j.done)
	}()
	ts.Defer(func() {
		_ = j.cmd.Process.Kill() // unless it has finished
		<-j.done
	})
	worldOf(ts).jobs[args[0]] = j
}

func jobNamed(ts *testscript.TestScript, name string) *job {
	j := worldOf(ts).jobs[name]
	if j == nil {
		ts.Fatalf("no job %q", name)
	}
	return j
}

func expect(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, negated || len(args) != 2, "expect JOB REGEXP")
	j, pattern := jobNamed(ts, args[0]), regexp.MustCompile("(?m)"+args[1])
	for start := time.Now(); ; time.Sleep(20 * time.Millisecond) {
		over := time.Since(start) > waitLimit
		select {
		case <-j.done:
			over = true
		default:
		}
		text := ansi.Strip(j.stderr.String())[j.expected:]
		if match := pattern.FindStringIndex(text); match != nil {
			j.expected += match[1]
			return
		}
		if over {
			ts.Fatalf("no match in:\n%s", text)
		}
	}
}

func send(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, negated || len(args) != 2, "send JOB KEYS")
	keys, err := strconv.Unquote(`"` + args[1] + `"`)
	ts.Check(err)
	_, err = jobNamed(ts, args[0]).terminal.WriteString(keys)
	ts.Check(err)
}

func sendSignal(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, negated || len(args) != 2, "signal JOB INT|TERM|KILL")
	ts.Check(jobNamed(ts, args[0]).cmd.Process.Signal(unix.SignalNum("SIG" + args[1])))
}

func finish(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, negated || len(args) != 2, "finish JOB STATUS")
	j := jobNamed(ts, args[0])
	select {
	case <-j.done:
	case <-time.After(waitLimit):
		ts.Fatalf("still running:\n%s", j.stderr.String())
	}
	fmt.Fprint(ts.Stdout(), j.stdout.String())
	fmt.Fprint(ts.Stderr(), j.stderr.String())
	requireStatus(ts, args[1], j.err)
}
