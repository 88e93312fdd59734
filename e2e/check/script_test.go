// Package check runs the behaviour scripts of checks, hooks, set-up and toolchains.
package check

import (
	"testing"

	"github.com/landrail/landrail/internal/testenv"
	"github.com/landrail/landrail/internal/testenv/script"
	"github.com/landrail/landrail/internal/ui/cli"
)

func TestMain(m *testing.M) { script.Main(m, cli.Main) }

func TestScript(t *testing.T) {
	testenv.Slow(t)
	script.Run(t, script.Glob(t, "*.txtar"))
}
