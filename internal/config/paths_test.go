package config

import (
	"testing"

	"github.com/landrail/landrail/internal/base/proc"
)

func TestLocate(t *testing.T) {
	paths, err := Locate(proc.Env{"HOME=/h", "XDG_CONFIG_HOME=/c", "XDG_STATE_HOME=relative"})
	must(t, err)
	wantSame(t, Paths{"/c/landrail", "/h/.local/state/landrail", "/h/.cache/landrail", "/h"}, paths)

	paths, err = Locate(proc.Env{"LANDRAIL_HOME=/own/", "XDG_CONFIG_HOME=/c"})
	must(t, err)
	wantSame(t, Paths{"/own", "/own", "/own/cache", ""}, paths)

	_, err = Locate(proc.Env{"HOME=/h", "LANDRAIL_HOME=state"})
	wantInvalid(t, err, "not an absolute path")
	_, err = Locate(nil)
	wantInvalid(t, err, "HOME is not set")
}
