package staticagent_test

import (
	"debug/elf"
	"net"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/testenv/staticagent"
)

// A denial in the sandbox proves something only if the same attempt succeeds outside.
func TestAttemptsSucceedUnconfined(t *testing.T) {
	t.Chdir(t.TempDir())
	tcp, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer tcp.Close()
	socket, err := net.Listen("unix", "socket")
	if err != nil {
		t.Fatal(err)
	}
	defer socket.Close()

	out, err := proc.Output(t.Context(), proc.Command{
		Args: []string{
			staticagent.Path(t), "read", "a", "write", "a", "read", "a", "read", ".",
			"dial", tcp.Addr().String(), "unix", "socket", "env",
			"as", "probe", "say", "ready", "as", "reviewer", "say", "pass", "exit", "7",
		},
		Env: proc.Env{"LANDRAIL_ROLE=reviewer"},
	})
	want := []string{
		"read a: denied (no such file or directory)", "write a: allowed", "read a: allowed", "read .: allowed",
		"dial " + tcp.Addr().String() + ": allowed", "unix socket: allowed", "env LANDRAIL_ROLE=reviewer", "pass", "",
	}
	if diff := cmp.Diff(want, strings.Split(string(out), "\n")); diff != "" || proc.ExitCode(err) != 7 {
		t.Errorf("%v\n%s", err, diff)
	}
}

func TestMistakeIsNoDenial(t *testing.T) {
	for _, args := range [][]string{{"raed", "a"}, {"read"}, {"dial", "nonsense"}} {
		out, err := proc.Output(t.Context(), proc.Command{Args: append([]string{staticagent.Path(t)}, args...)})
		if len(out) > 0 || proc.ExitCode(err) != 2 {
			t.Errorf("%q printed %q: %v", args, out, err)
		}
	}
}

func TestIsStatic(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has static programs")
	}
	file, err := elf.Open(staticagent.Path(t))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if file.Section(".interp") != nil {
		t.Error("the program names a dynamic loader")
	}
}
