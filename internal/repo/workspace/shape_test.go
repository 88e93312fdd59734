package workspace

import (
	"crypto/sha256"
	"fmt"
	"testing"
)

func TestAFileInTheWrongEncodingIsKeptAsWritten(t *testing.T) {
	f := newFixture(t, files{".gitattributes": "*.u working-tree-encoding=UTF-16\n*.txt text\n"})
	saved := f.edit(f.acquire("1"), f.base.Tree, `printf 'no mark' >a.u; printf 'b\r\n' >b.txt`)
	f.equal("unconverted", f.tree(saved.Tree)["a.u"], "no mark")
	f.equal("converted", f.tree(saved.Tree)["b.txt"], "b\n")
}

func TestConversionsFollowTheBaseAndRunNoProgram(t *testing.T) {
	f := newFixture(t, files{"a.bat": "a\n", "d/b.bat": "b\n", "c.enc": "c\n", ".env": "s\n"})
	f.sh(f.root, `git config filter.x.smudge 'touch "$HOME/ran"'; git config filter.x.clean 'touch "$HOME/ran"'`)
	f.ok(f.acquire("1").Release())
	f.commit(files{"d/.gitattributes": "*.bat eol=crlf\n"})
	f.ok(f.acquire("2").Release())
	f.commit(files{"d/later.bat": "l\n"})
	f.write(f.root, files{".git/info/attributes": "*.enc filter=x\n"})
	f.resolve()

	slot := f.acquire("3")
	saved := f.edit(slot, f.base.Tree, `rm d/.gitattributes a.bat; mkdir a.bat; echo n >a.bat/n; printf 'more\n' >>d/b.bat; echo more >>c.enc`)
	f.equal("tree", f.tree(saved.Tree), files{"a.bat/n": "n\n", "d/b.bat": "b\nmore\n", "d/later.bat": "l\n", "c.enc": "c\nmore\n", ".env": "s\n"})
	shown := files{"a.bat/n": "n\n", "d/b.bat": "b\r\nmore\r\n", "d/later.bat": "l\r\n", "c.enc": "c\nmore\n"}
	f.equal("checks", f.onDisk(f.clean(slot, saved.Tree, ForChecks)[0].Source), shown)
	f.equal("next round", f.onDisk(f.work(slot, saved.Tree)[0].Source), shown)
	f.sh(f.root, `test ! -e "$HOME/ran"`)
}

func TestLFSContentIsUsedOnceItIsWhole(t *testing.T) {
	oid := fmt.Sprintf("%x", sha256.Sum256([]byte("large")))
	pointer := "version https://git-lfs.github.com/spec/v1\noid sha256:" + oid + "\nsize 5\n"
	f := newFixture(t, files{".gitattributes": "*.bin filter=lfs\n", "a.bin": pointer, "quoted.txt": pointer})
	for i, step := range []struct {
		object, shown string
		warnings      int
	}{{"", pointer, 1}, {"wrong", pointer, 1}, {"large", "large", 0}} {
		if step.object != "" {
			f.write(f.root, files{".git/lfs/objects/" + oid[:2] + "/" + oid[2:4] + "/" + oid: step.object})
		}
		warnings, _, err := f.repo.Prepare(t.Context(), f.base, f.view)
		f.ok(err)
		f.equal("warnings", len(warnings), step.warnings)
		slot := f.acquire(fmt.Sprint(i))
		shown := f.onDisk(f.clean(slot, f.base.Tree, ForChecks)[0].Source)
		f.equal("files", []string{shown["a.bin"], shown["quoted.txt"]}, []string{step.shown, pointer})
		f.ok(slot.Release())
	}
}
