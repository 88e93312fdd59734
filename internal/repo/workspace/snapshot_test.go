package workspace

import (
	"context"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/landrail/landrail/internal/repo"
)

func TestSnapshotHoldsEveryKindOfEdit(t *testing.T) {
	for _, hash := range []string{"sha1", "sha256"} {
		t.Run(hash, func(t *testing.T) {
			f := newFixture(t, files{
				"same-size": "aaa", "gone": "x", "run": "x", "file": "x", "dir/a": "x", "linked/a": "x", "piped": "x", "other/a": "y", ".env": "s",
			}, "--object-format="+hash)
			slot := f.acquire("1")
			saved := f.edit(slot, f.base.Tree, `
				cp -p same-size old; printf bbb >same-size; touch -r old same-size; rm old
				rm -r gone file dir linked piped; chmod +x run; mkfifo piped .gitignore .gitattributes
				mkdir file shut; printf in >file/in; printf dir >dir; ln -s other linked
				printf shut >shut/f; chmod 000 shut/f shut other`)
			want := files{
				"same-size": "bbb", "run": "x", "file/in": "in", "dir": "dir", "linked": "-> other", "other/a": "y", "shut/f": "shut", ".env": "s",
			}
			f.equal("tree", f.tree(saved.Tree), want)
			f.equal("dropped", saved.Dropped, []string{})
			f.equal("again", f.snapshot(slot), saved)
			clean := f.clean(slot, saved.Tree, ForReading)[0].Source
			delete(want, ".env")
			f.equal("clean", f.onDisk(clean), want)
			f.sh(clean, "test -x run")
		})
	}
}

func TestUntouchedFilesLandUnchanged(t *testing.T) {
	pointer := "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n"
	odd := files{
		"crlf.txt": "a\r\nb\r\n", "lf.bat": "a\n", "id.c": "$Id$\n", "big.bin": pointer, "link": "-> nowhere", "run": "x",
		"new\nline": "1", "-dash": "2", ":(glob)*": "3", "\xff\xfe": "4", `q" \`: "5", "日本語/é": "6", "\xff\n\"/.env": "7",
	}
	f := newFixture(t, odd)
	f.write(f.root, files{".gitattributes": "* text=auto\n*.bat eol=crlf\n*.c ident\n*.bin filter=lfs\n"})
	f.sh(f.root, "git add .gitattributes; git update-index --chmod=+x run; git update-index --add --cacheinfo 160000,"+f.base.Commit+",sub; git commit -qm more")
	f.resolve()

	slot := f.acquire("1")
	touch := "find . -type f -exec touch -t 202001010000 {} +"
	f.equal("no change", f.edit(slot, f.base.Tree, touch), Snapshot{Tree: f.base.Tree})
	f.equal("bytes", f.onDisk(slot.work.dir)["lf.bat"], "a\r\n")
	saved := f.edit(slot, f.base.Tree, touch+"; printf 'x\r\n' >new.txt; touch sub/inside")
	f.equal("changes", must(f.repo.Changes(t.Context(), f.base.Tree, saved.Tree)), []repo.Change{{Path: "new.txt", Status: "added", Added: 1}})
	f.equal("new file", f.tree(saved.Tree)["new.txt"], "x\n")
	f.equal("dropped", saved.Dropped, []string{"sub"})
	f.equal("next round", f.edit(slot, saved.Tree, "test ! -e sub/inside"), Snapshot{Tree: saved.Tree})
	saved = f.edit(slot, f.base.Tree, "rmdir sub")
	f.equal("removed submodule", must(f.repo.Changes(t.Context(), f.base.Tree, saved.Tree)), []repo.Change{{Path: "sub", Status: "deleted", Removed: 1}})
}

func TestExcludedFilesAreLeftOutAndCarriedOver(t *testing.T) {
	hidden := files{".env": "1", "conf/.env.prod": "2", "prod/db": "3", "secrets/token": "4", "swap/id_rsa": "5", "via/a.pem": "6"}
	visible := files{".gitignore": ".env*\nsecrets/\nout/\n", ".env.example": "e", "conf/app": "a", "secrets/load.go": "g"}
	all := maps.Clone(hidden)
	maps.Copy(all, visible)
	f := newFixture(t, all)
	f.view.Rules = []string{"/prod/", "!.env", "!secrets/token"}
	f.equal("excluded", must(f.repo.Import(t.Context(), f.base, f.view)), slices.Sorted(maps.Keys(hidden)))

	slot := f.acquire("1")
	f.equal("work", f.onDisk(f.work(slot, f.base.Tree)[0].Source), visible)
	f.equal("clean", f.onDisk(f.clean(slot, f.base.Tree, ForChecks)[0].Source), visible)

	saved := f.edit(slot, f.base.Tree, `rm -r conf; ln -s /tmp via; mkdir prod out; touch .env .env.local prod/new secrets/token swap out/x; printf n >new`)
	delete(all, "conf/app")
	all["new"] = "n"
	f.equal("tree", f.tree(saved.Tree), all)
	f.equal("dropped", saved.Dropped, []string{".env", ".env.local", "prod/new", "secrets/token", "swap", "via"})
	f.equal("next round", f.edit(slot, saved.Tree, "test ! -e .env; test -e out/x"), Snapshot{Tree: saved.Tree})
}

func TestEverythingExcludedOrDeleted(t *testing.T) {
	f := newFixture(t, files{".env": "s"})
	slot := f.acquire("1")
	saved := f.edit(slot, f.base.Tree, "touch a")
	f.equal("tree", f.tree(saved.Tree), files{".env": "s", "a": ""})
	f.equal("emptied", f.edit(slot, saved.Tree, "rm a").Tree, f.base.Tree)
}

func TestChecksReadReachesOnlyChecks(t *testing.T) {
	f := newFixture(t, files{"a": "a", "testdata/k.pem": "key", ".env": "env"})
	f.view.ChecksRead = []string{"testdata/**"}
	slot := f.acquire("1")
	f.equal("checks", f.onDisk(f.clean(slot, f.base.Tree, ForChecks)[0].Source), files{"a": "a", "testdata/k.pem": "key"})
	f.equal("reader", f.onDisk(f.clean(slot, f.base.Tree, ForReading)[0].Source), files{"a": "a"})
	f.equal("implementer", f.onDisk(f.work(slot, f.base.Tree)[0].Source), files{"a": "a"})
}

func TestAgentsGitConfigurationNeverRuns(t *testing.T) {
	f := newFixture(t, files{"tracked/a": "a", "swapped": "s"})
	marker := filepath.Join(t.TempDir(), "ran")
	f.sh(f.root, "git config --global filter.spy.clean 'touch "+marker+"; cat'")
	slot := f.acquire("1")
	saved := f.edit(slot, f.base.Tree, `
		rm swapped
		for dir in . tracked nested swapped; do
			git init -q $dir; touch $dir/f; git -C $dir add f; git -C $dir commit -qm x
			git -C $dir config core.fsmonitor 'touch `+marker+`'
			git -C $dir config filter.spy.clean 'touch `+marker+`; cat'
			printf '* filter=spy' >$dir/.gitattributes
		done
		mkdir .GIT; touch .GIT/config 'git~1'; ln -s f .gitmodules`)
	f.equal("again", f.snapshot(slot), saved)
	f.equal("tree", f.tree(saved.Tree), files{
		"f": "", ".gitattributes": "* filter=spy", "tracked/a": "a", "tracked/f": "", "tracked/.gitattributes": "* filter=spy",
		"nested/f": "", "nested/.gitattributes": "* filter=spy", "swapped/f": "", "swapped/.gitattributes": "* filter=spy",
	})
	f.equal("dropped", saved.Dropped, []string{".GIT", ".gitmodules", "git~1"})
	if _, err := os.Stat(marker); err == nil {
		t.Error("a configured program ran on the host")
	}
}

func TestUsersIgnoreSettingsCount(t *testing.T) {
	f := newFixture(t, files{".gitignore": "!keep.local\nbuild/\n", "build/tracked": "1"})
	script := "touch a.global keep.global a.local keep.local a.other build/new; printf 2 >build/tracked"
	f.write(f.host.Get("HOME"), files{".config/git/ignore": "*.global", "other": "\uFEFF*.other\r\n"})
	f.write(f.root, files{".git/info/exclude": "*.local\n!keep.global\n"})
	want := files{".gitignore": "!keep.local\nbuild/\n", "build/tracked": "2", "keep.global": "", "keep.local": "", "a.other": ""}
	f.equal("standard place", f.tree(f.edit(f.acquire("1"), f.base.Tree, script).Tree), want)

	f.sh(f.root, "git config core.excludesFile '~/other'")
	delete(want, "a.other")
	want["a.global"] = ""
	f.equal("core.excludesFile", f.tree(f.edit(f.acquire("2"), f.base.Tree, script).Tree), want)
}

func TestIgnoredFileOfTheBaseCanBeRestored(t *testing.T) {
	f := newFixture(t, files{".gitignore": "gen/", "gen/a": "a"})
	slot := f.acquire("1")
	deleted := f.edit(slot, f.base.Tree, "rm -r gen")
	f.equal("restored", f.edit(slot, deleted.Tree, "mkdir gen; printf a >gen/a; touch gen/b").Tree, f.base.Tree)
}

func TestSnapshotOutlastsAStop(t *testing.T) {
	f := newFixture(t, files{"a": "a"})
	slot := f.acquire("1")
	f.write(f.work(slot, f.base.Tree)[0].Source, files{"a": "edited"})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	f.equal("tree", f.tree(must(slot.Snapshot(ctx)).Tree), files{"a": "edited"})
}

// A snapshot is what git add -A gives, with moved files, and the next run finds none of it.
func TestSnapshotAgreesWithGitAdd(t *testing.T) {
	start := files{"a/a": "1", "a/b/a": "2", "b": "3"}
	f := newFixture(t, start)
	name := rapid.StringMatching(`([abc]/){0,2}([abc]|\.gitignore)`)
	patterns := rapid.StringMatching(`(!?/?([abc*]|\*\*)(/[abc*])?/?\n){1,3}`)
	for seed := range 12 {
		slot := f.acquire("run" + strings.Repeat("x", seed))
		work := f.work(slot, f.base.Tree)[0].Source
		f.equal("swept checkout", f.onDisk(work), start)
		f.sh(f.root, "git reset -q --hard; git clean -qfdx")
		for file, text := range rapid.MapOfN(name, patterns, 4, 12).Example(seed) {
			for _, dir := range []string{work, f.root} {
				for parent := range parents(file) {
					if !isFolder(filepath.Join(dir, parent)) {
						f.ok(os.RemoveAll(filepath.Join(dir, parent)))
					}
				}
				f.ok(os.RemoveAll(filepath.Join(dir, file)))
				f.write(dir, files{file: text})
			}
		}
		tree := f.snapshot(slot).Tree
		for _, moved := range slot.state.Left.Forced { // it has the name of a file that is gone
			f.sh(f.root, "git add -A; git diff --cached --no-renames --name-only --diff-filter=D | grep '"+path.Base(moved)+"$'; git add -f "+moved)
		}
		f.equal("tree", tree, f.sh(f.root, "git add -A; git write-tree"))
		f.ok(slot.Release())
	}
}
