package run

// Status is the one word that says where a run stands.
type Status string

// The statuses of a run.
const (
	StatusQueued   Status = "queued"
	StatusRunning  Status = "running"
	StatusWaiting  Status = "waiting"
	StatusReady    Status = "ready"
	StatusAccepted Status = "accepted"
	StatusLanded   Status = "landed"
	StatusRejected Status = "rejected"
	StatusFailed   Status = "failed"
	StatusStopped  Status = "stopped"
)

// Unfinished lists the statuses of a run that has neither landed nor been rejected.
var Unfinished = []Status{
	StatusQueued,
	StatusRunning,
	StatusWaiting,
	StatusReady,
	StatusAccepted,
	StatusFailed,
	StatusStopped,
}

// AtWork reports whether the run continues without a person's help.
func (s Status) AtWork() bool { return s == StatusRunning || s == StatusQueued }
