package guidance

import (
	"cmp"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/agent/adapter"
	"github.com/landrail/landrail/internal/repo/workspace"
)

// assetLimit bounds one file of a skill or a subagent, and assetsLimit all of them, in bytes.
const assetLimit, assetsLimit = 8 << 20, 64 << 20

// The kinds of asset, by the name of their folder.
const (
	skills    = "skills"
	subagents = "agents"
	commands  = "commands" // Claude Code's older form of a skill
)

// An asset is one file of a skill, a subagent or a command.
type asset struct {
	owner, vendor, kind string
	file                agent.HomeFile // whose Path is below the kind's folder
}

func assetAt(name string) (asset, bool) {
	owner, vendor, rest := splitAtVendor(name)
	kind, below, found := strings.Cut(rest, "/")
	if !found || !slices.Contains([]string{skills, subagents, commands}, kind) {
		return asset{}, false
	}
	a := asset{owner: owner, vendor: vendor, kind: kind, file: agent.HomeFile{Path: below}}
	// landrail's own skill would have an agent start a run inside its run, and Codex replaces .system.
	return a, a.unit() != "skills/landrail" && a.unit() != "skills/.system" && (kind != commands || vendor == ".claude")
}

// unit names what must come whole from one folder: a skill with its support files, or a single file.
func (a asset) unit() string {
	if a.kind != skills {
		return a.kind + "/" + a.file.Path
	}
	skill, _, _ := strings.Cut(a.file.Path, "/")
	return a.kind + "/" + skill
}

// addAsset keeps the file if it fits in room, which it reduces.
func (s *Set) addAsset(file workspace.BaseFile, size int64, content io.Reader, room *int64) (err error) {
	if size > min(assetLimit, *room) {
		if s.Warnings == nil {
			s.Warnings = []string{
				fmt.Sprintf(
					"agents get their skills without %q and any other file past the limit of %d MiB for one, or %d MiB for all",
					file.Path,
					assetLimit>>20,
					assetsLimit>>20,
				),
			}
		}
		return nil
	}
	*room -= size
	a, _ := assetAt(file.Path)
	a.file.Executable = file.Executable
	a.file.Data, err = io.ReadAll(content)
	s.assets = append(s.assets, a)
	return err
}

// HomeFiles returns the skills and subagents for the CLI of the named adapter, with nothing in
// them that would start by itself. Skills have one format, so a CLI gets those of every vendor.
// Of two with one name, it gets the one at the root, and then the one in its own folder.
func (s *Set) HomeFiles(adapterName string) (files []agent.HomeFile) {
	own, places := "."+adapterName, adapter.PlacesOf(adapterName)
	rank := func(a asset) int {
		rank := 2 - slices.Index([]string{".agents", own}, a.vendor)
		if a.owner != "." {
			rank += len(vendorFolders)
		}
		return rank
	}
	assets := slices.Clone(s.assets)
	slices.SortStableFunc(assets, func(a, b asset) int { return cmp.Compare(rank(a), rank(b)) })
	origins := map[string]string{} // by unit
	for _, a := range assets {
		place := map[string]string{skills: places.Skills, subagents: places.Subagents, commands: commands}[a.kind]
		origin := path.Join(a.owner, a.vendor)
		if place == "" || a.kind != skills && a.vendor != own || cmp.Or(origins[a.unit()], origin) != origin {
			continue
		}
		origins[a.unit()] = origin
		file := a.file
		file.Path = path.Join(place, file.Path)
		if file.Data = adapter.Disarm(file.Path, file.Data); file.Data != nil {
			files = append(files, file)
		}
	}
	return files
}
