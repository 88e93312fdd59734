package land

import (
	"context"
	"net/url"
	"strings"

	"github.com/landrail/landrail/internal/base/proc"
)

// MessageEvents are those at which git gives hooks the commit message, in its order.
var MessageEvents = []string{"prepare-commit-msg", "commit-msg"}

// Author returns the name and address that a commit would have. Both are empty if git has none.
func (r *Repo) Author(ctx context.Context) (name, email string, err error) {
	ident, err := r.git(r.root).Line(ctx, "var", "GIT_AUTHOR_IDENT")
	if proc.ExitCode(err) > 0 { // The landing says how to set them.
		return "", "", nil
	}
	name, rest, _ := strings.Cut(ident, " <")
	email, _, _ = strings.Cut(rest, ">")
	return name, email, failed(err, "find the author")
}

// IsLFS reports whether the hook is the pre-push hook of Git LFS, whose work Push does itself.
func (h Hook) IsLFS() bool { return lfsHook().MatchString(h.Command + readScript(h.Path)) }

// A HookTarget is where a push goes, without any credentials.
type HookTarget struct {
	Remote, URL string
	// HasBranch means that the remote had the branch when it was last fetched.
	HasBranch bool
}

// HookTarget describes a push of branch to a pre-push hook. An empty remote stands for the branch's push remote.
func (r *Repo) HookTarget(ctx context.Context, remote, branch string) (target HookTarget, err error) {
	if remote == "" {
		if remote, err = r.pushRemote(ctx, branch); err != nil {
			return target, failed(err, "find the remote")
		}
	}
	git := r.git(r.root)
	address, err := git.Line(ctx, "remote", "get-url", "--push", "--", remote)
	if err != nil { // A URL may stand in for a name.
		address = remote
	}
	known := git.Run(ctx, "show-ref", "--verify", "--quiet", "refs/remotes/"+remote+"/"+branch) == nil
	return HookTarget{Remote: withoutCredentials(remote), URL: withoutCredentials(address), HasBranch: known}, ctx.Err()
}

func withoutCredentials(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" {
		if scheme, rest, ok := strings.Cut(address, "://"); ok && err != nil {
			return scheme + "://" + rest[strings.LastIndexByte(rest, '@')+1:]
		}
		return address
	}
	parsed.User, parsed.RawQuery = nil, ""
	return parsed.String()
}
