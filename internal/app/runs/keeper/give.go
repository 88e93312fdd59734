package keeper

import (
	"context"
	"errors"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/landrail/landrail/internal/base/privatefs"
)

const (
	// attempts allows for a keeper that was just leaving, and for one that does not answer.
	attempts = 4
	lockPoll = 5 * time.Millisecond
	// maxAddress is the longest path that a socket's address holds on both Linux and macOS.
	maxAddress = 103
)

// A Door is where a command reaches a keeper.
type Door struct {
	// Socket is a path in a folder that holds nothing but keepers' sockets and their lock.
	Socket string
	// Start starts a keeper, which must inherit the listening socket and pass it to Open.
	Start func(listener *os.File) error
	// Patience is how long a keeper may take to answer before another takes its place.
	Patience time.Duration
}

// Give hands a run to the keeper, and starts one if need be. After an error, no keeper has the run or ever will.
func (d Door) Give(ctx context.Context, run Run) error {
	if err := privatefs.Dir(filepath.Dir(d.Socket)); err != nil {
		return err
	}
	address, forget, err := shortAddress(d.Socket)
	if err != nil {
		return err
	}
	defer forget()
	var silent fs.FileInfo
	for range attempts {
		var conn *net.UnixConn
		var socket fs.FileInfo
		if conn, socket, err = d.connect(ctx, address, silent); err != nil {
			return err
		}
		if err = d.offer(conn, run); err == nil {
			return nil
		}
		if errors.Is(err, os.ErrDeadlineExceeded) {
			silent = socket
		}
	}
	return err
}

func (d Door) offer(conn *net.UnixConn, run Run) error {
	defer conn.Close()
	if err := conn.SetDeadline(time.Now().Add(d.Patience)); err != nil {
		return err
	}
	// Without a greeting, the lock could lie unread in the socket of a suspended keeper, and outlive its run.
	if err := await(conn); err != nil {
		return err
	}
	if err := send(conn, run); err != nil {
		return err
	}
	if err := await(conn); err != nil {
		return err
	}
	return signal(conn)
}

// connect reaches a keeper other than the silent one, and says which socket it listens on.
func (d Door) connect(
	ctx context.Context,
	address *net.UnixAddr,
	silent fs.FileInfo,
) (*net.UnixConn, fs.FileInfo, error) {
	dial := func() (*net.UnixConn, fs.FileInfo, error) {
		socket, err := os.Lstat(d.Socket)
		if err != nil {
			return nil, nil, err
		}
		if silent != nil && os.SameFile(socket, silent) {
			return nil, nil, os.ErrDeadlineExceeded
		}
		conn, err := net.DialUnix("unix", nil, address)
		return conn, socket, err
	}
	if conn, socket, err := dial(); err == nil {
		return conn, socket, nil
	}
	// The lock only saves processes, so a command that was suspended with it is not waited for.
	lock := flock.New(filepath.Join(filepath.Dir(d.Socket), "lock"))
	defer lock.Close()
	limited, cancel := context.WithTimeout(ctx, d.Patience)
	defer cancel()
	_, _ = lock.TryLockContext(limited, lockPoll)
	if conn, socket, err := dial(); err == nil {
		return conn, socket, nil
	}
	silent = nil
	_ = os.Remove(d.Socket) // usually absent; if it stays, listening fails
	listener, err := net.ListenUnix("unix", address)
	if err != nil {
		return nil, nil, err
	}
	listener.SetUnlinkOnClose(false)
	defer listener.Close()
	file, err := listener.File()
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	conn, socket, err := dial() // first, so that the new keeper finds someone waiting
	if err != nil {
		return nil, nil, err
	}
	if err := d.Start(file); err != nil {
		return nil, nil, errors.Join(err, conn.Close())
	}
	return conn, socket, nil
}

// shortAddress names a socket in few enough bytes, if need be through a link that lasts until forget is called.
func shortAddress(socket string) (address *net.UnixAddr, forget func(), err error) {
	if len(socket) <= maxAddress {
		return &net.UnixAddr{Net: "unix", Name: socket}, func() {}, nil
	}
	dir, err := os.MkdirTemp("/tmp", "landrail-") // TMPDIR may be long too
	if err != nil {
		return nil, nil, err
	}
	link := filepath.Join(dir, "queue")
	if err := os.Symlink(filepath.Dir(socket), link); err != nil {
		return nil, nil, errors.Join(err, os.Remove(dir))
	}
	forget = func() { _ = os.RemoveAll(dir) } // it holds only the link
	return &net.UnixAddr{Net: "unix", Name: filepath.Join(link, filepath.Base(socket))}, forget, nil
}
