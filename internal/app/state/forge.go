package state

import (
	"context"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/forge"
	"github.com/landrail/landrail/internal/forge/locate"
	"github.com/landrail/landrail/internal/repo/git"
)

// Forge returns the repository at a git URL, with a client that holds the person's token. It fails with
// UnsupportedCapability when the URL is on no known forge, and with AuthMissing when there is no token.
func (req *Request) Forge(ctx context.Context, root, remoteURL string) (forge.Remote, error) {
	remote, place, err := req.connectForge(ctx, root, remoteURL)
	if err == nil && remote.Anonymous {
		return forge.Remote{}, place.MissingToken()
	}
	return remote, err
}

// PublicForge is like Forge, but does without a token if there is none.
func (req *Request) PublicForge(ctx context.Context, root, remoteURL string) (forge.Remote, error) {
	remote, _, err := req.connectForge(ctx, root, remoteURL)
	return remote, err
}

// UpstreamForge is the Forge of UpstreamURL.
func (req *Request) UpstreamForge(ctx context.Context, root string) (forge.Remote, error) {
	address, err := req.UpstreamURL(ctx, root)
	if err != nil {
		return forge.Remote{}, err
	}
	return req.Forge(ctx, root, address)
}

// UpstreamURL is the URL of the remote named upstream, else of origin, else of the only remote.
func (req *Request) UpstreamURL(ctx context.Context, root string) (string, error) {
	user := git.User(req.Host(root), root)
	listed, err := user.Output(ctx, "remote")
	if err != nil {
		return "", err
	}
	names := strings.Fields(string(listed))
	for _, preferred := range []string{"upstream", "origin"} {
		if slices.Contains(names, preferred) {
			names = []string{preferred}
		}
	}
	if len(names) != 1 {
		return "", fault.New(fault.UnsupportedCapability, "the repository has no remote named upstream or origin").
			Then("git remote add origin <the repository's URL>")
	}
	return user.Line(ctx, "remote", "get-url", "--", names[0])
}

func (req *Request) connectForge(ctx context.Context, root, remoteURL string) (forge.Remote, locate.Place, error) {
	user, err := req.User()
	if err != nil {
		return forge.Remote{}, locate.Place{}, err
	}
	finder := locate.Finder{Configured: user.Forges, Host: req.Host(root)}
	place, err := finder.Locate(remoteURL)
	if err != nil {
		return forge.Remote{}, place, err
	}
	remote, token, err := finder.Connect(ctx, place)
	if token != "" {
		req.held.mu.Lock()
		defer req.held.mu.Unlock()
		req.held.forgeTokens = append(req.held.forgeTokens, token)
	}
	return remote, place, err
}

// forgeTokens are the tokens that this request has used, including those that gh and glab gave.
func (req *Request) forgeTokens() []string {
	req.held.mu.Lock()
	defer req.held.mu.Unlock()
	return slices.Clone(req.held.forgeTokens)
}
