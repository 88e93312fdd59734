package testfiles

import (
	"encoding/json"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/config"
)

// Edits has the paths of a change, by kind. A path may be in several lists.
type Edits struct {
	Tests        []string
	Checks       []string // they decide how the checks run
	Dependencies []string
	// Harness holds the Checks that have no other job, and so belong with the tests.
	Harness []string
	// Built holds the new Tests that a build's own changed file names. They cannot be parted from that file.
	Built []string
}

// Sort classifies the changed paths by the part that they play in the checks and their set-up.
func Sort(changed []string, base, candidate Tree, checks []config.Check, setup []string, tests Tests) (edits Edits) {
	base, candidate = base.normalized(), candidate.normalized()
	was, is := traceChecks(base, checks), traceChecks(candidate, checks)
	// Set-up's scripts belong with the code that they generate, so they are no part of the harness.
	ofChecks := maps.Clone(was.scripts)
	maps.Copy(ofChecks, is.scripts)
	for _, command := range setup {
		was.shell(command, ".", ".")
		is.shell(command, ".", ".")
	}
	for _, file := range changed {
		isTest, traced := tests.Has(file), was.scripts[file] || is.scripts[file]
		if isTest {
			edits.Tests = append(edits.Tests, file)
		}
		var check, dependency bool
		switch split := splitterFor(file); {
		case slices.Contains(strings.Split(file, "/"), "testdata") && !traced:
		case !traced && unreadSettings(file, was, is):
		case config.Match(dependencyPaths, file), named(dependencyNames, file):
			check, dependency = traced, true
		case split != nil:
			before, _ := base(file)
			after, _ := candidate(file)
			old, now := split(before, was), split(after, is)
			check = !reflect.DeepEqual(old.checks, now.checks) ||
				slices.ContainsFunc(
					old.registered,
					func(test string) bool { return !slices.Contains(now.registered, test) },
				)
			dependency = !reflect.DeepEqual(old.dependencies, now.dependencies)
		case traced && slices.Contains(makefiles, path.Base(file)):
			before, _ := base(file)
			after, _ := candidate(file)
			check = !slices.Equal(was.usedWords(before), is.usedWords(after))
		case traced && isTest: // a test that is run by name is still a test
			text, _ := base(file)
			check = isShell(file, text) && !tests.HasCase(file)
		case traced && !ofChecks[file] && !named(settingsNames, file):
			check = true
		case traced, named(settingsNames, file):
			check = true
			edits.Harness = append(edits.Harness, file)
		}
		if check && len(checks) > 0 {
			edits.Checks = append(edits.Checks, file)
		}
		if dependency {
			edits.Dependencies = append(edits.Dependencies, file)
		}
	}
	edits.Built = namedByBuilds(changed, edits.Tests, base, candidate)
	return edits
}

// normalized drops byte order marks and carriage returns.
func (t Tree) normalized() Tree {
	return func(file string) (string, bool) {
		text, found := t(file)
		return strings.ReplaceAll(strings.TrimPrefix(text, "\uFEFF"), "\r\n", "\n"), found
	}
}

// parts are the values in a manifest that matter here. They are only compared.
type parts struct {
	checks, dependencies []any
	registered           []string // the tests that a build lists; to add one is no edit of the checks
}

// manifests are the files with several jobs, of which only some raise a flag.
var manifests = map[string]func(text string, t *trace) parts{
	"package.json": func(text string, t *trace) parts {
		checks := []string{"jest", "mocha", "ava", "c8", "nyc", "eslintConfig", "workspaces"}
		checks = append(checks, t.taskKeys("scripts")...)
		return parts{
			checks: values(json.Unmarshal, text, checks...),
			dependencies: values(json.Unmarshal, text,
				"dependencies", "devDependencies", "peerDependencies", "optionalDependencies", "overrides",
				"resolutions", "pnpm", "packageManager",
			),
		}
	},
	"package-lock.json":   npmLock,
	"npm-shrinkwrap.json": npmLock,
	"pyproject.toml": func(text string, t *trace) parts {
		checks := []string{"tool/pytest", "tool/coverage"}
		if t.mayLint {
			checks = append(checks, "tool/tox", "tool/ruff", "tool/mypy", "tool/pyright", "tool/pylint")
		}
		return parts{
			checks: values(toml.Unmarshal, text, checks...),
			dependencies: values(toml.Unmarshal, text,
				"project/dependencies", "project/optional-dependencies", "dependency-groups", "build-system",
				"tool/uv", "tool/poetry/dependencies", "tool/poetry/dev-dependencies", "tool/poetry/group",
				"tool/poetry/source",
			),
		}
	},
	"Cargo.toml": func(text string, _ *trace) parts {
		return parts{
			checks: values(toml.Unmarshal, text,
				"test", "lints", "lib/test", "lib/doctest", "lib/harness", "package/autotests",
				"workspace/default-members", "workspace/exclude",
			),
			dependencies: values(toml.Unmarshal, text,
				"dependencies", "dev-dependencies", "build-dependencies", "target", "patch",
				"workspace/dependencies",
			),
		}
	},
	"setup.cfg": func(text string, _ *trace) (p parts) {
		for _, section := range iniSection().FindAllString(text, -1) {
			section = strings.TrimSpace(section)
			switch {
			case strings.HasPrefix(section, "[options"):
				p.dependencies = append(p.dependencies, section)
			case !strings.HasPrefix(section, "[metadata]"):
				p.checks = append(p.checks, section)
			}
		}
		return p
	},
}

var iniSection = lazyregexp.New(`(?m)^\[.*(\n+[^\[\n].*)*`)

// npmLock leaves out the project's own entry, which repeats its version.
func npmLock(text string, _ *trace) parts {
	var lock struct {
		Packages     map[string]any `json:"packages"`
		Dependencies map[string]any `json:"dependencies"`
	}
	if json.Unmarshal([]byte(text), &lock) != nil {
		return parts{dependencies: []any{text}}
	}
	delete(lock.Packages, "")
	return parts{dependencies: []any{lock}}
}

// values returns each of the slash-separated keys that a document has, with its
// value. A document that does not parse counts whole.
func values(unmarshal func([]byte, any) error, text string, keys ...string) (found []any) {
	var document any
	if text != "" && unmarshal([]byte(text), &document) != nil {
		return []any{text}
	}
	for _, key := range keys {
		value := document
		for name := range strings.SplitSeq(key, "/") {
			table, _ := value.(map[string]any)
			value = table[name]
		}
		if value != nil {
			found = append(found, key, value)
		}
	}
	return found
}
