package proc

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

var system = Env{"PATH=/usr/bin:/bin"}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestChildInheritsOnlyTheAllowlist(t *testing.T) {
	t.Setenv("OUR_OWN", "x")
	want := system.With("HOME=/h", "LC_ALL=C", "DECLARED=x")
	host := want.With("OPENAI_API_KEY=x", "SSH_AUTH_SOCK=x", "GIT_DIR=x", "NODE_OPTIONS=x", "PATH_TOKEN=x")
	out, err := Output(t.Context(), Command{Args: []string{"env"}, Env: host.Operational("DECLARED")})
	if got := strings.Fields(string(out)); err != nil || !slices.Equal(got, want) {
		t.Errorf("the child has %q, %v", got, err)
	}
	if out, err := Output(t.Context(), Command{Args: []string{"/usr/bin/env"}}); err != nil || len(out) > 0 {
		t.Errorf("given no environment, the child has %d bytes of one, %v", len(out), err)
	}
}

func TestWorkspaceNeverChoosesAProgram(t *testing.T) {
	workspace, installed, link := t.TempDir(), t.TempDir(), filepath.Join(t.TempDir(), "link")
	bin := filepath.Join(workspace, "bin")
	must(t, os.Mkdir(bin, 0o700))
	must(t, os.Symlink(workspace, link))
	for dir, word := range map[string]string{workspace: "workspace", bin: "workspace", installed: "installed"} {
		must(t, os.WriteFile(filepath.Join(dir, "tool"), []byte("#!/bin/sh\necho "+word), 0o700))
	}
	t.Chdir(workspace)
	for _, root := range []string{workspace, link} {
		for _, entry := range []string{"", ".", "bin", workspace, bin, link + "/bin", installed + "/../" + filepath.Base(workspace)} {
			// A shell stands for any child that searches PATH itself.
			for _, args := range [][]string{{"tool"}, {"/bin/sh", "-c", "tool"}} {
				out, err := Output(t.Context(), Command{Args: args, Env: Env{"PATH=" + entry + ":" + installed}.Outside(root)})
				if string(out) != "installed\n" {
					t.Errorf("%q with %q first on PATH: %q, %v", args, entry, out, err)
				}
				if out, err := Output(t.Context(), Command{Args: args, Env: Env{"PATH=" + entry}.Outside(root)}); err == nil {
					t.Errorf("%q with only %q on PATH: %q", args, entry, out)
				}
			}
		}
	}
	for _, name := range []string{"tool", "./tool", "bin/tool"} {
		if path, err := (Env{"PATH=.:bin:"}).LookPath(name); !errors.Is(err, ErrNotFound) {
			t.Errorf("%s led to %q", name, path)
		}
	}
}

func TestFailureKeepsStatusAndEndOfStderr(t *testing.T) {
	err := Run(t.Context(), Command{Args: []string{"sh", "-c", "seq 9999 >&2; kill -9 $$"}, Env: system})
	exit, ok := errors.AsType[*ExitError](err)
	if !ok || exit.Code != 137 || len(exit.Stderr) > stderrCap || !strings.HasSuffix(exit.Stderr, "9998\n9999") {
		t.Errorf("got %.100v", err)
	}
}

func TestProcessGroupEndsWithTheChild(t *testing.T) {
	for ending, want := range map[string]error{"exit": nil, "wait": context.Canceled} {
		read, write, err := os.Pipe()
		must(t, err)
		defer read.Close()
		must(t, read.SetDeadline(time.Now().Add(20*time.Second)))
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		done := make(chan error)
		go func() {
			defer write.Close()
			done <- Run(ctx, Command{Args: []string{"sh", "-c", "trap '' TERM; sleep 30 2>&- & echo; " + ending}, Env: system, Stdout: write})
		}()
		_, err = read.Read(make([]byte, 1))
		must(t, err)
		if want != nil {
			cancel()
		}
		if err := <-done; !errors.Is(err, want) {
			t.Errorf("%s: %v", ending, err)
		}
		if _, err := io.ReadAll(read); err != nil {
			t.Errorf("%s: the grandchild still holds its output: %v", ending, err)
		}
	}
}
