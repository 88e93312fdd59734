package toolchain

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/landrail/landrail/internal/base/lazyregexp"
)

// separateChecks is the most unittest commands that each get a check of their own.
const separateChecks = 4

var (
	pythonFiles = []string{
		"pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "Pipfile", "pytest.ini", "tox.ini", "manage.py",
	}
	pytestSettings = []string{"pytest.ini", ".pytest.ini", "pytest.toml", "pyproject.toml", "setup.cfg", "tox.ini"}
	pytestNames    = []string{"test_*.py", "*_test.py"}
	pythonTests    = []string{"test*.py", "*_test.py", "*_tests.py"}
	// sideFolders hold no tests of the project itself, unless they are packages.
	sideFolders = []string{"example*", "sample*", "demo*", "doc", "docs", "bench*", "build", "dist"}

	pythonProject = lazyregexp.New(`(?m)^\s*\[(project|build-system|dependency-groups|tool\.(poetry|pytest|uv))\b`)
	pytestStyle   = lazyregexp.New(`(?m)^((async )?def test|import pytest|from pytest |class Test\w*(\((object)?\))?:)`)
	pythonCase    = lazyregexp.New(`(?m)^\s*(async )?def (test|load_tests)|^class \w+\(.*Test`)
	// pytestChooses matches the settings by which a project says what pytest collects.
	pytestChooses = lazyregexp.New(`testpaths|python_files|norecursedirs|import-mode`)
	// packageFolder captures the folder of a project's packages from the settings of its build.
	packageFolder = lazyregexp.New(`(?m)(?:package[_-]dir\s*=\s*(?:\{\s*["']{2}\s*[:=]|=)|` +
		`^\s*(?:where|python-source)\s*=\s*\[?|\bfrom\s*=)\s*["']?([\w./-]+)`)
)

// declaresPython tells a Python project from one of another kind that has some tests or tools in Python.
func declaresPython(d projectDir) bool {
	return d.first("setup.py", "Pipfile", "pytest.ini", "tox.ini", "manage.py") != "" ||
		pythonProject().MatchString(d.text("pyproject.toml")) || strings.Contains(d.text("setup.cfg"), "[metadata]")
}

func pythonChecks(d projectDir) []Check {
	own, others := findPythonTests(d)
	if len(own) == 0 {
		return nil
	}
	venv := findVenv(d)
	python := pythonPath(d) + interpreterOf(venv)
	pytest := python + " -m pytest" + pytestArguments(d, own, others)
	unittest := unittestCommands(d, python, own)
	needed := d.has("conftest.py") || d.has("tests/conftest.py") || slices.ContainsFunc(own, func(name string) bool {
		return d.has(path.Join(path.Dir(name), "conftest.py")) || pytestStyle().MatchString(d.text(name))
	})
	switch {
	case needed, venv != "" && d.has(path.Join(venv, "bin/pytest")) && (!d.has("manage.py") || namesPytest(d)):
		return testChecks(Python, pytest)
	case namesPytest(d):
		// Either runner finds today's tests, but only pytest would find every new one.
		return testChecks(Python, "if "+interpreterOf(venv)+" -c 'import pytest' 2>/dev/null; then "+pytest+
			"; else "+strings.Join(unittest, " && ")+"; fi")
	case len(unittest) > separateChecks:
		return testChecks(Python, strings.Join(unittest, " && "))
	default:
		return testChecks(Python, unittest...)
	}
}

// findPythonTests returns the project's test files, and the folders with tests that are not its own.
func findPythonTests(d projectDir) (own, others []string) {
	var files []string
	if declaresPython(d) || !usesAnotherLanguage(d) {
		files = d.find(".", pythonTests...)
	} else { // Tests in any other folder are some tool's own.
		files = d.matching(pythonTests...)
		for _, entry := range d.entries {
			if name := entry.Name(); entry.IsDir() && (name == "tests" || name == "test" || isPackage(d, name)) {
				files = append(files, d.find(name, pythonTests...)...)
			}
		}
	}
	var withoutCases []string
	for _, file := range files {
		switch other := otherProject(d, file); {
		case other != "":
			others = append(others, other)
		case !isNamedAsTests(d, file):
		case pythonCase().MatchString(d.text(file)):
			own = append(own, file)
		case matchesAny(pytestNames, path.Base(file)), path.Base(file) == "tests.py":
			withoutCases = append(withoutCases, file)
		}
	}
	if len(own) == 0 { // They may assert as they are imported. Beside real cases, they are helpers.
		own = withoutCases
	}
	slices.Sort(others)
	return own, slices.Compact(others)
}

// isNamedAsTests tells tests from a library's own tools for testing, such as shop/testing.py.
func isNamedAsTests(d projectDir, file string) bool {
	name, dir := path.Base(file), path.Dir(file)
	return matchesAny(pytestNames, name) || name == "tests.py" || strings.HasSuffix(name, "_tests.py") ||
		!isPackage(d, dir) || strings.Contains(dir, "test")
}

func usesAnotherLanguage(d projectDir) bool {
	return slices.ContainsFunc(d.entries, func(entry fs.DirEntry) bool {
		ecosystem, marked := Marks(entry.Name())
		return marked && !slices.Contains([]Ecosystem{Python, Make, Just, Task}, ecosystem)
	})
}

// otherProject returns the outermost folder above a file that is an example or a project of its own, or "".
func otherProject(d projectDir, file string) (outermost string) {
	for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
		isSide := path.Dir(dir) == "." && matchesAny(sideFolders, dir) && !isPackage(d, dir)
		isProject := (d.has(dir+"/pyproject.toml") || d.has(dir+"/setup.py")) && !isPackage(d, dir) &&
			dir != "tests" && dir != "test" && dir != "src"
		if isSide || isProject {
			outermost = dir
		}
	}
	return outermost
}

func isPackage(d projectDir, dir string) bool { return d.has(path.Join(dir, "__init__.py")) }

// importRoot returns the nearest folder above a file that is no package.
func importRoot(d projectDir, file string) string {
	dir := path.Dir(file)
	for dir != "." && isPackage(d, dir) {
		dir = path.Dir(dir)
	}
	return dir
}

func namesPytest(d projectDir) bool {
	files := slices.Concat(d.matching("*requirements*.txt", "setup.py", "Pipfile"), pytestSettings)
	return d.has("pytest.ini") || strings.Contains(d.texts(files...), "pytest")
}

// pytestArguments makes pytest collect the project's tests and no others, unless its settings say what they are.
func pytestArguments(d projectDir, own, others []string) string {
	if pytestChooses().MatchString(d.texts(pytestSettings...)) {
		return ""
	}
	var args, overlooked []string
	modules := map[string]bool{}
	hasUsualNames := slices.ContainsFunc(
		own,
		func(file string) bool { return matchesAny(pytestNames, path.Base(file)) },
	)
	for _, file := range own {
		module := strings.TrimPrefix(file, importRoot(d, file)+"/")
		top, _, _ := strings.Cut(module, "/")
		// Python would take the second module or package of a name for the first.
		if place := importRoot(d, file) + "/" + top; modules[top] && !modules[place] && len(args) == 0 {
			args = append(args, separateImports(d, own)...)
		}
		modules[top], modules[importRoot(d, file)+"/"+top] = true, true
		if name := path.Base(file); !matchesAny(pytestNames, name) && !slices.Contains(overlooked, name) &&
			(name == "tests.py" || !hasUsualNames) {
			overlooked = append(overlooked, name)
		}
	}
	if len(overlooked) > 0 {
		args = append(args, "-o", "python_files="+strings.Join(slices.Concat(pytestNames, overlooked), " "))
	}
	for _, dir := range others {
		args = append(args, "--ignore="+dir)
	}
	return strings.TrimRight(" "+shellescape.QuoteCommand(args), " ")
}

// separateImports returns the arguments with which pytest keeps apart test files of one name.
// In that mode tests no longer find the helpers beside them, unless pytest is told where they are.
func separateImports(d projectDir, own []string) []string {
	var folders []string
	for _, file := range own {
		folders = append(folders, importRoot(d, file))
	}
	slices.Sort(folders)
	folders = slices.DeleteFunc(slices.Compact(folders), func(dir string) bool {
		modules := openProject(d.root, path.Join(d.dir, dir), nil).matching("*.py")
		return dir == "." || !slices.ContainsFunc(modules, func(name string) bool {
			return name != "conftest.py" && !matchesAny(pytestNames, name)
		})
	})
	if len(folders) == 0 || strings.Contains(d.texts(pytestSettings...), "pythonpath") {
		return []string{"--import-mode=importlib"}
	}
	return []string{"--import-mode=importlib", "-o", "pythonpath=" + shellescape.QuoteCommand(folders)}
}

// unittestCommands returns a command for each folder that discovery must start from, because it enters
// only packages. Separate commands also keep apart the test files that have the same name.
func unittestCommands(d projectDir, python string, files []string) (commands []string) {
	for _, file := range files {
		var args []string
		if start := importRoot(d, file); start != "." {
			args = append(args, "-s", operand(start))
		}
		if name := path.Base(file); !strings.HasPrefix(name, "test") {
			args = append(args, "-p", "*"+name[strings.LastIndex(name, "_"):])
		}
		command := python + " -m unittest discover " + shellescape.QuoteCommand(args)
		if d.has("manage.py") { // Django's tests need its settings and its database.
			command = python + " manage.py test " + shellescape.QuoteCommand(djangoArguments(args))
		}
		command = strings.TrimSuffix(strings.TrimSpace(command), " discover")
		if !slices.Contains(commands, command) {
			commands = append(commands, command)
		}
	}
	return commands
}

// djangoArguments turns discovery's arguments into those of Django, which takes the folder without a flag.
func djangoArguments(args []string) []string {
	if len(args) > 0 && args[0] == "-s" {
		return args[1:]
	}
	return args
}

// pythonPath returns the assignment that puts the project's own code before any
// installed copy of it, or "". `python -m` does that for the working folder.
func pythonPath(d projectDir) string {
	folders := []string{"src"}
	for _, match := range packageFolder().FindAllStringSubmatch(d.texts("pyproject.toml", "setup.cfg", "setup.py"), -1) {
		folders = slices.Insert(folders, 0, path.Clean(match[1]))
	}
	for _, dir := range folders {
		if dir != "." && fs.ValidPath(dir) && !isPackage(d, dir) && len(d.find(dir, "*.py")) > 0 {
			return `PYTHONPATH="$PWD/` + dir + `${PYTHONPATH:+:$PYTHONPATH}" `
		}
	}
	return ""
}

// Interpreter returns the Python of the project in dir, quoted for a shell that runs there.
func Interpreter(root fs.FS, dir string) string {
	return interpreterOf(findVenv(openProject(root, dir, nil)))
}

func interpreterOf(venv string) string {
	if venv == "" {
		return "python3"
	}
	return shellescape.Quote(operand(venv) + "/bin/python")
}

// findVenv returns the nearest virtual environment in the project's folder or one above it, or "".
func findVenv(d projectDir) string {
	for _, above := range d.upward() {
		entries, _ := fs.ReadDir(d.root, path.Join(d.dir, above))
		for _, entry := range entries {
			if venv := path.Join(above, entry.Name()); entry.IsDir() && d.has(venv+"/pyvenv.cfg") {
				return venv
			}
		}
	}
	return ""
}
