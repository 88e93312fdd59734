package git

import (
	"slices"
	"strings"
	"syscall"

	"github.com/landrail/landrail/internal/base/proc"
)

// The variables that a program gets which reaches a remote, beyond the
// operational ones. A trailing * stands for any ending.
var (
	gitSettings = []string{
		"XDG_CONFIG_HOME", "GIT_CONFIG_*", "GIT_EXEC_PATH", "GIT_ATTR_NOSYSTEM", "GIT_LFS_*",
		"GIT_AUTHOR_*", "GIT_COMMITTER_*", "EMAIL",
	}
	credentials = []string{
		// Agents, and what pinentry and keyrings need to find the person.
		"SSH_AUTH_SOCK",
		"SSH_ASKPASS",
		"SSH_ASKPASS_REQUIRE",
		"SSH_SK_PROVIDER",
		"GNUPGHOME",
		"GPG_TTY",
		"PINENTRY_USER_DATA",
		"DISPLAY",
		"WAYLAND_DISPLAY",
		"XAUTHORITY",
		"DBUS_SESSION_BUS_ADDRESS",
		"XDG_*",
		"KRB5*",
		"WSL*",
		// Transports and proxies.
		"GIT_SSH*",
		"GIT_SSL_*",
		"GIT_PROXY_*",
		"GIT_HTTP_*",
		"GIT_ALLOW_PROTOCOL",
		"SSL_CERT_*",
		"CURL_CA_BUNDLE",
		"HTTP_PROXY",
		"HTTPS_PROXY",
		"ALL_PROXY",
		"NO_PROXY",
		"http_proxy",
		"https_proxy",
		"all_proxy",
		"no_proxy",
		// Credential helpers and the forges' own tools.
		"GIT_ASKPASS",
		"VSCODE_GIT_*",
		"GCM_*",
		"GH_*",
		"GITHUB_*",
		"GITLAB_*",
		"GLAB_*",
		"GITEA_*",
		"FORGEJO_*",
		"BITBUCKET_*",
		"AZURE_DEVOPS_*",
		"AWS_PROFILE",
	}
	// neverAsk turns the prompts of git and its helpers into failures.
	neverAsk = []string{"GIT_TERMINAL_PROMPT=0", "SSH_ASKPASS_REQUIRE=never", "GCM_INTERACTIVE=never"}
)

// Credentials returns the variables of host that git needs to act as the user towards a remote.
func Credentials(host proc.Env) proc.Env {
	patterns := slices.Concat(gitSettings, credentials)
	return slices.DeleteFunc(slices.Clone(host), func(pair string) bool {
		return !slices.ContainsFunc(patterns, func(pattern string) bool {
			prefix, open := strings.CutSuffix(pattern, "*")
			return strings.HasPrefix(pair, pattern+"=") || open && strings.HasPrefix(pair, prefix)
		})
	})
}

// Unattended puts command in a session of its own. There it has no terminal to
// ask on; a mere background process would be stopped at the prompt, for ever.
func Unattended(command proc.Command) proc.Command {
	command.Env = command.Env.Without("SSH_ASKPASS").With(neverAsk...)
	command.Attr = func(attr *syscall.SysProcAttr) { attr.Setpgid, attr.Setsid = false, true }
	return command
}

// Unattended makes git and its helpers fail where they would ask.
func (r Runner) Unattended() Runner { r.unattended = true; return r }
