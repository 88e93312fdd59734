package workspace

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/landrail/landrail/internal/repo"
	"github.com/landrail/landrail/internal/repo/git"
)

// MarkGenerated sets Generated on the files that a tree's .gitattributes call linguist-generated.
// It reads those files itself, since git's check-attr takes a tree only from version 2.40 on.
func (r *Repo) MarkGenerated(ctx context.Context, tree string, files []repo.ChangedFile) error {
	if err := checkIDs(tree); err != nil || len(files) == 0 {
		return err
	}
	rules := map[string][]generatedRule{}
	var folders, requests []string
	for _, file := range files {
		for _, folder := range foldersAbove(file.Path()) {
			if _, asked := rules[folder]; !asked && !strings.ContainsAny(folder, "\r\n") {
				rules[folder] = nil
				folders, requests = append(folders, folder), append(requests, tree+":"+folder+".gitattributes")
			}
		}
	}
	err := r.store.Stdin(git.Terminated(requests, "\n")).Read(ctx, func(out *bufio.Reader) error {
		for _, folder := range folders {
			header, err := out.ReadString('\n')
			if err != nil {
				return err
			}
			var size int
			if _, missing := fmt.Sscanf(header, "size %d\n", &size); missing != nil {
				continue
			}
			text := make([]byte, min(size, maxFile))
			if _, err := io.ReadFull(out, text); err != nil {
				return err
			}
			rules[folder] = generatedRules(string(text))
			if _, err := out.Discard(size - len(text) + len("\n")); err != nil {
				return err
			}
		}
		return nil
	}, "cat-file", "--batch=size %(objectsize)", "--buffer")
	for i, file := range files {
		for _, folder := range foldersAbove(file.Path()) {
			for _, rule := range rules[folder] {
				if rule.matches(strings.TrimPrefix(file.Path(), folder)) {
					files[i].Generated = rule.generated
				}
			}
		}
	}
	return err
}

// foldersAbove lists a path's folders from the root, which is "", down. The others end in a slash.
func foldersAbove(name string) []string {
	folders := []string{""}
	for i := range len(name) {
		if name[i] == '/' {
			folders = append(folders, name[:i+1])
		}
	}
	return folders
}

// A generatedRule is a line of a .gitattributes that sets or unsets linguist-generated.
type generatedRule struct {
	pattern   string
	generated bool
}

func generatedRules(text string) (rules []generatedRule) {
	const attribute = "linguist-generated"
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		words := strings.Fields(line)
		if len(words) < 2 || words[0][0] == '#' {
			continue
		}
		for _, word := range words[1:] {
			if name, _, _ := strings.Cut(strings.TrimLeft(word, "-!"), "="); name == attribute {
				set := slices.Contains([]string{attribute, attribute + "=true"}, word)
				rules = append(rules, generatedRule{pattern: words[0], generated: set})
			}
		}
	}
	return rules
}

func (g generatedRule) matches(name string) bool {
	if !strings.Contains(g.pattern, "/") {
		name = path.Base(name)
	}
	matched, _ := doublestar.Match(strings.TrimPrefix(g.pattern, "/"), name) // a bad pattern matches nothing
	return matched
}
