// Package internal_test holds the order of the folders below it.
package internal_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/landrail/landrail/internal/"

// layers lists the areas from the top down. An area may import only itself and those below it.
var layers = []string{
	"ui", "compat", "app", "report", "team", "engine", "run", "follow", "task", "schedule", "notify",
	"agent", "check", "forge", "repo", "store", "config", "sandbox", "base",
}

func TestImportsPointDownTheLayers(t *testing.T) {
	for pkg, imported := range imports(t) {
		own := slices.Index(layers, area(pkg))
		if own < 0 {
			t.Errorf("%s is in no layer", pkg)
		}
		for _, other := range imported {
			if slices.Index(layers, area(other)) < own {
				t.Errorf("%s imports %s, which is not below it", pkg, other)
			}
		}
	}
}

// A decider is a pure function of its events, so neither it nor the data that it uses may link the sandbox.
func TestDecidersDoNotReachTheSandbox(t *testing.T) {
	graph := imports(t)
	for _, decider := range []string{"run", "follow", "task"} {
		if len(graph[decider]) == 0 {
			t.Fatalf("found no imports of %s", decider)
		}
		chains := map[string]string{decider: decider}
		for queue := []string{decider}; len(queue) > 0; queue = queue[1:] {
			for _, other := range graph[queue[0]] {
				if chains[other] != "" {
					continue
				}
				chains[other] = chains[queue[0]] + " → " + other
				if area(other) == "sandbox" {
					t.Errorf("a decider links the sandbox: %s", chains[other])
				} else {
					queue = append(queue, other)
				}
			}
		}
	}
}

func area(pkg string) string {
	first, _, _ := strings.Cut(pkg, "/")
	return first
}

// imports maps each package of the product to those of ours that it imports, on any system.
func imports(t *testing.T) map[string][]string {
	found := map[string][]string{}
	err := filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == "testenv", entry.Name() == "testdata":
			return fs.SkipDir
		case !strings.HasSuffix(path, ".go"), strings.HasSuffix(path, "_test.go"):
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		pkg := filepath.ToSlash(filepath.Dir(path))
		imported := found[pkg]
		for _, spec := range file.Imports {
			other, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), module)
			if ours && !slices.Contains(imported, other) {
				imported = append(imported, other)
			}
		}
		found[pkg] = imported
		return nil
	})
	if err != nil || len(found) < len(layers) {
		t.Fatalf("found %d packages: %v", len(found), err)
	}
	return found
}
