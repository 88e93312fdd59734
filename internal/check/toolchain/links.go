package toolchain

import (
	"encoding/json"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/landrail/landrail/internal/base/bounded"
	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/base/proc"
)

// maxLinkedFolders bounds the folders that Links returns.
const maxLinkedFolders = 32

// linkReaders find the folders that a manifest names, as they are written there.
var linkReaders = map[string]func(text string) []string{
	"package.json":   npmLinks,
	"go.mod":         goModLinks,
	"go.work":        goWorkLinks,
	"Cargo.toml":     tomlLinks,
	"pyproject.toml": tomlLinks,
	"Gemfile":        gemfileLinks,
}

// NamesLinks reports whether a file is a manifest that can name a folder to depend on.
func NamesLinks(name string) bool { return linkReaders[path.Base(name)] != nil }

// Links returns the folders outside root that the project depends on, and those that they depend on in turn, as
// sorted absolute paths. files are the project's manifests and symlinks, and dependencies its dependency folders.
// It only reads files, and does not judge whether a folder is safe to show.
func Links(root string, files, dependencies []string) []string {
	found := []string{root}
	add := func(targets []string) {
		for _, target := range targets {
			related := func(dir string) bool { return proc.Within(dir, target) }
			if len(found) <= maxLinkedFolders && isFolder(target) && !proc.Within(target, root) &&
				!slices.ContainsFunc(found, related) {
				found = append(found, target)
			}
		}
	}
	add(linksOf(root, append(slices.Clip(files), "go.work"), dependencies)) // git often ignores go.work
	for i := 1; i < len(found); i++ {
		add(linksOf(found[i], []string{"package.json", "Cargo.toml"}, []string{"node_modules"}))
	}
	outer := slices.DeleteFunc(slices.Clone(found[1:]), func(dir string) bool {
		return slices.ContainsFunc(found, func(other string) bool { return other != dir && proc.Within(other, dir) })
	})
	return slices.Sorted(slices.Values(outer))
}

// linksOf returns every path that the files and dependency folders of one project lead to.
func linksOf(root string, files, dependencies []string) (targets []string) {
	project := os.DirFS(root)
	for _, dir := range dependencies {
		for _, pattern := range []string{"*", "@*/*"} {
			installed, _ := fs.Glob(os.DirFS(filepath.Join(root, dir)), pattern) // the patterns are valid
			for _, name := range installed {
				files = append(slices.Clip(files), path.Join(dir, name))
			}
		}
		targets = append(targets, editableInstalls(os.DirFS(filepath.Join(root, dir)))...)
	}
	for _, name := range files {
		var written []string
		if target, err := os.Readlink(filepath.Join(root, name)); err == nil {
			written = []string{target}
		} else if read := linkReaders[path.Base(name)]; read != nil {
			written = read(ReadText(project, name))
		}
		for _, target := range written {
			if !filepath.IsAbs(target) {
				target = filepath.Join(root, path.Dir(name), target)
			}
			targets = append(targets, filepath.Clean(target))
		}
	}
	return targets
}

func npmLinks(text string) (folders []string) {
	var manifest struct{ Dependencies, DevDependencies, OptionalDependencies map[string]string }
	_ = json.Unmarshal([]byte(text), &manifest) // A broken file names nothing.
	for _, group := range []map[string]string{
		manifest.Dependencies, manifest.DevDependencies, manifest.OptionalDependencies,
	} {
		for _, version := range group {
			protocol, folder, _ := strings.Cut(version, ":")
			if slices.Contains([]string{"file", "link", "portal"}, protocol) {
				folders = append(folders, folder)
			} else if strings.HasPrefix(version, "../") {
				folders = append(folders, version)
			}
		}
	}
	return slices.Sorted(slices.Values(folders))
}

func goModLinks(text string) []string {
	file, err := modfile.Parse("go.mod", []byte(text), nil)
	if err != nil {
		return nil
	}
	return replacedByFolders(file.Replace)
}

func goWorkLinks(text string) (folders []string) {
	file, err := modfile.ParseWork("go.work", []byte(text), nil)
	if err != nil {
		return nil
	}
	for _, use := range file.Use {
		folders = append(folders, use.Path)
	}
	return append(folders, replacedByFolders(file.Replace)...)
}

func replacedByFolders(replacements []*modfile.Replace) (folders []string) {
	for _, replace := range replacements {
		if modfile.IsDirectoryPath(replace.New.Path) {
			folders = append(folders, replace.New.Path)
		}
	}
	return folders
}

// tomlLinks returns each value of a key named path, which is how Cargo, uv and Poetry all name a folder.
func tomlLinks(text string) (folders []string) {
	var collect func(table map[string]any)
	collect = func(table map[string]any) {
		for key, value := range table {
			if inner, isTable := value.(map[string]any); isTable {
				collect(inner)
			} else if folder, isText := value.(string); isText && key == "path" {
				folders = append(folders, folder)
			}
		}
	}
	var manifest map[string]any
	_ = bounded.UnmarshalTOML([]byte(text), &manifest) // A broken file names nothing.
	collect(manifest)
	return slices.Sorted(slices.Values(folders))
}

var gemPath = lazyregexp.New(`(?m)^[^#\n]*\bpath(?::|\s*=>)\s*["']([^"'\n]+)["']`)

func gemfileLinks(text string) (folders []string) {
	for _, match := range gemPath().FindAllStringSubmatch(text, -1) {
		folders = append(folders, match[1])
	}
	return folders
}

// editableInstalls returns the folders from which a virtual environment imports packages.
func editableInstalls(venv fs.FS) (folders []string) {
	const packages = "lib/*/site-packages/"
	origins, _ := fs.Glob(venv, packages+"*.dist-info/direct_url.json") // the patterns are valid
	for _, name := range origins {
		var origin struct {
			URL string
			Dir struct{ Editable bool } `json:"dir_info"`
		}
		_ = json.Unmarshal([]byte(ReadText(venv, name)), &origin) // A broken file names nothing.
		if address, err := url.Parse(origin.URL); err == nil && address.Scheme == "file" && origin.Dir.Editable {
			folders = append(folders, filepath.Clean(address.Path))
		}
	}
	lists, _ := fs.Glob(venv, packages+"*.pth")
	for _, name := range lists {
		for line := range strings.Lines(ReadText(venv, name)) {
			if filepath.IsAbs(line) {
				folders = append(folders, filepath.Clean(strings.TrimSpace(line)))
			}
		}
	}
	return folders
}
