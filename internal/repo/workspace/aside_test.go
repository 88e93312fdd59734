package workspace

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// implement plays an implementer that runs script on tree, in the real sandbox.
func (f *fixture) implement(slot *Slot, tree, script string) Snapshot {
	f.Helper()
	f.inside(f.work(slot, tree), script)
	return f.snapshot(slot)
}

// changedPaths lists what a tree adds, edits or deletes, with - before a deletion.
func (f *fixture) changedPaths(tree string) (names []string) {
	for _, change := range must(f.repo.Changes(f.Context(), f.base.Tree, tree)) {
		if change.Status == "deleted" {
			change.Path = "-" + change.Path
		}
		names = append(names, change.Path)
	}
	return names
}

func (f *fixture) asides(saved Snapshot) (lines []string) {
	for _, aside := range saved.Asides {
		name, _, _ := strings.Cut(aside.Name, "-") // an id follows
		lines = append(lines, fmt.Sprint(aside.Kind, " ", name, " ", aside.Paths, " ", f.changedPaths(aside.Tree)))
	}
	return lines
}

// afterAnotherRun lets another run use the slot, and takes it again.
func (f *fixture) afterAnotherRun(slot *Slot, check string) *Slot {
	f.Helper()
	f.ok(slot.Release())
	other := f.acquire("other")
	f.equal("slot", other.Dir(), slot.Dir())
	f.equal("the other run", f.implement(other, f.base.Tree, check), Snapshot{Tree: f.base.Tree})
	f.ok(other.Release())
	return f.acquire(slot.run)
}

func TestMovedFilesJoinWhateverIsIgnored(t *testing.T) {
	text := func(word string) string { return word + " 1\n" + word + " 2\n" + word + " 3\n" }
	f := newFixture(t, files{
		".gitignore": "*.csv\nbuild/\nlocal/\n", "data/a.csv": text("a"), "data/empty.csv": "", "b": text("b"), "c.txt": text("c"),
		"d.txt": text("d"), "e.txt": text("e"), "link": "-> b", "key": text("key"), "git-moved": text("g"), "one/x.csv": "1,2\n",
	})
	saved := f.implement(f.acquire("1"), f.base.Tree, `mkdir build local; touch build/out.o local/other
		mv data fixtures; mv b b.csv; mv link local/; mv key local/key.pem; mv one/x.csv one/y.csv; sed -i s/2/3/ one/y.csv
		mv c.txt build/; sed -i s/3/4/ build/c.txt
		mv d.txt local/renamed.txt; echo more >>local/renamed.txt
		mv e.txt local/; echo rewritten >local/e.txt
		git mv git-moved build/x; echo rewritten >build/x`)
	f.equal("changes", f.changedPaths(saved.Tree), []string{
		"-b", "b.csv", "build/c.txt", "build/x", "-c.txt", "-d.txt", "-data/a.csv", "-data/empty.csv", "-e.txt", "fixtures/a.csv",
		"fixtures/empty.csv", "-git-moved", "-key", "-link", "local/e.txt", "local/link", "local/renamed.txt", "-one/x.csv", "one/y.csv",
	})
	f.equal("dropped", saved.Dropped, []string{"local/key.pem"})
}

func TestStaleCopiesOfADeletedFileAreNoMoves(t *testing.T) {
	f := newFixture(t, files{".gitignore": "dist/\nlib/\nnode_modules/\n*.log\n", "src/gone.js": "a\nb\n", "src/stays.js": "c\n", "src/old.js": "d\n"})
	saved := f.edit(f.acquire("1"), f.base.Tree, `mkdir -p dist lib node_modules/m; cp src/* dist; cp src/gone.js node_modules/m
		cp src/gone.js test.log; echo passed >>test.log; rm src/gone.js; mv src/old.js src/new.ts; (cat src/new.ts; echo ';') >lib/new.js`)
	f.equal("changes", f.changedPaths(saved.Tree), []string{"-src/gone.js", "src/new.ts", "-src/old.js"})
	f.equal("asides", f.asides(saved), []string{})
}

func TestAMoveSurvivesAFailedSave(t *testing.T) {
	f := newFixture(t, files{".gitignore": "*.csv\n", "a.csv": "1\n"})
	broken := filepath.Join(t.TempDir(), "broken")
	f.wrapGit(`case "$*" in *" --add "*) test ! -e ` + broken + ` || exit 1; esac`)
	f.reopen()
	slot := f.acquire("1")
	f.sh(f.work(slot, f.base.Tree)[0].Source, "mv a.csv b.csv; touch "+broken)
	if _, err := slot.Snapshot(t.Context()); err == nil {
		t.Fatal("the save did not fail")
	}
	f.ok(slot.Release())
	f.ok(os.Remove(broken))
	f.equal("rescued", f.rescue("1"), files{".gitignore": "*.csv\n", "b.csv": "1\n"})
}

func TestFilesAddedToGitJoin(t *testing.T) {
	f := newFixture(t, files{".gitignore": "dist/\n*.log\n.env\n"})
	slot := f.acquire("1")
	saved := f.implement(slot, f.base.Tree, `mkdir -p dist/deep; for f in dist/deep/added dist/intended dist/not committed.log .env; do echo x >$f; done
		git add -f committed.log; git commit -qm log; git add -f dist/deep/added .env; git add -fN dist/intended; git update-index --split-index`)
	want := []string{"committed.log", "dist/deep/added", "dist/intended"}
	f.equal("changes", f.changedPaths(saved.Tree), want)
	f.equal("dropped", saved.Dropped, []string{".env"})
	f.equal("next call", f.changedPaths(f.implement(slot, saved.Tree, "").Tree), want)
	f.equal("with a torn index", f.changedPaths(f.implement(slot, f.base.Tree,
		"echo x >b.log; git add -f b.log; git commit -qm log; echo torn >.git/index").Tree), []string{"b.log"})
}

func TestOnlyWrittenSourceIsSetAside(t *testing.T) {
	f := newFixture(t, files{
		".gitignore": "lib/\nbuild/\ndist/\ntarget/\ncoverage/\ntmp/*\n.*/\n__pycache__/\n*.o\n*.log\n*.json\nconfig.py\n_version.py\n" +
			"/ts/**/*.js\n*.d.ts\nnode_modules/\n/env/\n*.egg-info\nbin/\n*.css\n",
		"ts/a.ts": "", "ts/a.scss": "", "pkg/package.json": "", "pkg/src/b.ts": "", "pkg/src/c.js": "", "tmp/.keep": "", "web/page.js": "",
	})
	source := files{
		"web/lib/client.js": "x\n", "web/lib/schema.json": "{}\n", "internal/build/plan.go": "package build\n", "app/config.py": "x\n",
		"testdata/case.json": "{}\n", "bin/deploy": "#!/bin/sh\n", "ts/written.js": "x\n", "build/release.py": "x\n",
		".husky/pre-push": "#!/bin/sh\n", "tests/data/users.json": "[]\n", "config/app.json": "{}\n",
	}
	output := files{
		"_version.py": "# file generated by setuptools_scm\n", "bin/app": "\x7fELF" + noise(1, 99), "web/lib/.env": "s", "web/lib/x.log": "",
		"static/lib/app.js": strings.Repeat("x;", generatedHead),
	}
	for name := range strings.FieldsSeq(`__pycache__/a.pyc dist/app.js build/lib/a.py target/debug/build/out/gen.rs coverage/prettify.js
		tmp/try.py .venv/lib/a.py .next/server/page.js a.o run.log report.json ts/a.js ts/a.d.ts ts/a.css pkg/lib/b.js pkg/lib/c.js pkg/lib/b.d.ts
		pkg/lib/esm/b.js pkg/lib/b.umd.js testdata/out/got.json pkg/lib/stale.js pkg/build/gen.c node_modules/m/index.js env/pyvenv.cfg src/a.egg-info/SOURCES.txt docs/build/x.js`) {
		output[name] = "x\n"
	}
	slot := f.acquire("1")
	f.write(f.work(slot, f.base.Tree)[0].Source, output)
	f.equal("output alone", f.snapshot(slot), Snapshot{Tree: f.base.Tree})

	f.write(f.work(slot, f.base.Tree)[0].Source, source)
	f.sh(slot.work.dir, "chmod +x bin/deploy; echo run build/release.py users.json config/app.json report.json dist/app.js >web/page.js")
	saved := f.snapshot(slot)
	names := slices.Sorted(maps.Keys(source))
	want := []string{fmt.Sprint("ignored  ", names, " ", append(slices.Clone(names), "web/page.js"))}
	f.equal("asides", f.asides(saved), want)

	slot = f.afterAnotherRun(slot, "test ! -e web/lib; test ! -e bin")
	f.equal("next call", f.asides(f.implement(slot, saved.Tree, "test -x bin/deploy")), want)
	saved = f.implement(slot, saved.Tree, "git add -f web/lib; rm -r .husky config tests internal app testdata bin build ts/written.js")
	f.equal("once added or deleted", f.asides(saved), []string{})
	f.implement(f.afterAnotherRun(slot, ""), saved.Tree, "test ! -e bin; test -e web/lib/client.js")
}

func TestStashAndBranchesSurviveAndAreOffered(t *testing.T) {
	for _, history := range []bool{false, true} {
		t.Run(fmt.Sprint("history=", history), func(t *testing.T) {
			f := newFixture(t, files{"a": "a\n", "x.bat": "x\n", ".gitattributes": "*.bat eol=crlf\n", ".env": "s"})
			f.sh(f.root, "git branch -M trunk; git tag v1")
			f.resolve()
			f.view.History = history
			slot := f.acquire("1")
			saved := f.implement(slot, f.base.Tree, `work() { echo $1 >$1; git add $1; git commit -qm $1; }
				git switch -qc side; work s; git switch -qc merged trunk; work m; git switch -q --detach trunk; work d
				git switch -q trunk; git merge -q merged; git gc -q
				echo one >>a; git stash -qm first; printf 'new\r\n' >new.bat; echo k >k.pem; git stash -qum second
				echo applied >>a; git stash -q; git stash apply -q
				git worktree add -q wt -b other; echo w >wt/w`)
			want := []string{
				"stash On trunk: second [new.bat] [m new.bat]", "stash On trunk: first [a] [a m]",
				"branch detached [d] [d]", "branch side [s] [s]", "branch worktree [w] [m w]",
			}
			f.equal("candidate", f.changedPaths(saved.Tree), []string{"a", "m"})
			f.equal("asides", f.asides(saved), want)
			if len(saved.Asides) > 0 {
				f.equal("line endings", f.tree(saved.Asides[0].Tree)["new.bat"], "new\n")
			}

			slot = f.afterAnotherRun(slot, `test -z "$(git stash list)"; test "$(git branch)" = '* trunk'`)
			f.ok(slot.Release())
			f.ok(os.Remove(slot.baseRecord())) // as in another slot
			f.sh(f.root, "git tag v2")
			slot = f.acquire("1")
			saved = f.implement(slot, saved.Tree, `git fsck --no-dangling; git describe --tags; test "$(git show side:s)" = s; git stash list | grep first`)
			f.equal("untouched", f.asides(saved), want)
			saved = f.implement(slot, saved.Tree, "git stash drop -q; git stash pop -q; git stash drop -q; git branch -qD $(git branch | grep -v trunk)")
			f.equal("popped", f.changedPaths(saved.Tree), []string{"a", "m", "new.bat"})
			f.equal("none left", f.asides(saved), []string{})
		})
	}
}

func TestACommitCountsOnlyIfTheFilesLostAllOfIt(t *testing.T) {
	f := newFixture(t, files{"a": "a\n"})
	slot := f.acquire("1")
	const commit = "git switch -qC work; echo b >a; git commit -qam b; "
	f.equal("edited further", f.asides(f.implement(slot, f.base.Tree, commit+"echo c >a")), []string{})
	f.ok(slot.Release())
	f.equal("taken back", f.asides(f.implement(f.acquire("2"), f.base.Tree, commit+"git checkout HEAD~ a")), []string{"branch work [a] [a]"})
}

func TestStashIsRescuedAfterAKill(t *testing.T) {
	f := newFixture(t, files{"a": "a\n"})
	for i, lent := range []bool{false, true} {
		slot := f.acquire(fmt.Sprint(i))
		f.inside(f.work(slot, f.base.Tree), "echo b >a; git stash -qm kept")
		if lent { // where a sandbox that cannot mount leaves it
			f.sh(slot.Dir(), "rmdir work/.git; mv work.git work/.git")
		}
		f.ok(slot.Release())
		saved, found, err := f.repo.Rescue(t.Context(), slot.run)
		if f.ok(err); !found || len(saved.Asides) != 1 || f.tree(saved.Asides[0].Tree)["a"] != "b\n" {
			t.Errorf("lent %t: rescued %+v", lent, saved)
		}
	}
}

func TestADamagedGitFolderCostsNoEdit(t *testing.T) {
	f := newFixture(t, files{"a": "a\n", ".gitignore": "*.log\n"})
	marker := filepath.Join(t.TempDir(), "ran")
	for damage, asides := range map[string]int{
		"git config core.fsmonitor 'touch " + marker + "'; echo 'broken[' >>.git/config; echo /nowhere >.git/objects/info/alternates": 2,
		"rm .git/index .git/HEAD; mkfifo .git/index .git/HEAD .git/packed-refs .git/refs/heads/fifo .git/objects/pack/pack-1.idx":     2,
		"cd .git/objects; blob=$(git rev-parse side:a | sed 's,..,&/,'); rm -f $blob; echo torn >$blob":                               1,
		"rm -rf .git/objects .git/logs; ln -s /etc .git/objects":                                                                      0,
		"chmod 000 .git/index; echo torn >.git/refs/stash":                                                                            2,
	} {
		slot := f.acquire(digest(damage))
		saved := f.implement(slot, f.base.Tree, `git switch -qc side; echo side >a; git commit -qam side; git switch -q -
			echo stashed >a; git stash -q; echo edit >a; touch x.log; `+damage)
		f.equal(damage, f.tree(saved.Tree)["a"], "edit\n")
		f.equal(damage, len(saved.Asides), asides)
		f.implement(slot, saved.Tree, "git status; git fsck --no-dangling")
		f.ok(slot.Release())
	}
	if has(marker, "") {
		t.Error("a configured program ran on the host")
	}
}

func TestScaffoldedFoldersJoinAsFiles(t *testing.T) {
	f := newFixture(t, files{".gitignore": "/hidden/\n"})
	slot := f.acquire("1")
	saved := f.implement(slot, f.base.Tree, `
		new() { git init -q $1; echo code >$1/main.rs; echo /target >$1/.gitignore; mkdir $1/target; touch $1/target/x; }
		commit() { git -C $1 add .; git -C $1 -c user.name=a -c user.email=a@b commit -qm first; }
		new empty; new added; commit added; new hidden/deep; commit hidden/deep; git add -f added hidden/deep 2>/dev/null; git commit -qm apps`)
	want := []string{"added/.gitignore", "added/main.rs", "empty/.gitignore", "empty/main.rs", "hidden/deep/.gitignore", "hidden/deep/main.rs"}
	f.equal("changes", f.changedPaths(saved.Tree), want)
	f.equal("nothing else", saved, Snapshot{Tree: saved.Tree})
	f.equal("next call", f.implement(slot, saved.Tree, "git diff HEAD --stat | grep added/main.rs"), saved)
}

func FuzzParseRefs(f *testing.F) {
	id := strings.Repeat("a", 40)
	f.Add("# pack-refs with: peeled\n" + id + " refs/heads/a\n^" + id + "\n" + id + " refs/heads/../../config\n")
	f.Fuzz(func(t *testing.T, text string) {
		refs := map[string]string{}
		parseRefs(text, refs)
		for name, id := range refs {
			if checkIDs(id) != nil || !strings.HasPrefix(filepath.Clean(name), "refs/") || strings.ContainsAny(name, " \n") {
				t.Errorf("accepted %q at %q", name, id)
			}
		}
	})
}
