package toolchain

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/landrail/landrail/internal/base/awake"
	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/sandbox"
)

// The user's Go build cache holds the compiled code and the test output of all
// their projects, so no agent and no check is shown it. Instead the go command
// says, without compiling or running anything, which entries this checkout
// would use, and only those are copied. An entry's name is a hash of its
// inputs, so a copy holds nothing that the sandbox could not have built itself.

const (
	// seedInside is where the dry runs see the cache that is copied from.
	seedInside = cacheRoot + "/go-seed"
	// seedTimeout bounds the dry runs. What they have named by then is still copied.
	seedTimeout = 2 * time.Minute
	// maxSeededModules bounds the modules that get dry runs. Others mostly share their dependencies.
	maxSeededModules = 8
)

// taskFiles may hold the go commands that a check calls.
var taskFiles = []string{"Makefile", "GNUmakefile", "makefile", "justfile", "Justfile", "Taskfile.yml", "Taskfile.yaml"}

// A Seeding says which build cache SeedGo fills, and for what.
type Seeding struct {
	// Use is Trusted for the checks' cache, which is filled from the user's.
	// For Implementer, that role's cache is filled from the checks'.
	Use    Use
	Caches Caches
	// Checkout must show nothing that Use may not see.
	Checkout []sandbox.Mount
	Commands []string // of the checks
	// Run runs a spec in a sandbox that has no network.
	Run func(context.Context, sandbox.Spec) (int, error)
}

// SeedGo copies the compiled packages and vet facts that a checkout needs into one side's Go
// build cache. It does so once for each Go version and set of dependencies.
// What it cannot copy is compiled later, so an error costs only time.
func (s *Set) SeedGo(ctx context.Context, seeding Seeding) error {
	if !s.project.has("go.mod") {
		return nil
	}
	side, source := "checks", goBuildCache(s)
	if seeding.Use == Implementer {
		side, source = "implementer", filepath.Join(seeding.Caches.Repo, "checks-shared", "go")
	}
	program, err := s.host.LookPath("go")
	if err != nil || !isRealFolder(source) || !isFolder(filepath.Join(source, "ff")) {
		return nil //nolint:nilerr // there is nothing to copy from
	}
	dryRuns := s.goDryRuns(program, seeding.Commands)
	marker, want := filepath.Join(seeding.Caches.Repo, side+"-go-seeded"), s.goSeedStamp(program, dryRuns)
	if have, _ := os.ReadFile(marker); bytes.Equal(have, want) {
		return nil
	}
	spec, err := s.goDryRunSpec(seeding, source)
	if err != nil {
		return err
	}
	shared := filepath.Join(seeding.Caches.Repo, side+"-shared")
	if err := copyGoEntries(ctx, source, shared, s.goActions(ctx, seeding, spec, dryRuns)); err != nil {
		return fmt.Errorf("fill Go's build cache: %w", err)
	}
	return privatefs.WriteFile(marker, want)
}

// goBuildCache returns the real path of the user's build cache, or "" if it may not be read.
func goBuildCache(s *Set) string {
	caches := xdg(s.host, "XDG_CACHE_HOME")
	if runtime.GOOS == "darwin" {
		caches = inHome(s.host, "Library/Caches")
	}
	dir := cmp.Or(goSettings(s.host).Get("GOCACHE"), filepath.Join(caches, "go-build"))
	if !s.view.permits(dir) {
		return ""
	}
	return resolved(dir)
}

// goDryRuns returns commands that look up what tests and vet need, and start no tool on the code.
func (s *Set) goDryRuns(program string, commands []string) [][]string {
	dryRun := func(verb string, flags ...string) []string {
		return slices.Concat([]string{program, verb, "-n", "-buildvcs=false"}, flags, []string{"./..."})
	}
	runs := [][]string{dryRun("test", "-count=1"), dryRun("vet")}
	texts := slices.Clone(commands)
	for _, name := range taskFiles {
		texts = append(texts, ReadText(os.DirFS(s.root), name))
	}
	if strings.Contains(strings.Join(texts, "\n"), "-race") { // which has a standard library of its own
		runs = append(runs, dryRun("test", "-count=1", "-race"))
	}
	return runs
}

// goSeedStamp changes when so much would be compiled again that another seeding pays.
func (s *Set) goSeedStamp(program string, dryRuns [][]string) []byte {
	sum := sha256.New()
	fmt.Fprintf(sum, "%q %q\n", dryRuns, s.env.Only(goVariables...))
	if info, err := os.Stat(program); err == nil {
		fmt.Fprintln(sum, info.Size(), info.ModTime().UnixNano())
	}
	for _, name := range []string{"go.mod", "go.work"} {
		fmt.Fprintf(sum, "%q\n", ReadText(os.DirFS(s.root), name))
	}
	return fmt.Appendf(nil, "%x\n", sum.Sum(nil))
}

// goDryRunSpec returns a sandbox that can write nowhere, and in which every program is the user's own.
func (s *Set) goDryRunSpec(seeding Seeding, source string) (sandbox.Spec, error) {
	p, err := s.Provide(Reader, Caches{})
	if err != nil {
		return sandbox.Spec{}, err
	}
	modules := s.goModules()
	mount, err := s.downloadMount(modules, Candidate, seeding.Caches)
	if err != nil {
		return sandbox.Spec{}, err
	}
	if seeding.Use != Implementer {
		// The repository's code may have put a Go toolchain among the checks' downloads.
		mount.Layers = nil
	}
	if len(mount.Layers) == 0 {
		mount.Access = sandbox.ReadOnly
	}
	mounts := append(slices.Clone(p.Mounts), sandbox.Mount{Source: source, Target: seedInside})
	if seeding.Use == Implementer || mount.Source == modules.user {
		mounts = append(mounts, mount)
	}
	for _, m := range seeding.Checkout {
		mounts = append(mounts, sandbox.Mount{Source: m.Source, Target: m.Target})
	}
	outside := slices.DeleteFunc(slices.Clone(s.path), s.view.inRepo)
	// The index of source files is kept in the cache, which is read-only here.
	env := p.Env.With("GOCACHE="+seedInside, "GOMODCACHE="+modules.inside, "GOPROXY=off",
		"GODEBUG=gocachehash=1,goindex=0", "PATH="+strings.Join(outside, string(filepath.ListSeparator)))
	return sandbox.Spec{Env: env, Mounts: mounts, Hide: p.Hide}, nil
}

// goActions returns the ids of the cache entries that the dry runs name.
func (s *Set) goActions(ctx context.Context, seeding Seeding, spec sandbox.Spec, dryRuns [][]string) []string {
	ctx, cancel := awake.WithTimeout(ctx, seedTimeout)
	defer cancel()
	var logs []*goHashLog
	var running errgroup.Group
	running.SetLimit(runtime.GOMAXPROCS(0))
	for _, module := range s.goModuleFolders(seeding.Checkout) {
		for _, args := range dryRuns {
			spec, log := spec, newGoHashLog(s.goModules().inside)
			spec.Args, spec.Dir, spec.Stderr = args, filepath.Join(s.root, module), log
			logs = append(logs, log)
			running.Go(func() error {
				_, err := seeding.Run(ctx, spec)
				return err
			})
		}
	}
	_ = running.Wait() // a dry run that fails has still named entries
	var ids []string
	for _, log := range logs {
		ids = append(ids, log.ids...)
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// goModuleFolders lists the checkout's modules, nearest the root first.
func (s *Set) goModuleFolders(checkout []sandbox.Mount) (folders []string) {
	i := slices.IndexFunc(checkout, func(m sandbox.Mount) bool { return m.Target == s.root })
	if i < 0 {
		return nil
	}
	isSkipped := func(name string) bool {
		return slices.Contains(foreign, name) || strings.HasPrefix(name, "_") || strings.HasPrefix(name, ".")
	}
	for depth := range surveyDepth + 1 {
		files, _ := fs.Glob(os.DirFS(checkout[i].Source), strings.Repeat("*/", depth)+"go.mod") // it is well formed
		for _, file := range files {
			if len(folders) < maxSeededModules && !slices.ContainsFunc(strings.Split(file, "/"), isSkipped) {
				folders = append(folders, path.Dir(file))
			}
		}
	}
	return folders
}

func isRealFolder(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}
