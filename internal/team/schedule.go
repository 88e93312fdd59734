package team

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/task"
	"github.com/landrail/landrail/internal/team/remote"
)

// definitionFile is the one file of a schedule's checkpoints.
const definitionFile = "schedule.json"

// A Definition says what a schedule's ticks start. Temporal has only their times.
type Definition struct {
	Name     string     `json:"name"`
	Manifest string     `json:"manifest"`
	Terms    task.Terms `json:"terms"`
	// AtOnce is how many ticks may be unfinished before the next is skipped.
	AtOnce int `json:"at_once"`

	owner string
}

// ScheduleID is the id of a schedule's chain, which only the key with that fingerprint can define.
func ScheduleID(owner, name string) string {
	sum := sha256.Sum256([]byte(owner + "\n" + name))
	return fmt.Sprintf("%x", sum[:16])
}

// Define makes d the schedule's latest definition.
func Define(ctx context.Context, teamRemote *remote.Remote, id string, d Definition) error {
	chain, err := teamRemote.Read(ctx, remote.Schedules, id)
	if err != nil {
		return err
	}
	var entry remote.Entry
	if err := attach(&entry, definitionFile, d); err != nil {
		return err
	}
	digest := fmt.Sprintf("%x", sha256.Sum256(entry.Files[definitionFile]))
	if n := len(chain.Checkpoints); n > 0 && chain.Checkpoints[n-1].Files[definitionFile] == digest {
		return nil
	}
	return teamRemote.Append(ctx, chain, entry)
}

// FindDefinition returns the latest definition that a schedule's owner signed and that wanted accepts.
func FindDefinition(
	ctx context.Context,
	remote *remote.Remote,
	chain *remote.Chain,
	wanted func(Definition) bool,
) (Definition, error) {
	for _, point := range slices.Backward(chain.Checkpoints) {
		d, err := readFile[Definition](ctx, remote, definitionFile, point)
		if err != nil {
			return d, err
		}
		d.owner = point.Signer.Fingerprint
		if ScheduleID(d.owner, d.Name) == chain.ID && wanted(d) {
			return d, nil
		}
	}
	return Definition{}, fault.New(fault.RunNotFound,
		"%s has no such definition of the schedule %s by its owner", remote, chain.ID).
		Then("check team.remote in config.yaml")
}

// tickID is the id of the workflow that a schedule starts at a time.
func tickID(schedule string, at time.Time) string { return fmt.Sprint(schedule, "-", at.Unix()) }

// TickTime reverses tickID. It is zero for a workflow that a person started.
func TickTime(id string) time.Time {
	_, after, _ := strings.Cut(id, "-")
	seconds, err := strconv.ParseInt(after, 10, 64)
	if err != nil {
		return time.Time{}
	}
	return time.Unix(seconds, 0).UTC()
}

// TicksOf picks a schedule's ticks from a listing of runs, newest first.
func TicksOf(schedule string, runs map[string]string) (ids []string) {
	for id := range runs {
		if id == tickID(schedule, TickTime(id)) {
			ids = append(ids, id)
		}
	}
	slices.SortFunc(ids, func(a, b string) int { return TickTime(b).Compare(TickTime(a)) })
	return ids
}

// Fire begins the workflow of one tick, unless it has begun, and returns its id. That is "" for a tick that is skipped.
func Fire(ctx context.Context, teamRemote *remote.Remote, schedule string, at time.Time) (string, error) {
	defined, err := teamRemote.Read(ctx, remote.Schedules, schedule)
	if err != nil {
		return "", err
	}
	d, err := FindDefinition(ctx, teamRemote, defined, func(Definition) bool { return true })
	if err != nil {
		return "", err
	}
	runs, err := teamRemote.List(ctx, remote.Runs)
	id := tickID(schedule, at)
	if err != nil || runs[id] != "" {
		return id, err
	}
	if earlier := TicksOf(schedule, runs); len(earlier) >= d.AtOnce {
		if busy, err := allUnfinished(ctx, teamRemote, earlier[:d.AtOnce]); busy || err != nil {
			return "", err
		}
	}
	chain := &remote.Chain{Kind: remote.Runs, ID: id}
	d.Terms.Team = id
	entry, err := workflowEntry(
		chain,
		Order{Manifest: d.Manifest, Tick: &Tick{Schedule: d.Name, At: at.UTC(), Owner: d.owner}},
		task.Started{Terms: d.Terms},
	)
	if err == nil {
		err = teamRemote.Append(ctx, chain, entry)
	}
	return id, err
}

// allUnfinished sees what Temporal cannot: a workflow that waits for an approval is over as far as it knows.
// One that cannot be believed, as when its worker's key was retired, will never go on, and holds nothing back.
func allUnfinished(ctx context.Context, teamRemote *remote.Remote, ids []string) (bool, error) {
	results, err := teamRemote.ReadAll(ctx, remote.Runs, ids...)
	if err != nil {
		return false, err
	}
	for _, result := range results {
		if result.Err != nil || !IsWorkflow(result.Chain) {
			return false, ctx.Err()
		}
		session, err := NewWorkflowSession(ctx, teamRemote, result.Chain)
		if err != nil {
			return false, ctx.Err()
		}
		if s := session.State(); s.Status != task.Running && (s.Status != task.Waiting || s.Doubt() != nil) {
			return false, nil
		}
	}
	return true, nil
}
