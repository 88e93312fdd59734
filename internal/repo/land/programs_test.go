package land

import (
	"path/filepath"
	"testing"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/testenv"
)

func (f *fixture) useRecentGit() {
	f.host = f.host.With("PATH=" + filepath.Dir(testenv.Recent(f.t, "git")) + ":" + f.host.Get("PATH"))
}

// ran returns what the scripts of a test have noted.
func (f *fixture) ran() string { return f.sh(`touch ~/ran; sort -u ~/ran`) }

// publish pushes a commit with its evidence.
func (f *fixture) publish(commit string) {
	f.t.Helper()
	must(f.t, f.Annotate(f.t.Context(), commit, []byte("evidence")))
	_, err := f.Push(f.t.Context(), "main", commit)
	must(f.t, err)
	must(f.t, f.PushNotes(f.t.Context(), "main", commit))
	equal(f.t, commit, f.sh(`git -C ../remote rev-parse main`))
}

func TestNoConfiguredHookRuns(t *testing.T) {
	t.Parallel()
	f := newFixture(t, files{"a": "1\n"})
	f.useRecentGit()
	f.sh(`git init -q --bare ../remote; git remote add origin ../remote; git config include.path included
		git -C ../remote config hook.rule.event pre-receive; git -C ../remote config hook.rule.command 'echo remote >>~/ran #'
		for where in --global --local --file=.git/included; do
			name="hook.a.b$where"; git config $where "$name.command" "echo $where >>~/ran #"
			for event in reference-transaction post-index-change pre-commit post-commit pre-push post-receive; do
				git config $where --add "$name.event" $event
			done
		done
		git config 'hook.a.b--global.event' ''; git config 'hook.a.b--local.enabled' no`)
	commit := f.commit(files{"a": "2\n"})
	must(t, f.advance(commit))
	f.publish(commit)
	must(t, f.FirstCommit(t.Context(), []string{"a"}))
	equal(t, "remote", f.ran())

	hooks, err := f.Hooks(t.Context(), "pre-commit")
	must(t, err)
	equal(t, []Hook{{Event: "pre-commit", Name: "a.b--file=.git/included", Command: "echo --file=.git/included >>~/ran #"}}, hooks)
	equal(t, hooks[0].Name, f.sh(`git hook list pre-commit | grep -v disabled`))
}

// tool passes its arguments on, by way of a helper that the agent edits.
var (
	tool       = files{"a": "1\n", "tool": "#!/bin/sh\n. ./lib/helper; exec \"$@\"\n", "lib/helper": "echo base >>~/ran\n"}
	agentsEdit = files{"a": "2\n", "lib/helper": "echo agent >>~/ran\n"}
)

func TestNoTransportRunsTheAgentsScript(t *testing.T) {
	t.Parallel()
	for name, setUp := range map[string]string{
		"receivepack": `git config remote.origin.receivepack './tool git-receive-pack'`,
		"uploadpack":  `git config remote.origin.uploadpack 'sh tool git-upload-pack'`,
		"ext":         `git config protocol.ext.allow always; git remote set-url origin 'ext::./tool %S ../remote'`,
		"ssh": `git config ssh.variant simple; git remote set-url origin nowhere.invalid:../remote
			printf '#!/bin/sh\nexec ./tool sh -c "$2"' >~/ssh; chmod +x ~/ssh; git config core.sshCommand '~/ssh'`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, tool)
			f.sh(`git init -q --bare ../remote; git remote add origin ../remote; ` + setUp)
			commit := f.commit(agentsEdit)
			must(t, f.advance(commit))
			f.Distrust(f.tree, commit)
			f.publish(commit)
			equal(t, "base", f.ran())
		})
	}
}

func TestAProgramThatReachesPastTheStandInIsRefused(t *testing.T) {
	t.Parallel()
	f := newFixture(t, tool)
	f.sh(`git init -q --bare ../remote; git remote add origin ../remote; ln -s "$PWD/tool" ~/link`)
	commit := f.commit(agentsEdit)
	must(t, f.advance(commit))
	f.Distrust(f.tree, commit)
	for _, command := range []string{`"` + f.root + `/tool"`, `~/link`, `cd "` + f.root + `" && ./tool`} {
		f.sh(`git config remote.origin.receivepack "$1 git-receive-pack"`, command)
		_, err := f.Push(t.Context(), "main", commit)
		wantFault(t, err, fault.LandFailed, "agent's version")
	}
	_, err := f.PullRequest(t.Context(), PullRequest{Command: []string{"sh", "tool", "true"}})
	must(t, err)
	equal(t, "base", f.ran())
}

func TestNoFilterOrSignerRunsTheAgentsScript(t *testing.T) {
	t.Parallel()
	const setUp = `git config filter.f.clean './tool cat'; git config filter.f.smudge './tool cat'
		ssh-keygen -qt ed25519 -N '' -f ~/key; git config gpg.format ssh; git config user.signingKey ~/key
		printf '#!/bin/sh\nexec ./tool ssh-keygen "$@"' >~/sign; chmod +x ~/sign; git config gpg.ssh.program ~/sign
		git config commit.gpgSign true`
	testenv.Program(t, "ssh-keygen")
	initial := merged(tool, files{".gitattributes": "a filter=f\n"})
	f := newFixture(t, initial)
	f.sh(setUp)
	must(t, f.advance(f.commit(agentsEdit)))
	equal(t, "base", f.ran())

	// In place, the checkout has the agent's first edits when its later ones arrive.
	f = newFixture(t, initial)
	f.sh(setUp)
	f.Distrust(f.tree)
	last := merged(agentsEdit, files{"a": "3\n"})
	first, second := f.candidate(agentsEdit), f.candidate(last)
	must(t, f.Apply(t.Context(), f.tree, first))
	must(t, f.Apply(t.Context(), first, second))
	f.Distrust(f.tree, second)
	must(t, f.advance(f.commit(last)))
	equal(t, "base", f.ran())
	equal(t, merged(initial, last), readFiles(t, f.root))
}
