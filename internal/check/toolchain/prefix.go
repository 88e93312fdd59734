package toolchain

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/base/proc"
)

// maxLinks is the kernel's own limit on the symlinks in one path.
const maxLinks = 40

// installRoots lists sets of paths that together mark a folder as nothing but
// an installation, so that the sandbox is shown all of it.
var installRoots = [][]string{
	{"pkg/tool", "src/runtime"}, // Go
	{"shims", "versions"},       // pyenv, rbenv, nodenv
	{"shims", "installs"},       // asdf, mise
	{"conda-meta"},              // conda and its environments
	{"Cellar", "opt"},           // Homebrew
	{"release", "lib/modules"},  // a JDK
	{"tools/image"},             // Volta
	{"host/fxr", "shared"},      // .NET
}

// privateInRoots are hidden in such a folder: the data and sockets of services,
// and the settings of versions that are not on PATH.
var privateInRoots = []string{
	"var",
	"versions/*/etc/npmrc",
	"versions/*/pip.conf",
	"installs/*/*/etc/npmrc",
	"envs/*/conda-meta/state",
	"envs/*/.condarc",
	"corefx", // .NET's store of certificates and their keys
	"versions/*/lib/ruby/gems/*/bundler/gems/*/.git/config",
	"versions/*/lib/ruby/gems/*/cache/bundler/git/*/config",
	"installs/ruby/*/lib/ruby/gems/*/bundler/gems/*/.git/config",
	"installs/ruby/*/lib/ruby/gems/*/cache/bundler/git/*/config",
}

// prefixMarks each mark the folder above a bin as an install prefix. Only
// its prefixParts are shown, since people keep other things there too.
var (
	prefixMarks = []string{"pyvenv.cfg", "lib/node_modules", "include/node", "lib/rustlib", "lib/ruby", "lib/php"}
	prefixParts = []string{"bin", "lib", "lib64", "libexec", "include", "share", "boot", "conf/logging", "pyvenv.cfg"}
)

// windowsDrive matches what WSL adds to PATH: another system's programs, on a
// slow mount.
var windowsDrive = lazyregexp.New(`^/mnt/[a-z]/`)

// pathEntry shows a folder on PATH, its installation, and the programs that
// its symlinks and scripts lead to.
func (v *view) pathEntry(dir string) {
	if windowsDrive().MatchString(dir) || !v.permits(dir) {
		return
	}
	v.installation(dir)
	target := resolved(dir)
	// A whole installation holds its own interpreters, so its files need no reading.
	installed := within(v.roots, target)
	v.show(dir)
	if !v.visit(target + "/") {
		return
	}
	entries, _ := os.ReadDir(target)
	for _, entry := range entries {
		path := filepath.Join(target, entry.Name())
		if entry.Type() == fs.ModeSymlink && !v.leadsToCovered(path) || entry.Type().IsRegular() && !installed {
			v.program(path)
		}
	}
}

// leadsToCovered is the quick answer for the thousands of symlinks in a system
// folder, which lead to a file that is already shown.
func (v *view) leadsToCovered(link string) bool {
	steps := v.chain(link)
	end := steps[len(steps)-1]
	dir := filepath.Dir(end)
	// The end of a chain is no symlink, so only its folder can lead elsewhere.
	return dir == filepath.Dir(link) ||
		v.covers(end) && v.covers(filepath.Join(v.resolvedFolder(dir), filepath.Base(end)))
}

// resolvedFolder is resolved for the few folders that those symlinks lead through.
func (v *view) resolvedFolder(dir string) string {
	target, known := v.folders[dir]
	if !known {
		target = resolved(dir)
		v.folders[dir] = target
	}
	return target
}

// program shows an executable file, its installation and its interpreter.
func (v *view) program(path string) {
	if !isExecutable(path) || !v.visit(path) || !v.show(path) {
		return
	}
	// Each step counts: a virtual environment is known only by its own symlink.
	for _, step := range v.chain(path) {
		v.installation(filepath.Dir(step))
	}
	v.program(v.interpreter(path))
}

// interpreter returns the program on a script's #! line, or "".
func (v *view) interpreter(script string) string {
	file, err := os.Open(script)
	if err != nil {
		return ""
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, 256))
	line, _, _ := strings.Cut(string(head), "\n")
	command, isScript := strings.CutPrefix(line, "#!")
	words := strings.Fields(command)
	if !isScript || len(words) == 0 {
		return ""
	}
	if filepath.Base(words[0]) != "env" {
		return words[0]
	}
	for _, word := range words[1:] {
		if !strings.HasPrefix(word, "-") && !strings.Contains(word, "=") {
			path, _ := v.host.LookPath(word)
			return path
		}
	}
	return ""
}

// installation shows what belongs with a folder of programs.
func (v *view) installation(dir string) {
	for _, dir := range []string{dir, resolved(dir)} {
		if !v.visit(dir) {
			continue
		}
		if before, _, found := strings.Cut(dir+"/", "/node_modules/"); found {
			v.show(before + "/node_modules")
		}
		if before, _, found := strings.Cut(dir+"/", "/vendor/"); found && !missing(before+"/vendor/autoload.php") {
			v.show(before + "/vendor") // what `composer global require` installed
		}
		for above := dir; above != "/" && v.visit(above+"/.."); above = filepath.Dir(above) {
			v.installRoot(above)
		}
		if prefix := filepath.Dir(dir); filepath.Base(dir) == "bin" && v.isPrefix(prefix) {
			v.prefix(prefix)
		}
	}
}

func (v *view) installRoot(dir string) {
	marked := func(marks []string) bool { return !slices.ContainsFunc(below(dir, marks), missing) }
	if !slices.ContainsFunc(installRoots, marked) || !v.show(dir) {
		return
	}
	v.roots = append(v.roots, resolved(dir))
	v.secrets = append(v.secrets, glob(dir, privateInRoots...)...)
}

// isPrefix tells an install prefix from a project that has a bin folder: by a
// toolchain's mark, or by lying where software is installed and being no checkout.
func (v *view) isPrefix(dir string) bool {
	dir = resolved(dir)
	if dir == v.home || dir == "/" {
		return false
	}
	if isPython(dir) || slices.ContainsFunc(below(dir, prefixMarks), func(mark string) bool { return !missing(mark) }) {
		return true
	}
	return (strings.HasPrefix(dir, v.home+"/.") || proc.Within("/opt", dir)) && missing(filepath.Join(dir, ".git"))
}

func (v *view) prefix(dir string) {
	for _, part := range below(dir, prefixParts) {
		v.show(part)
	}
	for _, gems := range glob(dir, "lib/ruby/gems/*") {
		v.secrets = append(v.secrets, glob(gems, gemLogins...)...)
	}
	v.baseInterpreter(dir)
}

// baseInterpreter shows the Python that a virtual environment was made from.
// A repository can write these pointers, so they count only where they lead to
// an installation of Python.
func (v *view) baseInterpreter(venv string) {
	config := readSettings(filepath.Join(venv, "pyvenv.cfg"))
	if config == nil {
		return
	}
	for _, path := range append(v.chain(filepath.Join(venv, "bin", "python")), filepath.Join(config["home"], "python3")) {
		bin := filepath.Dir(resolved(path))
		if filepath.IsAbs(path) && filepath.Base(bin) == "bin" && isPython(filepath.Dir(bin)) {
			v.program(path)
		}
	}
}

func isPython(prefix string) bool {
	for _, lib := range below(prefix, []string{"lib", "lib64"}) {
		entries, _ := os.ReadDir(lib)
		for _, entry := range entries {
			if strings.HasPrefix(entry.Name(), "py") && !missing(filepath.Join(lib, entry.Name(), "os.py")) {
				return true
			}
		}
	}
	return false
}

// chain returns path and each path that its symlinks lead to, in order.
func (v *view) chain(path string) []string {
	steps := []string{path}
	for range maxLinks {
		text, err := os.Readlink(path)
		if err != nil {
			break
		}
		dir := filepath.Dir(path)
		if filepath.IsAbs(text) {
			dir = "/"
		} else if strings.Contains(text, "..") {
			dir = v.resolvedFolder(dir)
		}
		path = filepath.Join(dir, text)
		steps = append(steps, path)
	}
	return steps
}
