package toolchain

import (
	"io/fs"
	"maps"
	"path"
	"path/filepath"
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

// otherManifests tell which toolchains a repository uses, as do the files that Marks knows.
var otherManifests = append([]string{"yarn.lock", "pnpm-lock.yaml"}, bazelFiles...)

var bazelFiles = []string{"MODULE.bazel", "WORKSPACE", "WORKSPACE.bazel"}

// foreign folders hold other people's projects.
var foreign = []string{"vendor", "third_party", "testdata", "target"}

// A project is what a survey found near a repository's root.
type project struct {
	manifests map[string]bool // by base name
	venvs     []string        // slash paths, as are the next two
	installed []string        // other folders of installed packages
	bundles   []string        // folders with a Gemfile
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
			p.installed = append(p.installed, f.installed...)
			p.bundles = append(p.bundles, f.bundles...)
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
			if dir == "." || slices.ContainsFunc(entries, ownsNodeModules) {
				f.installed = append(f.installed, prefix+name)
			}
		case entry.IsDir():
			if strings.Count(prefix, "/") < surveyDepth {
				f.below = append(f.below, prefix+name)
			}
		case isManifestName(name):
			f.manifests[name] = true
			f.installed = append(f.installed, installedFor(root, dir, name)...)
			if name == "Gemfile" || name == "gems.rb" {
				f.bundles = append(f.bundles, dir)
			}
		}
	}
	return f
}

func isManifestName(name string) bool {
	_, marks := Marks(name)
	return marks || slices.Contains(otherManifests, name)
}

func ownsNodeModules(entry fs.DirEntry) bool {
	return entry.Name() == "package.json" || slices.Contains(denoFiles, entry.Name())
}

// installedFor returns the folders into which a manifest's package manager has installed, besides node_modules.
func installedFor(root fs.FS, dir, manifest string) (folders []string) {
	add := func(folder, mark string) {
		// A project's own settings name the folder, so it may be anything.
		if folder = path.Clean(folder); !filepath.IsLocal(folder) || folder == "." || strings.Contains(folder, ".git") {
			return
		}
		if _, err := fs.Stat(root, path.Join(dir, folder, mark)); err == nil {
			folders = append(folders, path.Join(dir, folder))
		}
	}
	switch manifest {
	case "Gemfile", "gems.rb":
		add(bundlerFolder(root, dir), "ruby")
	case "composer.json":
		add(composerVendor(ReadText(root, path.Join(dir, manifest))), "autoload.php")
	case "yarn.lock":
		add(".yarn/cache", ".")
		add(".yarn/unplugged", ".")
	case "deno.json", "deno.jsonc":
		add("vendor", "manifest.json")
	}
	return folders
}

func (p project) uses(ecosystem Ecosystem) bool {
	for name := range p.manifests {
		if found, _ := Marks(name); found == ecosystem {
			return true
		}
	}
	return false
}

func (p project) has(manifest string) bool { return p.manifests[manifest] }

func (p project) usesPython() bool {
	return len(p.venvs) > 0 || p.uses(Python)
}

// venv returns the virtual environment at the root, or "".
func (p project) venv() string {
	if len(p.venvs) == 0 || strings.Contains(p.venvs[0], "/") {
		return ""
	}
	return p.venvs[0]
}

// Dependencies returns the folders of installed dependencies near the root, as
// sorted slash paths: node_modules, virtual environments and the like. It starts
// no program, and does not know whether git ignores them.
func Dependencies(root fs.FS) []string { return NewSurvey(root).Dependencies() }

// A Survey is one look at the folders near a repository's root, taken when it is first needed.
// It lets a caller find both the dependencies and the toolchains for the price of one.
type Survey struct{ project func() project }

// NewSurvey returns a survey of root.
func NewSurvey(root fs.FS) *Survey {
	return &Survey{project: sync.OnceValue(func() project { return survey(root) })}
}

// Dependencies is the function of that name for the surveyed repository.
func (v *Survey) Dependencies() []string {
	p := v.project()
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(p.installed, p.venvs))))
}

func isFile(root fs.FS, name string) bool {
	info, err := fs.Stat(root, name)
	return err == nil && info.Mode().IsRegular()
}

// ReadText returns "" for anything but a regular file; opening a FIFO would hang.
func ReadText(root fs.FS, name string) string {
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
