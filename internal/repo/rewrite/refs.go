package rewrite

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/repo/git"
)

const (
	branchPrefix = "refs/heads/"
	remotePrefix = "refs/remotes/"
	originPrefix = remotePrefix + "origin/"
)

// mainlines are the usual names of a branch that changes are compared with, the likeliest first.
var mainlines = []string{"main", "master", "trunk", "develop"}

// Refs are the refs of the user's repository that a sandbox shows: the tags, the remote-tracking branches,
// and those local branches that a change is compared with. Other local branches are the user's own affair.
type Refs struct {
	Branch   string            // the base's branch, if it has one
	Upstream string            // the full name of the ref that Branch follows
	IDs      map[string]string // by full name
	Symbolic map[string]string // the targets of refs such as origin/HEAD
}

// ListRefs reads the refs for a base on branch, with one git process that reads no object.
func ListRefs(ctx context.Context, user git.Runner, branch string) (Refs, error) {
	out, err := user.Line(ctx, "for-each-ref", "--format=%(refname) %(objectname) %(symref) %(upstream)",
		"refs/heads", "refs/remotes", "refs/tags")
	if err != nil {
		return Refs{}, err
	}
	refs := Refs{Branch: branch, IDs: map[string]string{}, Symbolic: map[string]string{}}
	for line := range strings.SplitSeq(out, "\n") {
		fields := strings.Split(line, " ")
		if len(fields) != 4 {
			continue
		}
		name, id, target, upstream := fields[0], fields[1], fields[2], fields[3]
		switch {
		case name == branchPrefix+branch:
			refs.Upstream = upstream
		case strings.HasPrefix(name, remotePrefix) && strings.HasPrefix(target, remotePrefix):
			refs.Symbolic[name] = target
		default:
			refs.IDs[name] = id
		}
	}
	compared := slices.Clone(mainlines)
	for name, target := range refs.Symbolic {
		compared = append(compared, strings.TrimPrefix(target, strings.TrimSuffix(name, "HEAD")))
	}
	maps.DeleteFunc(refs.IDs, func(name, _ string) bool {
		local, isLocal := strings.CutPrefix(name, branchPrefix)
		return isLocal && (conflict(local, branch) || name != refs.Upstream && !slices.Contains(compared, local))
	})
	return refs, nil
}

// conflict reports whether one branch's name is a folder of the other's, which git does not allow.
func conflict(a, b string) bool {
	return strings.HasPrefix(a, b+"/") || strings.HasPrefix(b, a+"/")
}

// trunk returns the full name of the default branch, or "" if there is none besides the base's own.
func (r Refs) trunk() string {
	names := []string{r.Symbolic[originPrefix+"HEAD"]}
	for _, name := range mainlines {
		names = append(names, originPrefix+name)
	}
	for _, name := range slices.Sorted(maps.Keys(r.Symbolic)) {
		names = append(names, r.Symbolic[name])
	}
	if slices.Contains(mainlines, r.Branch) {
		names = append(names, r.Upstream)
	} else {
		for _, name := range mainlines {
			names = append(names, branchPrefix+name)
		}
	}
	for _, name := range names {
		if r.IDs[name] != "" {
			return name
		}
	}
	return ""
}

// A tip is the commit that a ref leads to, and the annotated tags on the way, outermost first.
type tip struct {
	commit string
	tags   []string // their text
}

// peelRefs returns the tips by their refs' names. It leaves out a ref that leads to no commit.
func (w *rewriter) peelRefs() (map[string]tip, error) {
	tips := map[string]tip{}
	for name, id := range w.Refs.IDs {
		found, err := w.peel(id)
		if err != nil && !errors.Is(err, errMissing) {
			return nil, err
		}
		if found.commit != "" {
			tips[name] = found
		}
	}
	return tips, nil
}

func (w *rewriter) peel(id string) (tip, error) {
	var tags []string
	for {
		switch kind, err := w.objects.kind(id); {
		case kind == commitObject.name:
			return tip{commit: id, tags: tags}, nil
		case kind != tagObject.name:
			return tip{}, err
		}
		text, err := w.objects.read(id)
		if err != nil {
			return tip{}, err
		}
		tags = append(tags, text)
		id, _, _ = strings.Cut(strings.TrimPrefix(text, "object "), "\n")
	}
}

// writeRefs writes the annotated tags, and returns what each ref points at.
func (w *rewriter) writeRefs(tips map[string]tip) map[string]string {
	refs := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(tips)) {
		id := w.ids[tips[name].commit]
		for _, text := range slices.Backward(tips[name].tags) {
			id = w.pack.add(tagObject, w.retag(text, id))
		}
		refs[name] = id
	}
	return refs
}

// retag points a tag at target. A tag that changes loses its signature, which would no longer hold.
func (w *rewriter) retag(text, target string) string {
	_, rest, _ := strings.Cut(text, "\n")
	object := "object " + target + "\n"
	if object+w.Redact(rest) == text {
		return text
	}
	header, message, _ := strings.Cut(rest, "\n\n")
	for _, kind := range []string{"PGP SIGNATURE", "PGP MESSAGE", "SSH SIGNATURE", "SIGNED MESSAGE"} {
		if i := strings.LastIndex("\n"+message, "\n-----BEGIN "+kind+"-----"); i >= 0 {
			message = message[:i]
		}
	}
	return object + w.Redact(keepHeaders(header, "type", "tag", "tagger")+"\n"+message)
}
