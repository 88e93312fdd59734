package locate

import (
	"fmt"
	"testing"

	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/base/proc"
)

func TestARemoteGetsOnlyItsOwnForgeAndToken(t *testing.T) {
	finder := Finder{
		Configured: []config.Forge{{URL: "https://example.com/git", Kind: "forgejo", SSHHost: "work"}},
		Host:       proc.Env{"GH_TOKEN=hub", "GITEA_TOKEN=tea", "GITLAB_TOKEN=lab", "GITLAB_HOST=lab.example.com"},
	}
	for remote, want := range map[string]string{
		"git@github.com:a/b.git":               "https://github.com a/b hub",
		"ssh://git@ssh.github.com:443/a/b":     "https://github.com a/b hub",
		"https://u:p@example.com/git/a/b.git/": "https://example.com/git a/b tea",
		"work:a/b":                             "https://example.com/git a/b tea",
		"https://lab.example.com/a/b/c":        "https://lab.example.com a/b/c lab",
		"https://gitlab.com/a/b":               "https://gitlab.com a/b ",
		"https://codeberg.org/a/b":             "https://codeberg.org a/b ",
		"https://github.com.example.org/a/b":   "",
		"https://example.com:8443/git/a/b":     "",
		"https://github.com/../b":              "",
		"/srv/a/b.git":                         "",
	} {
		got := ""
		if place, err := finder.Locate(remote); err == nil {
			got = fmt.Sprint(place.URL, " ", place.Repo, " ", finder.token(t.Context(), place))
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", remote, got, want)
		}
	}
}
