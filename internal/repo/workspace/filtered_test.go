package workspace

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/store/sign"
	"github.com/landrail/landrail/internal/team/remote"
)

func (f *fixture) filter() *Filter {
	f.Helper()
	filter, err := f.repo.Filter(f.Context(), "1", f.base, f.view)
	f.ok(err)
	return filter
}

func TestNoExcludedFileReachesTheRemote(t *testing.T) {
	f := newFixture(t, files{"gone.txt": "HUSH in history\n"})
	f.sh(f.root, "git rm -q gone.txt")
	hidden := files{".env.HUSH": "HUSH=1\n", "src/HUSH.pem": "HUSH key\n", "private/HUSH/plan.md": "HUSH plan\n", "secrets/HUSH.json": "HUSH\n"}
	f.write(f.root, hidden)
	f.commit(files{"src/main.go": "open code\n", "old": "old\n", "link": "-> src"})
	f.view.Rules = []string{"/private"}
	ctx, dir := t.Context(), t.TempDir()
	f.sh(dir, "git init -q --bare remote.git")
	signer := must(sign.Open(ctx, f.host, f.state, config.Signing{}))
	open := func(state string) *remote.Remote {
		return must(remote.Open(remote.Options{Host: f.host, StateDir: state, URL: filepath.Join(dir, "remote.git"), Signer: signer}))
	}

	person, base := open(f.state), f.base
	base.Tree = must(f.filter().Export(ctx, f.base.Tree))
	f.ok(person.Append(ctx, &remote.Chain{Kind: remote.Runs, ID: "a"}, remote.Entry{Trees: []string{base.Tree}, Store: f.repo.Store()}))

	w := &fixture{T: t, host: f.host, state: filepath.Join(dir, "state"), base: base, view: f.view}
	worker := open(w.state)
	chain := must(worker.Read(ctx, remote.Runs, "a"))
	w.repo = must(OpenReceived(ctx, f.host, filepath.Join(dir, "root"), w.state))
	f.ok(w.repo.Receive(ctx, "a", worker.Store(), base.Tree, chain.Trees()...))
	saved := w.edit(w.acquire("a"), base.Tree, "rm old; mkdir old; echo new >old/new; echo changed >src/main.go; echo HUSH >.env")
	f.equal("dropped", saved.Dropped, []string{".env"})
	f.ok(worker.Append(ctx, chain, remote.Entry{Trees: []string{saved.Tree}, Store: w.repo.Store()}))

	must(person.Read(ctx, remote.Runs, "a"))
	full := must(f.filter().Import(ctx, person.Store(), saved.Tree))
	hidden["src/main.go"], hidden["old/new"], hidden["link"] = "changed\n", "new\n", "-> src"
	f.equal("the candidate", f.tree(full), hidden)
	f.equal("exported again", must(f.filter().Export(ctx, full)), saved.Tree)

	everything := f.sh(dir, "git -C remote.git cat-file --batch-all-objects --batch")
	if !strings.Contains(everything, "open code") || !strings.Contains(everything, "main.go") {
		t.Fatal("the search does not see the remote's files")
	}
	for _, text := range []string{"HUSH", "private", "secrets", "gone.txt", f.base.Commit} {
		if strings.Contains(everything, text) {
			t.Errorf("the remote has %q", text)
		}
	}
}

func TestAWorkersTreeCannotTouchWhatItWasNotGiven(t *testing.T) {
	f := newFixture(t, files{"a": "a\n", ".env": "KEY=1\n", "conf/id.pem": "key\n"})
	theirs := filepath.Join(t.TempDir(), "theirs.git")
	blob := f.sh(f.root, fmt.Sprintf("git init -q --bare %s; echo theirs | git --git-dir %[1]s hash-object -w --stdin", theirs))
	tree := func(lines ...string) string {
		return f.sh(theirs, "printf '"+strings.Join(lines, `\n`)+`\n' | git mktree`)
	}
	file := func(name string) string { return "100644 blob " + blob + `\t` + name }
	folder := func(name string, lines ...string) string { return "040000 tree " + tree(lines...) + `\t` + name }
	for name, lines := range map[string][]string{
		"an excluded file":      {file(".env")},
		"a new excluded file":   {folder("sub", file(".npmrc"))},
		"a file for its folder": {file("conf")},
		"a folder for it":       {folder("conf", folder("id.pem", file("x")))},
		"git's own folder":      {folder(".GIT", file("config"))},
		"a way out":             {folder("..", file("x"))},
		"a name given twice":    {file("b"), folder("b", file("c"))},
	} {
		if _, err := f.filter().Import(t.Context(), theirs, tree(lines...)); !fault.Is(err, fault.UnsafePath) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	full := must(f.filter().Import(t.Context(), theirs, tree(folder("conf", file("b")))))
	f.equal("a fair tree", f.tree(full), files{".env": "KEY=1\n", "conf/id.pem": "key\n", "conf/b": "theirs\n"})
}

func TestABaseThatNeedsMoreThanItsTreeDoesNotTravel(t *testing.T) {
	f := newFixture(t, files{"a": "a\n"})
	f.sh(f.root, "git clone -q . ../other && git -c protocol.file.allow=always submodule -q add ../other lib")
	f.commit(nil)
	_, err := f.repo.Filter(t.Context(), "1", f.base, f.view)
	f.refused(err, fault.UnsupportedCapability)
}
