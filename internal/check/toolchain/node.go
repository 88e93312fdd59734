package toolchain

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/tidwall/gjson"

	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/base/shellscript"
)

var (
	nodeManagers = []string{"npm", "pnpm", "yarn", "bun"}
	// nodeLocks gives the package manager that each file belongs to.
	nodeLocks = [][2]string{
		{"pnpm-lock.yaml", "pnpm"},
		{"yarn.lock", "yarn"},
		{"bun.lock", "bun"},
		{"bun.lockb", "bun"},
		{"package-lock.json", "npm"},
		{"pnpm-workspace.yaml", "pnpm"},
		{"bunfig.toml", "bun"},
	}
	// singleRunScripts are the usual names of a script that runs the tests once.
	singleRunScripts = []string{"test:ci", "test-ci", "ci:test", "test:run", "test:once", "test:single"}
	// uploads matches a script that sends its results away, and so needs a network.
	uploads = lazyregexp.New(`codecov|coveralls|codeclimate|sonar|--record`)

	scriptTestFiles = []string{"*[._]test.[jt]s", "*[._]test.[jt]sx", "*[._]test.[cm][jt]s"}
	scriptSpecFiles = []string{"*[._]spec.[jt]s", "*[._]spec.[jt]sx", "*[._]spec.[cm][jt]s"}
)

// A nodePackage is a package.json, with the package manager that runs its scripts.
type nodePackage struct {
	manager string
	scripts map[string]string
	prepare string // what must run before any script, with its &&
}

func readNodePackage(d projectDir) nodePackage {
	p := nodePackage{manager: nodeManager(d), scripts: map[string]string{}}
	if p.manager == "yarn" && lacksPlugAndPlay(d) {
		p.prepare = "yarn install --immutable && "
	}
	if manifest := d.text("package.json"); gjson.Valid(manifest) {
		for name, script := range gjson.Get(manifest, "scripts").Map() {
			if text := strings.TrimSpace(script.Str); text != "" && !strings.Contains(text, "no test specified") {
				p.scripts[name] = text
			}
		}
	}
	return p
}

func nodeChecks(d projectDir) (checks []Check) {
	if !d.has("package.json") {
		return nil
	}
	p := readNodePackage(d)
	for _, name := range []string{"lint", "typecheck", "type-check"} {
		if p.doesWork(name) {
			checks = append(checks, Check{Ecosystem: Node, Run: p.command(name), Lint: true})
		}
	}
	if name := p.testScript(); name != "" {
		return append(checks, Check{Ecosystem: Node, Run: p.command(name)})
	}
	if p.manager == "bun" && len(d.find(".", slices.Concat(scriptTestFiles, scriptSpecFiles)...)) > 0 &&
		!gjson.Get(d.text("package.json"), "workspaces").Exists() { // A member may have a runner of its own.
		return append(checks, Check{Ecosystem: Node, Run: "bun test"})
	}
	return checks
}

// testScript returns the name of the script that runs the tests, or "". If the usual
// one watches, the project's own single run is better than one that is derived from it.
func (p nodePackage) testScript() string {
	runsOnce := func(name string) bool {
		script := p.scripts[name]
		return p.doesWork(name) && oneShot(script, p) == script
	}
	if runsOnce("test") {
		return "test"
	}
	for _, name := range singleRunScripts {
		if runsOnce(name) && !uploads().MatchString(p.scripts[name]) {
			return name
		}
	}
	for _, name := range []string{"test", "tests", "test:unit"} {
		if p.doesWork(name) {
			return name
		}
	}
	return ""
}

// doesWork reports whether a script exists and is more than a placeholder, such as `echo "no tests yet"`.
func (p nodePackage) doesWork(name string) bool { return p.doesWorkWithin(name, maxScriptDepth) }

func (p nodePackage) doesWorkWithin(name string, depth int) bool {
	commands, whole := shellscript.Commands(p.scripts[name])
	return !whole || slices.ContainsFunc(commands, func(words []string) bool {
		if len(words) == 3 && slices.Contains(nodeManagers, words[0]) && words[1] == "run" &&
			p.scripts[words[2]] != "" && depth > 0 {
			return p.doesWorkWithin(words[2], depth-1)
		}
		return !slices.Contains([]string{"echo", "printf", "true", ":", "exit"}, words[0])
	})
}

// maxScriptDepth bounds how far one script is followed into others.
const maxScriptDepth = 2

// namesPnpm reports whether the root or one of these folders has a manifest that speaks of pnpm.
func namesPnpm(root fs.FS, dirs []string) bool {
	return slices.ContainsFunc(append([]string{"."}, dirs...), func(dir string) bool {
		return isFile(root, path.Join(dir, "pnpm-workspace.yaml")) ||
			strings.Contains(ReadText(root, path.Join(dir, "package.json")), "pnpm")
	})
}

// command returns the shell command that runs a script once.
func (p nodePackage) command(name string) string {
	once := oneShot(p.scripts[name], p)
	if once == p.scripts[name] {
		return p.prepare + p.run(name)
	}
	// The package manager still supplies the project's programs and settings.
	script := shellescape.Quote(p.withHooks(name, once))
	switch p.manager {
	case "npm":
		return "npm exec -c " + script
	case "bun":
		return "bun run sh -c " + script
	default:
		return p.prepare + p.manager + " exec -- sh -c " + script
	}
}

func (p nodePackage) run(name string) string {
	if name == "test" && p.manager != "bun" { // `bun test` is Bun's own runner, and ignores the script.
		return p.manager + " test"
	}
	return p.manager + " run " + shellescape.Quote(name)
}

// withHooks puts a script's pre and post scripts around text that stands in for it.
func (p nodePackage) withHooks(name, text string) string {
	if p.scripts["pre"+name] != "" {
		text = p.run("pre"+name) + " && " + grouped(text)
	}
	if p.scripts["post"+name] != "" {
		text = grouped(text) + " && " + p.run("post"+name)
	}
	return text
}

// lacksPlugAndPlay reports whether Yarn finds packages through a .pnp.cjs that a private copy may lack.
// Git usually ignores that file, and Yarn writes it again from its cache, with no network.
func lacksPlugAndPlay(d projectDir) bool {
	for _, above := range d.upward() {
		if d.has(above + "/yarn.lock") {
			return d.has(above+"/.pnp.cjs") || d.has(above+"/.pnp.js")
		}
	}
	return false
}

// Script returns the command that runs a script of the package.json in dir once, or "" if there is no such script.
func Script(root fs.FS, dir, name string, installed Installed) string {
	p := readNodePackage(openProject(root, dir, installed))
	if !p.doesWork(name) {
		return ""
	}
	return p.command(name)
}

func nodeManager(d projectDir) string {
	for _, above := range d.upward() {
		var named []string
		// The field is the repository's text, and the result goes to a shell.
		declared := gjson.Get(d.text(path.Join(above, "package.json")), "packageManager").Str
		if name, _, _ := strings.Cut(declared, "@"); slices.Contains(nodeManagers, name) {
			named = append(named, name)
		}
		for _, lock := range nodeLocks {
			if d.has(path.Join(above, lock[0])) {
				named = append(named, lock[1])
			}
		}
		if len(named) == 0 {
			continue
		}
		if i := slices.IndexFunc(named, d.installed.has); i >= 0 {
			return named[i]
		}
		// npm runs the scripts of any project that has a node_modules, but it cannot stand in for a runtime.
		if named[0] != "bun" && d.hasFolder(path.Join(above, "node_modules")) {
			return "npm"
		}
		return named[0]
	}
	return "npm"
}
