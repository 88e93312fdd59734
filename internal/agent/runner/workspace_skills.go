package runner

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/agent/adapter"
)

// maxSkillEntries bounds the search of a workspace's folder of skills, which symlinks can make endless.
const maxSkillEntries = 20_000

var errUnsearchable = errors.New("the folder cannot be searched to its end")

// shutOutWorkspaceSkills keeps the CLI from loading skills from the workspace, where they may be
// the candidate's. It lists them in the request where that is enough, so that the agent can
// still read and edit them. It returns the folders that must be hidden instead.
func (s *session) shutOutWorkspaceSkills(request *adapter.Request) (hide []string) {
	search, workspace := adapter.SkillSearchOf(*request), mountAt(s.base.Mounts, s.base.Dir)
	if len(search.Folders) == 0 || workspace == nil {
		return nil
	}
	root, err := os.OpenRoot(workspace.Source)
	if err != nil {
		return search.Folders
	}
	defer root.Close()
	for _, folder := range search.Folders {
		files, err := filesBelow(root, folder)
		switch {
		case err != nil: // such as a symlink that leads out of the workspace
			hide = append(hide, folder)
		case search.ByPath:
			for _, name := range files {
				if strings.EqualFold(path.Base(name), "SKILL.md") {
					request.WorkspaceSkills = append(request.WorkspaceSkills, path.Join(request.Dir, name))
				}
			}
		case slices.ContainsFunc(files, func(name string) bool { return !isBrought(root, folder, name, *request) }):
			hide = append(hide, folder)
		}
	}
	return hide
}

// filesBelow lists the regular files in a folder, through symlinks. A missing folder has none.
func filesBelow(root *os.Root, folder string) (files []string, err error) {
	for pending, seen := []string{folder}, 0; len(pending) > 0; seen++ {
		name := pending[0]
		pending = pending[1:]
		info, err := root.Stat(name)
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil, seen+len(pending) > maxSkillEntries:
			return nil, errUnsearchable
		case info.Mode().IsRegular():
			files = append(files, name)
		case info.IsDir():
			entries, err := fs.ReadDir(root.FS(), name)
			if err != nil {
				return nil, err
			}
			for _, entry := range entries {
				pending = append(pending, path.Join(name, entry.Name()))
			}
		}
	}
	return files, nil
}

// isBrought reports whether a file in a workspace's folder of skills equals the one that the call brings.
func isBrought(root *os.Root, folder, name string, request adapter.Request) bool {
	const maxSize = 8 << 20
	inHome := adapter.PlacesOf(request.Profile.Adapter).Skills + strings.TrimPrefix(name, folder)
	at := slices.IndexFunc(request.HomeFiles, func(file agent.HomeFile) bool { return file.Path == inHome })
	if info, err := root.Stat(name); at < 0 || err != nil || info.Size() > maxSize {
		return false
	}
	data, err := root.ReadFile(name)
	return err == nil && bytes.Equal(adapter.Disarm(inHome, data), request.HomeFiles[at].Data)
}
