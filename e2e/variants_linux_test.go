package e2e

import (
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/testenv"
	"github.com/landrail/landrail/internal/testenv/staticagent"
)

const nobody = 65534

// TestConfinementVariants repeats the confinement scripts for each other
// pairing of a user and a build. Only root can try both users.
func TestConfinementVariants(t *testing.T) {
	testenv.Long(t)
	t.Parallel()
	// Root's own folders, where the programs were built, are closed to others.
	dir, err := os.MkdirTemp("", "landrail-variants-") //nolint:usetesting // t.TempDir is closed too
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	run := func(env proc.Env, args ...string) {
		t.Helper()
		if err := proc.Run(t.Context(), proc.Command{Args: args, Env: env}); err != nil {
			t.Fatal(err)
		}
	}
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	host, agent := proc.Env(os.Environ()), filepath.Join(dir, "agent")
	own, other := "CGO_ENABLED=1", "CGO_ENABLED=0"
	if info, _ := debug.ReadBuildInfo(); !slices.Contains(info.Settings, debug.BuildSetting{Key: "CGO_ENABLED", Value: "1"}) {
		testenv.Program(t, "gcc")
		own, other = other, own
	}
	run(host, "cp", self, filepath.Join(dir, own))
	run(host, "cp", staticagent.Path(t), agent)
	run(host, "cp", "-R", "sandbox", dir)
	run(host.With(other), testenv.Program(t, "go"), "test", "-c", "-race=false", "-vet=off", "-ldflags=-s -w", "-o", filepath.Join(dir, other))
	run(host, "chmod", "-R", "a+rX", dir)

	repeat := func(name, build string, user *syscall.Credential) {
		t.Run(name+"/"+build, func(t *testing.T) {
			t.Parallel()
			out, err := proc.Output(t.Context(), proc.Command{
				Args: []string{filepath.Join(dir, build), "-test.v", "-test.run=^TestScript$/^sandbox$/^confinement"},
				Dir:  dir,
				// Strict, so that a variant in which no sandbox can be built fails.
				Env:  proc.Env{"PATH=" + host.Get("PATH"), "LANDRAIL_TEST_STRICT=1", staticagent.Variable + "=" + agent},
				Attr: func(attr *syscall.SysProcAttr) { attr.Credential = user },
			})
			if err != nil || strings.Count(string(out), "--- PASS: TestScript/sandbox/confinement") != 2 {
				t.Errorf("%v\n%s", err, out)
			}
		})
	}
	repeat("same user", other, nil)
	if os.Geteuid() == 0 {
		repeat("ordinary user", own, &syscall.Credential{Uid: nobody, Gid: nobody})
		repeat("ordinary user", other, &syscall.Credential{Uid: nobody, Gid: nobody})
	}
}
