package history

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"sync"

	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/store/journal"
)

const (
	briefsFile    = "briefs.json"
	briefsVersion = 1
	// briefsLag is how many entries the file may be behind before it is written again, although no brief is new.
	briefsLag = 1000
)

// storedBriefs is the cache's file. Its briefs hold only for the program that worked them out, in a
// journal whose chain passes through Head, and for the runs that have no later entry.
type storedBriefs struct {
	Version int                  `json:"version"`
	Program string               `json:"program"`
	Head    journal.Link         `json:"head"`
	Briefs  map[string]run.Brief `json:"briefs"`
}

// A briefCache has the stored briefs that still hold. A nil one has none, and keeps none.
type briefCache struct {
	storedBriefs
	path  string
	dirty bool
}

// thisProgram identifies the running binary, since another build may have other rules for a run's word.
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

// openBriefCache reads the cache in dir. A file that is missing, damaged or out of date counts as empty.
func openBriefCache(ctx context.Context, dir string, j *journal.Journal) *briefCache {
	// The head is read before any run, so whatever is recorded meanwhile comes after it.
	head, err := j.Head(ctx)
	if err != nil || thisProgram() == "" {
		return nil
	}
	cache := &briefCache{
		storedBriefs: storedBriefs{
			Version: briefsVersion, Program: thisProgram(), Head: head, Briefs: map[string]run.Brief{},
		},
		path: filepath.Join(dir, briefsFile),
	}
	stored, usable := readBriefs(cache.path, cache.Program)
	if !usable {
		return cache
	}
	changed, passes, err := j.SubjectsSince(ctx, stored.Head)
	if err != nil || !passes {
		return cache
	}
	for _, id := range changed {
		delete(stored.Briefs, id)
	}
	cache.Briefs, cache.dirty = stored.Briefs, head.Seq-stored.Head.Seq > briefsLag
	return cache
}

func readBriefs(path, program string) (stored storedBriefs, usable bool) {
	data, err := privatefs.ReadFile(path)
	if err != nil || json.Unmarshal(data, &stored) != nil {
		return stored, false
	}
	return stored, stored.Version == briefsVersion && stored.Program == program && stored.Briefs != nil
}

func (c *briefCache) get(id string) (brief run.Brief, known bool) {
	if c != nil {
		brief, known = c.Briefs[id]
	}
	return brief, known
}

func (c *briefCache) put(id string, brief run.Brief) {
	if c != nil {
		c.Briefs[id], c.dirty = brief, true
	}
}

// save replaces the file in one step. Of two processes, either one's file is right.
func (c *briefCache) save() {
	if c == nil || !c.dirty {
		return
	}
	if data, err := json.Marshal(c.storedBriefs); err == nil {
		_ = privatefs.WriteFile(c.path, data) // without the file, the runs are replayed again
	}
}
