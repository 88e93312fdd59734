package suspended

import (
	"context"
	"time"

	"github.com/gofrs/flock"
)

// Lock takes an exclusive lock that is held only briefly, as Await does. It tries at each poll.
func Lock(ctx context.Context, lock *flock.Flock, poll time.Duration) error {
	return Await(ctx, lock.Path(), func(ctx context.Context) error {
		_, err := lock.TryLockContext(ctx, poll)
		return err
	})
}
