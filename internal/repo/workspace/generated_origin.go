package workspace

import (
	"context"
	"strings"
)

// headerLines is how many lines at the top of a generated file may say where it came from.
const headerLines = 20

// GeneratedHeader returns the comments at the top of a file in the user's checkout, or "" if it cannot be read.
func (r *Repo) GeneratedHeader(name string) string {
	var header strings.Builder
	lines := strings.SplitN(strings.TrimPrefix(readRegular(r.root, name), "\uFEFF"), "\n", headerLines+1)
	for _, line := range lines[:min(len(lines), headerLines)] {
		if line = strings.TrimSpace(line); line != "" && strings.ContainsAny(line[:1], `#/*-;<"`) {
			header.WriteString(line + "\n")
		}
	}
	return header.String()
}

// Mentioning lists the text files of tree that are known to hold a text of one line.
func (r *Repo) Mentioning(ctx context.Context, tree, text string) (names []string) {
	if checkIDs(tree) != nil {
		return nil
	}
	// Git also fails when it finds nothing.
	found, _ := r.store.Fields(ctx, "grep", "-I", "-l", "-z", "--fixed-strings", "-e", text, tree, "--")
	for _, name := range found {
		names = append(names, strings.TrimPrefix(name, tree+":"))
	}
	return names
}
