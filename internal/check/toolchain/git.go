package toolchain

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/sandbox"
)

// GitFolder is where a sandbox has git's global configuration, from its home folder. Git gives a file here
// the lowest rank of the user's, so a test's own ~/.gitconfig and a repository's settings still win.
const GitFolder = ".config/git"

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
	source := filepath.Join(dir, "git")
	file, config := filepath.Join(source, "config"), gitConfig(s.host)
	if old, _ := os.ReadFile(file); !bytes.Equal(old, config) {
		if err := privatefs.WriteFile(file, config); err != nil {
			return err
		}
	}
	p.Mounts = append(
		p.Mounts,
		sandbox.Mount{Source: source, Target: inHome(s.host, GitFolder), Access: sandbox.Throwaway},
	)
	return nil
}
