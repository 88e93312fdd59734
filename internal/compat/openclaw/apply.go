package openclaw

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/fault"
)

// What becomes of a job.
const (
	created = "created"
	updated = "updated"
	adopted = "adopted"
)

// An Action is one change to the scheduler's jobs.
type Action struct {
	Action      string `json:"action"`
	JobID       string `json:"job_id"`
	AdoptedFrom string `json:"adopted_from_job_id,omitempty"`
	Name        string `json:"name"`
	Mode        string `json:"invocation_mode"` // schedule or trigger

	job Job
}

// Propose reads the scheduler's jobs and says what would change, parents first. With
// byName, a task whose id is new replaces the one job that has its name.
func (s Scheduler) Propose(
	ctx context.Context,
	plan *Plan,
	c Capabilities,
	byName bool,
) (actions []Action, warnings []string, _ error) {
	rows, err := s.list(ctx)
	if err != nil {
		return nil, nil, err
	}
	stored := map[string]Row{}
	for _, row := range rows {
		stored[row.text("id")] = row
	}
	for _, job := range parentsFirst(plan.Jobs) {
		action := Action{Action: created, JobID: job.ID, Name: job.Name, Mode: "schedule", job: job}
		if job.Parent != "" {
			action.Mode = "trigger"
		}
		if stored[job.ID] != nil {
			action.Action = updated
		}
		actions = append(actions, action)
	}
	if byName {
		if err := adoptByName(actions, rows); err != nil {
			return nil, nil, err
		}
	}
	var found findings
	for _, action := range actions {
		found.checkStored(action, stored[cmp.Or(action.AdoptedFrom, action.JobID)], c)
	}
	if len(found.mismatches) > 0 {
		return nil, nil, found.refusal(s.Command + " jobs delete ID, then apply again")
	}
	found.checkNamesakes(actions, rows)
	return actions, found.warnings, nil
}

// checkNamesakes finds a job that was made by hand, or that an adoption left behind when it was cut short.
func (f *findings) checkNamesakes(actions []Action, rows []Row) {
	for _, row := range rows {
		id := row.text("id")
		if !row.has("enabled") ||
			slices.ContainsFunc(actions, func(a Action) bool { return a.JobID == id || a.AdoptedFrom == id }) {
			continue
		}
		if i := slices.IndexFunc(actions, func(a Action) bool { return a.Name == row.text("name") }); i >= 0 {
			f.warn(actions[i].job, "the job %s has the same name and runs too; delete it if this task replaces it", id)
		}
	}
}

func (f *findings) checkStored(action Action, row Row, c Capabilities) {
	if row.has("handoff_artifact_digest") {
		f.refuse(
			action.job,
			"handoff_version",
			"the job %s was made with hand-off 4, which landrail cannot write",
			row.text("id"),
		)
	}
	if action.Action != updated {
		return
	}
	out := action.job.fields(c.version()+1, newestHandoff)
	for _, column := range guards {
		if _, unreachable := out[column]; unreachable && row.has(column) {
			f.refuse(
				action.job,
				"handoff_version",
				"the job %s has %s, which hand-off %d cannot clear",
				action.JobID,
				column,
				c.version(),
			)
		}
	}
}

func adoptByName(actions []Action, rows []Row) error {
	const next = "rename or delete one, or apply with --adopt-by id"
	ours, named := map[string]bool{}, map[string][]Row{}
	for _, action := range actions {
		ours[action.JobID] = true
	}
	for _, row := range rows {
		if !ours[row.text("id")] {
			named[row.text("name")] = append(named[row.text("name")], row)
		}
	}
	replaced, claimed := map[string]bool{}, map[string]bool{}
	for i, action := range actions {
		namesakes := named[action.Name]
		switch {
		case action.Action == updated || len(namesakes) == 0:
			continue
		case len(namesakes) > 1:
			return fault.New(fault.InvalidInput, "the scheduler has %d jobs named %q", len(namesakes), action.Name).
				Then(next)
		case claimed[action.Name]:
			return fault.New(fault.InvalidInput, "two tasks would adopt the job named %q", action.Name).Then(next)
		}
		old := namesakes[0]
		actions[i].Action, actions[i].AdoptedFrom, actions[i].job.Origin = adopted, old.text(
			"id",
		), cmp.Or(
			old.text("origin"),
			action.job.Origin,
		)
		replaced[old.text("id")], claimed[action.Name] = true, true
	}
	for _, row := range rows {
		if id := row.text("id"); replaced[row.text("parent_id")] && !replaced[id] && !ours[id] {
			return fault.New(fault.InvalidInput,
				"the job %q follows one that would be replaced, and the scheduler would delete it", row.text("name")).
				Then("add it to the manifest, or apply with --adopt-by id")
		}
	}
	return nil
}

// Perform makes the changes in turn. The scheduler has no transaction,
// so the end of ctx takes effect only between jobs.
func (s Scheduler) Perform(ctx context.Context, actions []Action, c Capabilities) error {
	for i, action := range actions {
		err := ctx.Err()
		if err == nil {
			err = s.perform(context.WithoutCancel(ctx), action, c.version())
		}
		if err != nil {
			return fault.New(fault.From(err).Code,
				"stopped at %s, after %d of %d jobs: %w", action.job.task(), i, len(actions), err).
				Then("fix that and apply again, which updates the jobs that are there")
		}
	}
	return nil
}

func (s Scheduler) perform(ctx context.Context, action Action, version int) (err error) {
	var stored Row
	if action.Action == updated {
		stored, err = s.change(ctx, "update", action.JobID, action.job.update(version))
	} else {
		stored, err = s.change(ctx, "add", action.job.addition(version))
	}
	if err != nil {
		return err
	}
	sent := action.job.fields(1, version)
	kept := func(column string) bool { return !sent.has(column) || stored.has(column) }
	if lost := slices.DeleteFunc(slices.Clone(guards), kept); len(lost) > 0 {
		return s.withdraw(
			ctx,
			action,
			fault.New(fault.UnsupportedCapability, "the scheduler dropped %s", strings.Join(lost, ", ")),
		)
	}
	if next, told := stored["next_run_at"]; told && next == nil && stored.has("enabled") && action.job.Parent == "" {
		return s.withdraw(ctx, action, fault.New(fault.UnsupportedCapability, "its cron line names no time to come"))
	}
	if action.Action != adopted {
		return nil
	}
	if _, err = s.change(ctx, "delete", action.AdoptedFrom); err == nil {
		return nil
	}
	// The old job may be gone all the same, and then the new one is the only copy.
	rows, listErr := s.list(ctx)
	switch {
	case listErr != nil:
		return fault.New(
			fault.SchedulerError,
			"the jobs %s and %s may both exist: %w",
			action.JobID,
			action.AdoptedFrom,
			err,
		)
	case slices.ContainsFunc(rows, func(row Row) bool { return row.text("id") == action.AdoptedFrom }):
		return s.withdraw(ctx, action, err)
	}
	return nil
}

// guards are the columns that hold a job back or judge it.
var guards = []string{
	"approval_required", "approval_approver_scope", "execution_read_only", "authorization", "authorization_proof",
	"contract_required_trust_level", "evidence", "verify_shell", "output_format",
}

// withdraw keeps a job from running: it deletes a new one, and disables one that has a history.
func (s Scheduler) withdraw(ctx context.Context, action Action, why error) (err error) {
	outcome := "the new job was deleted again"
	if action.Action == updated {
		outcome = "the job was disabled"
		_, err = s.change(ctx, "update", action.JobID, `{"enabled":false}`)
	} else {
		_, err = s.change(ctx, "delete", action.JobID)
	}
	if err != nil {
		outcome = "the job " + action.JobID + " could not be withdrawn and may run, so delete it by hand"
	}
	return fault.New(fault.From(why).Code, "%s: %w", outcome, why)
}
