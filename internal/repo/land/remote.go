package land

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"
)

// A Remote is one end of a git remote: where it fetches from, or where it pushes to.
type Remote struct {
	// Name is fit to show. It is a URL without its password when the user's settings give a URL for a name.
	Name string
	// URL may hold a password.
	URL string
	// target is how git is told to reach it.
	target string
}

// A Route says where a branch is pushed, and where the branch that it started from is shared.
type Route struct {
	Push, Base Remote
	// Tracked is the remote branch that the local base branch follows, if any.
	Tracked string
}

// Route finds the remotes for a branch that started from the local branch base. It uses no network.
// The base's remote is upstream, else the one that base follows, else origin, else the one for pushing.
func (r *Repo) Route(ctx context.Context, branch, base string) (route Route, err error) {
	push, err := r.pushRemote(ctx, branch)
	if err != nil {
		return route, failed(err, "find the remote")
	}
	listed, err := r.git(r.root).Line(ctx, "remote")
	if err != nil {
		return route, failed(err, "list the remotes")
	}
	followed, err := r.setting(ctx, "branch."+base+".remote")
	if err != nil {
		return route, failed(err, "read the upstream of %q", base)
	}
	if followed != "" && followed != "." {
		merge, err := r.setting(ctx, "branch."+base+".merge")
		if err != nil {
			return route, failed(err, "read the upstream of %q", base)
		}
		route.Tracked = strings.TrimPrefix(merge, heads)
	}
	shared, names := push, strings.Fields(listed)
	for _, name := range []string{"upstream", followed, "origin"} {
		if slices.Contains(names, name) {
			shared = name
			break
		}
	}
	route.Base, route.Push = r.remote(ctx, shared), r.remote(ctx, push)
	address, err := r.git(r.root).Line(ctx, "remote", "get-url", "--push", "--", push)
	if err == nil && address != route.Push.URL {
		route.Push.URL, route.Push.target = address, address
	}
	return route, nil
}

func (r *Repo) remote(ctx context.Context, target string) Remote {
	address, _ := r.git(r.root).Line(ctx, "remote", "get-url", "--", target) // it fails if target is a URL
	return Remote{Name: withoutLogin(target), URL: cmp.Or(address, target), target: target}
}

func withoutLogin(target string) string {
	address, err := url.Parse(target)
	if err != nil || address.User == nil {
		return target
	}
	address.User = nil
	return address.String()
}

// Branches is what a remote has now.
type Branches struct {
	// Tips has the commit of each branch.
	Tips map[string]string
	// Default is the branch that the remote's HEAD names, if it says so.
	Default string
}

// RemoteBranches asks a remote for its branches.
func (r *Repo) RemoteBranches(ctx context.Context, remote Remote) (Branches, error) {
	var listed string
	err := r.inTransaction(ctx, func(t *transaction) error {
		in, err := t.transport(ctx)
		if err == nil {
			listed, err = t.ask(ctx, in, pushTimeout, "ls-remote", "--symref", "--", remote.target, "HEAD", heads+"*")
		}
		return err
	})
	branches := Branches{Tips: map[string]string{}}
	for line := range strings.SplitSeq(listed, "\n") {
		value, ref, _ := strings.Cut(line, "\t")
		if name, ok := strings.CutPrefix(value, "ref: "+heads); ok && ref == "HEAD" {
			branches.Default = name
		} else if name, ok := strings.CutPrefix(ref, heads); ok && checkIDs(value) == nil {
			branches.Tips[name] = value
		}
	}
	return branches, failed(err, "list the branches of %s", remote.Name)
}

// FetchTip gets the commit tip, which a remote's branch had, unless it is here. It moves no ref.
func (r *Repo) FetchTip(ctx context.Context, remote Remote, branch, tip string) error {
	if r.git(r.root).Env(noTransport).Run(ctx, "rev-list", "--quiet", tip, "--not", "--all", "--") == nil {
		return nil
	}
	err := r.inTransaction(ctx, func(t *transaction) error {
		return t.runRemote(ctx, "fetch", "--quiet", "--no-tags", "--no-prune", "--no-write-fetch-head", "--no-auto-gc",
			"--recurse-submodules=no", "--refmap=", "--", remote.target, heads+branch)
	})
	return failed(err, "fetch %q from %s", branch, remote.Name)
}

// Beyond lists the commits of revision that none of the tips has, newest first, each as its short id and subject.
// Tips that are not in this repository are passed over. What was fetched from the remote named also counts, if any.
func (r *Repo) Beyond(ctx context.Context, revision string, tips []string, also string) ([]string, error) {
	var excluded strings.Builder
	for _, tip := range tips {
		excluded.WriteString("^" + tip + "\n")
	}
	args := []string{"rev-list", "--ignore-missing", "--no-commit-header", "--format=%h %s", "--stdin", revision}
	if also != "" {
		args = append(args, "--not", "--remotes="+also)
	}
	out, err := r.git(r.root).Env(noTransport).Stdin(strings.NewReader(excluded.String())).
		Line(ctx, append(args, "--")...)
	if err != nil || out == "" {
		return nil, failed(err, "list the commits that are not pushed")
	}
	return strings.Split(out, "\n"), nil
}

// LocalBranches lists the names of the repository's own branches.
func (r *Repo) LocalBranches(ctx context.Context) ([]string, error) {
	out, err := r.git(r.root).Line(ctx, "for-each-ref", "--format=%(refname:strip=2)", heads)
	return strings.Fields(out), failed(err, "list the branches")
}

// Track makes a pushed branch follow its copy on the remote, unless it follows something already.
func (r *Repo) Track(ctx context.Context, branch, remote string) error {
	key := "branch." + branch
	err := r.inTransaction(ctx, func(t *transaction) error { // git does not wait for the lock on its configuration
		if merge, err := t.setting(ctx, key+".merge"); err != nil || merge != "" {
			return err
		}
		if address, err := t.setting(ctx, "remote."+remote+".url"); err != nil || address == "" {
			return err
		}
		if err := t.git(t.root).Run(ctx, "config", "--local", key+".remote", remote); err != nil {
			return err
		}
		return t.git(t.root).Run(ctx, "config", "--local", key+".merge", heads+branch)
	})
	return failed(err, "set the upstream of %q", branch)
}
