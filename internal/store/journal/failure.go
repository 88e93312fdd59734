package journal

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"syscall"

	"al.essio.dev/pkg/shellescape"
	"golang.org/x/sys/unix"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/suspended"
)

// explain gives a code to a failure that is the disk's or the file's doing, in
// place of SQLite's own words, which name neither. Any other is only wrapped.
func explain(verb, path string, err error) error {
	if err == nil {
		return nil
	}
	var code int
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		code = failure.Code()
	}
	const primary = 0xff // the bits above it refine the code
	switch dir := filepath.Dir(path); {
	case code == sqlite3.SQLITE_FULL, code == sqlite3.SQLITE_IOERR_SHMSIZE:
		return fault.New(fault.DiskFull,
			"cannot %s the journal: the disk that holds %s is full; free some space, and try again", verb, dir).
			Then("df -h %s", shellescape.Quote(dir))
	case code&primary == sqlite3.SQLITE_BUSY, code == sqlite3.SQLITE_PROTOCOL:
		if pid := suspended.Holder(lockedFiles(path)...); pid != 0 {
			return suspended.Refusal(pid, "the journal")
		}
		return fault.New(
			fault.RunBusy,
			"cannot %s the journal, since another process keeps it locked; if you suspended a landrail, continue it",
			verb,
		).
			Then("lsof %s", shellescape.Quote(path))
	case code&primary == sqlite3.SQLITE_CORRUPT, code == sqlite3.SQLITE_NOTADB:
		return damaged(path, "is cut short or damaged")
	case code&primary == sqlite3.SQLITE_CANTOPEN, code&primary == sqlite3.SQLITE_READONLY:
		for _, name := range []string{dir, path, path + "-wal", path + "-shm"} {
			if why := unix.Access(name, unix.W_OK); errors.Is(why, syscall.EROFS) || errors.Is(why, fs.ErrPermission) {
				return fault.New(fault.NotWritable,
					"cannot %s the journal, since %s cannot be written: %w", verb, name, why).
					Then("make it writable, or: export LANDRAIL_HOME=<a folder of your own>")
			}
		}
	}
	return fmt.Errorf("%s the journal: %w", verb, err)
}

// damaged does not suggest moving the file away: a new journal beside the old
// runs would use their numbers again, and overwrite their logs and evidence.
func damaged(path, how string) error {
	return fault.New(fault.AuditBroken, "%s %s", path, how).
		Then("restore journal.db and %s from one backup, or start afresh: export LANDRAIL_HOME=<a new folder>",
			checkpointFile)
}
