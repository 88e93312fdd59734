// Package guidance gathers what a repository tells agents: its instructions,
// skills and subagents. It reads only the base, so that a candidate cannot
// instruct its own reviewer, and only what is not excluded.
package guidance

import (
	"context"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/repo"
	"github.com/landrail/landrail/internal/repo/workspace"
	"github.com/landrail/landrail/internal/run/prompt"
)

// vendorFolders hold the CLIs' own files in a repository.
var vendorFolders = []string{".agents", ".claude", ".codex", ".gemini", ".opencode", ".pi"}

// foreignFolders hold other projects' files, whose guidance is not this repository's.
var foreignFolders = []string{"node_modules", "testdata"}

// A Set is the guidance of one base.
type Set struct {
	// Warnings say which skills and subagents are left out.
	Warnings []string

	always []prompt.File
	scoped []scopedFile
	assets []asset
}

// Load reads the guidance of a base. An import cycle, or instructions past the limit, are an error.
func Load(ctx context.Context, from *workspace.Repo, base repo.Base, view repo.View) (*Set, error) {
	key := fmt.Sprint("guidance", instructionNames, vendorFolders, foreignFolders)
	files, err := from.FindFiles(ctx, base, view, workspace.Finder{Key: key, Accepts: mayGuide})
	if err != nil {
		return nil, err
	}
	files = slices.DeleteFunc(files, func(file workspace.BaseFile) bool {
		_, isAsset := assetAt(file.Path)
		return !isAsset && !isInstruction(file.Path)
	})
	set := &Set{}
	reader := instructionReader{known: map[string]source{}, lookUp: func(name string) (source, bool, error) {
		content, found, err := from.ReadFile(ctx, base, view, name)
		if fault.Is(err, fault.InvalidInput) {
			return source{realPath: name, oversized: true}, true, nil
		} else if !found {
			return source{}, false, err
		}
		realPath, err := from.RealPath(ctx, base, view, name)
		return source{realPath: realPath, content: content}, true, err
	}}
	room := int64(assetsLimit)
	err = from.ReadFiles(ctx, files, func(file workspace.BaseFile, size int64, content io.Reader) error {
		if !isInstruction(file.Path) {
			return set.addAsset(file, size, content, &room)
		}
		data, err := io.ReadAll(io.LimitReader(content, instructionLimit))
		reader.known[file.Path] = source{realPath: file.RealPath, content: data, oversized: size > instructionLimit}
		return err
	})
	if err != nil {
		return nil, err
	}
	set.always, set.scoped, err = reader.all()
	return set, err
}

// mayGuide accepts every file of guidance, and every symlink that could lead to one.
func mayGuide(name string) bool {
	for part := range strings.SplitSeq(name, "/") {
		if slices.Contains(foreignFolders, part) {
			return false
		}
		if slices.Contains(vendorFolders, part) {
			return true
		}
	}
	return slices.Contains(instructionNames, path.Base(name))
}

// splitAtVendor divides a path at its first vendor's folder. owner is the folder
// that holds that one, "." at the root. Where there is none, rest is the file's name.
func splitAtVendor(name string) (owner, vendor, rest string) {
	parts := strings.Split(name, "/")
	at := slices.IndexFunc(parts, func(part string) bool { return slices.Contains(vendorFolders, part) })
	if at < 0 {
		return path.Dir(name), "", path.Base(name)
	}
	return path.Clean(path.Join(parts[:at]...)), parts[at], path.Join(parts[at+1:]...)
}
