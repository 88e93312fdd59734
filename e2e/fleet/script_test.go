package fleet

import (
	"testing"

	"github.com/landrail/landrail/internal/testenv"
	"github.com/landrail/landrail/internal/testenv/script"
)

func TestScript(t *testing.T) {
	testenv.Slow(t)
	script.Run(t, script.Glob(t, "../team/*.txtar"))
}

func TestConformance(t *testing.T) {
	testenv.Slow(t)
	script.RunOnTemporal(t, script.Glob(t, "../*/*.txtar"))
}
