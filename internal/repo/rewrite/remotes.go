package rewrite

import (
	"context"
	"fmt"
	"strings"

	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/repo/git"
)

// noTransfers keeps git from fetching real commits, which are unrelated to ours, and from pushing ours.
const noTransfers = "[protocol]\n\tallow = never\n[protocol \"file\"]\n\tallow = user\n"

// RemoteConfig returns git configuration with the user's remotes, without credentials, and with the
// upstream of branch.
func RemoteConfig(ctx context.Context, user git.Runner, branch string, redact func(string) string) (string, error) {
	settings, err := user.Fields(ctx, "config", "-z", "--get-regexp",
		`^(remote\..+\.(url|fetch)|branch\..+\.(remote|merge))$`)
	if err != nil && proc.ExitCode(err) != 1 { // which means that there are none
		return "", err
	}
	var config strings.Builder
	for _, setting := range settings {
		key, value, _ := strings.Cut(setting, "\n")
		section, rest, _ := strings.Cut(key, ".")
		dot := strings.LastIndexByte(rest, '.')
		name, key := rest[:dot], rest[dot+1:]
		if section == "branch" && name != branch {
			continue
		}
		if key == "url" || key == "remote" { // a branch may name its remote by a URL
			value = withoutCredentials(value)
		}
		fmt.Fprintf(&config, "[%s %s]\n\t%s = %s\n", section, quote(name), key, quote(redact(value)))
		if key == "url" && (strings.HasPrefix(value, "file:") || !strings.Contains(value, ":")) {
			config.WriteString("\tpushurl = /dev/null\n")
		}
	}
	if config.Len() == 0 {
		return "", nil
	}
	return config.String() + noTransfers, nil
}

var configEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

func quote(value string) string { return `"` + configEscaper.Replace(value) + `"` }

// withoutCredentials returns a remote's address without a login, a query or a helper's arguments.
// The user "git" stays, as it is the same for everyone.
func withoutCredentials(address string) string {
	scheme, rest, isURL := strings.Cut(address, "://")
	if helper, _, found := strings.Cut(scheme, "::"); found && !strings.ContainsAny(helper, "@/[") {
		return helper + "::"
	}
	if !isURL {
		if !strings.Contains(address, ":") {
			return address // a folder
		}
		scheme, rest = "", address
	} else {
		scheme += "://"
	}
	// A password may hold any character unescaped, so all before the last @ goes.
	if at := strings.LastIndexByte(rest, '@'); at >= 0 && rest[:at] != "git" {
		if strings.ContainsAny(rest[:at], "?#") {
			return scheme // the @ may be in a query, so neither side of it is safe
		}
		rest = rest[at+1:]
	}
	if end := strings.IndexAny(rest, "?#"); end >= 0 {
		rest = rest[:end]
	}
	return scheme + rest
}
