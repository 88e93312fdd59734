package step

import (
	"testing"

	"github.com/landrail/landrail/internal/config"
)

func TestOnlyPlacesForCodeMayBeLinked(t *testing.T) {
	p := New(Deps{Paths: config.Paths{Home: "/u/me", State: "/u/me/state", Config: "/u/me/conf", Cache: "/u/me/cache"}})
	for dir, want := range map[string]bool{
		"/u/me/code/dep": true, "/srv/dep": true,
		"/": false, "/u": false, "/u/me": false, "/u/me/code": false, "/u/me/code/repo/in": false, "/etc/app": false,
		"/u/me/.aws": false, "/u/me/.config/tool": false, "/u/me/code/secrets/app": false, "/u/me/state/repos": false,
		"/u/me/Library/Keychains": false,
	} {
		if got := p.mayLink("/u/me/code/repo", dir); got != want {
			t.Errorf("%s: got %t", dir, got)
		}
	}
}
