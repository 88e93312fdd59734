// Package crash kills the real landrail, and sees that nothing is lost.
package crash

import (
	"testing"

	"github.com/landrail/landrail/internal/testenv/script"
	"github.com/landrail/landrail/internal/ui/cli"
)

func TestMain(m *testing.M) { script.Main(m, cli.Main) }
