package config

import "strings"

// A Forge is a server that hosts repositories.
type Forge struct {
	URL  string `json:"url"`  // The address of its web pages, such as `https://git.example.com`. Required.
	Kind string `json:"kind"` // `github`, `gitlab`, `gitea` or `forgejo`. Required.
	// TokenEnv is the variable that holds the token. By default it is the usual one for the kind.
	TokenEnv string `json:"token_env,omitempty"`
	// SSHHost is the host in the URLs of SSH remotes, if it is not the one in `url`.
	SSHHost string `json:"ssh_host,omitempty"`
}

func forge(v value) (Forge, error) {
	var f Forge
	err := fields{
		"url":       into(&f.URL, baseURL),
		"kind":      into(&f.Kind, oneOf("github", "gitlab", "gitea", "forgejo")),
		"token_env": into(&f.TokenEnv, variable),
		"ssh_host":  into(&f.SSHHost, line),
	}.read(v)
	if err == nil && (f.URL == "" || f.Kind == "") {
		err = v.errorf("expected both url and kind, such as {url: https://git.example.com, kind: gitea}")
	}
	f.URL = strings.TrimRight(f.URL, "/")
	return f, err
}

// ForgeTokens lists the variables that the user named for forges' tokens.
func (u User) ForgeTokens() (names []string) {
	for _, f := range u.Forges {
		if f.TokenEnv != "" {
			names = append(names, f.TokenEnv)
		}
	}
	return names
}
