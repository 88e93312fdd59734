package step

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/base/suspended"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/sandbox/egress"
)

const (
	ledgerPoll = 10 * time.Millisecond
	// roundingError is the dollars by which a sum of floats may fall short of the ceiling that it equals.
	roundingError = 1e-9
)

// A raceLedger is one call's access to what the rivals of a race are spending
// now. The journal learns a call's cost only at its end, so the rivals' processes
// share a file. It is an egress.Pool.
type raceLedger struct {
	dir, run string
	alive    *os.File // locked while the call lasts, so that a killed call's reservation lapses

	mu     sync.Mutex
	joined accounts // as the call began
	closed bool
}

// An account is one rival's dollars.
type account struct {
	Share    float64 `json:"share"`
	Spent    float64 `json:"spent"`
	Reserved float64 `json:"reserved,omitempty"`
}

// accounts maps each rival's run id to its account.
type accounts map[string]account

// left is what the race has not spent.
func (all accounts) left() (dollars float64) {
	for _, a := range all {
		dollars += a.Share - a.Spent
	}
	if dollars < roundingError {
		return 0
	}
	return dollars
}

// openLedger brings the ledger in dir up to date with the journal. The caller closes it.
func openLedger(ctx context.Context, dir, run string, rivals func() (run.Rivals, error)) (*raceLedger, error) {
	l := &raceLedger{dir: dir, run: run}
	var err error
	l.alive, err = lockFile(ctx, l.alivePath(run), unix.LOCK_EX, nil)
	if err != nil {
		return nil, err
	}
	err = l.change(func(all accounts) error {
		recorded, err := rivals()
		for _, rival := range recorded {
			a := all[rival.Run]
			a.Share, a.Spent = rival.Terms.Budget.MaxCostUSD, max(a.Spent, rival.Spend.CostUSD)
			if rival.Run == run {
				a.Reserved = 0
			}
			all[rival.Run] = a
		}
		l.joined = maps.Clone(all)
		return err
	})
	if err != nil {
		return nil, errors.Join(err, l.alive.Close())
	}
	return l, nil
}

// Reserve implements egress.Pool.
func (l *raceLedger) Reserve(spent, reserved, more float64) (granted bool, err error) {
	err = l.change(func(all accounts) error {
		l.record(all, spent, reserved)
		left := all.left()
		if left == 0 {
			return egress.ErrCeiling
		}
		for run, a := range all {
			if a.Reserved > 0 && (run == l.run || l.isAlive(run)) {
				left -= a.Reserved
			}
		}
		granted = left >= roundingError
		if granted {
			l.record(all, spent, reserved+more)
		}
		return nil
	})
	return granted, err
}

// Update implements egress.Pool. If it fails, the earlier and larger reservation stands.
func (l *raceLedger) Update(spent, reserved float64) {
	_ = l.change(func(all accounts) error {
		l.record(all, spent, reserved)
		return nil
	})
}

// close records what the whole call cost.
func (l *raceLedger) close(cost float64) error {
	err := l.change(func(all accounts) error {
		l.record(all, cost, 0)
		l.closed = true
		return nil
	})
	return errors.Join(err, l.alive.Close())
}

func (l *raceLedger) record(all accounts, spent, reserved float64) {
	own := all[l.run]
	own.Spent, own.Reserved = max(own.Spent, l.joined[l.run].Spent+spent), reserved
	all[l.run] = own
}

// change edits the accounts while no other rival can.
func (l *raceLedger) change(edit func(accounts) error) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return fs.ErrClosed
	}
	lock, err := lockFile(context.Background(), filepath.Join(l.dir, "spend.lock"), unix.LOCK_EX, nil)
	if err != nil {
		return err
	}
	defer lock.Close()
	path, all := filepath.Join(l.dir, "spend.json"), accounts{}
	data, err := privatefs.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if json.Unmarshal(data, &all) != nil || all == nil { // missing or damaged; the journal has the finished calls
		all = accounts{}
		maps.Copy(all, l.joined)
	}
	before := maps.Clone(all)
	if err := edit(all); err != nil || maps.Equal(all, before) {
		return err
	}
	if data, err = json.Marshal(all); err != nil {
		return err
	}
	return privatefs.WriteFile(path, data)
}

func (l *raceLedger) alivePath(run string) string { return filepath.Join(l.dir, "spend-"+run+".lock") }

// isAlive reports whether that rival's call still lasts, or may.
func (l *raceLedger) isAlive(run string) bool {
	file, err := privatefs.Open(l.alivePath(run), os.O_RDONLY)
	if err != nil {
		return true
	}
	defer file.Close()
	return unix.Flock(int(file.Fd()), unix.LOCK_SH|unix.LOCK_NB) != nil
}

// lockFile waits for a lock, which closing the file gives up. If it must wait, it first calls
// waiting, unless that is nil.
func lockFile(ctx context.Context, path string, how int, waiting func()) (*os.File, error) {
	file, err := privatefs.Open(path, os.O_RDONLY)
	if err != nil {
		return nil, err
	}
	defer suspended.Relieve(path)()
	for ctx.Err() == nil {
		err := unix.Flock(int(file.Fd()), how|unix.LOCK_NB)
		if err == nil {
			return file, nil
		}
		if !errors.Is(err, unix.EWOULDBLOCK) && !errors.Is(err, unix.EINTR) {
			return nil, errors.Join(err, file.Close())
		}
		if waiting != nil {
			waiting()
			waiting = nil
		}
		time.Sleep(ledgerPoll)
	}
	return nil, errors.Join(ctx.Err(), file.Close())
}
