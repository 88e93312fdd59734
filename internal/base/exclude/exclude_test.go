package exclude_test

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/landrail/landrail/internal/base/exclude"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/repo/git"
	"github.com/landrail/landrail/internal/testenv"
)

var (
	secret = strings.Fields(`.env .envrc .env.local api/.env.production .ENV .env/bin/x .env.d/.env.example id_rsa a/id_ed25519
		tls/server.key k.pem a.p12 release.jks .ssh/config .netrc web/.npmrc .pypirc .git-credentials .aws/credentials
		ops/.kube/config service-account-1.json terraform.tfstate terraform.tfstate.backup .secrets/a.go
		secrets/token secrets/env.sh a/Credentials/b/prod.yaml secrets/.env.example secrets/.env.js secrets/x.go/data
		prod.env a/Docker.ENV app.env.local .dev.vars .dev.vars.staging secrets.yaml config/secrets.yml secrets.json secrets.prod.yaml
		.streamlit/secrets.toml app-secrets.yml k8s/secret.yaml secrets.sh .secrets terraform.tfvars a.auto.tfvars.json .htpasswd
		id_ed25519_github id_rsa.bak id_rsa_github.com work_rsa pip.conf pip.ini .my.cnf gcp-credentials.json
		.gemini/oauth_creds.json .gemini/mcp-oauth-tokens.json .claude.json
		.stringbean/runs/1/task.md web/.stringbean/runs/a.py .hg/store/a.i lib/.svn/wc.db`)
	ordinary = strings.Fields(`.env.example .env.sample a/.env.local.template .env.dist env.go environment.yml id_rsa.pub
		key.go main.tf secrets.md secrets/load.go pkg/credentials/a/b.py bin/credentials .aws/readme
		secrets.py secrets.tf id_generator.go id_rsa_test.go id_ed25519_github.pub example.env prod.env.example .dev.vars.example
		secrets.example.yaml terraform.tfvars.example example.tfvars chart/templates/secrets.yaml webpack.env.js my.env/bin/python
		htpasswd.c htpasswd/main.c .secrets.baseline .github/workflows/scan-secrets.yml .stringbean/config.yaml .hgignore`)
)

func TestBuiltins(t *testing.T) {
	t.Parallel()
	rules := exclude.New(nil)
	for _, name := range slices.Concat(secret, ordinary) {
		if got := rules.Excludes(name, false); got != slices.Contains(secret, name) {
			t.Errorf("Excludes(%q) = %v", name, got)
		}
	}
}

func TestNegationStaysInItsGroup(t *testing.T) {
	t.Parallel()
	for _, name := range secret {
		if !exclude.New([]string{"!*", "!**/", "!" + name, "!" + path.Dir(name)}).Excludes(name, false) {
			t.Errorf("a ! rule reopened %q", name)
		}
	}
	for _, name := range ordinary {
		if !exclude.New([]string{name}).Excludes(name, false) {
			t.Errorf("a built-in exception reopened %q", name)
		}
		if exclude.New([]string{name, "!" + name}).Excludes(name, false) {
			t.Errorf("the user's ! rule did not reopen %q", name)
		}
	}
}

// disagreements returns the files on which Parse(text) and git differ.
func disagreements(t *testing.T) func(text string, names []string) []string {
	testenv.Program(t, "git")
	dir := t.TempDir()
	repo := git.User(testenv.Env(t), dir)
	if err := repo.Run(t.Context(), "init", "-q"); err != nil {
		t.Fatal(err)
	}
	return func(text string, names []string) (differing []string) {
		if err := os.WriteFile(filepath.Join(dir, ".gitignore"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		input := "./" + strings.Join(names, "\x00./") + "\x00"
		ignored, err := repo.Stdin(strings.NewReader(input)).Fields(t.Context(), "check-ignore", "--no-index", "-z", "--stdin")
		if err != nil && proc.ExitCode(err) != 1 {
			t.Fatal(err)
		}
		list := exclude.Parse(text)
		for _, name := range names {
			if list.Covers(name, false) != slices.Contains(ignored, "./"+name) {
				differing = append(differing, name)
			}
		}
		return differing
	}
}

// names are every path of up to three parts over a small alphabet, and odd single names.
var names = func() []string {
	all := []string{"é", "a ", "a  ", " a", "#a", "!a", "a\\", "a*", "a\nb", "a\r", "a/é", "a/]", "[a", "[a]", "aab", "a/a/a/b"}
	for c := 1; c < 256; c++ {
		if c != '/' && c != '.' {
			all = append(all, string([]byte{byte(c)}))
		}
	}
	parts := []string{"a", "b", "ab"}
	for _, first := range parts {
		for _, second := range parts {
			all = append(all, first+second, first+"/"+second)
			for _, third := range parts {
				all = append(all, first+"/"+second+"/"+third)
			}
		}
	}
	return all
}()

func TestHardPatternsAgreeWithGit(t *testing.T) {
	t.Parallel()
	differ := disagreements(t)
	texts := []string{"\uFEFFa\r\nb\r\n", "a\\ ", "a\\  ", "a\\\\ ", "a  ", "a\r\r\n", "a/\n!a/b", "a/*\n!a/b", "*\n!*/\n!b"}
	texts = append(texts, strings.Fields(`**/a/b a/**/b a/** a/**/ ** /** **a a/**b **\/b *** [!a] [^a] []] [!]] [a-] [-a] [b-a] [a-c-e] []-a] [\]] [a-\]]
		[a [ a\ \#a #a \!a ! / // a//b ? ?? [é] a[/]b a?b [[:nope:]] [[:a] [[:] [[::]] [[:digit:]-a] [0-[:digit:]]`)...)
	for class := range strings.FieldsSeq("alnum alpha blank cntrl digit graph lower print punct space upper xdigit") {
		texts = append(texts, "[[:"+class+":]]")
	}
	for _, text := range texts {
		if differing := differ(text, names); differing != nil {
			t.Errorf("%q: git disagrees on %q", text, differing)
		}
	}
}

func TestRandomPatternsAgreeWithGit(t *testing.T) {
	t.Parallel()
	differ := disagreements(t)
	piece := rapid.OneOf(
		rapid.SampledFrom([]string{"a", "b", "/", "*", "**/", "/**", "?"}),
		rapid.SampledFrom([]string{"a", "b", "/", "[", "]", "[!a]", "[a-b]", "[[:alpha:]]", "-", "^", "\\", " ", "#", "!", "é", "\r"}),
	)
	line := rapid.Custom(func(t *rapid.T) string {
		return rapid.SampledFrom([]string{"", "", "!"}).Draw(t, "sign") + strings.Join(rapid.SliceOfN(piece, 1, 5).Draw(t, "pieces"), "")
	})
	// Versions of git differ on two stars straight after a pattern's literal start.
	unsettled := regexp.MustCompile(`^!?[^*?[\\]*[^*?[\\/!]\*\*|^!+!\*\*|^[^*?[\\]+!\*\*`)
	text := rapid.SliceOfN(line.Filter(func(s string) bool { return !unsettled.MatchString(s) }), 1, 4)
	for seed := range 300 {
		lines := strings.Join(text.Example(seed), "\n")
		if differing := differ(lines, names); differing != nil {
			t.Errorf("%q: git disagrees on %q", lines, differing)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("**/[a-\\]*\n!x/", "a/b")
	f.Add(strings.Repeat("*a", 200)+"*b*", strings.Repeat("a", 250))
	f.Fuzz(func(t *testing.T, text, name string) {
		if list := exclude.Parse(text); list.Covers(name, true) && !list.Covers(name+"/x", false) {
			t.Errorf("%q covers the folder %q and not a file in it", text, name)
		}
	})
}
