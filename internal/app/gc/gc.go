// Package gc frees the disk space that no run needs.
package gc

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/engine"
	"github.com/landrail/landrail/internal/repo/workspace"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/run/step"
	"github.com/landrail/landrail/internal/store/journal"
)

// A Collector cleans one user's state and cache.
type Collector struct {
	Engine *engine.Engine
	Paths  config.Paths
	Host   proc.Env
	// Projects holds the folders that stand, on a team's worker, for others' repositories.
	Projects string
}

// A Request asks for disk space.
type Request struct {
	DryRun bool
	// LogsBefore, unless zero, also removes the logs of the runs that finished before it.
	LogsBefore time.Time
}

// Collected is the space that was freed, or would be, in bytes.
type Collected struct {
	DryRun  bool  `json:"dry_run"`
	Total   int64 `json:"bytes"`
	Copies  int64 `json:"copies"`
	Objects int64 `json:"objects"`
	Caches  int64 `json:"caches"`
	Scratch int64 `json:"scratch"`
	Logs    int64 `json:"logs"`
	// Kept says what was passed over, and why.
	Kept []string `json:"kept"`
}

// Collect frees disk space. It only reads the journal.
func (c Collector) Collect(ctx context.Context, request Request) (*Collected, error) {
	freed := &Collected{DryRun: request.DryRun, Kept: []string{}}
	remover := privatefs.Remover{DryRun: request.DryRun}
	var err error
	freed.Scratch, err = remover.Scratches(step.Scratch(c.Paths))
	if err != nil {
		return nil, err
	}
	for _, name := range []string{"trust", "agents"} {
		size, err := remover.Temporaries(filepath.Join(c.Paths.State, name))
		freed.Scratch += size
		if err != nil {
			return nil, err
		}
	}
	for _, dir := range workspace.Folders(c.Paths.State) {
		if err := c.collectRepository(ctx, dir, remover, freed); err != nil {
			return nil, fmt.Errorf("%s: %w", dir, err)
		}
	}
	if err := c.collectPersonalCopies(ctx, remover, freed); err != nil {
		return nil, err
	}
	if err := c.collectSessions(ctx, remover, freed); err != nil {
		return nil, err
	}
	if err := c.collectComments(ctx, remover, freed); err != nil {
		return nil, err
	}
	if !request.LogsBefore.IsZero() {
		freed.Logs, err = c.collectLogs(ctx, request.LogsBefore, remover)
		if err != nil {
			return nil, err
		}
	}
	freed.Total = freed.Copies + freed.Objects + freed.Caches + freed.Scratch + freed.Logs
	return freed, nil
}

func (c Collector) collectRepository(
	ctx context.Context,
	dir string,
	remover privatefs.Remover,
	freed *Collected,
) error {
	idle, err := workspace.OpenIdle(ctx, c.Host, dir)
	if err != nil {
		return err
	} else if idle == nil {
		freed.Kept = append(freed.Kept, dir+" is in use; run landrail gc again later")
		return nil
	}
	defer idle.Close()
	needs, err := c.needs(ctx, idle) // under the lock, so that no run can have begun since
	if err != nil {
		return err
	}
	if workspace.Received(dir, c.Projects) {
		needs = workspace.Needs{Nothing: true}
	}
	gone, err := idle.Collect(ctx, needs, remover)
	if err != nil {
		return err
	}
	for _, checkout := range gone.Unsaved {
		freed.Kept = append(freed.Kept, checkout+" may hold edits that are not saved; resume or reject their run")
	}
	caches, err := remover.Remove(step.ToolchainCache(c.Paths, dir))
	freed.Copies, freed.Objects = freed.Copies+gone.Slots, freed.Objects+gone.Objects
	freed.Scratch, freed.Caches = freed.Scratch+gone.Temporary, freed.Caches+caches
	return err
}

// finished reports whether a run's trees and logs may go.
func finished(summary journal.Summary) bool {
	return !summary.Pinned &&
		(summary.Status == string(run.StatusLanded) || summary.Status == string(run.StatusRejected))
}

func (c Collector) personalCopy(run string) workspace.PersonalCopy {
	return workspace.PersonalCopyIn(c.Engine.Dir(run))
}

// needs says what the runs of one repository's private folder still need.
func (c Collector) needs(ctx context.Context, idle *workspace.Idle) (workspace.Needs, error) {
	needs := workspace.Needs{Finished: map[string]bool{}, Bases: map[string]bool{}, Undo: map[string][]string{}}
	runs, err := c.Engine.Journal.Runs(ctx, journal.Filter{})
	for _, summary := range runs {
		if finished(summary) && !c.personalCopy(summary.ID).Edited() {
			needs.Finished[summary.ID] = true
			if idle.HasTrees(summary.ID) {
				state, loadErr := c.Engine.Load(ctx, summary.ID)
				needs.Undo[summary.ID], err = undoTrees(state), errors.Join(err, loadErr)
			}
			continue
		}
		err = errors.Join(err, c.Engine.Replay(ctx, summary.ID, func(_ time.Time, _ run.Event, state run.State) {
			for _, tree := range []string{state.Terms.Base.Tree, state.Terms.Head.Tree, state.Candidate.Tree} {
				needs.Bases[tree] = true
			}
			if merge := state.Rebased; merge != nil {
				needs.Bases[merge.Onto.Tree] = true
			}
		}))
	}
	return needs, err
}

// undoTrees are what it takes to put back the files that a finished in-place run overwrote.
func undoTrees(s run.State) []string {
	if s.MayRevert() != nil || s.Status == run.StatusLanded && !s.Terms.Base.Dirty {
		return nil
	}
	return []string{s.MirrorBase(), s.Mirrored, s.Terms.Base.Tree, s.Candidate.Tree}
}

// collectPersonalCopies removes the folders that open made for finished runs, unless they have been written since.
func (c Collector) collectPersonalCopies(ctx context.Context, remover privatefs.Remover, freed *Collected) error {
	runs, err := c.Engine.Journal.Runs(ctx, journal.Filter{})
	if err != nil {
		return err
	}
	for _, run := range runs {
		switch personal := c.personalCopy(run.ID); {
		case !finished(run):
		case personal.Edited():
			freed.Kept = append(
				freed.Kept,
				personal.Files()+" has edits of yours that are in no run; delete it when you no longer need them",
			)
		default:
			size, err := personal.Remove(remover)
			if err != nil {
				return err
			}
			freed.Copies += size
		}
	}
	return nil
}

func (c Collector) collectLogs(ctx context.Context, before time.Time, remover privatefs.Remover) (int64, error) {
	runs, err := c.Engine.Journal.Runs(ctx, journal.Filter{})
	if err != nil {
		return 0, err
	}
	var logs []string
	for _, run := range runs {
		if !finished(run) || !run.Updated.Before(before) {
			continue
		}
		entries, _ := os.ReadDir(c.Engine.Dir(run.ID)) // the folder may have been deleted
		for _, entry := range entries {
			if filepath.Ext(entry.Name()) != "" { // the lock stays
				logs = append(logs, filepath.Join(c.Engine.Dir(run.ID), entry.Name()))
			}
		}
	}
	return remover.Remove(logs...)
}
