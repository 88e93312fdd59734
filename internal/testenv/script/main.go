package script

import (
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/landrail/landrail/internal/testenv/schedulerstub"
	"github.com/landrail/landrail/internal/testenv/seatbeltstub"
)

// Main is the TestMain of a package that runs landrail.
// Every package offers the same programs, so a script can move between areas.
func Main(m *testing.M, landrail func() int) {
	testscript.Main(m, map[string]func(){
		"landrail": func() { os.Exit(landrail()) }, viewerName: runViewer, schedulerstub.Name: schedulerstub.Main,
		seatbeltstub.Name: seatbeltstub.Main,
	})
}
