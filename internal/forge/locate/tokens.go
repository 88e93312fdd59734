package locate

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/base/awake"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/netaddr"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/forge"
	"github.com/landrail/landrail/internal/repo/git"
)

const (
	githubURL   = "https://github.com"
	gitlabURL   = "https://gitlab.com"
	codebergURL = "https://codeberg.org"
	giteaURL    = "https://gitea.com"
	// loginTimeout leaves time to unlock a keyring.
	loginTimeout = 30 * time.Second
)

var (
	githubVariables     = []string{"GH_TOKEN", "GITHUB_TOKEN"}
	enterpriseVariables = []string{"GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"}
	gitlabVariables     = []string{"GITLAB_TOKEN", "GITLAB_ACCESS_TOKEN"}
	giteaVariables      = []string{"GITEA_TOKEN", "FORGEJO_TOKEN"}
)

// servers lists the configured forges, those that gh's and glab's variables name, and the public ones.
func (f Finder) servers() (servers []server) {
	add := func(kind forge.Kind, address, sshHost string) {
		servers = append(servers, server{Place: Place{Kind: kind, URL: address}, sshHost: sshHost})
	}
	for _, configured := range f.Configured {
		add(forge.Kind(strings.Replace(configured.Kind, "forgejo", "gitea", 1)), configured.URL, configured.SSHHost)
		if last := &servers[len(servers)-1]; configured.TokenEnv != "" {
			last.variables, last.only = []string{configured.TokenEnv}, true
		}
	}
	add(forge.GitHub, githubURL, "ssh.github.com")
	add(forge.GitLab, gitlabURL, "altssh.gitlab.com")
	add(forge.Gitea, codebergURL, "")
	add(forge.Gitea, giteaURL, "")
	if address := f.named("GH_HOST"); address != "" {
		add(forge.GitHub, address, "")
	}
	if address := f.named("GITLAB_HOST"); address != "" {
		add(forge.GitLab, address, "")
	}
	for i := range servers {
		if !servers[i].only {
			servers[i].variables = f.usualVariables(servers[i].Place, i < len(f.Configured))
		}
	}
	return servers
}

// named returns the address in a variable, unless it is one that a token must not go to.
func (f Finder) named(variable string) string {
	address := strings.TrimRight(f.Host.Get(variable), "/")
	if !strings.Contains(address, "://") {
		address = "https://" + address
	}
	if netaddr.CheckSecureURL(address) != nil {
		return ""
	}
	return address
}

// usualVariables gives each variable to the server that it is meant for, so that a company's token does not go to a
// public service, nor the reverse.
func (f Finder) usualVariables(place Place, configured bool) []string {
	switch {
	case place.Kind == forge.GitHub && (place.URL == githubURL || strings.HasSuffix(place.URL, ".ghe.com")):
		return githubVariables
	case place.Kind == forge.GitHub && (configured || place.URL == f.named("GH_HOST")):
		return enterpriseVariables
	case place.Kind == forge.GitLab && place.URL == cmp.Or(f.named("GITLAB_HOST"), f.usualOwner("gitlab"), gitlabURL):
		return gitlabVariables
	case place.Kind == forge.Gitea && place.URL == f.usualOwner("gitea", "forgejo"):
		return giteaVariables
	case place.URL == codebergURL:
		return []string{"CODEBERG_TOKEN"}
	}
	return nil
}

// usualOwner is the address of the first configured forge of those kinds that uses the usual variables, or "".
func (f Finder) usualOwner(kinds ...string) string {
	for _, configured := range f.Configured {
		usual := configured.TokenEnv == "" ||
			slices.Contains(slices.Concat(gitlabVariables, giteaVariables), configured.TokenEnv)
		if usual && slices.Contains(kinds, configured.Kind) {
			return configured.URL
		}
	}
	return ""
}

func (f Finder) token(ctx context.Context, place Place) string {
	for _, name := range place.variables {
		if token := strings.TrimSpace(f.Host.Get(name)); token != "" {
			return token
		}
	}
	if place.only || place.Kind == forge.Gitea {
		return ""
	}
	args := []string{"gh", "auth", "token", "--hostname", place.host()}
	if place.Kind == forge.GitLab {
		args = []string{"glab", "config", "get", "token", "--host", place.host()}
	}
	ctx, cancel := awake.WithTimeout(ctx, loginTimeout)
	defer cancel()
	// Both programs print a variable's token whichever host is asked for.
	env := f.Host.Without(slices.Concat(githubVariables, enterpriseVariables, gitlabVariables, []string{"OAUTH_TOKEN"})...).
		With("GH_NO_UPDATE_NOTIFIER=1", "GLAB_CHECK_UPDATE=false")
	out, err := proc.Output(ctx, git.Unattended(proc.Command{Args: args, Dir: "/", Env: env}))
	if err != nil {
		return "" // the program is missing, or has no login there
	}
	return strings.TrimSpace(string(out))
}

func (p Place) host() string { return parseRemote(p.URL).Host }

// MissingToken says that there is no token for the place, and how to give one.
func (p Place) MissingToken() *fault.Error {
	missing := fault.New(fault.AuthMissing, "there is no token for %s", p.URL)
	switch {
	case !p.only && p.Kind == forge.GitHub:
		return missing.Then("gh auth login --hostname %s", p.host())
	case !p.only && p.Kind == forge.GitLab:
		return missing.Then("glab auth login --hostname %s", p.host())
	case len(p.variables) > 0:
		return missing.Then("export %s=<your token>", p.variables[0])
	}
	return missing.Then(
		"add it to your config.yaml, as in forges: [{url: %s, kind: %s, token_env: NAME}]",
		p.URL,
		p.Kind,
	)
}
