// Package remote keeps records that several machines share, as chains of
// signed commits under refs/landrail/ on a git remote. A chain grows only by
// compare-and-swap, so of two writers that read the same chain one is refused.
//
// It hides nothing from whoever can read the remote, and does not judge what an
// allowed signer wrote. Whoever can push can also cut a chain short, which only
// a machine that has seen the longer one notices.
package remote

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"

	"github.com/landrail/landrail/internal/base/awake"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/repo/git"
	"github.com/landrail/landrail/internal/store/sign"
)

// Namespace is the purpose of a checkpoint's signature, as an allowed-signers file names it.
const Namespace = "landrail-checkpoint"

// How long the remote may take to name its refs, and to move objects.
const (
	askTimeout      = 30 * time.Second
	transferTimeout = 10 * time.Minute
)

// A Kind is a family of chains, and their folder under refs/landrail/.
type Kind string

// The kinds of chain.
const (
	Runs      Kind = "runs"
	Schedules Kind = "schedules"
	claims    Kind = "claims"
)

var (
	// plainName fits a chain's id and a file's name.
	plainName = lazyregexp.New(`^[A-Za-z0-9][A-Za-z0-9_-]*(\.[A-Za-z0-9_-]+)*$`)
	objectID  = lazyregexp.New(`^[0-9a-f]{40}$`)
	// userInURL finds what may be a token.
	userInURL = lazyregexp.New(`(https?://)[^/\s]*@`)
)

const maxName = 200

func isName(name string) bool { return len(name) <= maxName && plainName().MatchString(name) }

// NewID returns an id that no other chain has.
func NewID() string { return strings.ToLower(rand.Text()) }

func refOf(kind Kind, id string) string { return "refs/landrail/" + string(kind) + "/" + id }

func checkID(id string) error {
	if !isName(id) || strings.HasSuffix(id, ".lock") {
		return fault.New(fault.InvalidInput, "%.80q is not the id of a team's record", id).Then("landrail list")
	}
	return nil
}

// Options say which remote to use, and as whom.
type Options struct {
	Host     proc.Env
	StateDir string
	URL      string // as git takes it; a path must be absolute
	Signer   *sign.Signer
	Trust    sign.Trust // Signer's own key is always allowed
}

// A Remote is a team's git remote and this machine's copy of what it has read
// there. It is safe for use by many goroutines and processes: git never writes
// a ref in the copy, so a kill leaves no lock behind.
type Remote struct {
	options Options
	dir     string
	local   git.Runner // with nobody's configuration
	network git.Runner // with the user's, and their credentials
	askTime time.Duration
}

const cacheConfig = `[core]
	repositoryFormatVersion = 0
	bare = true
	sharedRepository = 0600
	fsync = objects
	fsyncMethod = batch
`

// Open prepares the local copy. It starts no program and opens no connection.
func Open(options Options) (*Remote, error) {
	if !filepath.IsAbs(options.URL) && !strings.Contains(options.URL, ":") || strings.HasPrefix(options.URL, "-") {
		return nil, fault.New(fault.InvalidConfig,
			"the team's remote %q is neither a URL nor an absolute path", options.URL).
			Then("set team.remote to what this prints: git remote get-url origin")
	}
	parent, err := filepath.Abs(filepath.Join(options.StateDir, "remotes"))
	if err != nil {
		return nil, err
	}
	sum := sha256.Sum256([]byte(options.URL))
	dir := filepath.Join(parent, fmt.Sprintf("%x.git", sum[:12]))
	r := &Remote{options: options, dir: dir, local: git.Private(options.Host, dir), askTime: askTimeout}
	r.network = git.User(options.Host, "/").Env(git.Credentials(options.Host)...).Env("GIT_DIR="+dir, "GIT_ASKPASS=").
		Config("protocol.version=2").Unattended()
	if err := errors.Join(privatefs.Dir(parent), privatefs.Dir(dir)); err != nil {
		return nil, err
	}
	head := filepath.Join(dir, "HEAD")
	if _, err := os.Lstat(head); err == nil {
		return r, nil
	}
	err = errors.Join(privatefs.Dir(filepath.Join(dir, "objects", "pack")), privatefs.Dir(filepath.Join(dir, "refs")),
		privatefs.WriteFile(filepath.Join(dir, "config"), []byte(cacheConfig)))
	if err != nil {
		return nil, err
	}
	return r, privatefs.WriteFile(head, []byte("ref: refs/heads/none\n"))
}

// Store is the bare git folder that holds the trees of every chain read so far.
func (r *Remote) Store() string { return r.dir }

// String is the remote's address, without any credentials in it.
func (r *Remote) String() string { return userInURL().ReplaceAllString(r.options.URL, "$1") }

// seen returns the last checkpoint of ref that this machine verified, or "".
func (r *Remote) seen(ref string) string {
	data, _ := os.ReadFile(filepath.Join(r.dir, ref)) // without it, the chain is fetched anew
	return strings.TrimSpace(string(data))
}

func (r *Remote) remember(ref, tip string) error {
	return privatefs.WriteFile(filepath.Join(r.dir, ref), []byte(tip+"\n"))
}

// reach runs a git command that talks to the remote.
func (r *Remote) reach(ctx context.Context, limit time.Duration, command func(context.Context) error) error {
	limited, cancel := awake.WithTimeout(ctx, limit)
	defer cancel()
	err := command(limited)
	if err == nil {
		return nil
	} else if ctx.Err() != nil {
		return ctx.Err()
	}
	reason := userInURL().ReplaceAllString(err.Error(), "$1")
	if limited.Err() != nil {
		reason = "no answer within " + limit.String()
	}
	return fault.New(fault.RemoteUnreachable, "the team's remote %s: %s", r, reason).
		Then("git ls-remote %s", shellescape.Quote(r.String()))
}
