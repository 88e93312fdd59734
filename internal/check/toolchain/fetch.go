package toolchain

import (
	"encoding/json"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/landrail/landrail/internal/base/bounded"
	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/config"
)

var (
	requirementFiles = []string{"**/*requirements*.txt", "**/requirements/*.txt"}
	// dependencyFiles say what a package manager installs.
	dependencyFiles = append([]string{
		"**/go.{mod,sum,work}",
		"**/go.work.sum",
		"**/Cargo.{toml,lock}",
		"**/{package,package-lock,npm-shrinkwrap}.json",
		"**/pnpm-{lock,workspace}.yaml",
		"**/yarn.lock",
		"**/bun.lock*",
		"**/patches/*.patch",
		"**/pyproject.toml",
		"**/setup.{py,cfg}",
		"**/constraints*.txt",
		"**/Pipfile*",
		"**/{poetry,uv,pdm}.lock",
		"**/Gemfile*",
		"**/*.gemspec",
		"**/composer.{json,lock}",
		"**/mix.{exs,lock}",
		"**/Package.{swift,resolved}",
		"**/packages.lock.json",
		"**/deno.lock",
		"**/pom.xml",
		"**/{build,settings}.gradle*",
		"**/libs.versions.toml",
		"**/gradle.lockfile",
	}, requirementFiles...)
	// hookFiles make a package manager run code by being there.
	hookFiles = []string{
		"**/.npmrc",
		"**/.pnpmfile.*",
		"**/.yarnrc*",
		"**/.yarn/**",
		"**/binding.gyp",
		"**/.cargo/**",
		"**/.mvn/**",
	}

	installScripts = []string{
		"preinstall",
		"install",
		"postinstall",
		"prepublish",
		"preprepare",
		"prepare",
		"postprepare",
		"dependencies",
	}
)

// Installing lets pnpm replace, unasked, a node_modules that was made from another store.
var Installing = []string{"CI=true"}

// A Tree reads the files of a stored tree by slash path.
type Tree func(name string) (text string, found bool)

func (t Tree) has(name string) bool {
	_, found := t(name)
	return found
}

func (t Tree) text(name string) []byte {
	text, _ := t(name)
	return []byte(strings.TrimPrefix(text, "\uFEFF"))
}

// nearest returns the folder of file, or the first above it, that has one of names.
func (t Tree) nearest(file string, names ...string) (dir, name string) {
	for dir = path.Dir(file); ; dir = path.Dir(dir) {
		if i := slices.IndexFunc(names, func(name string) bool { return t.has(path.Join(dir, name)) }); i >= 0 {
			return dir, names[i]
		}
		if dir == "." {
			return path.Dir(file), ""
		}
	}
}

// IsHook reports whether a package manager would run, or take a program from, this file.
func IsHook(name string) bool { return config.Match(hookFiles, name) }

// ScriptsDiffer reports whether name is a package.json that is new, or whose
// scripts differ. For an install alone, they count only if one is an install
// script, which may call the others.
func ScriptsDiffer(name string, old, now Tree, onlyInstall bool) bool {
	if path.Base(name) != "package.json" {
		return false
	}
	var before, after struct{ Scripts map[string]string }
	_ = json.Unmarshal(old.text(name), &before) // A file that is absent or broken has no scripts.
	_ = json.Unmarshal(now.text(name), &after)
	runs := !onlyInstall ||
		slices.ContainsFunc(installScripts, func(script string) bool { return after.Scripts[script] != "" })
	return !old.has(name) || runs && !maps.Equal(before.Scripts, after.Scripts)
}

// HoldsProjectCopy reports whether folder is a virtual environment with a copy
// of a local project in it, which an edit to that project does not reach.
func HoldsProjectCopy(folder fs.FS) bool {
	origins, _ := fs.Glob(folder, "lib/*/site-packages/*.dist-info/direct_url.json")
	return slices.ContainsFunc(origins, func(name string) bool {
		var origin struct {
			Dir *struct{ Editable bool } `json:"dir_info"`
		}
		return json.Unmarshal([]byte(ReadText(folder, name)), &origin) == nil && origin.Dir != nil &&
			!origin.Dir.Editable
	})
}

// Fetches returns the shell commands that install what the changed files of
// tree ask for. None of them runs the project's own scripts.
func (s *Set) Fetches(changed []string, tree Tree) []string {
	var commands []string
	for _, file := range changed {
		if !tree.has(file) || slices.ContainsFunc(strings.Split(file, "/"), func(part string) bool {
			return part == "node_modules" || part == "fixtures" || slices.Contains(foreign, part)
		}) {
			continue
		}
		dir, fetches := s.fetch(file, tree)
		for _, command := range fetches {
			if dir != "." {
				command = "cd " + shellescape.Quote("./"+dir) + " && " + command
			}
			if !slices.Contains(commands, command) {
				commands = append(commands, command)
			}
		}
	}
	return commands
}

func (s *Set) fetch(file string, tree Tree) (dir string, commands []string) {
	dir = path.Dir(file)
	beside := func(name string) bool { return tree.has(path.Join(dir, name)) }
	switch path.Base(file) {
	case "go.mod", "go.sum", "go.work", "go.work.sum":
		if (beside("go.mod") || beside("go.work")) && !beside("vendor/modules.txt") {
			return dir, []string{"go mod download"}
		}
	case "package.json",
		"package-lock.json",
		"npm-shrinkwrap.json",
		"pnpm-lock.yaml",
		"pnpm-workspace.yaml",
		"yarn.lock",
		"bun.lock",
		"bun.lockb":
		return nodeFetch(file, tree)
	case "Cargo.toml", "Cargo.lock":
		const fetch = `cargo fetch --target "$(rustc -vV | sed -n 's/^host: //p')"`
		return dir, []string{"{ " + fetch + " --offline || " + fetch + "; }"}
	default:
		return ".", s.pythonFetch(file, tree)
	}
	return dir, nil
}

func nodeFetch(file string, tree Tree) (dir string, commands []string) {
	dir, lock := tree.nearest(
		file,
		"pnpm-lock.yaml",
		"yarn.lock",
		"npm-shrinkwrap.json",
		"package-lock.json",
		"bun.lock",
		"bun.lockb",
	)
	switch lock {
	case "pnpm-lock.yaml":
		return dir, []string{"pnpm install --frozen-lockfile --ignore-scripts"}
	case "yarn.lock":
		if strings.Contains(string(tree.text(path.Join(dir, lock))), "\n__metadata:") {
			return dir, []string{"yarn install --immutable --mode=skip-build"}
		}
		return dir, []string{"yarn install --frozen-lockfile --ignore-scripts"}
	case "bun.lock", "bun.lockb":
		return dir, []string{"bun install --frozen-lockfile --ignore-scripts"}
	case "":
		return dir, []string{"npm install --no-package-lock --ignore-scripts"}
	}
	commands = []string{"npm ci --ignore-scripts"}
	if names := publishedBuilds(tree.text(path.Join(dir, lock))); len(names) > 0 {
		commands = append(commands, "npm rebuild -- "+shellescape.QuoteCommand(names))
	}
	return dir, commands
}

var npmName = lazyregexp.New(`^(@[\w.-]+/)?\w[\w.-]*$`)

// publishedBuilds lists the packages of an npm lock file that need their install
// script, less any name that also stands for something outside a registry.
func publishedBuilds(text []byte) []string {
	var lock struct {
		Packages map[string]struct {
			Name, Resolved   string
			HasInstallScript bool
		}
	}
	_ = json.Unmarshal(text, &lock) // npm says what is wrong with it
	builds, local := map[string]bool{}, map[string]bool{}
	for place, entry := range lock.Packages {
		i := strings.LastIndex(place, "node_modules/")
		name := place[max(0, i):]
		name = strings.TrimPrefix(name, "node_modules/")
		if i < 0 ||
			entry.Resolved != "" && !strings.HasPrefix(entry.Resolved, "https://") &&
				!strings.HasPrefix(entry.Resolved, "http://") {
			local[name], local[entry.Name] = true, true
		} else if entry.HasInstallScript &&
			npmName().MatchString(name) {
			builds[name] = true
		}
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(builds)), func(name string) bool { return local[name] })
}

// pythonFetch installs into the virtual environment at the root, if there is one.
func (s *Set) pythonFetch(file string, tree Tree) []string {
	venv := s.project.venv()
	if venv == "" {
		return nil
	}
	pip := shellescape.Quote("./"+path.Join(venv, "bin", "python")) + " -I -m pip install"
	switch {
	case (file == "uv.lock" || file == "pyproject.toml") && tree.has("uv.lock"):
		return []string{"uv sync --active --locked --inexact --no-install-workspace"}
	case config.Match(requirementFiles, file) && (path.Dir(file) == "." || path.Dir(file) == "requirements"):
		return []string{pip + " -r " + shellescape.Quote("./"+file)}
	case file == "pyproject.toml":
		var manifest struct {
			Project struct{ Dependencies []string }
		}
		if bounded.UnmarshalTOML(tree.text(file), &manifest) == nil && len(manifest.Project.Dependencies) > 0 {
			return []string{pip + " -- " + shellescape.QuoteCommand(manifest.Project.Dependencies)}
		}
	}
	return nil
}
