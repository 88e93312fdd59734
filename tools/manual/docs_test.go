package main

import (
	"io"
	"io/fs"
	"maps"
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

// markdown returns the project's pages, without prompt templates and test data.
func markdown(t *testing.T) map[string]string {
	all := files(t, ".md")
	maps.DeleteFunc(all, func(path, _ string) bool {
		return strings.Contains(path, "/internal/") || strings.Contains(path, "/testdata/")
	})
	return all
}

// guides returns the pages that are not generated.
func guides(t *testing.T) map[string]string {
	all := markdown(t)
	maps.DeleteFunc(all, func(_, text string) bool { return strings.HasPrefix(text, generated) })
	return all
}

var word = regexp.MustCompile(`(?:"[^"]*"|'[^']*'|\S)+`)

// invocations returns the arguments of each landrail command in lines of shell or of a script.
func invocations(text string) (all [][]string) {
	for line := range strings.Lines(text) {
		words := word.FindAllString(line, -1)
		at := slices.IndexFunc(words, func(w string) bool {
			return filepath.Base(w) == "landrail" || strings.HasPrefix(w, "#")
		})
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
	err = command.Flags().ParseAll(rest, func(flag *pflag.Flag, value string) error {
		s.flags = append(s.flags, flag.Name)
		if flag.Value.Type() == "bool" { // a switch can decide which arguments the command needs
			return flag.Value.Set(value)
		}
		return nil
	})
	if err == nil {
		err = command.ValidateArgs(command.Flags().Args())
	}
	return s, err
}

var (
	shellBlock      = regexp.MustCompile("(?ms)^ *```(sh|console)\n(.*?)^ *```|^    (?:\\$ )?(landrail [^\n]*)")
	landrailCommand = regexp.MustCompile(`(^|\$ |\| )landrail( |$)`)
	scriptAction    = regexp.MustCompile(`(?m)^(\[\S+\] )?(exec|exits [014]|start|waitfor) .*$`)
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
		for _, line := range shownCommands(text) {
			shown, err := parse(invocations(line)[0])
			if err != nil {
				t.Errorf("%s: %s: %v", path, line, err)
			} else if !slices.ContainsFunc(run, shown.within) {
				t.Errorf("%s: no script runs %s", path, line)
			}
		}
	}
}

// shownCommands returns the lines of a page that run landrail. In a console block, a line without a prompt is output.
func shownCommands(page string) (lines []string) {
	for _, block := range shellBlock.FindAllStringSubmatch(page, -1) {
		for line := range strings.Lines(block[2] + block[3]) {
			line = strings.TrimSpace(line)
			if landrailCommand.MatchString(line) && (block[1] != "console" || strings.HasPrefix(line, "$ ")) {
				lines = append(lines, line)
			}
		}
	}
	return lines
}

func (s shape) within(other shape) bool {
	return s.command == other.command &&
		!slices.ContainsFunc(s.flags, func(flag string) bool { return !slices.Contains(other.flags, flag) })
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
	promise := regexp.MustCompile(`(?m)^\| ([A-Z]\d+) \|.*\|([^|]*)\|$`)
	rows := promise.FindAllStringSubmatch(read(t, filepath.Join(root, "SECURITY.md")), -1)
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

var (
	link    = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	heading = regexp.MustCompile(`(?m)^#+ (.*)$`)
)

func TestLinksLeadSomewhere(t *testing.T) {
	for path, text := range markdown(t) {
		for _, found := range link.FindAllStringSubmatch(text, -1) {
			target, section := path, found[2]
			if found[1] != "" {
				target = filepath.Join(filepath.Dir(path), found[1])
			}
			if _, err := os.Stat(target); err != nil || section != "" && !hasAnchor(read(t, target), section) {
				t.Errorf("%s: the link %s leads nowhere", path, found[0][1:])
			}
		}
	}
}

func hasAnchor(page, want string) bool {
	return slices.ContainsFunc(heading.FindAllStringSubmatch(page, -1), func(found []string) bool {
		return anchor(found[1]) == want
	})
}

func TestTheIndexListsEveryPage(t *testing.T) {
	docs := filepath.Join(root, "docs") + "/"
	index := read(t, docs+"README.md")
	for path := range markdown(t) {
		page, ok := strings.CutPrefix(path, docs)
		if ok && page != "README.md" && !strings.Contains(index, "("+page+")") {
			t.Errorf("docs/README.md does not list %s", page)
		}
	}
}

// Comments and messages name pages too, and no reader of the manual would notice that one had moved.
func TestCodeNamesPagesThatExist(t *testing.T) {
	mention := regexp.MustCompile(`\bdocs/[a-z/-]+\.md`)
	for path, text := range files(t, ".go") {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		for _, page := range mention.FindAllString(text, -1) {
			if _, err := os.Stat(filepath.Join(root, page)); err != nil {
				t.Errorf("%s names %s, which does not exist", path, page)
			}
		}
	}
}
