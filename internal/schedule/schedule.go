// Package schedule keeps recurring work in the journal, and says when it is due.
// What a tick starts is its caller's business.
package schedule

import (
	"time"

	"github.com/landrail/landrail/internal/agent"
)

// A Schedule is recurring work: either Tasks or a Run. It holds no secret.
type Schedule struct {
	// ID is WORKFLOW/TASK for Tasks, and a name with no slash for a Run.
	ID      string  `json:"id"`
	Cron    string  `json:"cron"`
	TZ      string  `json:"tz"`
	Overlap Overlap `json:"overlap_policy"`
	// Backlog bounds the ticks that wait under Queue, and those at work under Allow.
	Backlog int `json:"backlog"`
	// Once removes the schedule after its first success.
	Once bool `json:"once,omitempty"`
	// Disabled is the manifest's word, and Paused the person's, which outlasts an update.
	Disabled bool `json:"disabled,omitempty"`
	Paused   bool `json:"paused,omitempty"`
	// Since is when it last began to tick at these times. No earlier tick fires.
	Since time.Time `json:"since,omitzero"`

	Dir   string `json:"dir"` // where the work starts
	Tasks *Tasks `json:"tasks,omitempty"`
	Run   *Run   `json:"run,omitempty"`
}

// Active reports whether its ticks fire.
func (s Schedule) Active() bool { return !s.Disabled && !s.Paused }

// The names of what can fire a schedule: a Worker on this machine, or a team's Temporal.
const (
	LocalTarget = "local"
	TeamTarget  = "temporal"
)

// SchedulerID is the schedule's id in the scheduler outside this machine that fires it, or "".
func (s Schedule) SchedulerID() string {
	if s.Tasks == nil {
		return ""
	}
	return s.Tasks.Team
}

// Target names what fires the schedule.
func (s Schedule) Target() string {
	if s.SchedulerID() == "" {
		return LocalTarget
	}
	return TeamTarget
}

// A Status is a schedule with what has become of its ticks.
type Status struct {
	Schedule
	Ticks Ledger `json:"ticks"`
	// Next is in the past if a tick was missed, and absent if the schedule does not tick.
	Next time.Time `json:"next_tick,omitzero"`
	// Problem says why its scheduler cannot be relied on to fire it.
	Problem string `json:"problem,omitempty"`
}

// Overlap says what becomes of a tick while an earlier one is at work.
type Overlap string

// The policies, in a manifest's words.
const (
	Skip  Overlap = "skip"
	Queue Overlap = "queue"
	Allow Overlap = "allow"
)

// DefaultBacklog is agentcli's default for budgets.max_queued_dispatches.
const DefaultBacklog = 25

// Tasks are a root task of a manifest, and all that it triggers.
type Tasks struct {
	// Source is the path or registry name that was applied, and "" for stdin. What runs is the Store's copy.
	Source   string `json:"source,omitempty"`
	Digest   string `json:"manifest_digest"`
	Workflow string `json:"workflow_id"`
	Root     string `json:"task_id"`
	// Team is the schedule's id in Temporal and on a team's remote, if it is there.
	Team string `json:"team,omitempty"`
}

// A Run is a request for a coding run. The configuration supplies the rest anew at each tick.
type Run struct {
	Goal   string                `json:"goal"`
	Checks []string              `json:"checks,omitempty"`
	Scope  []string              `json:"scope,omitempty"`
	Agents map[agent.Role]string `json:"agents,omitempty"`
	Named  string                `json:"named_agent,omitempty"`
	Base   string                `json:"base,omitempty"`
	Effort agent.Effort          `json:"effort,omitempty"`
	Pack   string                `json:"pack,omitempty"`
	Limits Limits                `json:"limits,omitzero"`
	// Channel, unless "", is told how each run halts.
	Channel string `json:"channel,omitempty"`
}

// Limits override parts of a run's budget.
type Limits struct {
	MaxCalls    *int           `json:"max_calls,omitempty"`
	MaxFixes    *int           `json:"max_fixes,omitempty"`
	MaxCostUSD  *float64       `json:"max_cost_usd,omitempty"`
	MaxTime     *time.Duration `json:"max_time_ns,omitempty"`
	CallTimeout *time.Duration `json:"call_timeout_ns,omitempty"`
}
