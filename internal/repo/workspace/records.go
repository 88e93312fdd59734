package workspace

// This file is the stored format of a repository's private folder. The records are
// encoded with gob, which matches fields by name: a renamed field silently reads as
// zero. So never rename a field here or change its type. A new field may be added
// if its zero value is right for a record that an earlier release wrote.
//
// The rest of the package works with other types, which are free to change.
// records_convert.go converts between the two.

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"os"
	"time"

	"github.com/landrail/landrail/internal/base/privatefs"
)

// storedRecord lists what a file may hold, so that no other type is stored by accident.
type storedRecord interface {
	workRecord | copyRecord | snapshotRecord | keptRecord | surveyRecord | setupRecord |
		cleanRecord | packRecord | dependencyRecord | []string
}

// save replaces a record. It uses gob because JSON would alter a file name that is not UTF-8.
func save[Record storedRecord](file string, record Record) error {
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(record); err != nil {
		return err
	}
	return privatefs.WriteFile(file, data.Bytes())
}

// load returns the zero record when there is no file.
func load[Record storedRecord](file string) (Record, error) {
	var record Record
	data, err := os.ReadFile(file)
	if absent(err) {
		return record, nil
	} else if err != nil {
		return record, err
	}
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&record); err != nil {
		return record, fmt.Errorf("read %s: %w", file, err)
	}
	return record, nil
}

// A workRecord says what a slot's work checkout holds. Unsaved keeps a slot that may hold edits from being reused.
type workRecord struct {
	Run       string
	Base      baseRecord
	View      viewRecord
	Ignores   string
	Given     splitRecord
	Unsaved   bool
	Saved     splitRecord
	Left      leftoversRecord
	Start     string
	IndexTime time.Time
	Settled   string
}

// A copyRecord says which tree the person's own copy of a candidate stands for.
type copyRecord struct {
	Base  baseRecord
	View  viewRecord
	Given splitRecord
	Stamp string
}

// A snapshotRecord holds the edits of a run that were saved last.
type snapshotRecord struct {
	Tree    string
	Dropped []string
	Asides  []asideRecord
}

// A keptRecord holds the work that an implementer left outside the candidate.
type keptRecord struct {
	Base    string
	Ignored []entryRecord
	Git     gitRecord
	Asides  []asideRecord
}

// A surveyRecord caches what one pass over a base found.
type surveyRecord struct {
	Base         splitRecord
	Dependencies []string
	Tag          string
	Shape        shapeRecord
	Top          []string
}

// A setupRecord caches what set-up commands wrote.
type setupRecord struct {
	Tree      string
	Layers    map[string]string
	Installed []outputRecord
	Built     []outputRecord
	Discarded []string
	ID        string
	Reads     readsRecord
	Denied    []string
	AgentCode bool
}

// A cleanRecord says what the clean checkout holds.
type cleanRecord struct {
	Tree        string
	Provided    []string // the dependency folders
	MountPoints []string // the folders that are not the tree's
}

// A dependencyRecord is what a walk of one dependency folder found. It holds
// until a watched folder changes, so most runs walk nothing.
type dependencyRecord struct {
	Watched  map[string]int64 // when each last changed
	Suspects []string         // the paths that may need a cover
}

// A packRecord says what the slot's folder of base objects holds.
type packRecord struct {
	Key      string
	Head     string            // the commit that stands for the base
	Tag      string            // no longer written
	Tree     string            // the tree of Head
	Refs     map[string]string // the other refs, by full name
	Symbolic map[string]string // the targets of refs such as origin/HEAD
	Shallow  []string          // the commits whose parents are left out
	Config   string            // the remotes, as git's configuration
}

// The parts of the records above. Each field is explained on the type that the part is converted to.
type (
	baseRecord struct {
		Commit      string
		Tree        string
		Branch      string
		Uncommitted int
		Dirty       bool
		Filtered    string
		Plain       bool
		Stacked     bool
		Conversion  conversionRecord
	}

	conversionRecord struct {
		AutoCRLF   string
		CRLF       bool
		Global     string
		Local      string
		LFSStorage string
	}

	viewRecord struct {
		Rules        []string
		Dependencies []string
		ChecksRead   []string
		History      bool
	}

	splitRecord struct {
		Full    string
		Visible string
		Hidden  []entryRecord
		Filled  []string
	}

	entryRecord struct {
		Path string
		Mode string
		ID   string
	}

	leftoversRecord struct {
		Litter  []string
		Touched []string
		Dropped []string
		Forced  []string
	}

	asideRecord struct {
		Kind  string
		Name  string
		Tree  string
		Paths []string
	}

	gitRecord struct {
		Start   string
		Refs    refsRecord
		Objects string
	}

	refsRecord struct {
		Head  string
		Refs  map[string]string
		Stash []stashRecord
	}

	stashRecord struct {
		ID   string
		Line string
	}

	shapeRecord struct {
		Conversion conversionRecord
		Attributes []entryRecord
		Submodules []entryRecord
		Inward     bool
		Outward    bool
		Pointers   map[string]string
		LargeBytes int64
		Missing    []string
		Excluded   []string
		Warnings   []string
		Awaited    []string
	}

	outputRecord struct {
		Path   string
		Source string
		Folder bool
	}

	readsRecord struct {
		Known   bool
		Files   map[string]bool
		Folders map[string]bool
	}
)
