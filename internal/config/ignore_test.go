package config

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/landrail/landrail/internal/base/exclude"
)

func checkoutWith(t *testing.T, more ...string) string {
	return folderWith(t, append([]string{
		"private/clients.csv", "", "app/[id]/key", "", "caf\u00e9/a", "", "dump.sql", "", "build", "", "Smith, J/a", "",
	}, more...)...)
}

func TestRuleThatCannotMeanWhatItSaysIsRefused(t *testing.T) {
	root := checkoutWith(t)
	for rule, advice := range map[string]string{
		"./private/": `write "/private/"`, "private//clients.csv": `write "/private/clients.csv"`, "private/.": `write "/private"`,
		`private\clients.csv`: `write "private/clients.csv"`, `private\*.csv`: `write "private/*.csv"`, `private\`: `write "private/"`,
		`.\private\\a`: `write "/private/a"`, `C:\work\private`: "from the repository's root",
		"private/ # customer data": `write "private/"`, "private/\t// data": `write "private/"`, "// the data": "with #",
		"  private/": `write "private/"`, "private/\t": `write "private/"`, "! private/": `write "private/"`,
		"private/\u00a0": `write "private/"`, "\ufeffprivate/": `write "private/"`, "pri\u200bvate/": `write "private/"`,
		`"private/"`: `write "private/"`, "'private/',": `write "private/"`, "“private/”": `write "private/"`, "```": "quotes",
		"- private/": `write "private/"`, "* private/": `write "private/"`, "exclude:": "only the path",
		"~/shop/private/": "root", "$HOME/private": "root", "../private/": "root", "/Users/pat/shop/private": "root",
		root + "/private/": `write "/private/"`, filepath.Base(root) + "/private/": `write "/private/"`, "/": "everything",
		"*.{csv,xlsx}": "of its own", "private/, dumps/": "of its own", "a,b": "of its own", "[a, b]": "of its own",
		"private/ dumps/": "of its own", "*.csv *.xlsx": "of its own", "a;b": "of its own", "(a|b)/": "of its own",
		"^private/": "regular expression", `.*\.csv`: "regular expression", "private/[a": "bracket", "private/**.csv": "between slashes",
		"Private/": `write "/private"`, "PRIVATE/**": `write "/private/*"`, "cafe\u0301/": "accents", "dump.sql/": `write "/dump.sql"`,
		"*.CSV": `write "*.csv"`, "private/*.CSV": `write "private/*.csv"`, ".csv": `write "*.csv"`,
		"app/[id]/key": `write "/app/\\[id\\]/key"`,
	} {
		must(t, os.WriteFile(filepath.Join(root, landrailIgnore), []byte("# first\n\n"+rule+"\n"), 0o600))
		_, err := LoadRepo(someone, root)
		if err == nil || !strings.Contains(err.Error(), ".landrailignore:3: ") || !strings.Contains(err.Error(), advice) {
			t.Errorf("%q: want its line and %s, got %v", rule, advice, err)
		}
	}
	_, err := LoadRepo(someone, checkoutWith(t, repoConfig, "exclude:\n  - a\n  - private\\clients.csv"))
	wantInvalid(t, err, repoConfig+":3: exclude: ")
}

func TestOrdinaryRulesAreTaken(t *testing.T) {
	rules := []string{
		"private/", "/private/*", "!private/clients.csv", "private/  ", "**/dumps/**", "*.py[cod]", "*$py.class", "*,cover", "*.py,cover",
		"*~", "~$*", `\#*#`, ".#*", `\!a`, "My Documents/", "Copy of *", `a\ `, `a\ \#1`, `a\,b`, "Smith, J/", `app/\[id\]/`, "[Dd]ebug/",
		"{{cookiecutter.name}}/", "build/", "not/there/yet", "/home", "données/", "pat's/", "$RECYCLE.BIN/", "**.csv", "  # indented",
	}
	file, err := LoadRepo(someone, checkoutWith(t, landrailIgnore, strings.Join(rules, "\n")))
	must(t, err)
	wantSame(t, rules[:len(rules)-1], file.Ignore)
}

func TestMisnamedIgnoreFileIsRefused(t *testing.T) {
	_, err := LoadRepo(someone, folderWith(t, ".landrailignore.txt", "private/"))
	if err == nil || !strings.Contains(err.Error(), "hides nothing") {
		t.Error(err)
	}
}

func TestMistakenGlobsAreRefused(t *testing.T) {
	for _, pattern := range []string{`web\**`, `web\src`, "web/ # the site", " web/", `"web/"`, "~/web", "web/,api/", "web/ api/", "- web"} {
		if CheckGlob(pattern) == nil {
			t.Errorf("accepted %q", pattern)
		}
	}
}

func TestStringbeansRulesHideWhatTheyDidThere(t *testing.T) {
	for rule, hidden := range map[string]string{
		"private/": "a/private/b", "./private/": "private/b", "  private  ": "private/b", "data/*.csv": "data/2024/05/a.csv",
		"data/**.csv": "data/a/b.csv", "*/dumps/*": "a/b/dumps/c/d", "**/x/**": "a/x/b",
	} {
		config := "agents: {a: {role: any}}\nrepository:\n  require_git: true\n  excluded_paths: [" + strconv.Quote(rule) + "]\n"
		home := folderWith(t, stringbeanConfig, config, "shop/a", "")
		for _, c := range []struct{ where, home, root string }{
			{"its ignore file", "", folderWith(t, stringbeanIgnore, rule)}, {"its configuration", "", home},
			{"a folder above", "", filepath.Join(home, "shop")}, {"the home folder", home, t.TempDir()},
		} {
			file, err := LoadRepo(Paths{Home: c.home}, c.root)
			must(t, err)
			if rules := exclude.New(file.Ignore); !rules.Excludes(hidden, false) || rules.Excludes("data/a.go", false) {
				t.Errorf("%q in %s became %q", rule, c.where, file.Ignore)
			}
		}
	}
	_, err := LoadRepo(someone, folderWith(t, stringbeanConfig, "repository:\n  excluded_paths: private/"))
	wantInvalid(t, err, stringbeanConfig+":2: repository.excluded_paths: expected a list")
	if !IsSettingsFile(stringbeanConfig) || IsSettingsFile(".stringbean/templates/plan.md") {
		t.Error("only stringbean's configuration is part of the terms")
	}
}

func FuzzRuleChecker(f *testing.F) {
	for _, seed := range []string{"./a/*", "!", `/a\ `, "*/**.b", "//*", "/home/a/{b,c}"} {
		f.Add(seed)
	}
	checkout, err := os.OpenRoot(f.TempDir())
	if err != nil {
		f.Fatal(err)
	}
	f.Cleanup(func() { checkout.Close() })
	f.Fuzz(func(t *testing.T, text string) {
		for _, rule := range append(fromStringbean(text), text) {
			if m := newRuleChecker(checkout, nil).check(rule); m != nil && (m.problem == "" || m.advice == "") {
				t.Errorf("%q is refused without a reason or without advice", rule)
			}
		}
	})
}
