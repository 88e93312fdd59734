package remote

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/repo/git"
	"github.com/landrail/landrail/internal/store/sign"
)

// List returns the tip of every chain of a kind, by its id. Nothing in it is verified.
func (r *Remote) List(ctx context.Context, kind Kind) (map[string]string, error) {
	return r.tips(ctx, kind, "*")
}

func (r *Remote) tips(ctx context.Context, kind Kind, pattern string) (map[string]string, error) {
	var listing string
	err := r.reach(ctx, r.askTime, func(ctx context.Context) (err error) {
		listing, err = r.network.Line(ctx, "ls-remote", "--refs", "--", r.options.URL, refOf(kind, pattern))
		return err
	})
	if err != nil {
		return nil, err
	}
	tips := map[string]string{}
	for line := range strings.SplitSeq(listing, "\n") {
		commit, ref, _ := strings.Cut(line, "\t")
		if id, ours := strings.CutPrefix(ref, refOf(kind, "")); ours && isName(id) && objectID().MatchString(commit) {
			tips[id] = commit
		}
	}
	return tips, nil
}

// Read fetches a chain and verifies every checkpoint. One that was never begun has none.
func (r *Remote) Read(ctx context.Context, kind Kind, id string) (*Chain, error) {
	results, err := r.ReadAll(ctx, kind, id)
	if err != nil {
		return nil, err
	}
	return results[0].Chain, results[0].Err
}

// A Result is a chain, or why it cannot be believed.
type Result struct {
	Chain *Chain
	Err   error
}

// ReadAll is Read for many chains, with at most three git commands in all.
func (r *Remote) ReadAll(ctx context.Context, kind Kind, ids ...string) ([]Result, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	// Taken before the remote is asked, or another process's newer checkpoint would look like a loss.
	seen := make([]string, len(ids))
	for i, id := range ids {
		if err := checkID(id); err != nil {
			return nil, err
		}
		seen[i] = r.seen(refOf(kind, id))
	}
	pattern := "*"
	if len(ids) == 1 {
		pattern = ids[0]
	}
	tips, err := r.tips(ctx, kind, pattern)
	if err != nil {
		return nil, err
	}
	var wanted []string
	for i, id := range ids {
		if tips[id] != "" && tips[id] != seen[i] {
			wanted = append(wanted, tips[id])
		}
	}
	if err := r.fetch(ctx, wanted); err != nil {
		return nil, err
	}
	results := make([]Result, len(ids))
	err = r.withBlobs(ctx, func(blobs *blobReader) error {
		for i, id := range ids {
			chain := &Chain{Kind: kind, ID: id}
			results[i].Err = r.load(blobs, chain, tips[id], seen[i])
			if results[i].Err == nil {
				results[i].Chain = chain
			}
		}
		return nil
	})
	return results, err
}

func (r *Remote) fetch(ctx context.Context, commits []string) error {
	if len(commits) == 0 {
		return nil
	}
	defer r.tidy(ctx)
	return r.reach(ctx, transferTimeout, func(ctx context.Context) error {
		return r.network.Stdin(git.Terminated(commits, "\n")).
			Run(ctx, "fetch", "--quiet", "--stdin", "--no-tags", "--no-prune",
				"--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-maintenance", "--no-write-commit-graph",
				"--", r.options.URL)
	})
}

// load fills chain by following the signed links back from tip.
func (r *Remote) load(blobs *blobReader, chain *Chain, tip, seen string) error {
	ref, size := chain.ref(), 0
	for commit := tip; commit != ""; {
		point, previous, err := r.verify(blobs, ref, commit)
		if _, explained := errors.AsType[*fault.Error](err); explained {
			return err
		} else if err != nil {
			return r.invalid(ref, "has a checkpoint, %.12s, that does not hold: %w", commit, err)
		}
		chain.Checkpoints, commit = append(chain.Checkpoints, point), previous
		size += point.size
		if size > maxChain || len(chain.Checkpoints) > maxCheckpoints {
			return r.invalid(ref, "has over %d checkpoints or %d MiB of events", maxCheckpoints, maxChain>>20)
		}
	}
	slices.Reverse(chain.Checkpoints)
	switch {
	case tip == seen:
		return nil
	case tip == "":
		return r.invalid(ref, "was removed").Then("git --git-dir %s push %s %s", r.dir, r, ref)
	case seen != "" && !chain.has(seen):
		return r.invalid(ref, "has lost the checkpoint %.12s, which this machine has seen", seen).
			Then("git --git-dir %s push %s %s", r.dir, r, ref)
	}
	return r.remember(ref, tip)
}

func (r *Remote) invalid(ref, format string, args ...any) *fault.Error {
	return fault.New(fault.CheckpointInvalid, "%s on %s %w", ref, r, fmt.Errorf(format, args...)).
		Then("git ls-remote %s %s", r, ref)
}

func (r *Remote) verify(blobs *blobReader, ref, commit string) (point Checkpoint, previous string, err error) {
	data, err := blobs.read(commit, statementPath, maxStatement)
	if err != nil {
		return point, "", err
	}
	signature, err := blobs.read(commit, signaturePath, maxSignature)
	if err != nil {
		return point, "", err
	}
	signer, err := r.identify(data, string(signature))
	if errors.Is(err, sign.ErrUntrusted) {
		return point, "", fault.New(fault.SignerUntrusted, "%s on %s has a checkpoint by a stranger: %w", ref, r, err).
			Then("if it is a teammate's key, add this line to your allowed signers: NAME %s", signer.PublicKey)
	} else if err != nil {
		return point, "", err
	}
	s, err := parseStatement(ref, data)
	return s.checkpoint(commit, signer, len(data)), s.Previous, err
}

func (r *Remote) identify(data []byte, signature string) (sign.Signed, error) {
	signer, err := r.options.Trust.Identify(Namespace, data, signature)
	if own := r.options.Signer; errors.Is(err, sign.ErrUntrusted) && own != nil &&
		signer.Fingerprint == own.Fingerprint() {
		signer.Principal, err = own.Principal(), nil
	}
	return signer, err
}

// Files hands visit each file of the checkpoints, oldest first, once it matches its signed digest.
// A name is safe to use in a folder.
func (r *Remote) Files(ctx context.Context, points []Checkpoint, visit func(name string, content []byte) error) error {
	return r.withBlobs(ctx, func(blobs *blobReader) error {
		for _, point := range points {
			for name, signed := range point.Files {
				content, err := blobs.read(point.Commit, filesFolder+name, maxFile)
				if err == nil && digest(content) != signed {
					err = errors.New("it is not the file that was signed")
				}
				if err != nil {
					return fault.New(fault.CheckpointInvalid,
						"%s in checkpoint %.12s on %s: %w", name, point.Commit, r, err).
						Then("git --git-dir %s show --stat %s", r.dir, point.Commit)
				}
				if err := visit(name, content); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func digest(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }
