package projects

import (
	"slices"

	"github.com/landrail/landrail/internal/check/testfiles"
)

// Affected returns the projects whose checks a change to these files calls for. They are the projects
// around a file, those that may share it, and all that depend on one of them. When in doubt, it includes a project.
func (l Layout) Affected(files []string) Layout {
	affected := make([]bool, len(l))
	changed := map[string]bool{} // the folders whose dependents are affected
	for _, file := range files {
		home, prose := l.Home(file), isProse(file)
		owners := l.at(home)
		changed[home] = changed[home] || !prose
		for i, p := range l {
			if !prose && p.mayShare(file, owners) {
				affected[i], changed[p.Dir] = true, true
			}
			affected[i] = affected[i] || Within(p.Dir, file) && !p.leavesTo(owners)
		}
	}
	for grew := true; grew; {
		grew = false
		for i, p := range l {
			if !p.Auxiliary && slices.ContainsFunc(p.Uses, func(dir string) bool { return changed[dir] }) {
				grew = grew || !changed[p.Dir]
				affected[i], changed[p.Dir] = true, true
			}
		}
	}
	var chosen Layout
	for i, p := range l {
		if affected[i] {
			chosen = append(chosen, p)
		}
	}
	return chosen
}

// mayShare reports whether p may read a file outside its folder, such as a lock file, a setting or a
// fixture. The owners are the projects in the file's home. A file of a project beside p is never shared.
func (p Project) mayShare(file string, owners Layout) bool {
	language := LanguageOf(file)
	switch {
	case p.Auxiliary, Within(p.Dir, file):
		return false
	case len(owners) == 0:
		return true
	case !Within(owners[0].Dir, p.Dir):
		return false
	case owners.has(language):
		return p.Language == language && !language.declaresAllImports()
	}
	return !isC(file) || !owners.has(Any) || p.Language == Any
}

// leavesTo reports whether p's tools pass over the folder of the owners, which lies inside p's own.
// A project in a folder of tests may be what p's tests work on.
func (p Project) leavesTo(owners Layout) bool {
	return p.Language.declaresAllImports() && slices.ContainsFunc(owners, func(owner Project) bool {
		return owner.Language == p.Language && owner.Dir != p.Dir && Within(p.Dir, owner.Dir) &&
			!owner.Auxiliary && !testfiles.IsTestFolder(owner.Dir)
	})
}
