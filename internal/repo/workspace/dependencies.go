package workspace

import (
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/base/exclude"
	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/base/redact"
	"github.com/landrail/landrail/internal/base/settingsfile"
)

const (
	// watchedDepth is how far into a dependency folder every change of a name is noticed.
	watchedDepth = 2
	// settlingTime is longer than a tick of the clock that dates files.
	settlingTime = 50 * time.Millisecond
	// maxScrubbed bounds a file that is shown without its credentials. A larger one is hidden.
	maxScrubbed = 64 << 20
)

// suspects returns the paths in a dependency folder whose names say that they may hold credentials.
func (s *Slot) suspects(dir string) ([]string, error) {
	file := filepath.Join(s.dir, "dependencies", digest(s.repo.root, dir, exclude.Builtins(), s.view.Rules))
	if last, err := load[dependencyRecord](file); err == nil && last.holds(s.repo.root) {
		return last.Suspects, nil
	}
	found := dependencyRecord{Watched: map[string]int64{}}
	settled, began := true, time.Now()
	err := fs.WalkDir(os.DirFS(s.repo.root), dir, func(name string, e fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return nil // what we cannot list, a sandbox cannot either
		case name == dir:
		case s.hides(dir, name, e.IsDir()), exclude.IsLogin(name, e.IsDir()):
			found.Suspects = append(found.Suspects, name)
			return skip(e)
		case e.Name() == ".git":
			found.Suspects = append(found.Suspects, name+"/config")
			return skip(e)
		case !e.IsDir() && scrubberFor(dir, name) != nil:
			found.Suspects = append(found.Suspects, name)
		}
		// The user's own rules can name a file anywhere.
		if e.IsDir() && (len(s.view.Rules) > 0 || isWatched(dir, name)) {
			changed := changeTime(filepath.Join(s.repo.root, name))
			found.Watched[name] = changed
			settled = settled && began.Sub(time.Unix(0, changed)).Abs() > settlingTime
		}
		return nil
	})
	if err != nil || !settled { // a second change in the same tick would go unnoticed
		return found.Suspects, err
	}
	return found.Suspects, save(file, found)
}

func skip(e fs.DirEntry) error {
	if e.IsDir() {
		return fs.SkipDir
	}
	return nil
}

// isWatched takes the top of a dependency folder, each package's own folder, and the folders that hold packages.
func isWatched(dir, name string) bool {
	below := name[len(dir):]
	holdsPackages := func(folder string) bool {
		base := path.Base(folder)
		return base == "node_modules" || base == "site-packages" || base == "conda" || strings.HasPrefix(base, "@")
	}
	return path.Base(name) != "__pycache__" &&
		(strings.Count(below, "/") <= watchedDepth || holdsPackages(name) || holdsPackages(path.Dir(name)))
}

func (d dependencyRecord) holds(root string) bool {
	for name, changed := range d.Watched {
		if changeTime(filepath.Join(root, name)) != changed {
			return false
		}
	}
	return len(d.Watched) > 0
}

func changeTime(dir string) int64 {
	info, err := os.Lstat(dir)
	if err != nil {
		return 0
	}
	return info.ModTime().UnixNano()
}

// hides reports whether a path is excluded whatever it holds. The built-in rules
// apply only at the top, since packages ship files such as cacert.pem and need them.
func (s *Slot) hides(dir, name string, folder bool) bool {
	return s.rules.ByUser(name, folder) ||
		path.Dir(name) == dir && (path.Base(name) == ".git" || s.rules.Excludes(name, folder))
}

// scrubberFor returns what takes the credentials out of a file that the
// environment needs, or nil if the file is not known to hold any.
func scrubberFor(dir, name string) func(string) string {
	base, parent := path.Base(name), path.Base(path.Dir(name))
	switch {
	case isPipConfig(dir, name):
		return pipIndexes
	case (parent == "bin" || parent == "Scripts") && path.Dir(path.Dir(name)) == dir &&
		strings.Contains(strings.ToLower(base), "activate"),
		parent == "activate.d",
		parent == "deactivate.d",
		parent == "conda-meta" && base == "state",
		parent == "site-packages" && (base == "sitecustomize.py" || base == "usercustomize.py"):
		return redact.WithoutCredentials
	case slices.Contains([]string{".package-lock.json", ".modules.yaml", ".yarn-integrity", "direct_url.json",
		"pyvenv.cfg"}, base),
		parent == "composer" &&
			base == "installed.json",
		parent == ".pnpm" && base == "lock.yaml",
		parent == ".git" && base == "config":
		return redact.WithoutLogins
	}
	return nil
}

var pipIndexKeys = []string{"index-url", "extra-index-url", "find-links"}

func isPipConfig(dir, name string) bool { return name == dir+"/pip.conf" || name == dir+"/pip.ini" }

// pipIndexes keeps of pip's configuration only where packages come from, without
// logins. With none of it, pip would ask the public index for private names.
func pipIndexes(text string) string {
	var kept strings.Builder
	wanted := false
	for line := range strings.Lines(text) {
		value := strings.TrimSpace(line)
		switch end := strings.IndexAny(value, "=:"); {
		case value == "", value[0] == '#', value[0] == ';':
			continue
		case value[0] == '[':
			heading, _, _ := strings.Cut(value, "]")
			kept.WriteString("\n" + heading + "]")
			wanted = false
		case end > 0 && !strings.HasPrefix(value[end:], "://"): // or else the last value goes on
			key := strings.ReplaceAll(strings.TrimSpace(value[:end]), "_", "-")
			value, wanted = value[end+1:], slices.Contains(pipIndexKeys, key)
			if wanted {
				kept.WriteString("\n" + key + " =")
			}
		}
		for word := range strings.FieldsSeq(value) {
			address, err := url.Parse(word)
			if wanted && err == nil && !strings.Contains(address.Opaque+address.Path, "@") {
				address.User = nil
				address.RawQuery = ""
				address.Fragment = ""
				kept.WriteString(" " + address.String())
			}
		}
	}
	return kept.String() + "\n"
}

// substitute returns the file or folder to show in place of a suspect, or "" if it may be seen.
func (s *Slot) substitute(dir, name string) (string, error) {
	file := filepath.Join(s.repo.root, name)
	info, err := os.Lstat(file)
	if err != nil || !info.IsDir() && !info.Mode().IsRegular() || !realParents(s.repo.root, name) {
		return "", nil //nolint:nilerr // a sandbox cannot reach it either
	}
	hidden := s.hides(dir, name, false) && (!isPipConfig(dir, name) || s.rules.ByUser(name, false))
	if hidden || info.IsDir() || info.Size() > maxScrubbed {
		return s.empty(info.IsDir())
	}
	content, err := os.ReadFile(file)
	if err != nil {
		return s.empty(false)
	}
	text, scrub := string(content), scrubberFor(dir, name)
	if scrub == nil {
		if text == "" || isShipped(file, text) {
			return "", nil
		}
		return s.empty(false)
	}
	clean := scrub(text)
	if clean == text {
		return "", nil
	}
	scrubbed := s.scrubbedCopy(name)
	if err := privatefs.RemoveAll(scrubbed); err != nil { // a sandbox may have changed its mode
		return "", err
	}
	return scrubbed, privatefs.WriteFile(scrubbed, []byte(clean))
}

// scrubbedCopy is where the slot keeps a file without its credentials.
func (s *Slot) scrubbedCopy(name string) string {
	return filepath.Join(s.dir, "dependencies", digest(s.repo.root, name, "scrubbed"))
}

// isShipped reports whether a file is an npm package's own and has only harmless
// settings. Several popular packages have one, and `npm ci` cannot delete a cover.
func isShipped(file, text string) bool {
	if settingsfile.Is(file) {
		return has(filepath.Dir(file), "package.json") && !holdsCredential(file, text)
	}
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if line != "" && !strings.ContainsAny(line[:1], "#;") && !strings.Contains(line, "=") {
			return false
		}
	}
	return has(filepath.Dir(file), "package.json") && redact.WithoutCredentials(text) == text
}
