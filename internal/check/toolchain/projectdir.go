package toolchain

import (
	"io/fs"
	"path"
	"slices"
	"strings"
)

// listedFolders bounds the folders that are read to find one project's tests.
const listedFolders = 2000

// A projectDir is the folder of one project. Its methods take slash paths relative to that folder.
type projectDir struct {
	root      fs.FS // the whole repository
	dir       string
	entries   []fs.DirEntry
	installed Installed
}

func openProject(root fs.FS, dir string, installed Installed) projectDir {
	entries, _ := fs.ReadDir(root, dir) // A folder that cannot be read has no project.
	return projectDir{root: root, dir: dir, entries: entries, installed: installed}
}

func (d projectDir) has(name string) bool { return isFile(d.root, path.Join(d.dir, name)) }

func (d projectDir) hasFolder(name string) bool {
	info, err := fs.Stat(d.root, path.Join(d.dir, name))
	return err == nil && info.IsDir()
}

// text returns a file's text with plain line ends, or "".
func (d projectDir) text(name string) string {
	return strings.ReplaceAll(ReadText(d.root, path.Join(d.dir, name)), "\r\n", "\n")
}

// texts joins the texts of several files.
func (d projectDir) texts(names ...string) string {
	var all strings.Builder
	for _, name := range names {
		all.WriteString(d.text(name) + "\n")
	}
	return all.String()
}

// matching returns the files directly in the folder that match the patterns, in the patterns' order.
func (d projectDir) matching(patterns ...string) (names []string) {
	for _, pattern := range patterns {
		for _, entry := range d.entries {
			if matches, _ := path.Match(pattern, entry.Name()); matches && d.has(entry.Name()) {
				names = append(names, entry.Name())
			}
		}
	}
	return names
}

// first returns the first file that matching would, or "".
func (d projectDir) first(patterns ...string) string {
	if names := d.matching(patterns...); len(names) > 0 {
		return names[0]
	}
	return ""
}

// upward returns ".", "..", "../.." and so on, as far as the repository's root.
func (d projectDir) upward() []string {
	steps := []string{"."}
	for dir := d.dir; dir != "." && dir != "/"; dir = path.Dir(dir) {
		steps = append(steps, path.Join(steps[len(steps)-1], ".."))
	}
	return steps
}

// find returns the files at any depth below a folder whose base names match, nearest first.
// It leaves out hidden folders, other people's code, installed packages and build trees.
func (d projectDir) find(below string, patterns ...string) (found []string) {
	queue := []string{below}
	for i := 0; i < len(queue) && i < listedFolders; i++ {
		entries, _ := fs.ReadDir(d.root, path.Join(d.dir, queue[i]))
		if i > 0 && slices.ContainsFunc(entries, marksGeneratedFolder) {
			continue
		}
		for _, entry := range entries {
			switch name := entry.Name(); {
			case !entry.IsDir():
				if matchesAny(patterns, name) {
					found = append(found, path.Join(queue[i], name))
				}
			case name[0] != '.' && name != "node_modules" && name != "__pycache__" && !slices.Contains(foreign, name):
				queue = append(queue, path.Join(queue[i], name))
			}
		}
	}
	return found
}

func marksGeneratedFolder(entry fs.DirEntry) bool {
	return slices.Contains([]string{"pyvenv.cfg", "conda-meta", "CMakeCache.txt", "meson-private"}, entry.Name())
}

// operand keeps a program from reading a path as a flag.
func operand(name string) string {
	if strings.HasPrefix(name, "-") {
		return "./" + name
	}
	return name
}
