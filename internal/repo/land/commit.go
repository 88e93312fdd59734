package land

import (
	"context"
	"io"
	"os"
	"strings"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
)

// Commit makes a commit of exactly tree on parent, with the repository's own
// identity and, if it signs its commits, signature. It adds objects to the
// repository and moves nothing. A merge commit has merged as its further parents.
func (r *Repo) Commit(ctx context.Context, tree, parent, message string, merged ...string) (commit string, err error) {
	parents := append([]string{parent}, merged...)
	if err := checkIDs(append([]string{tree}, parents...)...); err != nil {
		return "", err
	}
	err = r.inTransaction(ctx, func(t *transaction) error {
		if err := r.checkIdentity(ctx); err != nil {
			return err
		}
		changes, err := t.changes(ctx, parent, tree, "-t")
		if err != nil {
			return err
		}
		if err := t.checkFilters(ctx, tree, changes); err != nil {
			return err
		}
		if err := t.copyObjects(ctx, tree, changes); err != nil {
			return err
		}
		commit, err = t.commitTree(ctx, tree, parents, message)
		return err
	})
	return commit, failed(err, "commit")
}

// checkIdentity refuses the address that git would make up from the host's name.
func (r *Repo) checkIdentity(ctx context.Context) error {
	git := r.git(r.root)
	if r.host.Get("EMAIL") == "" {
		git = git.Config("user.useConfigOnly=true")
	}
	for _, who := range []string{"GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"} {
		if err := git.Run(ctx, "var", who); proc.ExitCode(err) > 0 {
			reason := err.Error()[strings.LastIndexByte(err.Error(), '\n')+1:]
			return fault.New(fault.LandFailed, "git has no name and e-mail address to commit with (%s)", reason).
				Then(`git config user.name "<your name>" && git config user.email <your address>`)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// copyObjects brings over tree and what its changes bring, and nothing else of the store's.
func (t *transaction) copyObjects(ctx context.Context, tree string, changes []change) error {
	var wanted strings.Builder
	wanted.WriteString(tree + "\n")
	for _, c := range changes {
		if c.to != absent && c.to.mode != submoduleMode {
			wanted.WriteString(c.to.id + "\n")
		}
	}
	pack, err := os.CreateTemp(t.scratch, "pack")
	if err != nil {
		return err
	}
	defer pack.Close()
	if err := t.draft(t.root).
		Stdin(strings.NewReader(wanted.String())).
		Stream(ctx, pack, "pack-objects", "-q", "--stdout", "--window=0"); err != nil {
		return err
	}
	if _, err := pack.Seek(0, io.SeekStart); err != nil {
		return err
	}
	return t.git(t.root).Stdin(pack).Run(ctx, "unpack-objects", "-q")
}

func (t *transaction) commitTree(ctx context.Context, tree string, parents []string, message string) (string, error) {
	if err := os.WriteFile(t.temp("message"), []byte(strings.TrimRight(message, "\n")+"\n"), 0o600); err != nil {
		return "", err
	}
	signed, err := t.setting(ctx, "--type=bool", "commit.gpgSign")
	if err != nil {
		return "", err
	}
	in, args := t.promptingGit().
		Config("i18n.commitEncoding=UTF-8"),
		[]string{
			"commit-tree",
			tree,
			"-F",
			t.temp("message"),
		}
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	if signed != "true" {
		return t.ask(ctx, in, signTimeout, args...)
	}
	signers, err := t.commandsOf(ctx, t.root, signerKeys)
	if err != nil {
		return "", err
	}
	if in, err = t.safeGit(ctx, in, t.root, signers); err != nil {
		return "", err
	}
	commit, err := t.ask(ctx, in, signTimeout, append(args, "-S")...) // commit-tree ignores the setting
	if err != nil && ctx.Err() == nil {
		return "", fault.New(fault.LandFailed, "the commit could not be signed, so nothing landed; "+
			"unlock the key or land from a terminal, and test signing with the command below: %w", err).
			Then("git commit-tree -S -m test 'HEAD^{tree}'")
	}
	return commit, err
}
