package land

import (
	"context"
	"strconv"
	"strings"
)

// maxTemplate keeps a request's body within what the forges take.
const maxTemplate = 32 << 10

// templatePaths are where forges look for the default template, in lower case.
var templatePaths = []string{
	".forgejo/pull_request_template.md",
	".gitea/pull_request_template.md",
	".gitlab/merge_request_templates/default.md",
	".github/pull_request_template.md",
	"pull_request_template.md",
	"docs/pull_request_template.md",
	".github/pull_request_template.txt",
	"pull_request_template.txt",
	"docs/pull_request_template.txt",
}

// RequestTemplate returns the template for pull requests in a commit, or "" if it has none of a usable size.
func (r *Repo) RequestTemplate(ctx context.Context, commit string) (string, error) {
	if err := checkIDs(commit); err != nil {
		return "", err
	}
	in := r.git(r.root).Env(noTransport)
	entries, err := in.Fields(ctx, "ls-tree", "-z", "--full-tree", commit, "--",
		".", ".forgejo/", ".gitea/", ".github/", ".gitlab/merge_request_templates/", "docs/")
	if err != nil {
		return "", failed(err, "look for the template of pull requests")
	}
	blobs := map[string]string{}
	for _, entry := range entries {
		about, path, _ := strings.Cut(entry, "\t")
		if fields := strings.Fields(about); len(fields) == 3 && strings.HasPrefix(fields[0], "100") {
			blobs[strings.ToLower(path)] = fields[2]
		}
	}
	for _, path := range templatePaths {
		if blobs[path] == "" {
			continue
		}
		size, _ := in.Line(ctx, "cat-file", "-s", blobs[path]) // a partial clone may lack it
		if n, err := strconv.Atoi(size); err != nil || n > maxTemplate {
			continue
		}
		text, err := in.Line(ctx, "cat-file", "blob", blobs[path])
		return text, failed(err, "read %s", path)
	}
	return "", nil
}
