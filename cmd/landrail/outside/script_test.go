// Package outside runs the behaviour scripts that use a vendor's CLI or a compiler.
package outside

import (
	"testing"

	"github.com/landrail/landrail/internal/testenv/script"
	"github.com/landrail/landrail/internal/ui/cli"
)

func TestMain(m *testing.M) { script.Main(m, cli.Main) }

func TestScript(t *testing.T) { script.Run(t, "../testdata/script", script.Outside) }
