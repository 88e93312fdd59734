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
func Main(m *testing.M, landrail func() int) { MainThen(m, landrail, func() {}) }

// testsThen runs a package's tests, and then a function.
type testsThen struct {
	*testing.M
	after func()
}

// Run implements testscript.TestingM.
func (t testsThen) Run() int {
	defer t.after()
	return t.M.Run()
}

// MainThen is Main for a package that must end something once all its tests have run.
func MainThen(m *testing.M, landrail func() int, after func()) {
	testscript.Main(testsThen{m, after}, map[string]func(){
		"landrail": func() { os.Exit(landrail()) }, viewerName: runViewer, schedulerstub.Name: schedulerstub.Main,
		seatbeltstub.Name: seatbeltstub.Main,
	})
}
