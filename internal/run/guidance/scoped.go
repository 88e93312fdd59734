package guidance

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/run/prompt"
)

const (
	// scopedLimit is how many bytes of scoped instructions a prompt quotes. It names the other files.
	scopedLimit = 64 << 10
	// namedLimit is how many it names.
	namedLimit = 300
	// maxPath is the length past which a word is no path.
	maxPath = 1024
)

// A scopedFile is an instruction file for a part of the repository. A CLI would
// load it on its way into that part, which it must not do from the candidate.
type scopedFile struct {
	name, dir string
	applies   string        // to what, in words; "" for the whole repository
	files     []prompt.File // itself and its imports
	// incomplete means that files stops at a limit.
	incomplete bool
}

func scopeOf(name string, file source) scopedFile {
	dir, _, _ := splitAtVendor(name)
	var limits []string
	if dir != "." {
		limits = append(limits, "are under "+safetext.Line(dir)+"/")
	}
	if isRule(name) && hasPaths(file) {
		limits = append(limits, "match the `paths` at the top of "+safetext.Line(name))
	}
	scoped := scopedFile{name: name, dir: dir}
	if limits != nil {
		scoped.applies = "files that " + strings.Join(limits, " and ")
	}
	return scoped
}

// Instructions returns the instructions for a prompt. Where those of folders do
// not all fit, it prefers the folders that about mentions: the goal, and the paths at stake.
func (s *Set) Instructions(about ...string) []prompt.File {
	mentioned := foldersIn(about)
	var near, far []scopedFile
	for _, file := range s.scoped {
		if mentioned[file.dir] {
			near = append(near, file)
		} else {
			far = append(far, file)
		}
	}
	files, room := slices.Clone(s.always), scopedLimit
	var named []string
	for _, file := range slices.Concat(near, far) {
		quoted, size := file.quote(files)
		if file.incomplete || size > room {
			named = append(named, fmt.Sprintf("- %s, for %s", safetext.Line(file.name), file.applies))
			continue
		}
		files, room = append(files, quoted...), room-size
	}
	if len(named) > namedLimit {
		named = append(named[:namedLimit], "- and more files of these names, which `git ls-tree -r HEAD` lists")
	}
	if named != nil {
		advice := "[Before you change or judge a file, read those of these that apply to it, " + fromBase(
			"PATH",
		) + ".]\n"
		files = append(files, prompt.File{Path: "more files", Text: advice + strings.Join(named, "\n")})
	}
	return files
}

// foldersIn takes each text, and each word of it, for a path, and returns those paths with the folders above them.
func foldersIn(texts []string) map[string]bool {
	folders := map[string]bool{".": true}
	for _, text := range texts {
		for _, word := range append(strings.Fields(text), text) {
			word = strings.TrimRight(strings.TrimLeft(word, "`'\"(@/"), "`'\").,;:")
			for dir := path.Clean(word); len(dir) <= maxPath && !folders[dir]; dir = path.Dir(dir) {
				folders[dir] = true
			}
		}
	}
	return folders
}

// quote returns those of the files that the prompt lacks, each with its scope, and their size.
func (f scopedFile) quote(present []prompt.File) (quoted []prompt.File, size int) {
	for _, file := range f.files {
		file.Text = "[This applies only to " + f.applies + ".]\n" + file.Text
		if !slices.ContainsFunc(present, func(other prompt.File) bool { return other.Text == file.Text }) {
			quoted, size = append(quoted, file), size+len(file.Text)
		}
	}
	return quoted, size
}
