package keeper

import (
	"errors"
	"io/fs"
	"net"
	"os"
	"sync"
	"time"
)

// acceptRetry is the pause after a connection could not be accepted, as when no file can be opened.
const acceptRetry = 100 * time.Millisecond

// A Desk is the keeper's end of the socket. It is safe for concurrent use.
type Desk struct {
	listener *net.UnixListener
	path     string
	socket   fs.FileInfo
	changed  chan struct{}

	mu      sync.Mutex
	arrived []Run
	talking int  // the hand-overs that have begun and not ended
	visited bool // one has ended
	closed  bool
}

// Open receives runs on an inherited socket, which was made at path.
func Open(inherited *os.File, path string) (*Desk, error) {
	listener, err := net.FileListener(inherited)
	if err != nil {
		return nil, err
	}
	local, ok := listener.(*net.UnixListener)
	if !ok {
		return nil, errors.Join(errors.New("it is not a Unix socket"), listener.Close())
	}
	d := &Desk{listener: local, path: path, changed: make(chan struct{}, 1)}
	d.socket, _ = os.Lstat(path) // if it is gone, there is nothing to remove later
	go d.accept()
	return d, nil
}

// Changed yields after a hand-over has ended, with or without a run.
func (d *Desk) Changed() <-chan struct{} { return d.changed }

// Take returns the runs that have arrived since the last call. The caller closes their locks.
func (d *Desk) Take() []Run {
	d.mu.Lock()
	defer d.mu.Unlock()
	runs := d.arrived
	d.arrived = nil
	return runs
}

// CloseIfIdle stops receiving, unless a run is on its way or has not been taken. It reports whether it did.
// A command that has not been greeted by then starts another keeper.
func (d *Desk) CloseIfIdle() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.visited || d.talking > 0 || len(d.arrived) > 0 {
		return false
	}
	d.closed = true
	if now, err := os.Lstat(d.path); err == nil && d.socket != nil && os.SameFile(now, d.socket) {
		_ = os.Remove(d.path) // the next keeper replaces one that is left
	}
	d.listener.Close()
	return true
}

func (d *Desk) accept() {
	for {
		conn, err := d.listener.AcceptUnix()
		switch {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil:
			time.Sleep(acceptRetry)
		default:
			go d.serve(conn)
		}
	}
}

// serve has no time limit, since a command that has the receipt must be able to rely on its consent.
func (d *Desk) serve(conn *net.UnixConn) {
	defer conn.Close()
	if !d.begin() {
		return
	}
	run, err := converse(conn)
	d.mu.Lock()
	defer d.mu.Unlock()
	d.talking, d.visited = d.talking-1, true
	if err == nil {
		d.arrived = append(d.arrived, run)
	} else if run.Lock != nil {
		run.Lock.Close()
	}
	select {
	case d.changed <- struct{}{}:
	default:
	}
}

func (d *Desk) begin() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.closed {
		d.talking++
	}
	return !d.closed
}

func converse(conn *net.UnixConn) (Run, error) {
	if err := signal(conn); err != nil {
		return Run{}, err
	}
	run, err := receive(conn)
	if err != nil {
		return run, err
	}
	if err := signal(conn); err != nil {
		return run, err
	}
	return run, await(conn)
}
