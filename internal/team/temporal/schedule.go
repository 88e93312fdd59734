package temporal

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
	sdk "go.temporal.io/sdk/temporal"

	"github.com/landrail/landrail/internal/base/fault"
)

// catchUp is how late the server may fire a tick that it was down for.
const catchUp = time.Hour

// A Schedule has the server ask some worker's Firer for a run at each tick.
type Schedule struct {
	// ID is all that a Firer is told. The server sees it, so it should say nothing.
	ID string
	// Cron is as schedule.PlainCron writes it. Zone is an IANA name, or "" for UTC.
	Cron, Zone string
	// Overlap is for a tick that comes while the last one's run is at work:
	// skip (or ""), queue (one tick waits) or allow.
	Overlap string
	// Paused counts only when the schedule is created.
	Paused bool
}

// A ScheduleState is what the server says of a schedule.
type ScheduleState struct {
	Paused bool
	// Next is zero if there is none.
	Next time.Time
}

// PutSchedule creates a schedule or replaces it. One that is paused stays so.
func (c *Client) PutSchedule(ctx context.Context, s Schedule) error {
	if err := checkID(s.ID); err != nil {
		return err
	}
	overlap, err := overlapPolicy(s.Overlap)
	if err != nil {
		return err
	}
	spec := client.ScheduleSpec{CronExpressions: eitherDay(s.Cron), TimeZoneName: s.Zone}
	action := &client.ScheduleWorkflowAction{
		ID: name(
			c.config.TaskQueue,
			"tick",
			s.ID,
		),
		Workflow:  tickWorkflow,
		Args:      []any{c.order(s.ID)},
		TaskQueue: c.config.TaskQueue,
	}
	return c.call(ctx, func(ctx context.Context) error {
		_, err := c.sdk.ScheduleClient().
			Create(ctx, client.ScheduleOptions{
				ID:            c.scheduleName(s.ID),
				Spec:          spec,
				Action:        action,
				Overlap:       overlap,
				CatchupWindow: catchUp,
				Paused:        s.Paused,
			})
		if !errors.Is(err, sdk.ErrScheduleAlreadyRunning) {
			return err
		}
		return c.schedule(ctx, s.ID).
			Update(ctx, client.ScheduleUpdateOptions{DoUpdate: func(old client.ScheduleUpdateInput) (
				*client.ScheduleUpdate,
				error,
			) {
				policy := &client.SchedulePolicies{Overlap: overlap, CatchupWindow: catchUp}
				return &client.ScheduleUpdate{
					Schedule: &client.Schedule{
						Action: action,
						Spec:   &spec,
						Policy: policy,
						State:  old.Description.Schedule.State,
					},
				}, nil
			}})
	})
}

func overlapPolicy(word string) (enumspb.ScheduleOverlapPolicy, error) {
	switch word {
	case "", "skip":
		return enumspb.SCHEDULE_OVERLAP_POLICY_SKIP, nil
	case "queue":
		return enumspb.SCHEDULE_OVERLAP_POLICY_BUFFER_ONE, nil
	case "allow":
		return enumspb.SCHEDULE_OVERLAP_POLICY_ALLOW_ALL, nil
	}
	return 0, fault.New(fault.InvalidInput, "%.60q is no overlap policy: expected skip, queue or allow", word)
}

// eitherDay splits an expression that names both days of the month and days of
// the week. Cron fires when either matches, and Temporal only when both do.
func eitherDay(cron string) []string {
	fields := strings.Fields(strings.ReplaceAll(cron, "?", "*"))
	monthDay, weekDay := len(fields)-3, len(fields)-1
	if len(fields) == 6 { // Temporal reads a sixth field as the year, and takes seconds only together with a year
		fields = append(fields, "*")
	}
	everyDay := func(field int) bool { return fields[field] == "*" || fields[field] == "*/1" }
	if len(fields) < 5 || everyDay(monthDay) || everyDay(weekDay) {
		return []string{strings.Join(fields, " ")}
	}
	without := func(field int) string {
		return strings.Join(slices.Replace(slices.Clone(fields), field, field+1, "*"), " ")
	}
	return []string{without(weekDay), without(monthDay)}
}

// PauseSchedule pauses a schedule, or resumes it.
func (c *Client) PauseSchedule(ctx context.Context, id string, paused bool) error {
	return c.onSchedule(ctx, id, func(ctx context.Context, s client.ScheduleHandle) error {
		if paused {
			return s.Pause(ctx, client.SchedulePauseOptions{})
		}
		return s.Unpause(ctx, client.ScheduleUnpauseOptions{})
	})
}

// DeleteSchedule removes a schedule if it exists. Runs that it began go on.
func (c *Client) DeleteSchedule(ctx context.Context, id string) error {
	err := c.onSchedule(ctx, id, func(ctx context.Context, s client.ScheduleHandle) error { return s.Delete(ctx) })
	if fault.Is(err, fault.RunNotFound) {
		return nil
	}
	return err
}

// Schedule describes one schedule as it is now, or fails with fault.RunNotFound.
func (c *Client) Schedule(ctx context.Context, id string) (state ScheduleState, err error) {
	err = c.onSchedule(ctx, id, func(ctx context.Context, s client.ScheduleHandle) error {
		found, err := s.Describe(ctx)
		if err != nil {
			return err
		}
		state.Paused = found.Schedule.State.Paused
		if !state.Paused && len(found.Info.NextActionTimes) > 0 {
			state.Next = found.Info.NextActionTimes[0]
		}
		return nil
	})
	return state, err
}

func (c *Client) onSchedule(
	ctx context.Context,
	id string,
	request func(context.Context, client.ScheduleHandle) error,
) error {
	if err := checkID(id); err != nil {
		return err
	}
	return c.call(ctx, func(ctx context.Context) error {
		err := request(ctx, c.schedule(ctx, id))
		if notFound(err) {
			return fault.New(fault.RunNotFound, "Temporal has no schedule %s", id).Then("landrail schedule list")
		}
		return err
	})
}

func (c *Client) schedule(ctx context.Context, id string) client.ScheduleHandle {
	return c.sdk.ScheduleClient().GetHandle(ctx, c.scheduleName(id))
}

func (c *Client) scheduleName(id string) string { return name(c.config.TaskQueue, "schedule", id) }
