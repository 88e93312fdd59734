package engine

import (
	"context"
	"errors"
	"time"

	"github.com/landrail/landrail/internal/base/suspended"
)

// turnLook is how often a landing that waits for its turn asks whether the holder is suspended.
const turnLook = 3 * time.Second

// awaitTurn takes the lock at path, and calls waiting if that takes more than a moment.
//
// A suspended holder is passed and not continued, since that would land what the person has paused. Those
// who pass it take turns by the next lock. This is safe because turns only save work: a branch moves
// only from the commit that its landing was checked on.
func awaitTurn(ctx context.Context, path string, waiting func()) (*fileLock, error) {
	for limit := 100 * time.Millisecond; ; limit = turnLook {
		limited, cancel := context.WithTimeout(ctx, limit)
		lock, err := pollLock(limited, path)
		cancel()
		switch {
		case !errors.Is(err, context.DeadlineExceeded) || ctx.Err() != nil:
			return lock, err
		case suspended.Holder(path) != 0:
			return awaitTurn(ctx, path+".next", waiting)
		case limit != turnLook:
			waiting()
		}
	}
}
