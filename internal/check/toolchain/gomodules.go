package toolchain

import (
	"bufio"
	"io/fs"
	"runtime"
	"strings"

	"golang.org/x/mod/module"

	"github.com/landrail/landrail/internal/base/lazyregexp"
)

// goRelease finds the Go releases that a go.mod, a go.work or a value of GOTOOLCHAIN names.
var goRelease = lazyregexp.New(`(?m)^\s*(?:go\s*|toolchain\s+go)(1\.[\w.]+)`)

// neededGoModules lists the paths in Go's module cache that a checkout can use. Go builds only with
// modules that a go.sum names, and it may switch to a toolchain, which is a module too.
func (s *Set) neededGoModules(checkout fs.FS) []string {
	needed := append(goToolchainPaths(s.env.Get("GOTOOLCHAIN")), "cache/download/sumdb")
	// A folder that cannot be read holds nothing that Go could build.
	_ = fs.WalkDir(checkout, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil
		}
		switch base := entry.Name(); {
		case entry.IsDir() && (base == ".git" || base == "node_modules"):
			return fs.SkipDir
		case base == "go.mod", base == "go.work":
			needed = append(needed, goToolchainPaths(ReadText(checkout, name))...)
		case strings.HasSuffix(base, ".sum") && isFile(checkout, name): // -modfile may give it any name
			needed = append(needed, goSumPaths(checkout, name)...)
		}
		return nil
	})
	return needed
}

func goSumPaths(checkout fs.FS, name string) (paths []string) {
	file, err := checkout.Open(name)
	if err != nil {
		return nil
	}
	defer file.Close()
	for lines := bufio.NewScanner(file); lines.Scan(); {
		if words := strings.Fields(strings.TrimPrefix(lines.Text(), "\uFEFF")); len(words) == 3 {
			version, onlyManifest := strings.CutSuffix(words[1], "/go.mod")
			paths = append(paths, goModulePaths(words[0], version, !onlyManifest)...)
		}
	}
	return paths
}

func goToolchainPaths(text string) (paths []string) {
	for _, match := range goRelease().FindAllStringSubmatch(text, -1) {
		for _, release := range []string{match[1], match[1] + ".0"} {
			version := "v0.0.1-go" + release + "." + runtime.GOOS + "-" + runtime.GOARCH
			paths = append(paths, goModulePaths("golang.org/toolchain", version, true)...)
		}
	}
	return paths
}

// goModulePaths says where the cache keeps one version of a module.
func goModulePaths(name, version string, withSource bool) []string {
	name, badName := module.EscapePath(name)
	version, badVersion := module.EscapeVersion(version)
	if badName != nil || badVersion != nil {
		return nil
	}
	download := "cache/download/" + name + "/@v/" + version
	paths := []string{download + ".info", download + ".mod"}
	if withSource { // .partial marks a folder that Go had not finished unpacking
		paths = append(paths, download+".zip", download+".ziphash", download+".partial", name+"@"+version)
	}
	return paths
}
