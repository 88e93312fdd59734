package land

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"al.essio.dev/pkg/shellescape"

	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/base/shellscript"
	"github.com/landrail/landrail/internal/repo/git"
)

// The settings that name a program which git starts to sign, and to reach a remote.
const (
	signerKeys    = `gpg\.(.*program|ssh\.defaultkeycommand)`
	lfsKeys       = `lfs\.(customtransfer|extension)\..*\.(path|clean|smudge)`
	transportKeys = `core\.(sshcommand|gitproxy|askpass)|credential\..*helper|remote\..*\.(receivepack|uploadpack|url|pushurl)|` +
		`url\.ext::.*|alias\.lfs|` + lfsKeys
)

// maxScript is the size above which a file is not taken for a script.
const maxScript = 256 << 10

// commandsOf returns, as shell text, what the settings with these keys would start.
func (r *Repo) commandsOf(ctx context.Context, dir, keys string) (commands []string, err error) {
	settings, err := r.git(dir).Settings(ctx, "^("+keys+")$")
	for _, setting := range settings {
		section, subsection, name := setting.Split()
		command, isShell := strings.CutPrefix(setting.Value, "!")
		switch {
		case section == "url":
			command = strings.TrimPrefix(subsection, "ext::")
		case name == "url", name == "pushurl":
			if command, isShell = strings.CutPrefix(command, "ext::"); !isShell {
				continue
			}
		case name == "helper" && !isShell && command != "" && !filepath.IsAbs(command):
			command = "git-credential-" + command
		case name == "program", name == "askpass", name == "path": // started with no shell
			if rest, ok := strings.CutPrefix(command, "~/"); ok {
				command = filepath.Join(r.host.Get("HOME"), rest)
			}
			command = shellescape.Quote(command)
		}
		if setting.Value != "" {
			commands = append(commands, command)
		}
	}
	return commands, err
}

// transportCommands returns what a push or a fetch may start.
func (r *Repo) transportCommands(ctx context.Context) ([]string, error) {
	keys := transportKeys
	if signed, err := r.setting(ctx, "push.gpgSign"); err != nil {
		return nil, err
	} else if !(git.Setting{Value: signed}).IsFalse() {
		keys += "|" + signerKeys
	}
	commands, err := r.commandsOf(ctx, r.root, keys)
	for _, name := range []string{"GIT_SSH", "GIT_ASKPASS", "SSH_ASKPASS", "GIT_PROXY_COMMAND"} {
		if program := r.host.Get(name); program != "" {
			commands = append(commands, shellescape.Quote(program))
		}
	}
	return append(commands, r.host.Get("GIT_SSH_COMMAND")), err
}

// findPrograms reads a command that would run on the host, in dir and with that PATH.
func (r *Repo) findPrograms(command, dir, path string) shellscript.Programs {
	return shellscript.FindPrograms(command, shellscript.Site{
		Dir: dir, Home: r.host.Get("HOME"), Path: path, Read: readScript,
		Exists: func(path string) (found, known bool) { _, err := os.Stat(path); return err == nil, true },
	})
}

// readScript returns the text of a file that may be a script, unless it is the system's own.
func readScript(path string) string {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxScript ||
		proc.Within("/usr/bin", proc.Resolved(path)) {
		return ""
	}
	text, err := os.ReadFile(path)
	if err != nil || bytes.IndexByte(text, 0) >= 0 {
		return ""
	}
	return string(text)
}

// standardCommand matches a plain call of a program that loads no code from its working folder.
var standardCommand = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(
		`^"?(/[\w./-]*/)?(ssh|ssh-keygen|gpg2?|gpgsm|git-lfs|git-crypt|gh|glab|cat|git-credential-[\w-]+)"?` +
			`( [\w @%=:,.~/"+-]*)?$`,
	)
})

// mayUseCheckout reports whether a command that runs in dir might run a file there.
func (r *Repo) mayUseCheckout(command, dir string) bool {
	if command == "" {
		return false
	}
	if !standardCommand().MatchString(command) ||
		strings.Contains(strings.ToLower(command), "command") { // ssh's ProxyCommand
		return true
	}
	return slices.ContainsFunc(r.findPrograms(command, dir, r.host.Get("PATH")).Named, func(path string) bool {
		return exists(path) && proc.Within(dir, proc.Resolved(path))
	})
}
