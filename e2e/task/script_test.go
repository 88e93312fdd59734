// Package task runs the behaviour scripts of manifests, approvals and schedules, and those of the protocols.
package task

import (
	"slices"
	"testing"

	"github.com/landrail/landrail/internal/testenv"
	"github.com/landrail/landrail/internal/testenv/script"
	"github.com/landrail/landrail/internal/ui/cli"
)

func TestMain(m *testing.M) { script.Main(m, cli.Main) }

func TestScript(t *testing.T) {
	testenv.Slow(t)
	script.Run(t, slices.Concat(
		script.Glob(t, "*.txtar"),
		script.Glob(t, "../protocol/*.txtar"),
	))
}
