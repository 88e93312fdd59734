package runner_test

import (
	"os"
	"testing"

	"github.com/landrail/landrail/internal/agent/runner"
	"github.com/landrail/landrail/internal/sandbox"
	"github.com/landrail/landrail/internal/testenv/modelstub"
)

func TestRealCLIsFinishACallUnconfined(t *testing.T) {
	for _, c := range clis[:2] {
		t.Run(c.adapter, func(t *testing.T) {
			t.Parallel()
			r := c.start(t, play(fakeKey, modelstub.Step{Shell: "echo ran > shell.txt"}, c.edit, modelstub.Step{Text: "All done."}))
			none, err := sandbox.Select(sandbox.None, r.host)
			check(t, err)
			r.scratch, err = os.MkdirTemp("/var/tmp", "scratch") // Codex keeps no helper programs under /tmp
			check(t, err)
			t.Cleanup(func() { _ = os.RemoveAll(r.scratch) })
			r.runner = runner.New(r.host, none, r.state, r.redactor)
			r.succeed(r.request("THE-TASK"), "All done.")
			if shell, tool := r.read("shell.txt"), r.read("tool.txt"); shell != "ran\n" || tool != "edited\n" {
				t.Errorf("the shell wrote %q and the tool %q", shell, tool)
			}
		})
	}
}
