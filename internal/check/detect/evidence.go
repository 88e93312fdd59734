package detect

import (
	"maps"
	"path"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/check/projects"
	"github.com/landrail/landrail/internal/check/toolchain"
)

// A script is only ever chosen by a name of this form, so no text from a workflow reaches a shell.
var (
	testName = lazyregexp.New(`^((ci|run)[:_-])?(tests?|unit|unittests?)([:_-][\w:-]+)?$`)
	lintName = lazyregexp.New(`^(lint|eslint|typecheck|type-check|check[:-]types|(lint|format|fmt|prettier):check)$`)
	// suiteName matches a script that is, by its name, the project's main tests.
	suiteName = lazyregexp.New(
		`^((ci|run)[:_-])?(tests?|unit|unit[:_-]?tests?)([:_-](unit|ci|all|node|cov|coverage))*$`,
	)
	// staticName matches a test script that only reads the code.
	staticName = lazyregexp.New(`type|[:_-]d?ts$|lint|format`)
	// heavyName matches a script that needs more than a sandbox has, never ends, or rewrites its own expectations.
	heavyName = lazyregexp.New(`(?i)e2e|end-to-end|integ|accept|browser|playwright|cypress|karma|selenium|smoke|` +
		`bench|perf|fuzz|docker|live|online|remote|watch|update|deploy|publish|release|install|setup|clean`)
	// outward matches shell text that ships something, installs something or needs a service.
	outward = lazyregexp.New(`\b(deploy|publish|release|upload|push|sudo|docker|podman|kubectl|helm|terraform|` +
		`curl|wget|ssh|scp|codecov|coveralls|goveralls|install|npm ci|go get|tox|nox|playwright|cypress|karma)\b`)
	// special matches what makes a test command differ from the usual one: build tags, features or a variable.
	special = lazyregexp.New(`-tags\b|--(all-)?features\b|(^|\s)[A-Z][A-Z_]+=\S* +\S`)
)

// maxPreferred bounds the test scripts that CI adds to one project.
const maxPreferred = 3

// weighEvidence changes a project's checks by what CI runs.
func (r *Repository) weighEvidence(p *project) {
	if len(r.ci.commands) == 0 || p.Auxiliary {
		return
	}
	if p.ecosystem == toolchain.Node {
		r.weighNodeScripts(p)
	}
	// A folder's targets are for all its projects, and go to the first that has tests.
	owner := max(0, slices.IndexFunc(r.byDir[p.Dir], (*project).hasTests))
	if r.byDir[p.Dir][owner] == p && p.Language != projects.Any {
		r.weighTargets(p)
	}
	p.checks = slices.Concat(r.lintersOf(p), p.checks)
}

// staysInside reports whether a trace shows nothing that ships, installs or watches.
func staysInside(t *trace) bool {
	return !slices.ContainsFunc(t.text, func(text string) bool {
		return outward().MatchString(strings.ReplaceAll(text, "--release", "")) || toolchain.Watches(text)
	})
}

// traceOf returns what a project's checks lead to, or only what its tests do.
func (r *Repository) traceOf(p *project, lints bool) *trace {
	t := &trace{}
	for _, c := range p.checks {
		if lints || !c.lint {
			r.scripts.follow(t, p.Dir, c.run)
		}
	}
	return t
}

// weighNodeScripts drops the lint scripts that CI never runs, and adds the lint and test scripts that it does.
func (r *Repository) weighNodeScripts(p *project) {
	usesScripts := slices.ContainsFunc(r.ci.trace.scripts, func(s script) bool { return s.runner == toolchain.Node })
	if !usesScripts {
		return
	}
	tests := r.traceOf(p, false)
	p.checks = slices.DeleteFunc(p.checks, func(c proposal) bool {
		t := r.scripts.trace(p.Dir, c.run)
		return c.lint && len(t.scripts) > 0 && (!r.ci.runsAnyOf(t) || tests.reaches(t.scripts[0]))
	})
	ciRunsTests := len(tests.scripts) > 0 && r.ci.reaches(tests.scripts[0])
	testsAreHeavy := !ciRunsTests && slices.ContainsFunc(tests.scripts, func(s script) bool {
		return heavyName().MatchString(s.name)
	})
	chosen := r.traceOf(p, true)
	if testsAreHeavy {
		chosen = &trace{}
	}
	var lints, preferred []proposal
	for _, s := range r.ci.lightScripts(p.Dir, toolchain.Node) {
		run := toolchain.Script(r.Files, p.Dir, s.name, r.Installed)
		t := r.scripts.trace(p.Dir, run)
		switch offered := (proposal{run: run, lint: true}); {
		case run == "", chosen.reaches(s), slices.Contains(p.checks, offered), !staysInside(t):
			continue
		case lintName().MatchString(s.name), testName().MatchString(s.name) && staticName().MatchString(s.name):
			lints = append(lints, offered)
		case !testName().MatchString(s.name), len(preferred) == maxPreferred,
			p.hasTests() && !suiteName().MatchString(s.name):
			continue
		case p.hasTests() && !testsAreHeavy && (t.reaches(script{dir: p.Dir, runner: s.runner, name: "test"}) ||
			isVariant(s.name) && sameRunner(t, tests)):
			continue
		default:
			preferred = append(preferred, proposal{run: run, preferred: !ciRunsTests, extra: ciRunsTests})
		}
		r.scripts.follow(chosen, p.Dir, run)
	}
	if testsAreHeavy && len(preferred) > 0 {
		p.checks = slices.DeleteFunc(p.checks, func(c proposal) bool { return !c.lint })
	}
	p.prefer(preferred)
	p.checks = slices.Concat(lints, p.checks)
}

// prefer puts CI's test commands before the usual ones. With no usual one to fall back on, they must pass.
func (p *project) prefer(preferred []proposal) {
	at := slices.IndexFunc(p.checks, func(c proposal) bool { return !c.lint })
	if at < 0 {
		at = len(p.checks)
		for i := range preferred {
			preferred[i].preferred = false
		}
	}
	p.checks = slices.Insert(p.checks, at, preferred...)
}

// isVariant reports whether a script's name says that it is the usual tests, run for CI or for coverage.
func isVariant(name string) bool {
	return strings.Contains(name, "cov") || strings.HasSuffix(name, "ci") || strings.HasPrefix(name, "ci")
}

var nodeTestRunners = strings.Fields("jest vitest mocha ava tap tape uvu jasmine borp node")

func sameRunner(a, b *trace) bool {
	return slices.ContainsFunc(
		nodeTestRunners,
		func(runner string) bool { return a.starts(runner) && b.starts(runner) },
	)
}

func (t *trace) starts(program string) bool {
	return slices.ContainsFunc(t.commands, func(c command) bool { return c.from(program) != nil })
}

// runsAnyOf reports whether CI runs a script, a part of it, or the same linter by its own name.
func (e *evidence) runsAnyOf(t *trace) bool {
	return slices.ContainsFunc(t.scripts, e.reaches) ||
		slices.ContainsFunc(strings.Fields("eslint tsc vue-tsc biome oxlint standard xo"), func(linter string) bool {
			return t.starts(linter) && e.starts(linter)
		})
}

// lightScripts returns the scripts of a runner in dir that CI runs, less those whose names show that they
// cannot be checks. A script comes before those that it calls.
func (e *evidence) lightScripts(dir string, runner toolchain.Ecosystem) (found []script) {
	known := e.scripts.named(dir, runner)
	for _, s := range e.trace.scripts {
		_, exists := known[s.name]
		here := script{dir: dir, runner: runner, name: s.name}
		if exists && s.runner == runner && (s.dir == dir || s.dir == anyDir && dir != ".") &&
			!heavyName().MatchString(s.name) && !slices.Contains(found, here) {
			found = append(found, here)
		}
	}
	return found
}

// weighTargets adds the make, just or Task target that CI tests with, if it does more than the usual command.
func (r *Repository) weighTargets(p *project) {
	for _, program := range slices.Sorted(maps.Keys(runners)) {
		for _, s := range r.ci.lightScripts(p.Dir, runners[program]) {
			run := program + " " + s.name
			if program == "make" && r.exists(p.Dir, s.name) {
				run = "make -B " + s.name // Otherwise make may take the folder for the target, and run nothing.
			}
			t := r.scripts.trace(p.Dir, run)
			switch {
			case !staysInside(t), !r.Installed(program), r.traceOf(p, true).reaches(s):
			case !slices.Contains(toolchain.Targets(r.Files, p.Dir, s.runner), s.name): // It needs arguments.
			case s.name == "lint" && !slices.ContainsFunc(t.commands, isLinter):
				p.checks = slices.Insert(p.checks, 0, proposal{run: run, lint: true})
			case !suiteName().MatchString(s.name) && s.name != "check":
			case slices.ContainsFunc(p.checks, func(c proposal) bool { return c.preferred }):
			case slices.ContainsFunc(t.commands, func(c command) bool { return c.dir != p.Dir }): // It tests others.
			case !p.hasTests() || s.name != "check" && !strings.Contains(s.name, "cov") && !isUsual(t):
				p.prefer([]proposal{{run: run, preferred: true}})
			}
		}
	}
}

// isUsual reports whether a target only wraps a toolchain's own test command, which is a check already.
func isUsual(t *trace) bool {
	wraps := slices.ContainsFunc(t.commands, func(c command) bool {
		return hasAny(c.from("go", "cargo", "npm", "pnpm", "yarn", "dotnet", "mvn", "gradlew"), "test", "nextest") ||
			c.from("pytest", "py.test", "unittest", "gotestsum", "rspec", "rake", "phpunit") != nil
	})
	return wraps && !slices.ContainsFunc(t.text, func(text string) bool {
		for _, harmless := range []string{"GO111MODULE=on", "CGO_ENABLED=1", "CGO_ENABLED=0"} {
			text = strings.ReplaceAll(text, harmless, "")
		}
		return special().MatchString(text)
	})
}

// A linter is a check that a project gets if its CI runs the program, and the program is installed.
type linter struct {
	language projects.Language
	// program is what must be installed, and seen what CI's command must have.
	program string
	seen    []string
	run     string
	// paths is the argument for a linter that takes CI's paths, if CI names none.
	takesPaths bool
	paths      string
}

var linters = []linter{
	{language: projects.Go, program: "golangci-lint", seen: []string{"golangci-lint", "run"}, run: "golangci-lint run"},
	{language: projects.Go, program: "staticcheck", seen: []string{"staticcheck"}, run: "staticcheck ./..."},
	{
		language:   projects.Python,
		program:    "ruff",
		seen:       []string{"ruff", "check"},
		run:        "ruff check --no-fix",
		takesPaths: true,
	},
	{
		language:   projects.Python,
		program:    "ruff",
		seen:       []string{"ruff", "format"},
		run:        "ruff format --check",
		takesPaths: true,
	},
	{language: projects.Python, program: "flake8", seen: []string{"flake8"}, run: "flake8", takesPaths: true},
	{
		language:   projects.Python,
		program:    "black",
		seen:       []string{"black"},
		run:        "black --check",
		takesPaths: true,
		paths:      ".",
	},
	{language: projects.Python, program: "mypy", seen: []string{"mypy"}, run: "mypy", takesPaths: true},
	{language: projects.Rust, program: "cargo-fmt", seen: []string{"cargo", "fmt"}, run: "cargo fmt --all --check"},
	{language: projects.Rust, program: "cargo-clippy", seen: []string{"cargo", "clippy"}, run: "cargo clippy"},
}

// arguments returns the words after the linter's program, if the command starts it.
func (l linter) arguments(c command) (words []string, starts bool) {
	words = c.from(l.seen[0])
	if words == nil || hasAny(words, "--version", "--exit-zero") || len(l.seen) > 1 && !hasAny(words, l.seen[1]) {
		return nil, false
	}
	return slices.DeleteFunc(words[1:], func(word string) bool { return slices.Contains(l.seen, word) }), true
}

func isLinter(c command) bool {
	return slices.ContainsFunc(linters, func(l linter) bool {
		_, starts := l.arguments(c)
		return starts
	})
}

// lintersOf returns the installed linters that CI runs on a project.
func (r *Repository) lintersOf(p *project) (found []proposal) {
	commands, own := r.ci.in(p.Dir), r.traceOf(p, true)
	for _, l := range linters {
		if l.language != p.Language || own.starts(l.program) {
			continue
		}
		for _, c := range commands {
			arguments, starts := l.arguments(c)
			if !starts {
				continue
			}
			if folder, installed := r.findProgram(p, l.program); installed {
				words := slices.Concat([]string{folder + l.run}, r.keptArguments(p, l, arguments))
				found = append(found, proposal{run: strings.Join(words, " "), lint: true})
			}
			break
		}
	}
	return found
}

// findProgram returns the prefix that starts a program from the project's virtual environment, or "" for the PATH.
func (r *Repository) findProgram(p *project, program string) (prefix string, installed bool) {
	if p.Language == projects.Python {
		bin, _ := path.Split(toolchain.Interpreter(r.Files, p.Dir))
		if bin != "" && r.exists(p.Dir, bin, program) {
			return bin, true
		}
	}
	return "", r.Installed(program)
}

// keptArguments returns what is taken from CI's command: a few known options, and paths that are in the project.
func (r *Repository) keptArguments(p *project, l linter, arguments []string) (kept []string) {
	for _, option := range []string{"--strict", "--workspace", "--all-targets", "--all-features"} {
		if slices.Contains(arguments, option) {
			kept = append(kept, option)
		}
	}
	if l.program == "cargo-clippy" && hasAny(arguments, "warnings", "-Dwarnings") {
		kept = append(kept, "--", "-D", "warnings")
	}
	options := len(kept)
	for i, word := range arguments {
		isValue := i > 0 && strings.Contains(arguments[i-1], "config") || i > 0 && arguments[i-1] == "--exclude"
		if l.takesPaths && !isValue && !strings.HasPrefix(word, "-") && enter(p.Dir, word) != anyDir &&
			r.exists(p.Dir, word) {
			kept = append(kept, shellescape.Quote(word))
		}
	}
	if len(kept) == options && l.paths != "" {
		kept = append(kept, l.paths)
	}
	return kept
}
