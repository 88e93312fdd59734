package toolchain

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/sandbox"
)

const (
	// gitFolder is where a sandbox has git's global configuration, from its home folder. Git ranks a file
	// here below a test's own ~/.gitconfig and a repository's settings, and finds it with no variable.
	gitFolder = ".config/git"
	// gitSource names the folder of ours that is shown there.
	gitSource = "git-config"
)

// gitIdentity lets a test commit in a repository that it makes.
const gitIdentity = "[user]\n\tname = landrail\n\temail = landrail@localhost\n"

// gitKeys are the user's git settings that the sandbox gets. Tests rely on them, and none names a program.
var gitKeys = []struct{ section, key string }{
	{section: "init", key: "defaultBranch"},
	{section: "pull", key: "rebase"},
	{section: "pull", key: "ff"},
	{section: "push", key: "default"},
	{section: "push", key: "autoSetupRemote"},
	{section: `protocol "file"`, key: "allow"},
}

// gitValue finds a plain word, with any quotes around it and any comment after it.
var gitValue = lazyregexp.New(`^"?([\w./-]+)"?\s*([#;].*)?$`)

// gitConfig returns the sandbox's global configuration for git.
func gitConfig(host proc.Env) []byte {
	files := []string{filepath.Join(xdg(host, "XDG_CONFIG_HOME"), "git/config"), inHome(host, ".gitconfig")}
	if named := host.Get("GIT_CONFIG_GLOBAL"); named != "" {
		files = []string{named}
	}
	own := settings{}
	for _, file := range files {
		for key, value := range readSettings(file) {
			own[strings.ToLower(key)] = value
		}
	}
	config := []byte(gitIdentity)
	for _, k := range gitKeys {
		if value := gitValue().FindStringSubmatch(own[strings.ToLower(k.section+"."+k.key)]); value != nil {
			config = fmt.Appendf(config, "[%s]\n\t%s = %s\n", k.section, k.key, value[1])
		}
	}
	return config
}

// addGitConfig shows that configuration in a folder that takes writes, since `git config --global` goes there.
func (s *Set) addGitConfig(p *Provision, dir string) error {
	source := filepath.Join(dir, gitSource)
	file, config := filepath.Join(source, "config"), gitConfig(s.host)
	if old, _ := os.ReadFile(file); !bytes.Equal(old, config) {
		if err := privatefs.WriteFile(file, config); err != nil {
			return err
		}
	}
	p.Mounts = append(
		p.Mounts,
		sandbox.Mount{Source: source, Target: inHome(s.host, gitFolder), Access: sandbox.Throwaway},
	)
	return nil
}

// IsGitConfig reports whether m shows the folder whose file "config" is git's global configuration.
func IsGitConfig(m sandbox.Mount) bool {
	return m.Access == sandbox.Throwaway && filepath.Base(m.Source) == gitSource &&
		(strings.HasSuffix(m.Target, "/"+gitFolder) || m.Target == cacheRoot+"/"+gitSource)
}

// Beside returns p for a sandbox that also shows these paths of the host. If one of them would cover git's
// configuration, or leave no room to mount it, that moves elsewhere.
func (p Provision) Beside(paths []string) Provision {
	i := slices.IndexFunc(p.Mounts, IsGitConfig)
	if i < 0 || !slices.ContainsFunc(paths, func(path string) bool {
		return proc.Within(path, p.Mounts[i].Target) || proc.Within(p.Mounts[i].Target, path)
	}) {
		return p
	}
	p.Mounts = slices.Clone(p.Mounts)
	p.Mounts[i].Target = cacheRoot + "/" + gitSource
	p.Env = p.Env.With("GIT_CONFIG_GLOBAL=" + p.Mounts[i].Target + "/config")
	return p
}
