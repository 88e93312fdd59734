package workspace

import (
	"fmt"
	"io"
	"strings"
	"testing"
)

func TestFindFilesFollowsOnlyLinksToVisibleFiles(t *testing.T) {
	f := newFixture(t, files{"s/own": "own", "lib/a/run": "run", "lib/a/.env": "secret", "lib/a.b": "beside", "etc/passwd": "no"})
	f.sh(f.root, `chmod +x lib/a/run; ln -s ../lib/a s/a; ln -s ../a.b lib/a/file; ln -s ../../s lib/a/back; ln -s .. s/up
		ln -s loop s/loop; ln -s /etc/passwd s/absolute; ln -s ../../x s/out; ln -s ../lib/a/.env s/hidden
		git add -Af; git commit -qm links`)
	f.resolve()
	finder := Finder{Key: "s", Accepts: func(name string) bool { return strings.HasPrefix(name, "s/") }}
	must(f.repo.FindFiles(t.Context(), f.base, f.view, finder))
	found := must(f.repo.FindFiles(t.Context(), f.base, f.view, finder)) // from the cache
	var got []string
	f.ok(f.repo.ReadFiles(t.Context(), found, func(file BaseFile, _ int64, content io.Reader) error {
		got = append(got, fmt.Sprintf("%s %s %t %s", file.Path, file.RealPath, file.Executable, must(io.ReadAll(content))))
		return nil
	}))
	f.equal("files", got, []string{"s/a/file lib/a.b false beside", "s/a/run lib/a/run true run", "s/own s/own false own"})
}
