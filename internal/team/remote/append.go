package remote

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/repo/git"
)

// ErrMoved is in the error of an Append that another writer came before. Nothing of it was recorded.
var ErrMoved = errors.New("another writer has added to it")

const (
	pushAttempts = 3
	pushPause    = 250 * time.Millisecond
	// committer is of no weight: the signature says who wrote a checkpoint.
	committer = "landrail <landrail@localhost>"
)

// An Entry is what one checkpoint adds, all or nothing.
type Entry struct {
	Events []Event
	// Files are sent as they are, by plain name, so they must be redacted already.
	Files map[string][]byte
	// Trees are sent whole, so they must be filtered already. Those that the
	// chain carries are passed over. A chain's first tree should be its base.
	Trees []string
	// Store is the git folder that holds Trees.
	Store string
}

// Append signs entry and adds it to chain, on the remote and in memory, unless
// the remote's chain has grown since it was read. A chain is begun by appending
// to one with no checkpoints.
//
// When a push gets no answer, the chain is read back to learn its fate. Only
// after fault.RemoteUnreachable or the end of ctx is that unknown: read again.
func (r *Remote) Append(ctx context.Context, chain *Chain, entry Entry) error {
	point, err := r.write(ctx, chain, entry)
	if err != nil {
		return err
	}
	if err := r.swap(ctx, chain, point.Commit); err != nil {
		return err
	}
	chain.Checkpoints = append(chain.Checkpoints, point)
	_ = r.remember(chain.ref(), point.Commit) // it is recorded all the same, and the next Read fetches it
	r.tidy(ctx)
	return nil
}

// write makes the checkpoint's commit in the local copy.
func (r *Remote) write(ctx context.Context, chain *Chain, entry Entry) (Checkpoint, error) {
	if err := checkID(chain.ID); err != nil {
		return Checkpoint{}, err
	}
	s := statement{Format: format, Ref: chain.ref(), Previous: chain.Tip(), Time: time.Now().UTC(), Nonce: NewID(),
		Events: entry.Events, Files: map[string]string{}}
	carried := chain.Trees()
	for _, tree := range entry.Trees {
		if !slices.Contains(carried, tree) && !slices.Contains(s.Trees, tree) {
			s.Trees = append(s.Trees, tree)
		}
	}
	for name, content := range entry.Files {
		s.Files[name] = digest(content)
	}
	data, err := json.Marshal(s)
	if err == nil {
		err = errors.Join(s.check(), fits(chain, entry, len(data)))
	}
	if err != nil {
		return Checkpoint{}, fault.New(fault.InvalidInput, "cannot add to %s: %w", s.Ref, err).
			Then("run it on this machine, with `engine: embedded`")
	}
	signature, err := r.options.Signer.Sign(Namespace, data)
	if err != nil {
		return Checkpoint{}, err
	}
	signer, err := r.identify(data, signature)
	if err != nil {
		return Checkpoint{}, err
	}
	var base string
	if wanted := slices.Clone(s.Trees); len(wanted) > 0 {
		base = wanted[0]
		if len(carried) > 0 {
			base, wanted = carried[0], append(wanted, "^"+carried[0])
		}
		if err := git.Private(r.options.Host, entry.Store).CopyTrees(ctx, r.dir, wanted...); err != nil {
			return Checkpoint{}, err
		}
	}
	commit, err := r.local.Stdin(importScript(s, base, data, signature, entry.Files)).
		Line(ctx, "fast-import", "--quiet", "--done")
	return s.checkpoint(commit, signer, len(data)), err
}

// fits refuses what a reader would.
func fits(chain *Chain, entry Entry, size int) error {
	for name, content := range entry.Files {
		if len(content) > maxFile {
			return fmt.Errorf("%s is larger than %d MiB", name, maxFile>>20)
		}
	}
	if size > maxStatement {
		return fmt.Errorf("one checkpoint holds at most %d MiB of events", maxStatement>>20)
	}
	for _, point := range chain.Checkpoints {
		size += point.size
	}
	if size > maxChain || len(chain.Checkpoints) >= maxCheckpoints {
		return fmt.Errorf("a record holds at most %d checkpoints and %d MiB of events", maxCheckpoints, maxChain>>20)
	}
	return nil
}

// importScript makes each tree a commit on top of the base's, and a parent of
// the checkpoint, so that git sends only how it differs. The base's commit
// depends on its tree alone, so git can tell when another chain has brought it.
func importScript(s statement, base string, data []byte, signature string, files map[string][]byte) *bytes.Buffer {
	script, marks := &bytes.Buffer{}, 0
	commit := func(seconds int64, message string, parents ...string) (mark string) {
		marks++
		fmt.Fprintf(
			script,
			"reset refs/draft\ncommit refs/draft\nmark :%d\ncommitter %s %d +0000\ndata <<.\n%s\n.\n",
			marks,
			committer,
			seconds,
			message,
		)
		for _, parent := range parents { // with no "from", a commit starts with no files
			fmt.Fprintf(script, "merge %s\n", parent)
		}
		return fmt.Sprint(":", marks)
	}
	addFile := func(path string, content []byte) {
		fmt.Fprintf(script, "M 100644 inline %s\ndata %d\n%s\n", path, len(content), content)
	}
	setTree := func(tree string) { fmt.Fprintf(script, "M 040000 %s \"\"\n", tree) }

	var parents []string
	if s.Previous != "" {
		parents = append(parents, s.Previous)
	}
	if len(s.Trees) > 0 {
		root := commit(0, "Base")
		setTree(base)
		for _, tree := range s.Trees {
			if tree == base {
				parents = append(parents, root)
				continue
			}
			parents = append(parents, commit(s.Time.Unix(), "Tree", root))
			setTree(tree)
		}
	}
	checkpoint := commit(s.Time.Unix(), "Checkpoint", parents...)
	addFile(statementPath, data)
	addFile(signaturePath, []byte(signature))
	for name, content := range files {
		addFile(filesFolder+name, content)
	}
	fmt.Fprintf(script, "\nget-mark %s\nreset refs/draft\n\ndone\n", checkpoint) // the reset leaves the ref unwritten
	return script
}

// swap moves the remote's ref from the chain's tip to commit. Pushing the same commit again is harmless.
func (r *Remote) swap(ctx context.Context, chain *Chain, commit string) (err error) {
	for attempt := range pushAttempts {
		select {
		case <-time.After(time.Duration(attempt*attempt) * pushPause):
		case <-ctx.Done():
			return ctx.Err()
		}
		if err = r.push(ctx, chain.ref(), chain.Tip(), commit); err == nil || ctx.Err() != nil {
			return err
		}
		now, readErr := r.Read(ctx, chain.Kind, chain.ID)
		switch {
		case fault.Is(readErr, fault.RemoteUnreachable):
		case readErr != nil:
			return readErr
		case now.has(commit):
			return nil
		case now.Tip() != chain.Tip():
			return fault.New(fault.RunBusy, "%s was not changed, since %w", chain.ref(), ErrMoved).
				Then("landrail status")
		}
	}
	return err
}

func (r *Remote) push(ctx context.Context, ref, from, to string) error {
	return r.reach(ctx, transferTimeout, func(ctx context.Context) error {
		push, err := r.network.PushArgs(ctx, r.options.URL)
		if err != nil {
			return err
		}
		report, err := r.network.Line(
			ctx,
			append(push, "--no-signed", "--force-with-lease="+ref+":"+from, "--", r.options.URL, to+":"+ref)...)
		if _, reason, rejected := strings.Cut(report, ref+"\t"); err != nil && rejected {
			reason, _, _ = strings.Cut(reason, "\n")
			return fmt.Errorf("%s: %w", reason, err)
		}
		return err
	})
}

// Claim reports true to one caller among all machines, and false ever after.
// Only the digest of name reaches the remote.
func (r *Remote) Claim(ctx context.Context, name string) (won bool, err error) {
	chain := &Chain{Kind: claims, ID: digest([]byte(name))}
	if r.seen(chain.ref()) != "" {
		return false, nil
	}
	err = r.Append(ctx, chain, Entry{})
	if errors.Is(err, ErrMoved) || fault.Is(err, fault.SignerUntrusted) {
		return false, nil
	}
	return err == nil, err
}
