// Package agents runs the behaviour scripts of agents, most of them with a vendor's real CLI.
package agents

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
