package personal

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"unicode/utf8"

	"github.com/landrail/landrail/internal/base/exclude"
	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/base/redact"
)

// Every call gets a new copy, so these keep a huge skill from slowing each one.
const (
	maxFile    = 2 << 20
	maxTotal   = 32 << 20
	maxEntries = 10_000
)

// Why something is left out, in the words that the person reads.
var (
	errSecret     = errors.New("looks secret")
	errTokens     = errors.New("only the secrets in it")
	errPrivate    = errors.New("a login, history or settings")
	errLarge      = errors.New("over 2 MiB")
	errFull       = errors.New("past the limit for all files")
	errUnreadable = errors.New("cannot be read")
	errMissing    = errors.New("not found")
	errOutside    = errors.New("links out of its skill")
	errDeep       = errors.New("imported too deeply")
	errPackages   = errors.New("installed packages")
	errOwnSkill   = errors.New("landrail's own skill")
	errUnusable   = errors.New("a plugin, a remote agent or a damaged file")
	errPowers     = errors.New("only its hooks, MCP servers and permissions")
)

var (
	byteOrderMark = []byte("\uFEFF")
	privateKey    = lazyregexp.New(`-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----[^-]{40}`)
)

// readFile reads a regular file of bounded size, through any links.
func readFile(path string) (data []byte, executable bool, err error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0) // a pipe would wait for its writer
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, false, errMissing
	} else if err != nil {
		return nil, false, errUnreadable
	}
	defer file.Close()
	info, err := file.Stat()
	switch {
	case err != nil || !info.Mode().IsRegular():
		return nil, false, errUnreadable
	case info.Size() > maxFile:
		return nil, false, errLarge
	}
	if data, err = io.ReadAll(io.LimitReader(file, maxFile)); err != nil {
		return nil, false, errUnreadable
	}
	return data, info.Mode()&0o100 != 0, nil
}

// readProse reads instructions, or the definition of a skill or a subagent. A
// token in it is taken out, since the rest is still of use.
func (c *copier) readProse(path string) (string, error) {
	data, _, err := readFile(path)
	if err != nil {
		return "", err
	}
	if err := c.checkPlace(path); err != nil {
		return "", err
	}
	text := string(bytes.TrimPrefix(data, byteOrderMark))
	if !isProse(path) && c.looksSecret(path, data) || privateKey().MatchString(text) {
		return "", errSecret
	}
	shown := redact.WithoutVendorTokens(c.Secrets.String(text))
	if shown != text {
		c.leaveOut(path, errTokens)
	}
	return shown, nil
}

func isProse(path string) bool {
	return slices.Contains([]string{".md", ".mdx", ".mdc", ".markdown"}, strings.ToLower(filepath.Ext(path)))
}

// checkPlace judges a file by its name and by where it really is.
func (c *copier) checkPlace(path string) error {
	target := proc.Resolved(path)
	for _, name := range []string{path, target} {
		// Only the last two names count: the CLIs' own folders are excluded from repositories.
		folder, base := filepath.Base(filepath.Dir(name)), filepath.Base(name)
		if !isProse(base) && exclude.New(nil).Excludes(folder+"/"+base, false) {
			return errSecret
		}
	}
	if c.Private != "" && proc.Within(proc.Resolved(c.Private), target) || filepath.Base(target) == ".claude.json" {
		return errPrivate
	}
	if isProse(target) {
		return nil
	}
	// Beside these few folders, a CLI keeps its login, history and settings.
	authored := []string{"skills", "skill", "agents", "agent", "rules", "plugins"}
	for _, dir := range c.cliFolders() {
		if rest, ok := strings.CutPrefix(target, dir+"/"); ok {
			if first, _, _ := strings.Cut(rest, "/"); !slices.Contains(authored, first) {
				return errPrivate
			}
		}
	}
	return nil
}

// cliFolders lists where every known CLI really keeps its files.
func (c *copier) cliFolders() []string {
	if c.folders == nil {
		for _, cli := range clis {
			for _, host := range []proc.Env{c.Host, c.Host.Only("HOME")} {
				if l, known := layoutOf(host, cli); known {
					c.folders = append(c.folders, proc.Resolved(l.dir))
				}
			}
		}
	}
	return c.folders
}

// Kinds of file in which a credential is also told by the name beside it.
var (
	scriptTypes   = []string{".sh", ".bash", ".zsh", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".go"}
	settingsTypes = []string{"", ".json", ".jsonc", ".yaml", ".yml", ".toml", ".ini", ".cfg", ".conf", ".properties"}
)

// looksSecret judges a file by its content.
func (c *copier) looksSecret(path string, data []byte) bool {
	if known, _ := c.Secrets.Contains(bytes.NewReader(data)); known { // memory cannot fail to be read
		return true
	}
	if !utf8.Valid(data) {
		return false
	}
	text, kind := string(data), strings.ToLower(filepath.Ext(path))
	if privateKey().MatchString(text) || redact.WithoutVendorTokens(text) != text {
		return true
	}
	script := slices.Contains(scriptTypes, kind) || strings.HasPrefix(text, "#!")
	definition := slices.ContainsFunc(c.layout.subagents, func(dir string) bool { return proc.Within(dir, path) })
	return !definition && (script || slices.Contains(settingsTypes, kind)) && redact.HoldsCredential(text, script)
}

// walk calls visit for each entry below dir, through links, with its path from
// dir. It enters a folder if visit says so, and never one that it is already in.
func (c *copier) walk(dir string, visit func(path, name string, folder bool) (enter bool)) {
	var descend func(below string, above []string)
	descend = func(below string, above []string) {
		here := filepath.Join(dir, below)
		target := proc.Resolved(here)
		if slices.Contains(above, target) {
			return
		}
		entries, err := os.ReadDir(here)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			c.leaveOut(here, errUnreadable)
		}
		for _, entry := range entries {
			if c.visited++; c.visited > maxEntries {
				c.leaveOut(dir, errFull)
				return
			}
			path, name := filepath.Join(here, entry.Name()), filepath.Join(below, entry.Name())
			info, err := os.Stat(path)
			if folder := err == nil && info.IsDir(); visit(path, name, folder) && folder {
				descend(name, append(slices.Clip(above), target))
			}
		}
	}
	descend("", nil)
}
