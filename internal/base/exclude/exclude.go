// Package exclude decides which paths of a repository no agent may see: the
// built-in names of secrets, and the user's own rules in gitignore syntax. It
// judges by name alone, so a secret in an ordinary file is not found.
package exclude

import (
	_ "embed" // the built-in lists
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/landrail/landrail/internal/base/settingsfile"
)

var (
	//go:embed builtin.gitignore
	builtinText string
	//go:embed source.gitignore
	sourceText string
	//go:embed datafiles.gitignore
	dataFilesText string
	//go:embed logins.gitignore
	loginsText string
)

var (
	builtin   = lazily(builtinText)
	source    = lazily(sourceText)
	dataFiles = lazily(dataFilesText)
	logins    = lazily(loginsText)
)

func lazily(text string) func() List { return sync.OnceValue(func() List { return Parse(text) }) }

// guarded names the folders in which only source code is visible.
var guarded = []string{"secrets", "credentials"}

// Rules are the built-in exclusions and the user's. Each group is matched by
// itself, so a ! rule reopens nothing that another group excludes. Paths are
// relative to the repository's root, with slashes.
type Rules struct {
	user List
}

// New returns the rules for the user's lines of gitignore syntax.
func New(lines []string) Rules {
	return Rules{user: Parse(strings.Join(lines, "\n"))}
}

// Builtins returns the text of the built-in lists. Whatever is cached from
// Rules must be keyed by it.
func Builtins() string {
	return builtinText + sourceText + dataFilesText + loginsText + strings.Join(guarded, "\n") + settingsfile.Version
}

// Excludes reports whether the file at name, or the whole folder, is excluded.
// A file is taken to be committed or written by an agent, which is what lets
// source code under secrets/ and credentials/ through.
func (r Rules) Excludes(name string, folder bool) bool {
	lower := strings.ToLower(name)
	if builtin().Covers(lower, folder) || r.ByUser(name, folder) {
		return true
	}
	return !folder && (belowGuarded(lower) || dataFiles().matchesFile(lower)) && !source().matchesFile(lower)
}

// Scrubs reports whether name is a settings file that is shown once it is committed, without any
// credential in it. That holds even if Excludes knows its name, but not in an excluded folder.
func (r Rules) Scrubs(name string) bool {
	if !settingsfile.Is(name) || r.ByUser(name, false) {
		return false
	}
	if settingsfile.IsVariant(name) { // service-account-auth.json is no file of Composer's
		return !r.Excludes(name, false)
	}
	lower := strings.ToLower(name)
	return !belowGuarded(lower) && (!strings.Contains(name, "/") || !builtin().Covers(path.Dir(lower), true))
}

// IsLogin reports whether a path inside an installed package has the name of a
// login or of an environment file. It does not look at the folders above name.
func IsLogin(name string, folder bool) bool {
	lower := strings.ToLower(name)
	listed, _ := logins().Match(lower, folder)
	if folder {
		return listed && !logins().matchesFile(lower)
	}
	return listed && !source().matchesFile(lower)
}

// CheckoutMarks are the folders that make the one above them a Mercurial or a Subversion checkout.
var CheckoutMarks = []string{".hg", ".svn"}

// matchesFile is Match for a file, in a built-in list. Exceptions come last in
// those, so they are tried only for the few names that a rule matches.
func (l List) matchesFile(name string) bool {
	last := path.Base(name)
	for _, p := range l {
		if p.negated {
			break
		}
		if p.matches(name, last, false) {
			listed, _ := l.Match(name, false)
			return listed
		}
	}
	return false
}

// ByUser is Excludes for the user's rules alone.
func (r Rules) ByUser(name string, folder bool) bool { return r.user.Covers(name, folder) }

// Guards reports whether the folder is excluded, wholly or but for source code.
func (r Rules) Guards(folder string) bool {
	return slices.Contains(guarded, strings.ToLower(path.Base(folder))) || r.Excludes(folder, true)
}

func belowGuarded(name string) bool {
	for part := range strings.SplitSeq(path.Dir(name), "/") {
		if slices.Contains(guarded, part) {
			return true
		}
	}
	return false
}
