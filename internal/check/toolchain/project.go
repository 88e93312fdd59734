package toolchain

import (
	"io/fs"
	"maps"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"
)

// The survey looks this deep and at this many folders, nearest first, so that
// its cost does not grow with the repository.
const (
	surveyDepth   = 3
	surveyFolders = 1000
)

// manifests are the files that tell which toolchains a repository uses.
var manifests = []string{
	"go.mod", "go.work", "Cargo.toml", "package.json", "yarn.lock", "pnpm-lock.yaml",
	"pom.xml", "build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts",
	"pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "Pipfile",
	"MODULE.bazel", "WORKSPACE", "WORKSPACE.bazel",
}

var bazelFiles = []string{"MODULE.bazel", "WORKSPACE", "WORKSPACE.bazel"}

// foreign folders hold other people's projects.
var foreign = []string{"vendor", "third_party", "testdata", "target"}

// A project is what a survey found near a repository's root.
type project struct {
	manifests   map[string]bool // by base name
	venvs       []string        // slash paths, as are the next two
	nodeModules []string
	pythonTests []string
}

func survey(root fs.FS) project {
	p := project{manifests: map[string]bool{}}
	queue := []string{"."}
	for left := surveyFolders; left > 0 && len(queue) > 0; {
		// A batch is read side by side, and joined in order.
		batch := make([]folder, min(len(queue), left))
		var reading sync.WaitGroup
		readers := runtime.GOMAXPROCS(0)
		for first := range readers {
			reading.Go(func() {
				for i := first; i < len(batch); i += readers {
					batch[i] = readFolder(root, queue[i])
				}
			})
		}
		reading.Wait()
		queue, left = queue[len(batch):], left-len(batch)
		for _, f := range batch {
			queue = append(queue, f.below...)
			maps.Copy(p.manifests, f.manifests)
			p.venvs = append(p.venvs, f.venvs...)
			p.nodeModules = append(p.nodeModules, f.nodeModules...)
			p.pythonTests = append(p.pythonTests, f.pythonTests...)
		}
	}
	return p
}

// A folder is one folder's part of a project, with the folders in it that the survey may enter.
type folder struct {
	project
	below []string
}

func readFolder(root fs.FS, dir string) folder {
	f := folder{project: project{manifests: map[string]bool{}}}
	if dir != "." && isFile(root, path.Join(dir, "pyvenv.cfg")) {
		f.venvs = []string{dir}
		return f
	}
	if dir != "." && (strings.HasPrefix(path.Base(dir), ".") || slices.Contains(foreign, path.Base(dir))) {
		return f
	}
	entries, _ := fs.ReadDir(root, dir)
	prefix := strings.TrimPrefix(dir+"/", "./")
	for _, entry := range entries {
		switch name := entry.Name(); {
		case entry.IsDir() && name == "node_modules":
			if dir == "." || isFile(root, path.Join(dir, "package.json")) {
				f.nodeModules = append(f.nodeModules, prefix+name)
			}
		case entry.IsDir():
			if strings.Count(prefix, "/") < surveyDepth {
				f.below = append(f.below, prefix+name)
			}
		case slices.Contains(manifests, name):
			f.manifests[name] = true
		case isPythonTest(name):
			f.pythonTests = append(f.pythonTests, prefix+name)
		}
	}
	return f
}

func (p project) has(manifest string) bool { return p.manifests[manifest] }

func (p project) usesPython() bool {
	return len(p.venvs) > 0 ||
		slices.ContainsFunc([]string{"pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "Pipfile"}, p.has)
}

// venv returns the virtual environment at the root, or "".
func (p project) venv() string {
	if len(p.venvs) == 0 || strings.Contains(p.venvs[0], "/") {
		return ""
	}
	return p.venvs[0]
}

// Dependencies returns the folders of installed dependencies near the root, as
// sorted slash paths: node_modules folders and virtual environments. It starts
// no program, and does not know whether git ignores them.
func Dependencies(root fs.FS) []string {
	p := survey(root)
	return slices.Sorted(slices.Values(slices.Concat(p.nodeModules, p.venvs)))
}

func isPythonTest(name string) bool {
	stem, isPython := strings.CutSuffix(name, ".py")
	return isPython && (strings.HasPrefix(stem, "test_") || strings.HasSuffix(stem, "_test") || stem == "tests")
}

func isFile(root fs.FS, name string) bool {
	info, err := fs.Stat(root, name)
	return err == nil && info.Mode().IsRegular()
}

// readText returns "" for anything but a regular file; opening a FIFO would hang.
func readText(root fs.FS, name string) string {
	if !isFile(root, name) {
		return ""
	}
	file, err := root.Open(name)
	if err != nil {
		return ""
	}
	defer file.Close()
	return decodeText(file)
}
