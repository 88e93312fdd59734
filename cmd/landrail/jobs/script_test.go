// Package jobs runs the behaviour scripts that start a job or a manifest's task.
package jobs

import (
	"testing"

	"github.com/landrail/landrail/internal/testenv/script"
	"github.com/landrail/landrail/internal/ui/cli"
)

func TestMain(m *testing.M) { script.Main(m, cli.Main) }

func TestScript(t *testing.T) { script.Run(t, "../testdata/script", script.Jobs) }
