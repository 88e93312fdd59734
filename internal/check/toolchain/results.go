package toolchain

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/sandbox"
)

// A test runner that remembers results goes by the inputs that it knows of, and
// a test may read more. This file keeps each from reusing a result.

// noReplay turns off the caches of results that a variable governs.
var noReplay = []string{
	"TURBO_FORCE=true",
	"NX_SKIP_NX_CACHE=true",
	"WIREIT_CACHE=none",
	"MOON_CACHE=off",
	"TASK_TEMP_DIR=/tmp/task",
	"MAVEN_OPTS=-Dmaven.build.cache.skipCache=true",
	"GOLANGCI_LINT_CACHE=/tmp/golangci-lint",
}

// resultCaches are where tools keep verdicts in node_modules. The rest of its .cache holds builds and downloads.
var resultCaches = []string{
	".cache/turbo",
	".cache/nx",
	".cache/lage",
	".cache/eslint",
	".cache/stylelint",
	".cache/prettier",
	".vite/task-cache",
	".tmp",
}

const (
	gradleRerunsTests = `gradle.beforeProject { project ->
    project.tasks.withType(org.gradle.api.tasks.testing.AbstractTestTask).configureEach { task ->
        task.outputs.upToDateWhen(org.gradle.api.specs.Specs.satisfyNone())
        task.outputs.cacheIf(org.gradle.api.specs.Specs.satisfyNone())
    }
}
`
	bazelRerunsTests = "test --cache_test_results=no\n"
)

// rerunSettings returns text if the project has one of the manifests.
func (p project) rerunSettings(text string, manifests []string) []byte {
	if slices.ContainsFunc(manifests, p.has) {
		return []byte(text)
	}
	return nil
}

// expireGoTests is like `go clean -testcache`, but with a date far in the
// future. Go ignores the results from before the date in this file, and keeps
// its builds. Unlike -count=1 in GOFLAGS, no makefile overrides it.
func expireGoTests(shared string) error {
	const file, never = "go/testexpire.txt", "9223372036854775807\n"
	root, err := os.OpenRoot(shared) // a program may have left a symlink
	if err != nil {
		return err
	}
	defer root.Close()
	if info, err := root.Lstat(file); err == nil && info.Mode().IsRegular() {
		if text, _ := root.ReadFile(file); string(text) == never {
			return nil
		}
	} else if err == nil {
		if err := root.RemoveAll(file); err != nil {
			return err
		}
	}
	return errors.Join(root.MkdirAll(filepath.Dir(file), 0o700), root.WriteFile(file, []byte(never), 0o600))
}

// ForCheck narrows a provision for set-up into one for a check. What
// `mvn install` builds of the base is then not kept for a candidate's checks to test.
func (p Provision) ForCheck() Provision {
	p.Mounts = slices.Clone(p.Mounts)
	for i, mount := range p.Mounts {
		if mount.Target == p.maven.Target && p.maven.Target != "" {
			p.Mounts[i] = p.maven
		}
	}
	return p
}

// CoverResults returns mounts that put an empty folder over each cache of
// results in the user's own node_modules folders among checkout.
func CoverResults(checkout []sandbox.Mount, caches Caches) (covers []sandbox.Mount, err error) {
	empty := filepath.Join(caches.Slot, "empty")
	for _, mount := range checkout {
		if filepath.Base(mount.Target) != "node_modules" {
			continue
		}
		source, err := filepath.EvalSymlinks(mount.Source)
		if err != nil {
			return nil, err
		}
		for _, name := range resultCaches {
			dir, err := filepath.EvalSymlinks(filepath.Join(source, name))
			if err == nil && proc.Within(source, dir) && isFolder(dir) {
				target := mount.Target + dir[len(source):]
				covers = append(covers, sandbox.Mount{Source: empty, Target: target, Access: sandbox.Throwaway})
			}
		}
	}
	if len(covers) == 0 {
		return nil, nil
	}
	return covers, privatefs.Dir(empty)
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
