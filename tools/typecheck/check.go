package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/proc"
)

// A target is a value of GOOS and one of GOARCH.
type target struct{ system, architecture string }

// A listed package is one that go list printed.
type listed struct {
	ImportPath string // a package that is compiled again for a test has that test's name after a space
	Dir        string
	GoFiles    []string
	ImportMap  map[string]string
	DepOnly    bool
}

// check returns every type error in the packages that the patterns match in dir, and in their tests.
func check(ctx context.Context, t target, dir string, patterns []string) error {
	packages, err := list(ctx, t, dir, patterns)
	if err != nil {
		return err
	}
	c := checker{
		files:   token.NewFileSet(),
		sizes:   types.SizesFor("gc", t.architecture),
		checked: map[string]*types.Package{"unsafe": types.Unsafe},
	}
	for _, p := range packages {
		if p.ImportPath == "unsafe" || strings.HasSuffix(p.ImportPath, ".test") { // go test writes the latter
			continue
		}
		if err := c.add(p); err != nil {
			return err
		}
	}
	if len(c.faults) == 0 {
		return nil
	}
	slices.Sort(c.faults) // a package is checked with its tests and without
	return errors.New(strings.Join(slices.Compact(c.faults), "\n"))
}

// list returns the packages, their tests and their dependencies. Each comes after those that it imports.
func list(ctx context.Context, t target, dir string, patterns []string) ([]listed, error) {
	var out bytes.Buffer
	args := []string{"go", "list", "-deps", "-test", "-json=ImportPath,Dir,GoFiles,ImportMap,DepOnly"}
	if err := proc.Run(ctx, proc.Command{
		Args:   append(args, patterns...),
		Dir:    dir,
		Env:    proc.Env(os.Environ()).With("GOOS="+t.system, "GOARCH="+t.architecture, "CGO_ENABLED=0"),
		Stdout: &out,
	}); err != nil {
		return nil, err
	}
	var packages []listed
	for decoder := json.NewDecoder(&out); decoder.More(); {
		var p listed
		if err := decoder.Decode(&p); err != nil {
			return nil, err
		}
		packages = append(packages, p)
	}
	if len(packages) == 0 {
		return nil, fmt.Errorf("no package matches %s", strings.Join(patterns, " "))
	}
	return packages, nil
}

type checker struct {
	files   *token.FileSet
	sizes   types.Sizes
	checked map[string]*types.Package // by listed.ImportPath
	faults  []string
}

// add checks a package whose imports have been added.
func (c *checker) add(p listed) error {
	var files []*ast.File
	for _, name := range p.GoFiles {
		file, err := parser.ParseFile(c.files, filepath.Join(p.Dir, name), nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		files = append(files, file)
	}
	config := types.Config{
		IgnoreFuncBodies: p.DepOnly,
		Sizes:            c.sizes,
		Importer:         importer{checked: c.checked, renamed: p.ImportMap},
		Error:            func(err error) { c.faults = append(c.faults, err.Error()) },
	}
	path, _, _ := strings.Cut(p.ImportPath, " ")
	c.checked[p.ImportPath], _ = config.Check(path, c.files, files, nil) // config.Error has seen every error
	return nil
}

// An importer finds the imports of one package.
type importer struct {
	checked map[string]*types.Package
	renamed map[string]string
}

func (i importer) Import(path string) (*types.Package, error) {
	if p := i.checked[cmp.Or(i.renamed[path], path)]; p != nil {
		return p, nil
	}
	return nil, errors.New("go list did not name it")
}
