package sandbox_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"testing/iotest"
	"time"

	"github.com/landrail/landrail/internal/base/proc"
)

func (w *world) background(ctx context.Context, args ...string) <-chan error {
	done := make(chan error, 1)
	go func() {
		_, _, err := w.run(ctx, args...)
		done <- err
	}()
	return done
}

// beats counts what the heartbeat writer has written to "beat" in the repository.
func (w *world) beats() int {
	data, _ := os.ReadFile(filepath.Join(w.work, "beat"))
	return len(data)
}

func (w *world) awaitBeat() { w.await("a heartbeat", func() bool { return w.beats() > 0 }) }

// still reports whether the heart stays silent for the time of 20 beats.
func (w *world) still() bool {
	before := w.beats()
	time.Sleep(200 * time.Millisecond)
	return before > 0 && w.beats() == before
}

func TestDetachedProcessDiesWithTheProgram(t *testing.T) {
	conformUnconfined(t, func(w *world) {
		w.allowed("heartbeat", "beat") // which also holds the output open
		w.equal(w.still(), true)
	})
}

func TestDetachedProcessDiesOnCancel(t *testing.T) {
	conformUnconfined(t, func(w *world) {
		ctx, stop := context.WithCancel(w.Context())
		done := w.background(ctx, "sh", "-c", `trap '' TERM; while :; do echo >>beat; sleep 0.01; done & "$0" heartbeat beat sleep 1m`, w.agent)
		w.awaitBeat()
		stop()
		w.equal(errors.Is(<-done, context.Canceled), true)
		w.equal(w.still(), true)
		w.holds(w.spec.Scratch)
	})
}

func TestDetachedProcessDiesWithUs(t *testing.T) {
	conformUnconfined(t, func(w *world) {
		// A program that printed would die of its broken pipe, whatever the sandbox did.
		parent := w.parent(nil, "sh", "-c", `exec "$0" heartbeat beat sleep 1m >/dev/null`, w.agent)
		parent.Foreground = true // so that proc.Run signals no group afterwards
		parent.Started = func(pid int) {
			w.awaitBeat()
			w.must(syscall.Kill(pid, syscall.SIGKILL))
		}
		w.equal(proc.ExitCode(proc.Run(w.Context(), parent)), 137)
		w.await("the heartbeat to end", w.still)
		w.holds(w.work, "beat")
	})
}

func TestCancelWarnsEveryProcess(t *testing.T) {
	conformUnconfined(t, func(w *world) {
		ctx, stop := context.WithCancel(w.Context())
		// The wrapper dies at once; the worker, in another session, takes a moment.
		const worker = `trap 'sleep 0.05; : >saved; exit' TERM; echo >beat; while :; do sleep 1 & wait; done`
		done := w.background(ctx, "sh", "-c", `setsid sh -c "$0" & wait`, worker)
		w.awaitBeat()
		stop()
		w.equal(errors.Is(<-done, context.Canceled), true)
		w.holds(w.work, "beat", "saved")
	})
}

func TestCancelledBeforeStart(t *testing.T) {
	conformUnconfined(t, func(w *world) {
		ctx, stop := context.WithCancel(w.Context())
		stop()
		w.equal(errors.Is(<-w.background(ctx, w.agent, "write", "started"), context.Canceled), true)
		w.holds(w.work)
	})
}

func TestOrphansAreReaped(t *testing.T) {
	conformUnconfined(t, func(w *world) {
		w.sh(`orphan=$(sh -c 'sleep 0.05 & echo $!'); while test -e /proc/$orphan; do sleep 0.01; done`)
	})
}

func TestStatus(t *testing.T) {
	conformUnconfined(t, func(w *world) {
		w.file(w.work, "text")
		w.must(os.WriteFile(filepath.Join(w.work, "local"), []byte("#!/bin/sh\nexit 5\n"), 0o755))
		w.spec.Env = w.spec.Env.With("PATH=.::" + w.spec.Env.Get("PATH"))
		for _, c := range []struct {
			args []string
			want int
		}{
			{[]string{"./local"}, 5},
			{[]string{"local"}, 127}, // a relative PATH entry chooses nothing
			{[]string{"/absent"}, 127},
			{[]string{"./text"}, 126},
			{[]string{"sh", "-c", "exit 124"}, 124},
			{[]string{"sh", "-c", "exit 125"}, 125},
			{[]string{"sh", "-c", "kill -KILL $$"}, 137},
		} {
			status, out, err := w.run(w.Context(), c.args...)
			if explained := strings.Contains(out, c.args[0]); status != c.want || err != nil || explained != (status == 126 || status == 127) {
				w.Errorf("%q: status %d, %v, output %q; want %d", c.args, status, err, out, c.want)
			}
		}
	})
}

func TestEnvironmentAndArgumentsAreExact(t *testing.T) {
	conformUnconfined(t, func(w *world) {
		w.spec.Env = proc.Env{"A=1", "B=two\nlines \xff"}
		w.equal(w.output(w.agent, "env", "say", "", "say", "\xfe $A"), "env A=1\nenv B=two\nlines \xff\n\n\xfe $A\n")
		w.spec.Env = nil
		w.equal(w.output(w.agent, "env"), "")
	})
}

func TestOnlyTheThreeStreamsAreInherited(t *testing.T) {
	conformUnconfined(t, func(w *world) {
		secret, err := os.Open(w.file(w.home, "secret"))
		w.must(err)
		defer secret.Close()
		parent := w.parent(nil, "sh", "-c", `ls /proc/$$/fd; :`)
		for range 12 {
			parent.Files = append(parent.Files, secret)
		}
		out, err := proc.Output(w.Context(), parent)
		w.must(err)
		w.equal(string(out), "0\n1\n2\n")

		// A file given as input cannot be reopened for writing.
		w.spec.Stdin = secret
		w.equal(w.sh(`cat; echo changed >/proc/self/fd/0`), "secret\n")
		w.equal(w.content(secret.Name()), "secret\n")
	})
}

func TestLargeInputNeverDeadlocks(t *testing.T) {
	conformUnconfined(t, func(w *world) {
		const size = 1 << 20
		for script, want := range map[string]int{`:`: 0, `head -c 1048576 /dev/zero; cat`: 2 * size, `exec <&-; echo`: 1} {
			w.spec.Stdin = bytes.NewReader(make([]byte, size))
			w.equal(len(w.sh(script)), want)
		}
	})
}

func TestSilentInputDoesNotHoldRun(t *testing.T) {
	conformUnconfined(t, func(w *world) {
		silent, writer := io.Pipe()
		defer writer.Close()
		w.spec.Stdin = silent
		w.sh(`:`)

		// What arrives on a file afterwards is still there for the next reader.
		file, typed, err := os.Pipe()
		w.must(err)
		defer file.Close()
		w.spec.Stdin = file
		w.sh(`:`)
		_, err = typed.WriteString("later")
		w.must(errors.Join(err, typed.Close()))
		w.equal(w.sh(`cat`), "later")
	})
}

func TestStreams(t *testing.T) {
	conformUnconfined(t, func(w *world) {
		const script = `for i in $(seq 200); do echo out; echo err >&2; done`
		w.equal(w.sh(script), strings.Repeat("out\nerr\n", 200))

		var stdout, stderr strings.Builder
		w.spec.Stdout, w.spec.Stderr = &stdout, &stderr
		w.sh(script)
		w.equal([]string{stdout.String(), stderr.String()}, []string{strings.Repeat("out\n", 200), strings.Repeat("err\n", 200)})
	})
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func TestSlowWriterLosesNothing(t *testing.T) {
	conformUnconfined(t, func(w *world) {
		total := 0
		slow := writerFunc(func(p []byte) (int, error) {
			if total == 0 {
				time.Sleep(1500 * time.Millisecond) // longer than any grace
			}
			total += len(p)
			return len(p), nil
		})
		w.spec.Stdout, w.spec.Stderr = slow, slow
		w.sh(`head -c 50000 /dev/zero`)
		w.equal(total, 50000)
	})
}

func TestBrokenStreamIsAnError(t *testing.T) {
	conformUnconfined(t, func(w *world) {
		broken := errors.New("broken")
		w.spec.Stdin = io.MultiReader(strings.NewReader("half"), iotest.ErrReader(broken))
		w.equal(errors.Is(<-w.background(w.Context(), "cat"), broken), true)

		w.spec.Stdin, w.spec.Stdout = nil, writerFunc(func([]byte) (int, error) { return 0, broken })
		for _, program := range []string{"yes", "echo"} {
			w.equal(errors.Is(<-w.background(w.Context(), program), broken), true)
		}
	})
}
