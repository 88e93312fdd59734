package config

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"golang.org/x/text/unicode/norm"

	"github.com/landrail/landrail/internal/base/exclude"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/safetext"
)

// maxIgnoreRules bounds the rules of a checkout, since every file is matched against each of them.
const maxIgnoreRules = 10_000

// misnamedIgnoreFiles are the names that people give .landrailignore by mistake.
var misnamedIgnoreFiles = []string{landrailIgnore + ".txt", ".landrail-ignore", ".landrail_ignore", ".landrail.ignore",
	repoFolder + "/ignore", repoFolder + "/" + landrailIgnore}

// An ignoreRule is one line of gitignore syntax, with the place where it was written.
type ignoreRule struct {
	text string
	file string
	line int
	key  string // in a YAML file
}

func ruleTexts(rules []ignoreRule) []string {
	texts := make([]string, len(rules))
	for i, rule := range rules {
		texts[i] = rule.text
	}
	return texts
}

func excludeRule(v value) (ignoreRule, error) {
	text, err := line(v)
	if strings.HasPrefix(text, "#") {
		err = v.errorf(`git takes %.60q for a comment; start it with \# to mean a name`, text)
	}
	return ignoreRule{text: text, file: v.file, line: v.Line, key: v.key}, err
}

// loadIgnoreRules returns all of the user's rules for the checkout, ending with
// excluded. It refuses one that would leave visible what it seems to hide.
func (p Paths) loadIgnoreRules(checkout *os.Root, excluded []ignoreRule) ([]string, error) {
	for _, name := range misnamedIgnoreFiles {
		if _, err := checkout.Lstat(name); err == nil {
			from, to := filepath.Join(checkout.Name(), name), filepath.Join(checkout.Name(), landrailIgnore)
			return nil, fault.New(fault.InvalidConfig, "%s hides nothing: the rules must be in %s", from, to).
				Then("mv -i %s %s", shellescape.Quote(from), shellescape.Quote(to))
		}
	}
	theirs, err := p.stringbeanRules(checkout)
	if err != nil {
		return nil, err
	}
	ours, err := readIgnoreFile(checkout, landrailIgnore)
	if err != nil {
		return nil, err
	}
	rules := slices.Concat(theirs, ours, excluded)
	if len(rules) == 0 {
		return nil, nil
	}
	if len(rules) > maxIgnoreRules {
		extra := rules[maxIgnoreRules]
		return nil, invalid(extra.file, extra.line,
			"there are more than 10,000 rules that hide files; name whole folders, or use a * for similar names")
	}
	checker := newRuleChecker(checkout, rules)
	for _, rule := range rules {
		if m := checker.check(rule.text); m != nil {
			const format = "%s: git matches nothing with %.60q as it was meant: it %s; %s"
			problem := fmt.Sprintf(format, rule.key, rule.text, m.problem, m.advice)
			return nil, invalid(rule.file, rule.line, strings.TrimPrefix(problem, ": "))
		}
	}
	return ruleTexts(rules), nil
}

func readIgnoreFile(checkout *os.Root, name string) (rules []ignoreRule, err error) {
	file := filepath.Join(checkout.Name(), name)
	text, _, err := readText(checkout.OpenFile, name, file)
	if err != nil {
		return nil, err
	}
	if err := safetext.Check(text); err != nil { // A rule with a control character would match nothing.
		return nil, textFault(file, err)
	}
	for i, rule := range strings.Split(text, "\n") {
		if content := strings.TrimSpace(rule); content != "" && content[0] != '#' {
			rules = append(rules, ignoreRule{text: rule, file: file, line: i + 1})
		}
		if len(rules) > maxIgnoreRules { // enough for the caller to refuse them
			break
		}
	}
	return rules, nil
}

// A ruleChecker judges rules by their text, and by what the checkout holds.
type ruleChecker struct {
	root    string
	files   fs.FS
	hidden  exclude.List // the rules without their exceptions
	folders map[string][]fs.DirEntry
}

func newRuleChecker(checkout *os.Root, rules []ignoreRule) ruleChecker {
	hiding := slices.DeleteFunc(ruleTexts(rules), func(rule string) bool { return strings.HasPrefix(rule, "!") })
	return ruleChecker{
		root: checkout.Name(), files: checkout.FS(),
		hidden: exclude.Parse(strings.Join(hiding, "\n")), folders: map[string][]fs.DirEntry{},
	}
}

func (c ruleChecker) check(rule string) *mistake {
	if !strings.HasSuffix(strings.TrimRight(rule, " "), `\`) {
		rule = strings.TrimRight(rule, " ") // as git does
	}
	pattern, negated := strings.CutPrefix(rule, "!")
	name, folder, exists := c.find(pattern)
	if exists && exclude.Parse(pattern).Covers(name, folder) {
		return nil // However odd the pattern looks, it names a real file.
	}
	m := findMistake(pattern)
	if m == nil {
		m = c.pathMistake(pattern)
	}
	if m == nil && !negated {
		m = c.extensionMistake(pattern)
	}
	if m != nil || negated || !exists || c.hidden.Covers(name, folder) {
		return m
	}
	if !folder && strings.HasSuffix(pattern, "/") && path.Ext(name) == "" {
		return nil // The rule build/ is not meant for a script named build.
	}
	escaped := strings.NewReplacer("[", `\[`, "]", `\]`).Replace(name)
	return rewrite(
		fmt.Sprintf("misses %.60q by its case, its accents, its brackets or its last slash", name),
		"/"+escaped,
	)
}

// pathMistake looks for what other kinds of pattern allow and gitignore syntax does not.
func (c ruleChecker) pathMistake(pattern string) *mistake {
	parts := strings.Split(strings.Trim(pattern, "/"), "/")
	within, absolute := c.withinCheckout(pattern)
	halfStar := func(part string) bool { return strings.Contains(part, "**") && strings.Trim(part, "*") != "" }
	switch {
	case slices.Contains(parts, ".."):
		return &mistake{problem: "has a .. part", advice: "write the path from the repository's root"}
	case path.Clean("/"+pattern) == "/":
		return &mistake{problem: "names no file", advice: `write "*" to mean everything`}
	case slices.Contains(parts, "."), strings.Contains(pattern, "//"):
		return rewrite(
			"has a . part or a doubled slash",
			path.Clean("/"+pattern)+pattern[len(strings.TrimSuffix(pattern, "/")):],
		)
	case absolute:
		return rewrite("names the checkout's own folder, and rules start inside it", within)
	case len(parts) > 2 && pattern[0] == '/' && (parts[0] == "home" || parts[0] == "Users") && !c.has(parts[0]):
		return &mistake{problem: "names a path of the machine", advice: "write the path from the repository's root"}
	case len(exclude.Parse("/"+pattern)) == 0:
		return &mistake{
			problem: "has a bracket that is not closed, or an unknown class",
			advice:  `write \[ for a bracket in a name`,
		}
	case hasAlternatives(pattern):
		return &mistake{problem: "has braces, which git does not expand", advice: onePerLine}
	case len(parts) > 1 && slices.ContainsFunc(parts, halfStar):
		return &mistake{
			problem: "has a ** that crosses no folder",
			advice:  `write it between slashes, as in "data/**/*.csv"`,
		}
	}
	return nil
}

// hasAlternatives reports whether a pattern has a shell's alternatives, such as {a,b}.
func hasAlternatives(pattern string) bool {
	if !strings.Contains(pattern, "{") {
		return false
	}
	bare := deliberate().ReplaceAllString(pattern, "_")
	return strings.Contains(braceGroup().FindString(bare), ",")
}

// withinCheckout returns the rest of a pattern that starts with the path or the name of the checkout.
func (c ruleChecker) withinCheckout(pattern string) (rest string, found bool) {
	first, rest, _ := strings.Cut(strings.TrimPrefix(pattern, "/"), "/")
	if rest == "" || c.has(first) {
		return "", false
	}
	if _, _, exists := c.find(rest); exists && first == filepath.Base(c.root) {
		return "/" + rest, true
	}
	for i := 1; pattern[0] == '/' && i < len(pattern); i++ {
		if pattern[i] == '/' && resolved(pattern[:i]) == resolved(c.root) {
			return pattern[i:], true
		}
	}
	return "", false
}

func (c ruleChecker) has(name string) bool {
	_, err := fs.Lstat(c.files, name)
	return err == nil
}

// find returns the path that pattern spells when it is read as plain text from
// the root, or else one that differs from it only in case or in Unicode form.
func (c ruleChecker) find(pattern string) (name string, folder, exists bool) {
	above, isContent := strings.CutSuffix(strings.TrimRight(pattern, "*"), "/")
	if isContent && strings.HasSuffix(pattern, "*") {
		name, folder, exists = c.find(above)
		return name + "/*", false, exists && folder // The star stands for any file in the folder.
	}
	for part := range strings.SplitSeq(strings.Trim(pattern, "/"), "/") {
		entries, listed := c.folders[name]
		if !listed {
			entries, _ = fs.ReadDir(c.files, path.Clean(name)) // what cannot be listed is not judged
			c.folders[name] = entries
		}
		i := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return e.Name() == part })
		if i < 0 {
			part = norm.NFC.String(part)
			i = slices.IndexFunc(
				entries,
				func(e fs.DirEntry) bool { return strings.EqualFold(norm.NFC.String(e.Name()), part) },
			)
		}
		if i < 0 {
			return "", false, false
		}
		name, folder = path.Join(name, entries[i].Name()), entries[i].IsDir()
	}
	return name, folder, true
}
