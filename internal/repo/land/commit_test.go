package land

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/testenv"
)

func TestCommitIsExactlyTheTreeAndMovesNothing(t *testing.T) {
	t.Parallel()
	f := newFixture(t, everyBase)
	rejected, tree := f.candidate(files{"edit": "rejected\n"}), f.candidate(everyEdit)
	f.sh(`echo staged > keep; git add keep; git config user.name 'Of Repo'`)
	f.host = f.host.With("GIT_AUTHOR_NAME=Of Env", "GIT_INDEX_FILE=/nowhere")
	commit, err := f.Commit(t.Context(), tree, f.base, "-m é\n\n# kept")
	must(t, err)
	f.host = f.host.Without("GIT_INDEX_FILE")

	equal(t, tree+" "+f.base+" Of Env, Of Repo\n-m é\n\n# kept", f.sh(`git log -1 --format='%T %P %an, %cn%n%B' $1`, commit))
	equal(t, f.base+"\nM  keep", f.sh(`git rev-parse HEAD; git status --porcelain`))
	f.sh(`rm -rf "$1"; git fsck --no-dangling $2; git archive $2 > /dev/null; ! git cat-file -e $3`, f.store, commit, rejected)
}

func TestCommitNeedsAnIdentity(t *testing.T) {
	t.Parallel()
	f := newFixture(t, nil)
	tree := f.candidate(files{"a": "1\n"})
	f.sh(`git config --global --unset user.email`)
	f.refuses(fault.LandFailed, func() error {
		_, err := f.Commit(t.Context(), tree, f.base, "change")
		return err
	}, "git config user.email")
}

func TestCommitSignsWithSSH(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "ssh-keygen")
	f := newFixture(t, nil)
	f.sh(`ssh-keygen -q -t ed25519 -N '' -f ~/key; echo "test@example.com $(cat ~/key.pub)" > ~/signers
		git config commit.gpgsign yes; git config gpg.format ssh; git config user.signingkey ~/key; git config gpg.ssh.allowedSignersFile ~/signers`)
	f.sh(`git verify-commit $1`, f.commit(files{"a": "1\n"}))

	f.sh(`ssh-keygen -q -p -P '' -N 'nobody to ask' -f ~/key`)
	tree := f.candidate(files{"a": "2\n"})
	f.refuses(fault.LandFailed, func() error {
		_, err := f.Commit(t.Context(), tree, f.base, "change")
		return err
	}, "could not be signed")
}

func TestCommitSignsWithGPG(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "gpg")
	f := newFixture(t, nil)
	keys := t.TempDir()
	f.host = f.host.With("GNUPGHOME=" + keys)
	defer f.sh(`gpgconf --kill gpg-agent`)
	f.sh(`chmod 700 "$GNUPGHOME"; gpg -q --batch --passphrase '' --quick-generate-key 'Test <test@example.com>' ed25519 sign; git config commit.gpgsign true`)
	f.sh(`git verify-commit $1`, f.commit(files{"a": "1\n"}))
}

func TestASignerGetsItsVariablesAndNoOthers(t *testing.T) {
	t.Parallel()
	f := newFixture(t, nil)
	tree, bin := f.candidate(files{"a": "1\n"}), t.TempDir()
	writeFiles(t, bin, files{"signer": "#!/bin/sh\necho \"$SSH_AUTH_SOCK $GPG_TTY [$MODEL_API_KEY]\" > \"$0.saw\"; exit 1\n"})
	f.sh(`git config commit.gpgsign true; git config gpg.program "$1"/signer`, bin)
	f.host = f.host.With("SSH_AUTH_SOCK="+bin+"/agent", "GPG_TTY="+bin+"/tty", "MODEL_API_KEY=fake")
	_, err := f.Commit(t.Context(), tree, f.base, "change")
	wantFault(t, err, fault.LandFailed, "could not be signed")
	saw, err := os.ReadFile(filepath.Join(bin, "signer.saw"))
	must(t, err)
	equal(t, bin+"/agent "+bin+"/tty []\n", string(saw))
}

func TestNoHookRunsAndHooksNamesThem(t *testing.T) {
	t.Parallel()
	for dir, setUp := range map[string]string{".git/hooks": `true`, "ignored/hooks": `git config core.hooksPath ignored/hooks`} {
		f := newFixture(t, files{"a": "1\n"})
		f.sh(setUp + `; git init -q --bare ../remote; git remote add origin ../remote`)
		f.write(files{dir + "/prepare-commit-msg": "not executable"})
		for _, name := range []string{"pre-commit", "commit-msg", "post-checkout", "post-index-change", "reference-transaction", "pre-push"} {
			f.write(files{dir + "/" + name: "#!/bin/sh\necho $0 >> ~/ran; exit 1\n"})
		}
		commit := f.commit(files{"a": "2\n"})
		must(t, f.advance(commit))
		_, err := f.Push(t.Context(), "main", commit)
		must(t, err)
		equal(t, "", f.sh(`touch ~/ran; cat ~/ran`))

		hooks, err := f.Hooks(t.Context(), slices.Concat(CommitEvents, PushEvents)...)
		must(t, err)
		var want []Hook
		for _, event := range []string{"pre-commit", "commit-msg", "pre-push"} {
			want = append(want, Hook{Event: event, Path: filepath.Join(f.root, dir, event)})
		}
		equal(t, want, hooks)
	}
}
