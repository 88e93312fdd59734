package main

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/landrail/landrail/internal/ui/cli"
)

// files returns the text of each file of the repository whose name has the suffix, by its path.
func files(t *testing.T, suffix string) map[string]string {
	t.Helper()
	all := map[string]string{}
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && slices.Contains([]string{".git", "dist"}, entry.Name()) && entry.IsDir() {
			return fs.SkipDir
		}
		if strings.HasSuffix(path, suffix) {
			all[path] = read(t, path)
		}
		return err
	})
	if err != nil || len(all) == 0 {
		t.Fatalf("no %s files: %v", suffix, err)
	}
	return all
}

// guides are the pages that people wrote.
func guides(t *testing.T) map[string]string {
	all := files(t, ".md")
	for path, text := range all {
		if strings.HasPrefix(text, generated) || strings.Contains(path, "/internal/") || strings.Contains(path, "/testdata/") {
			delete(all, path)
		}
	}
	return all
}

var word = regexp.MustCompile(`(?:"[^"]*"|'[^']*'|\S)+`)

// invocations returns the arguments of each landrail command in lines of shell or of a script.
func invocations(text string) (all [][]string) {
	for line := range strings.Lines(text) {
		words := word.FindAllString(line, -1)
		at := slices.IndexFunc(words, func(w string) bool { return filepath.Base(w) == "landrail" || strings.HasPrefix(w, "#") })
		if at < 0 || words[at][0] == '#' || slices.Contains([]string{"git", "go", "sudo", "abi"}, words[0]) {
			continue
		}
		words = words[at+1:]
		if end := slices.IndexFunc(words, func(w string) bool { return strings.ContainsAny(w[:1], "#|<>&") }); end >= 0 {
			words = words[:end]
		}
		all = append(all, words)
	}
	return all
}

// A shape is a command and the flags that it is given.
type shape struct {
	command string
	flags   []string
}

func parse(words []string) (shape, error) {
	command, rest, err := cli.Commands(io.Discard).Find(words)
	if err != nil {
		return shape{}, err
	}
	command.InitDefaultHelpFlag()
	command.InitDefaultVersionFlag()
	command.Flags().AddFlagSet(command.InheritedFlags())
	s := shape{command: command.CommandPath()}
	err = command.Flags().ParseAll(rest, func(flag *pflag.Flag, _ string) error {
		s.flags = append(s.flags, flag.Name)
		return nil
	})
	if err == nil {
		err = command.ValidateArgs(command.Flags().Args())
	}
	return s, err
}

var (
	shellBlock   = regexp.MustCompile("(?ms)^ *```(?:sh|console)\n(.*?)^ *```|^    (?:\\$ )?(landrail [^\n]*)")
	scriptAction = regexp.MustCompile(`(?m)^(\[\S+\] )?(exec|exits [014]|start|waitfor) .*$`)
)

// A command counts as run when a script gives that command all of its flags, and expects no refusal.
func TestEveryCommandInTheGuidesIsRunByAScript(t *testing.T) {
	var run []shape
	for _, script := range files(t, ".txtar") {
		for _, words := range invocations(strings.Join(scriptAction.FindAllString(script, -1), "\n")) {
			if s, err := parse(words); err == nil {
				run = append(run, s)
			}
		}
	}
	for path, text := range guides(t) {
		for _, block := range shellBlock.FindAllStringSubmatch(text, -1) {
			for line := range strings.Lines(block[1] + block[2]) {
				if !regexp.MustCompile(`(^|\$ |\| )landrail\b`).MatchString(strings.TrimSpace(line)) {
					continue
				}
				shown, err := parse(invocations(line)[0])
				if err != nil {
					t.Errorf("%s: %s: %v", path, strings.TrimSpace(line), err)
				} else if !slices.ContainsFunc(run, shown.within) {
					t.Errorf("%s: no script runs %s", path, strings.TrimSpace(line))
				}
			}
		}
	}
}

func (s shape) within(other shape) bool {
	return s.command == other.command && !slices.ContainsFunc(s.flags, func(flag string) bool { return !slices.Contains(other.flags, flag) })
}

func TestSecurityNamesTestsThatExist(t *testing.T) {
	exists := map[string]bool{}
	for path := range files(t, ".txtar") {
		exists[strings.TrimSuffix(filepath.Base(path), ".txtar")] = true
	}
	for _, text := range files(t, "_test.go") {
		for _, match := range regexp.MustCompile(`(?m)^func (Test\w+)\(`).FindAllStringSubmatch(text, -1) {
			exists[match[1]] = true
		}
	}
	rows := regexp.MustCompile(`(?m)^\| ([A-Z]\d+) \|.*\|([^|]*)\|$`).FindAllStringSubmatch(read(t, filepath.Join(root, "SECURITY.md")), -1)
	if len(rows) < 38 {
		t.Errorf("SECURITY.md has only %d promises", len(rows))
	}
	for _, row := range rows {
		for name := range strings.SplitSeq(row[2], ",") {
			if name = strings.Trim(name, " `"); !exists[name] {
				t.Errorf("%s names the test %q, which does not exist", row[1], name)
			}
		}
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	pages := guides(t)
	for _, name := range []string{"commands.md", "keys.md"} {
		pages[filepath.Join(root, "docs", name)] = read(t, filepath.Join(root, "docs", name))
	}
	for path, text := range pages {
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`).FindAllStringSubmatch(text, -1) {
			target := path
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(path), link[1])
			}
			if _, err := os.Stat(target); err != nil || link[2] != "" && !slices.Contains(anchors(read(t, target)), link[2]) {
				t.Errorf("%s: the link %s leads nowhere", path, link[0][1:])
			}
		}
		if strings.Contains(path, "/docs/") && !strings.Contains(pages[filepath.Join(root, "README.md")], "(docs/"+filepath.Base(path)+")") {
			t.Errorf("the README does not list %s", path)
		}
	}
}

// anchors are those that GitHub gives a page's headings.
func anchors(page string) (all []string) {
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)$`).FindAllStringSubmatch(page, -1) {
		all = append(all, strings.ReplaceAll(regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return all
}
