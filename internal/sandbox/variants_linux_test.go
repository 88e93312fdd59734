package sandbox_test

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

// variantVariable marks a run of the suite that another run started.
const variantVariable = "LANDRAIL_TEST_VARIANT"

const nobody = 65534

func TestSuiteAsOrdinaryUser(t *testing.T) {
	w := variant(t)
	if os.Geteuid() != 0 {
		t.Skip("this run is already an ordinary user's")
	}
	// Root's own folders, where both programs were built, are closed to others.
	w.must(os.Chown(w.dir, nobody, nobody))
	share := func(path, name string) string {
		copied := filepath.Join(w.dir, name)
		w.must(proc.Run(t.Context(), proc.Command{Args: []string{"install", path, copied}, Env: w.spec.Env}))
		return copied
	}
	self, err := os.Executable()
	w.must(err)
	w.rerun(share(self, "suite"), share(w.agent, "agent"), ".", &syscall.Credential{Uid: nobody, Gid: nobody})
}

// A cgo build has threads that the Go runtime does not control.
func TestSuiteWithCgoTurnedOver(t *testing.T) {
	w := variant(t)
	setting := "CGO_ENABLED=0"
	if info, _ := debug.ReadBuildInfo(); !slices.Contains(info.Settings, debug.BuildSetting{Key: "CGO_ENABLED", Value: "1"}) {
		testenv.Program(t, "gcc")
		setting = "CGO_ENABLED=1"
	}
	suite := filepath.Join(w.dir, "suite")
	w.must(proc.Run(t.Context(), proc.Command{
		Args: []string{testenv.Program(t, "go"), "test", "-c", "-race=false", "-vet=off", "-ldflags=-s -w", "-o", suite},
		Env:  proc.Env(os.Environ()).With(setting),
	}))
	w.rerun(suite, w.agent, "/^(native|bwrap)$", nil)
}

func variant(t *testing.T) *world {
	if os.Getenv(variantVariable) != "" {
		t.Skip("this run is a variant")
	}
	testenv.Long(t)
	t.Parallel()
	return newWorld(t, "native")
}

func (w *world) rerun(suite, agent, tests string, user *syscall.Credential) {
	out, err := proc.Output(w.Context(), proc.Command{
		Args: []string{suite, "-test.v", "-test.run", tests},
		Dir:  w.dir,
		Env:  proc.Env{"PATH=" + testenv.SystemPath, variantVariable + "=1", "LANDRAIL_TEST_STRICT=" + os.Getenv("LANDRAIL_TEST_STRICT"), "LANDRAIL_TEST_TOOLS=" + os.Getenv("LANDRAIL_TEST_TOOLS"), staticagent.Variable + "=" + agent},
		Attr: func(attr *syscall.SysProcAttr) { attr.Credential = user },
	})
	if err != nil || !strings.Contains(string(out), "--- PASS: TestSeesNeitherHomeNorState/native") {
		w.Errorf("%v\n%s", err, out)
	}
}
