package openclaw

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/schedule"
)

var (
	// bareStep is a step such as 5/15, which crontabs read as 5-59/15.
	bareStep  = lazyregexp.New(`(^|[\s,])\w*/`)
	plainDays = lazyregexp.New(`^[\d,-]+$`)
)

// checkCron refuses the lines that suit landrail or a crontab but not the scheduler, and those that it
// would store and never fire. The rest of the syntax is for Validate.
func (f *findings) checkCron(job Job) {
	const feature = "schedule.cron"
	switch fields := strings.Fields(job.Cron); {
	case strings.Join(fields, " ") == neverCron:
		f.refuse(job, feature, "%q is reserved for triggered jobs; write enabled: false", neverCron)
	case slices.Contains(fields, "@every"):
		f.refuse(job, feature, "the scheduler has no @every; write fields, such as */5 * * * *")
	case strings.Contains(job.Cron, "="):
		f.refuse(job, feature, "the time zone belongs in schedule.tz")
	case bareStep().MatchString(job.Cron):
		f.refuse(job, feature, "the scheduler takes a step only after * or a range, as in 5-59/15")
	case lacksDay(fields):
		f.refuse(job, feature, "no year has the day that %q names", job.Cron)
	}
}

// lacksDay reports whether the day of the month is all that keeps a line from firing.
func lacksDay(fields []string) bool {
	day := len(fields) - 3
	if day < 2 || !plainDays().MatchString(fields[day]) {
		return false
	}
	fires := func(fields []string) bool {
		_, err := schedule.ParseTimes(strings.Join(fields, " "), "UTC")
		return err == nil
	}
	return !fires(fields) && fires(slices.Concat(fields[:day], []string{"1"}, fields[day+1:]))
}

// Validate has the scheduler judge every job, which changes nothing. It gives a *Refusal that lists those it rejects.
func (s Scheduler) Validate(ctx context.Context, plan *Plan, c Capabilities) error {
	if !c.Negotiated { // one that cannot tell its capabilities may lack this command too
		return nil
	}
	var found findings
	for _, job := range plan.Jobs {
		var reply struct {
			Valid bool `json:"valid"`
		}
		err := s.call(ctx, &reply, "jobs", "validate", job.addition(c.version()))
		if exit, rejected := errors.AsType[*proc.ExitError](err); rejected {
			found.refuse(job, "job", "the scheduler rejects it: %s", complaint(nil, exit.Stderr))
		} else if err != nil {
			return err
		} else if !reply.Valid {
			found.refuse(job, "job", "the scheduler does not call it valid")
		}
	}
	if len(found.mismatches) > 0 {
		return found.refusal(changeTasks)
	}
	return nil
}
