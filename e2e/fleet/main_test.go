// Package fleet runs a team of real landrail workers on a real Temporal server.
package fleet

import (
	"testing"

	"github.com/landrail/landrail/internal/testenv/script"
	"github.com/landrail/landrail/internal/ui/cli"
)

func TestMain(m *testing.M) { script.Main(m, cli.Main) }
