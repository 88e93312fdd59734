package history

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"sync"

	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/store/journal"
)

const (
	// fewRuns is how many runs are replayed without a look at a cache, which may hold thousands.
	fewRuns = 32
	// cacheLag is how many entries a file may be behind before it is written again, although nothing in it is new.
	cacheLag = 1000
)

// stored is a cache's file, with a T for each run by its id. They hold only for the program that worked
// them out, in a journal whose chain passes through Head, and for the runs that have no later entry.
type stored[T any] struct {
	Version int
	Program string
	Head    journal.Link
	Runs    map[string]T
}

// A cacheFormat says how one kind of fact about runs is kept in the cache folder.
type cacheFormat[T any] struct {
	file    string
	version int
	encode  func(stored[T]) ([]byte, error)
	decode  func([]byte) (stored[T], error)
}

// A runCache has the stored facts that still hold. A nil one has none, and keeps none.
type runCache[T any] struct {
	stored[T]
	format cacheFormat[T]
	path   string
	dirty  bool
}

// thisProgram identifies the running binary, since another build may have other rules for reading a run.
// It is "" if the binary cannot be found.
var thisProgram = sync.OnceValue(func() string {
	file, err := os.Stat("/proc/self/exe") // the running file, even after an upgrade has replaced it
	if err != nil {
		path, _ := os.Executable() // Stat reports a path that is missing
		if file, err = os.Stat(path); err != nil {
			return ""
		}
	}
	var version string
	if info, ok := debug.ReadBuildInfo(); ok {
		version = info.Main.Version
	}
	return fmt.Sprintf("%s %d %d", version, file.Size(), file.ModTime().UnixNano())
})

// open reads the cache for a list of so many runs. A file that is missing, damaged or out of date counts as empty.
func (f cacheFormat[T]) open(ctx context.Context, svc *Service, runs int) *runCache[T] {
	if runs <= fewRuns {
		return nil
	}
	// The head is read before any run, so whatever is recorded meanwhile comes after it.
	j := svc.Engine().Journal
	head, err := j.Head(ctx)
	if err != nil || thisProgram() == "" {
		return nil
	}
	cache := &runCache[T]{
		stored: stored[T]{Version: f.version, Program: thisProgram(), Head: head, Runs: map[string]T{}},
		format: f,
		path:   filepath.Join(svc.Paths().Cache, f.file),
	}
	file, usable := f.read(cache.path, cache.Program)
	if !usable {
		return cache
	}
	changed, passes, err := j.SubjectsSince(ctx, file.Head)
	if err != nil || !passes {
		return cache
	}
	for _, id := range changed {
		delete(file.Runs, id)
	}
	cache.Runs, cache.dirty = file.Runs, head.Seq-file.Head.Seq > cacheLag
	return cache
}

func (f cacheFormat[T]) read(path, program string) (file stored[T], usable bool) {
	data, err := privatefs.ReadFile(path)
	if err == nil {
		file, err = f.decode(data)
	}
	return file, err == nil && file.Version == f.version && file.Program == program && file.Runs != nil
}

func (c *runCache[T]) get(id string) (fact T, known bool) {
	if c != nil {
		fact, known = c.Runs[id]
	}
	return fact, known
}

func (c *runCache[T]) put(id string, fact T) {
	if c != nil {
		c.Runs[id], c.dirty = fact, true
	}
}

// save replaces the file in one step. Of two processes, either one's file is right.
func (c *runCache[T]) save() {
	if c == nil || !c.dirty {
		return
	}
	if data, err := c.format.encode(c.stored); err == nil {
		_ = privatefs.WriteFile(c.path, data) // without the file, the runs are replayed again
	}
}
