// Package e2e runs the behaviour scripts of every area that no other package runs.
package e2e

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/landrail/landrail/internal/testenv/script"
	"github.com/landrail/landrail/internal/ui/cli"
)

// runElsewhere lists the areas that other packages run, because go test gives a package only ten minutes.
var runElsewhere = []string{"agents", "check", "land", "protocol", "state", "task", "team", "workspace"}

// quick lists the only scripts that go test -short runs.
var quick = []string{"run/main_path.txtar", "run/review.txtar", "frozen/frozen_read.txtar"}

func TestMain(m *testing.M) { script.Main(m, cli.Main) }

func TestScript(t *testing.T) {
	if testing.Short() {
		script.Run(t, quick)
		return
	}
	script.Run(t, slices.DeleteFunc(script.Glob(t, "*/*.txtar"), func(file string) bool {
		return slices.Contains(runElsewhere, filepath.Dir(file))
	}))
}
