package pack

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/privatefs"
)

// A Store holds the frozen copies, the latest build under each name, and the grants.
type Store struct{ dir string }

// StoreIn returns the store in a state folder. It writes nothing.
func StoreIn(state string) Store { return Store{dir: filepath.Join(state, "packs")} }

// A Build is the latest frozen copy under a name.
type Build struct {
	Version int    `json:"version"`
	Name    string `json:"name"`
	Source  string `json:"source"`
	Digest  string `json:"digest"`
}

// A Grant lets the tools of one frozen copy run.
type Grant struct {
	Version      int          `json:"version"`
	Name         string       `json:"name"`
	Digest       string       `json:"digest"`
	Capabilities Capabilities `json:"capabilities"`
}

func (s Store) path(kind, name string) string { return filepath.Join(s.dir, kind, name+".json") }

func write[T any](path string, record T) error {
	data, err := json.Marshal(record)
	if err != nil {
		return err
	}
	return privatefs.WriteFile(path, data)
}

func decode[T any](data []byte, name string) (record T, err error) {
	var head struct{ Version int }
	if err = json.Unmarshal(data, &head); head.Version > version {
		return record, fault.New(fault.FormatTooNew, "pack %s was stored by a newer landrail", name).
			Then("upgrade landrail")
	}
	if err := cmp.Or(err, json.Unmarshal(data, &record)); err != nil {
		return record, fault.New(fault.InvalidInput, "a record of pack %s is damaged: %w", name, err).
			Then("landrail pack build DIR")
	}
	return record, nil
}

// Put freezes p, which was read from source, and makes it the build of its name.
func (s Store) Put(p *Pack, source string) error {
	if _, err := s.Latest(p.Name); fault.Is(err, fault.FormatTooNew) {
		return err
	}
	data, digest := freeze(p.Files)
	if err := privatefs.WriteFile(s.path("frozen", digest), data); err != nil {
		return err
	}
	return write(s.path("builds", p.Name), Build{Version: version, Name: p.Name, Source: source, Digest: digest})
}

// Names lists the packs that were built.
func (s Store) Names() (names []string, err error) {
	entries, err := os.ReadDir(filepath.Join(s.dir, "builds"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if name, found := strings.CutSuffix(entry.Name(), ".json"); found {
			names = append(names, name)
		}
	}
	return names, err
}

// Latest returns the build of a name.
func (s Store) Latest(name string) (Build, error) {
	unknown := fault.New(fault.InvalidInput, "no pack named %q has been built", name).
		Then("landrail pack build DIR; `landrail pack list` has the names")
	if checkName(name) != nil {
		return Build{}, unknown
	}
	data, err := os.ReadFile(s.path("builds", name))
	if errors.Is(err, fs.ErrNotExist) {
		return Build{}, unknown
	} else if err != nil {
		return Build{}, err
	}
	return decode[Build](data, name)
}

// Unedited refuses, with code, a build whose folder is still there and now holds something else.
func (b Build) Unedited(code fault.Code) error {
	if _, err := os.Stat(b.Source); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	files, err := readFiles(b.Source)
	if _, digest := freeze(files); err == nil && digest == b.Digest {
		return nil
	}
	return fault.New(code, "pack %s has been edited since it was built", b.Name).Then("%s", b.Command())
}

// Command is the one that builds it again.
func (b Build) Command() string { return "landrail pack build " + shellescape.Quote(b.Source) }

// Frozen returns a frozen copy, once it has checked the digest.
func (s Store) Frozen(name, digest string) (*Pack, error) {
	data, err := os.ReadFile(s.path("frozen", digest))
	if err != nil || digestOf(data) != digest {
		return nil, fault.New(fault.ToolNotGranted,
			"the frozen copy of pack %s is missing, or does not match its digest", name).
			Then("landrail pack build DIR")
	}
	stored, err := decode[frozen](data, name)
	if err != nil {
		return nil, err
	}
	p, err := parse(stored.Files)
	if err != nil {
		return nil, err
	}
	p.Digest = digest
	return p, nil
}

// Grant stores a grant in place of the pack's last one.
func (s Store) Grant(grant Grant) error {
	grant.Version = version
	return write(s.path("grants", grant.Name), grant)
}

// Revoke removes a pack's grant, if it has one.
func (s Store) Revoke(name string) error {
	if err := os.Remove(s.path("grants", name)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Granted returns what p's tools may do now. It refuses unless the grant, the
// latest build and the folder are all exactly p.
func (s Store) Granted(p *Pack) (Capabilities, error) {
	build, err := s.Latest(p.Name)
	if err != nil {
		return nil, err
	}
	refusal := func(why string) *fault.Error {
		return fault.New(fault.ToolNotGranted, "the tools of pack %s are not granted: %s", p.Name, why).
			Then("landrail pack grant %s", p.Name)
	}
	if build.Digest != p.Digest {
		return nil, refusal(
			"it has been rebuilt since this run began",
		).Then("start a new run, or build and grant the pack as it was")
	}
	if err := build.Unedited(fault.ToolNotGranted); err != nil {
		return nil, err
	}
	data, err := os.ReadFile(s.path("grants", p.Name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, refusal("it has no grant")
	} else if err != nil {
		return nil, err
	}
	grant, err := decode[Grant](data, p.Name)
	if err != nil {
		return nil, err
	}
	if grant.Digest != p.Digest {
		return nil, refusal("its grant was for another version")
	}
	return p.Requested().Within(grant.Capabilities), nil
}
