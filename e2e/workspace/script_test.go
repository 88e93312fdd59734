// Package workspace runs the behaviour scripts of private copies, of landing and of the state folder.
package workspace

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
		script.Glob(t, "../land/*.txtar"),
		script.Glob(t, "../state/*.txtar"),
	))
}
