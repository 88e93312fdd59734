package detect

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/check/toolchain"
)

// evidence is what a repository's CI runs on a change. No text of it is ever run.
type evidence struct {
	trace
	scripts *scripts
}

// ciFiles are the patterns of the files that describe CI.
var ciFiles = []string{
	".github/workflows/*.y*ml", ".github/actions/*/action.y*ml", ".forgejo/workflows/*.y*ml", ".gitea/workflows/*.y*ml",
	".gitlab-ci.yml", ".circleci/config.yml", ".travis.yml", "azure-pipelines.yml", "bitbucket-pipelines.yml",
}

// actions are the commands that well-known actions stand for.
var actions = map[string]string{
	"golangci/golangci-lint-action": "golangci-lint run",
	"dominikh/staticcheck-action":   "staticcheck",
	"astral-sh/ruff-action":         "ruff check",
	"chartboost/ruff-action":        "ruff check",
	"actions-rs/clippy-check":       "cargo clippy",
	"pre-commit/action":             "pre-commit run",
	"pre-commit-ci/lite-action":     "pre-commit run",
}

var (
	expression = lazyregexp.New(`\$\{\{.*?\}\}`)
	// shipping matches the name of a job that ships the project, or tests it in a way that no sandbox can.
	shipping = lazyregexp.New(`(?i)^(release|publish|deploy|nightly)([-_ ].*)?$`)
)

func readCI(scripts *scripts) evidence {
	e := evidence{scripts: scripts}
	for _, pattern := range ciFiles {
		names, _ := fs.Glob(scripts.files, pattern)
		for _, name := range names {
			if top := parseYAML(toolchain.ReadText(scripts.files, name)); runsOnChanges(top) {
				e.read(top, ".", nil)
			}
		}
	}
	if slices.ContainsFunc(e.commands, func(c command) bool { return c.from("pre-commit", "prek") != nil }) {
		e.readPreCommit()
	}
	return e
}

// runsOnChanges is false for a workflow that only a tag, a timer or a person starts.
func runsOnChanges(workflow *yaml.Node) bool {
	on := field(workflow, "on")
	events := []string{}
	for _, event := range items(on) {
		events = append(events, scalar(event))
	}
	for event, filters := range entries(on) {
		if field(filters, "tags") == nil || field(filters, "branches") != nil {
			events = append(events, event)
		}
	}
	return on == nil || hasAny(events, "push", "pull_request", "pull_request_target", "merge_group", "workflow_call")
}

// read follows the commands in one part of a CI file. The services differ in how they nest
// jobs and steps, but agree closely on the keys that hold commands.
func (e *evidence) read(node *yaml.Node, dir string, matrix *yaml.Node) {
	if scalar(field(node, "continue-on-error")) == "true" || scalar(field(node, "allow_failure")) == "true" {
		return
	}
	if stated := field(field(node, "strategy"), "matrix"); stated != nil {
		matrix = stated
	}
	for _, holder := range []*yaml.Node{field(field(node, "defaults"), "run"), node, field(node, "with")} {
		if to := cmp.Or(
			scalar(field(holder, "working-directory")),
			scalar(field(holder, "workingDirectory")),
		); to != "" {
			dir = enter(".", to)
		}
	}
	for key, value := range entries(node) {
		switch {
		case key == "uses":
			action, _, _ := strings.Cut(scalar(value), "@")
			e.scripts.follow(&e.trace, dir, actions[action])
		case slices.Contains([]string{"run", "script", "command", "bash"}, key) && items(value) != nil:
			var lines []string
			for _, line := range items(value) {
				lines = append(lines, scalar(line))
			}
			for _, text := range withMatrix(strings.Join(lines, "\n"), matrix) {
				e.scripts.follow(&e.trace, dir, text)
			}
		case !shipping().MatchString(key):
			e.read(value, dir, matrix)
		}
	}
	if node = resolved(node); node != nil && node.Kind == yaml.SequenceNode {
		for _, item := range node.Content {
			e.read(item, dir, matrix)
		}
	}
}

// maxMatrix bounds the values of a matrix that one step is read with.
const maxMatrix = 20

// withMatrix returns a step's text for each value of its first expression, if that names a list in the matrix.
// Any other expression becomes a shell variable.
func withMatrix(text string, matrix *yaml.Node) (texts []string) {
	first := expression().FindString(text)
	choices := items(field(matrix, strings.TrimPrefix(strings.Trim(first, "${} "), "matrix.")))
	for _, choice := range choices[:min(len(choices), maxMatrix)] {
		texts = append(texts, strings.ReplaceAll(text, first, scalar(choice)))
	}
	if len(texts) == 0 {
		texts = []string{text}
	}
	for i := range texts {
		texts[i] = expression().ReplaceAllLiteralString(texts[i], "$_")
	}
	return texts
}

// readPreCommit counts ruff among CI's commands if pre-commit runs it. Other hooks
// get their files and packages from pre-commit, so they would not behave alike outside it.
func (e *evidence) readPreCommit() {
	hooks := map[string]string{"ruff": "ruff check", "ruff-check": "ruff check", "ruff-format": "ruff format --check"}
	settings := parseYAML(toolchain.ReadText(e.scripts.files, ".pre-commit-config.yaml"))
	for _, source := range items(field(settings, "repos")) {
		for _, hook := range items(field(source, "hooks")) {
			e.scripts.follow(&e.trace, ".", hooks[scalar(field(hook, "id"))])
		}
	}
}

// in returns the commands that CI runs in dir, or in a folder that cannot be told.
func (e *evidence) in(dir string) []command {
	return slices.DeleteFunc(slices.Clone(e.commands), func(c command) bool {
		return path.Clean(c.dir) != dir && c.dir != anyDir
	})
}
