// Package locate finds the forge that a git remote is on, and the person's token for it.
package locate

import (
	"context"
	"net/url"
	"strings"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/base/netaddr"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/base/redact"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/forge"
	"github.com/landrail/landrail/internal/forge/github"
)

// A Finder knows the forges of one person.
type Finder struct {
	Configured []config.Forge
	// Host is the person's environment, with no PATH entry that leads into a repository.
	Host proc.Env
}

// A Place is a repository on a forge.
type Place struct {
	Kind forge.Kind
	URL  string
	Repo forge.Repo

	// variables may hold a token for this server, and for no other.
	variables []string
	// only means that the person named the variable, so no other source is tried.
	only bool
}

var (
	scpLike  = lazyregexp.New(`^(?:[^@/:]+@)?([^@/:]+|\[[^\]]+\]):(.*)$`)
	repoPath = lazyregexp.New(`^[\w.+~-]+(/[\w.+~-]+)+$`)
	dotsOnly = lazyregexp.New(`(^|/)\.\.?(/|$)`)
)

// Locate finds the forge of a git URL. It starts no program and opens no connection. A host's name is never taken
// as a sign of its kind, since a guess would send a token to a stranger.
func (f Finder) Locate(remote string) (Place, error) {
	address := parseRemote(remote)
	if address != nil {
		for _, server := range f.servers() {
			if repo, ok := server.holds(address); ok {
				server.Repo = repo
				return server.Place, nil
			}
		}
	}
	return Place{}, fault.New(fault.UnsupportedCapability,
		"%q is not a repository on a forge that landrail knows", redact.WithoutLogins(remote)).
		Then("add it to your config.yaml, as in forges: [{url: https://git.example.com, kind: gitea}]")
}

// parseRemote returns nil for a local path.
func parseRemote(remote string) *url.URL {
	if !strings.Contains(remote, "://") {
		if match := scpLike().FindStringSubmatch(remote); match != nil {
			return &url.URL{Scheme: "ssh", Host: match[1], Path: match[2]}
		}
		return nil
	}
	address, err := url.Parse(remote)
	if err != nil || address.Host == "" {
		return nil
	}
	return address
}

// A server is a forge that the person is known to use.
type server struct {
	Place
	sshHost string
}

func (s server) holds(remote *url.URL) (forge.Repo, bool) {
	own, err := url.Parse(s.URL)
	if err != nil {
		return "", false
	}
	path, host := "/"+strings.Trim(remote.Path, "/"), strings.ToLower(remote.Hostname())
	matches := host == strings.ToLower(own.Hostname())
	if remote.Scheme == "http" || remote.Scheme == "https" {
		var below bool
		path, below = strings.CutPrefix(path, own.Path+"/")
		matches = matches && below && port(remote) == port(own)
	} else {
		matches = matches || host == strings.ToLower(s.sshHost)
	}
	path = strings.TrimSuffix(strings.TrimPrefix(path, "/"), ".git")
	nested := s.Kind != forge.GitLab && strings.Count(path, "/") > 1
	return forge.Repo(path), matches && !nested && repoPath().MatchString(path) && !dotsOnly().MatchString(path)
}

// port is empty for the scheme's usual one.
func port(address *url.URL) string {
	if usual, _ := netaddr.DefaultPort(address.Scheme); address.Port() == usual {
		return ""
	}
	return address.Port()
}

// Connect returns a client for a place, with the token that it found, which is empty if there is none.
func (f Finder) Connect(ctx context.Context, place Place) (remote forge.Remote, token string, err error) {
	token = f.token(ctx, place)
	if strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return remote, "", fault.New(fault.AuthMissing, "the token for %s has a space or a special character", place.URL).
			ThenAs(place.MissingToken())
	}
	addresses := []string{place.URL}
	if place.Kind == forge.GitHub {
		addresses = append(addresses, github.APIAddress(place.URL))
	}
	remote = forge.Remote{Kind: place.Kind, URL: place.URL, Repo: place.Repo, Anonymous: token == ""}
	remote.Forge, err = newClient(place.Kind,
		forge.Connection{URL: place.URL, Token: token, HTTP: forge.NewHTTPClient(addresses...)})
	return remote, token, err
}
