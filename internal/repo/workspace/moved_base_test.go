package workspace

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/landrail/landrail/internal/repo"
)

func TestMovedBaseKeepsUnchangedPacksAndNothingDeleted(t *testing.T) {
	f := newFixture(t, files{"a": "a", "gone/secret": "removed later"})
	var script strings.Builder
	fmt.Fprintf(&script, "commit refs/heads/many\ncommitter a <a@b> 0 +0000\ndata 0\nfrom %s\n", f.base.Commit)
	for i := range 2*shardFiles + 1 {
		fmt.Fprintf(&script, "M 644 inline d%d/%d\ndata 5\n%05[2]d\n", i%100, i)
	}
	f.ok(f.repo.user.Stdin(strings.NewReader(script.String())).Run(t.Context(), "fast-import"))
	objects := t.TempDir()
	packed := func(ref string) []string {
		base := must(f.repo.Resolve(t.Context(), ref))
		f.ok(f.repo.fetch(t.Context(), base))
		f.ok(f.repo.packShards(t.Context(), objects, base.Tree))
		f.equal("objects of "+ref,
			f.sh(f.root, "GIT_OBJECT_DIRECTORY="+objects+" git cat-file --batch-all-objects --batch-check='%(objectname)' | sort | cksum"),
			f.sh(f.root, "git rev-list --objects --no-object-names "+base.Tree+" | sort | cksum"))
		return must(filepath.Glob(objects + "/pack/*.idx"))
	}
	before := packed("many")
	f.sh(f.root, `git branch less $(git commit-tree -m less $(git ls-tree many | grep -v gone | git mktree))`)
	after := packed("less")
	fresh := slices.DeleteFunc(slices.Clone(after), func(pack string) bool { return slices.Contains(before, pack) })
	f.equal("packs, and new ones", []int{len(after), len(fresh)}, []int{5, 2})

	f.ok(os.Remove(after[0])) // as if killed while packing
	f.equal("repaired", packed("less"), after)
}

func TestSurveyOfAMovedBaseEqualsAFreshOne(t *testing.T) {
	f := newFixture(t, files{"a": "a", "d/.env": "1", "k.pem": "2", "vendor/v": "v"})
	f.view = repo.View{Rules: []string{"private/"}, Dependencies: []string{"vendor", "app/node_modules/"}}
	must(f.repo.survey(t.Context(), f.base, f.view))
	for _, change := range []string{
		"echo >>a; echo >AGENTS.md", "mkdir private; echo >private/x; echo >>d/.env", "rm k.pem; echo >b.key",
		"rm -r vendor", "ln -s d app", "rm -r app d; echo >d",
	} {
		f.sh(f.root, change+"; git add -Af; git commit -qm next")
		f.resolve()
		derived := must(f.repo.survey(t.Context(), f.base, f.view))
		f.ok(os.RemoveAll(filepath.Join(f.repo.dir, "surveys")))
		f.equal(change, fmt.Sprint(derived), fmt.Sprint(must(f.repo.survey(t.Context(), f.base, f.view))))
	}
}
