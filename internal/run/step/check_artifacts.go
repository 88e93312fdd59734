package step

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/check/artifact"
	"github.com/landrail/landrail/internal/check/toolchain"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/repo"
	"github.com/landrail/landrail/internal/repo/workspace"
	"github.com/landrail/landrail/internal/run"
)

const (
	// artifactsLife is how long a base's artifacts are remembered. It is far longer than a cached baseline lasts.
	artifactsLife = 30 * 24 * time.Hour
	// maxLearned bounds the files that are remembered of one check.
	maxLearned = 20_000
	// maxNamed bounds the files that a run names as left out.
	maxNamed = 200
)

// artifactsFile is where the cache has what a check creates on the base.
func (p *Performer) artifactsFile(terms run.Terms, c config.Check) string {
	key := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", terms.Base.Tree, c.Dir, c.Run))
	return filepath.Join(p.toolchainCache(), "artifacts", fmt.Sprintf("v1-%x", key))
}

// learnArtifacts remembers what a check has created on the base, given the folder of its writes.
// If that fails, fewer files are suspected, and the person sees them in the change.
func (p *Performer) learnArtifacts(terms run.Terms, c config.Check, written string) {
	names, base := p.slot.Created(written)
	if len(names) == 0 {
		return
	}
	file := p.artifactsFile(terms, c)
	others, _ := os.ReadDir(filepath.Dir(file))
	for _, other := range others {
		if info, err := other.Info(); err == nil && time.Since(info.ModTime()) > artifactsLife {
			_ = os.Remove(filepath.Join(filepath.Dir(file), other.Name()))
		}
	}
	known := artifact.Learn(base, artifact.Digests(written, names[:min(len(names), maxLearned)]))
	if data, err := json.Marshal(known); err == nil {
		_ = privatefs.WriteFile(file, data)
	}
}

// knownArtifacts returns what all the checks have been seen to create on the base.
func (p *Performer) knownArtifacts(terms run.Terms) (all artifact.Known) {
	for _, c := range terms.Checks {
		var known artifact.Known
		if data, err := os.ReadFile(p.artifactsFile(terms, c)); err == nil && json.Unmarshal(data, &known) == nil {
			all.Add(known)
		}
	}
	return all
}

// suspectArtifacts lists the files that an implementer may have added only by running the checks.
func (p *Performer) suspectArtifacts(ctx context.Context, terms run.Terms, c run.Candidate) ([]string, error) {
	if len(terms.Checks) == 0 {
		return nil, nil
	}
	var added, withoutLines []string
	for _, file := range c.Files {
		if file.Status != "added" {
			continue
		}
		if added = append(added, file.Path); file.Added == 0 {
			withoutLines = append(withoutLines, file.Path)
		}
	}
	contents, err := p.newContents(ctx, terms, c.Tree, withoutLines)
	known := p.knownArtifacts(terms)
	return slices.DeleteFunc(
		added,
		func(name string) bool { return !known.Suspects(name, contents[name].Compiled) },
	), err
}

func (p *Performer) newContents(
	ctx context.Context,
	terms run.Terms,
	tree string,
	names []string,
) (map[string]artifact.Content, error) {
	contents := map[string]artifact.Content{}
	err := p.deps.Repo.EachNewFile(ctx, terms.Base.Tree, tree, names, func(name string, file io.Reader) (err error) {
		contents[name], err = artifact.Read(file)
		return err
	})
	return contents, err
}

// checkCandidate runs the checks on the candidate. If it may hold artifacts, they run without
// those files, and the ones that they create again are left out. Only if some of the files turn
// out to belong to the change do the checks run a second time.
func (p *Performer) checkCandidate(ctx context.Context, state run.State) (run.Event, error) {
	whole, start := state.Candidate, time.Now()
	suspects := whole.MaybeArtifacts
	if len(suspects) == 0 {
		return p.checkStep(ctx, state, toolchain.Candidate, touching(state, whole.Files))
	}
	created := map[string]string{}
	p.inspect = func(written string) { maps.Copy(created, artifact.Digests(written, suspects)) }
	checked, err := p.checkWithout(ctx, state, suspects, start)
	p.inspect = nil
	if err != nil || checked.Unfinished {
		return checked, err
	}
	artifacts, err := p.confirmArtifacts(ctx, state.Terms, whole, created)
	if err != nil {
		return nil, err
	}
	if len(artifacts) == len(suspects) {
		return checked, nil
	}
	return p.checkWithout(ctx, state, artifacts, start)
}

// confirmArtifacts lists the candidate's artifacts, given the digests of the suspects that the checks created again.
func (p *Performer) confirmArtifacts(
	ctx context.Context,
	terms run.Terms,
	c run.Candidate,
	created map[string]string,
) ([]string, error) {
	contents, err := p.newContents(ctx, terms, c.Tree, c.MaybeArtifacts)
	known := p.knownArtifacts(terms)
	return slices.DeleteFunc(slices.Clone(c.MaybeArtifacts), func(name string) bool {
		return !known.Confirms(name, contents[name], created[name])
	}), err
}

// checkWithout runs the checks on the candidate less some files, in the time that the step has left.
func (p *Performer) checkWithout(
	ctx context.Context,
	state run.State,
	names []string,
	start time.Time,
) (run.Checked, error) {
	step := *state.Pending
	unfinished := run.Checked{Tree: step.Tree, Unfinished: true}
	if len(names) > 0 {
		tree, err := p.deps.Repo.LeaveOut(ctx, state.Run, step.Tree, names)
		if err != nil {
			return unfinished, err
		}
		aside := repo.Aside{Kind: repo.AsideArtifacts, Tree: step.Tree, Paths: names[:min(len(names), maxNamed)]}
		smaller, err := p.describe(ctx, state.Terms, workspace.Snapshot{Tree: tree, Asides: []repo.Aside{aside}})
		if err != nil {
			return unfinished, err
		}
		state.Candidate, step.Tree = *smaller, tree
	}
	step.Timeout -= since(start)
	state.Pending = &step
	event, err := p.checkStep(ctx, state, toolchain.Candidate, touching(state, state.Candidate.Files))
	checked, ended := event.(run.Checked)
	if !ended || checked.Unfinished {
		unfinished.Took = since(start)
		return unfinished, err
	}
	if checked.Took = since(start); len(names) > 0 {
		checked.Candidate = &state.Candidate
	}
	return checked, err
}
