package config

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/safetext"
)

var someone = Paths{Home: "/home/someone"}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func sample(t testing.TB, name string) string {
	data, err := os.ReadFile(filepath.Join("testdata", name))
	must(t, err)
	return string(data)
}

// folderWith makes a folder from pairs of a name and its content.
func folderWith(t *testing.T, files ...string) string {
	dir := t.TempDir()
	for pair := range slices.Chunk(files, 2) {
		path := filepath.Join(dir, pair[0])
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		must(t, os.WriteFile(path, []byte(pair[1]), 0o600))
	}
	return dir
}

func loadRepo(t *testing.T, text string) (RepoFile, error) {
	return LoadRepo(someone, folderWith(t, repoConfig, text))
}

func loadUser(t *testing.T, text string) (User, error) {
	return LoadUser(Paths{Home: someone.Home, Config: folderWith(t, "config.yaml", text)})
}

func wantInvalid(t *testing.T, err error, text string) {
	t.Helper()
	if !fault.Is(err, fault.InvalidConfig) || !strings.Contains(err.Error(), text) || fault.From(err).Next == "" {
		t.Errorf("got %v\nwant invalid_config with %q and a next command", err, text)
	}
}

func wantSame(t *testing.T, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestEveryRepositoryKey(t *testing.T) {
	file, err := loadRepo(t, sample(t, "repo.yaml"))
	must(t, err)
	wantSame(t, Repo{
		Setup: []string{"npm ci"},
		Checks: []Check{{Run: "go vet ./..."}, {
			Name: "café", Run: "npm run lint\nnpm test\n", Dir: "web", Paths: []string{"web/**"}, Timeout: Duration(5 * time.Minute),
		}},
		Dependencies: []string{"web/node_modules"}, Scope: []string{"web/", "**/*.go"}, Exclude: []string{"/dumps/"},
		ChecksRead: []string{".env.test"},
		Network:    Network{Checks: []string{"a.example.com"}, Setup: []string{"b.example.com"}, Implementer: []string{"c.example.com"}},
		Services:   []string{"localhost:5432"}, Env: []string{"DATABASE_URL"}, Read: []string{"/home/someone/fixtures"}, History: true,
	}, file.Repo)
}

func TestEveryUserKey(t *testing.T) {
	user, err := loadUser(t, sample(t, "user.yaml"))
	must(t, err)
	wantSame(t, User{
		Agents: map[string]Agent{
			"codex": {Model: "4.10", Auth: "key", KeyEnv: "WORK_KEY", BaseURL: "https://api.example.com/v1", Prices: &Prices{1.25, 1.25, 10}},
			"local": {
				Adapter: "command", Vendor: "acmé", Command: []string{"/home/someone/bin/agent"}, Args: []string{"--yes", "true"},
				Prompt: "file", Read: []string{"/opt/agent"}, Env: []string{"ACME_REGION"}, Network: []string{"a.example.com"},
			},
		},
		Roles:    Roles{Implementer: []string{"local"}, Reviewer: []string{"codex"}},
		Queue:    defaultQueue,
		Budget:   Budget{MaxCalls: 4, MaxFixes: 0, MaxCostUSD: 2.5, MaxTime: Duration(90 * time.Minute), CallTimeout: Duration(90 * time.Second)},
		Failover: Failover{Wait, Auto}, Posture: Posture{Full, Yolo},
		Sandbox: "native", PullRequest: []string{"open-request", "--draft"}, MaxCallsSet: true,
	}, user)
}

func TestNothingSaidMeansDefaults(t *testing.T) {
	want := User{Sandbox: "auto", Queue: Queue{4, 20}, Failover: Failover{Confirm, Stop}, Posture: Posture{Standard, Ask}, Budget: Budget{8, 2, 10, Duration(time.Hour), Duration(30 * time.Minute)}}
	absent, err := LoadUser(Paths{Config: t.TempDir()})
	must(t, err)
	wantSame(t, want, absent)
	for _, text := range []string{"", "# nothing\n", "---\n", "budget:\n"} {
		user, err := loadUser(t, text)
		must(t, err)
		wantSame(t, want, user)
	}
}

func TestChecks(t *testing.T) {
	for text, want := range map[string][]Check{
		"checks:":        nil,
		"checks: []":     {},
		"checks: [true]": {{Run: "true"}},
		"checks:\n- &a {run: x, dir: d}\n- {run: y, <<: *a}": {{Run: "x", Dir: "d"}, {Run: "y", Dir: "d"}},
	} {
		file, err := loadRepo(t, text)
		must(t, err)
		wantSame(t, want, file.Checks)
	}
}

func TestRepositoryMistakesNameTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"\n\nchekcs: [a]":                    `:3: unknown key "chekcs"; the nearest is "checks"`,
		"checks:\n- run: a\n  timout: 1m":    `:3: checks: unknown key "timout"; the nearest is "timeout"`,
		"sandbox: none":                      `:1: unknown key "sandbox"`,
		"checks: [a]\nchecks: [b]":           `:2: duplicate key "checks"; it is also on line 1`,
		"checks: make test":                  ":1: checks: expected a list",
		"checks:\n- name: a":                 ":2: checks: expected a run key",
		"checks:\n- a\n-\n":                  ":3: checks: expected text",
		"checks:\n- echo done: ok":           ":2: checks: expected text (in quotes",
		"checks:\n- ! grep -r TODO .":        ":2: YAML tags are not supported",
		"checks:\n- {run: a, timeout: 5}":    ":2: checks.timeout: expected a time above zero with its unit",
		"checks:\n- {run: a, dir: ../b}":     ":2: checks.dir: expected a folder of the repository",
		"checks:\n\t- a":                     ":2: not valid YAML",
		"checks: [a]\n---\nchecks: [b]":      ":2: a second document",
		"scope:\n- *.go":                     ":2: not valid YAML",
		"scope: [/src]":                      `:1: scope: the pattern "/src"`,
		"exclude: [./dumps]":                 ":1: exclude: git matches nothing",
		"dependencies: [.landrail]":          ":1: dependencies: expected an ignored folder",
		"history: yes":                       ":1: history: expected true or false",
		"read: [~]":                          `:1: read: "~" would expose the whole home folder`,
		"read: [/]":                          `:1: read: "/" would expose the whole home folder`,
		"network: {checks: ['a b']}":         ":1: network.checks: ",
		"\nchecks: [a\x1b]":                  ":2: control character U+001B",
		`checks: ["a\e"]`:                    ":1: checks: line 1, character 2: control character U+001B",
		"\n# caf\xe9":                        ":2: byte 0xe9 is not UTF-8",
		"checks: [&a {name: n, run: a}, *a]": `:1: checks: the check on line 1 is also named "n"`,
	} {
		_, err := loadRepo(t, text)
		wantInvalid(t, err, repoConfig+want)
	}
}

func TestUserMistakesNameTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"budget:\n  max_cost: 3":            `:2: budget: unknown key "max_cost"; the nearest is "max_cost_usd"`,
		"budget: {max_calls: 0}":            ":1: budget.max_calls: expected a whole number, 1 or more",
		"budget: {max_cost_usd: 0}":         ":1: budget.max_cost_usd: expected more than 0",
		"budget: {max_cost_usd: nan}":       ":1: budget.max_cost_usd: expected a number",
		"budget:\n  max_cost_usd: 2,50":     ":2: budget.max_cost_usd: expected a number",
		"sandbox: off":                      ":1: sandbox: expected one of auto",
		"agents: {a: , A: }":                `:1: agents: "a" and "A" differ only in case`,
		"agents: {../a: }":                  ":1: agents: expected an agent's name",
		"agents: {a: {command: [./agent]}}": ":1: agents.a.command: expected an absolute path",
		"agents: {a: {prices: {input: 1}}}": ":1: agents.a.prices: expected both input and output",
		"pull_request: gh pr create":        ":1: pull_request: expected a program and its arguments as a list",
	} {
		_, err := loadUser(t, text)
		wantInvalid(t, err, "config.yaml"+want)
	}
}

func TestPastedSecretIsNotRepeated(t *testing.T) {
	for _, setting := range []string{"key_env: sk-hunter2", "env: [KEY=hunter2]", "base_url: 'https://me:hunter2@example.com'"} {
		if _, err := loadUser(t, "agents: {a: {"+setting+"}}"); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", setting, err)
		}
	}
}

func TestLimits(t *testing.T) {
	full := "#" + strings.Repeat("x", 1<<20-1)
	_, err := loadRepo(t, full)
	must(t, err)

	nested := func(levels int) string { return strings.Repeat("[", levels) + strings.Repeat("]", levels) }
	bomb := []byte("a0: &a0 [x, x]\n")
	for i := range 40 {
		bomb = fmt.Appendf(bomb, "a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for _, c := range [][2]string{
		{full + "x", "larger than the limit of 1 MiB"},
		{nested(64), "expected keys with values"},
		{nested(65), "limit of 64 levels"},
		{nested(100_000), "limit of 64 levels"},
		{"checks: &a [*a]", "limit of 64 levels"},
		{string(bomb), "aliases expand the file"},
		{"checks: [&a " + strings.Repeat("x", 1<<19) + ", *a, *a, *a, *a]", "aliases expand the file"},
	} {
		_, err := loadRepo(t, c[0])
		wantInvalid(t, err, c[1])
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	wide := func(order binary.AppendByteOrder) func(string) string {
		return func(text string) string {
			var data []byte
			for _, unit := range utf16.Encode([]rune("\ufeff" + crlf(text))) {
				data = order.AppendUint16(data, unit)
			}
			return string(data)
		}
	}
	load := func(t *testing.T, save func(string) string) []any {
		repo, err := LoadRepo(someone, folderWith(t, repoConfig, save(sample(t, "repo.yaml")), ".landrailignore", save(sample(t, "ignore"))))
		must(t, err)
		user, err := loadUser(t, save(sample(t, "user.yaml")))
		must(t, err)
		return []any{repo.Repo, repo.Digest, repo.Ignore, user}
	}
	want := load(t, strings.Clone)
	for name, save := range map[string]func(string) string{
		"CRLF": crlf, "BOM": func(text string) string { return "\ufeff" + text },
		"UTF-16LE": wide(binary.LittleEndian), "UTF-16BE": wide(binary.BigEndian),
	} {
		t.Run(name, func(t *testing.T) { wantSame(t, want, load(t, save)) })
	}
}

func TestPastedTextNamesTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"network:\n  setup:\u00a0[a]\n  checks: [b]": "line 2 has a no-break space",
		"```yaml\nchecks: [a]\n```\n":                "Markdown fence on line 1",
		"network:\n\tchecks: [a]":                    "not tabs",
	} {
		_, err := loadRepo(t, text)
		wantInvalid(t, err, want)
	}
}

func TestIgnoreFileWithControlsIsRefused(t *testing.T) {
	for _, text := range []string{"a/\rb/\r", "\x1b[32ma/\x1b[0m\n"} {
		_, err := LoadRepo(someone, folderWith(t, ".landrailignore", text))
		wantInvalid(t, err, ".landrailignore:1: control character")
	}
}

func TestIgnoreRulesKeepTheirOrder(t *testing.T) {
	file, err := LoadRepo(someone, folderWith(t, repoConfig, "exclude: [last]", ".landrailignore", sample(t, "ignore"), ".stringbeanignore", "first"))
	must(t, err)
	wantSame(t, []string{"first", "données/", "*.sql", "!schema.sql", "last"}, file.Ignore)
}

func TestBrokenFileIsNotTakenForNone(t *testing.T) {
	outside := filepath.Join(folderWith(t, "config.yaml", "checks: [a]"), "config.yaml")
	for want, create := range map[string]func(path string) error{
		"not a regular file":         func(path string) error { return syscall.Mkfifo(path, 0o600) },
		"a symlink leads to nothing": func(path string) error { return os.Symlink("gone", path) },
		"stay inside the repository": func(path string) error { return os.Symlink(outside, path) },
		"must end in .yaml":          func(path string) error { return os.WriteFile(strings.TrimSuffix(path, "yaml")+"yml", nil, 0o600) },
	} {
		root := folderWith(t, repoFolder+"/other", "")
		must(t, create(filepath.Join(root, repoConfig)))
		_, err := LoadRepo(someone, root)
		wantInvalid(t, err, want)
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{sample(f, "repo.yaml"), sample(f, "user.yaml"), "checks: [&a {run: x}, {<<: [*a]}]", "&a {<<: *a}", `"\e": 1`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		repo, _, repoErr := someone.parseRepo("file", text)
		_, userErr := someone.parseUser("file", text)
		for _, err := range []error{repoErr, userErr} {
			if err == nil {
				continue
			}
			wantInvalid(t, err, "file:")
			must(t, safetext.Check(err.Error()))
		}
		if repoErr != nil {
			return
		}
		for _, check := range repo.Checks {
			if strings.TrimSpace(check.Run) == "" || check.Dir != "" && !filepath.IsLocal(check.Dir) {
				t.Errorf("accepted %+v", check)
			}
		}
		must(t, safetext.Check(strings.Join(repo.Widenings(), " ")))
	})
}
