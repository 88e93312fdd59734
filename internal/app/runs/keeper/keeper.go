// Package keeper carries queued runs from the commands that queue them to the one process that waits for them all.
// They travel over a Unix socket in a private folder, so a run's environment is never written to disk.
//
// Any number of keepers may exist at once, since each run is with exactly one of them. A race between two commands
// can therefore cost a process, but never a run.
package keeper

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/landrail/landrail/internal/base/proc"
)

// A Run is what it takes to start a queued run's own process later.
type Run struct {
	ID  string
	Dir string
	Env proc.Env
	// Lock is the run's locked file. Closing it leaves the lock with whoever else has the file.
	Lock *os.File
}

// A hand-over has four messages: the keeper's greeting, the run, the keeper's receipt and the command's consent.
// The keeper has the run only once it reads the consent, so a command that gives up earlier may give it to another.
// Both ends are the same build, which the socket's name ensures.
const (
	lengthSize = 4
	// maxMessage is more than a system passes to a new program.
	maxMessage = 16 << 20
)

// signal sends a greeting, a receipt or a consent.
func signal(conn net.Conn) error {
	_, err := conn.Write([]byte{1})
	return err
}

// await reads what signal sends.
func await(conn net.Conn) error {
	_, err := io.ReadFull(conn, make([]byte, 1))
	return err
}

// send writes a run. Its fields need not be UTF-8, but none can hold a NUL.
func send(conn *net.UnixConn, run Run) error {
	body := strings.Join(append([]string{run.ID, run.Dir}, run.Env...), "\x00")
	length := binary.BigEndian.AppendUint32(nil, uint32(len(body)))
	if _, _, err := conn.WriteMsgUnix(length, unix.UnixRights(int(run.Lock.Fd())), nil); err != nil {
		return err
	}
	_, err := io.WriteString(conn, body)
	return err
}

// receive reads what send wrote. The caller closes the run's lock, if it has one, even after an error.
func receive(conn *net.UnixConn) (run Run, err error) {
	length, control := make([]byte, lengthSize), make([]byte, unix.CmsgSpace(4))
	n, controlSize, _, _, err := conn.ReadMsgUnix(length, control)
	if err != nil {
		return run, err
	}
	if run.Lock = onlyFile(control[:controlSize]); run.Lock == nil || n != lengthSize {
		return run, errors.New("the message does not begin with a length and a lock")
	}
	size := binary.BigEndian.Uint32(length)
	if size > maxMessage {
		return run, fmt.Errorf("a message of %d bytes is too long", size)
	}
	body := make([]byte, size)
	if _, err := io.ReadFull(conn, body); err != nil {
		return run, err
	}
	fields := strings.Split(string(body), "\x00")
	if len(fields) < 2 {
		return run, errors.New("the message names no folder")
	}
	run.ID, run.Dir, run.Env = fields[0], fields[1], fields[2:]
	return run, nil
}

// onlyFile returns the file that came with a message, or nil unless exactly one did.
func onlyFile(control []byte) *os.File {
	messages, err := unix.ParseSocketControlMessage(control)
	if err != nil || len(messages) != 1 {
		return nil
	}
	fds, _ := unix.ParseUnixRights(&messages[0]) // another kind of message has none
	if len(fds) == 1 {
		return os.NewFile(uintptr(fds[0]), "lock")
	}
	for _, fd := range fds {
		unix.Close(fd)
	}
	return nil
}
