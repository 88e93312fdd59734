package adapter

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"
	"syscall"

	"github.com/landrail/landrail/internal/agent"
)

// MaxSession bounds a session that is carried from one call to the next, in bytes.
const MaxSession = 32 << 20

// A Session is a CLI's own record of a conversation, which is one file of JSON lines.
// The zero Session stands for a conversation that has not begun.
type Session struct {
	// Name is the file's path below the CLI's home.
	Name  string
	Lines []byte
}

// Begun reports whether there is a conversation to continue. s may be nil.
func (s *Session) Begun() bool { return s != nil && len(s.Lines) > 0 }

// A sessionFormat says where a CLI records its conversations.
type sessionFormat struct {
	// pattern matches their files below the home, and no settings or logins.
	pattern string
	// firstIsMain means that the names sort by age, and that subagents' files follow the main one.
	// Otherwise the main conversation is taken to be the longest.
	firstIsMain bool
	// carried, if set, returns the usage of earlier calls that the CLI will report again.
	carried func(lines []byte) agent.Usage
}

// A resumer is an Adapter whose Prepare honours a Request's Session.
type resumer interface{ sessionFormat() sessionFormat }

func formatOf(cli Adapter) (format sessionFormat) {
	if r, is := cli.(resumer); is {
		return r.sessionFormat()
	}
	return format
}

// KeepsSessions reports whether cli can continue the session of an earlier call.
func KeepsSessions(cli Adapter) bool { return formatOf(cli).pattern != "" }

// Resumable reports whether s has the name and the form of one of cli's sessions.
func Resumable(cli Adapter, s Session) bool {
	matches, _ := path.Match(formatOf(cli).pattern, s.Name)
	if !matches || !fs.ValidPath(s.Name) || !s.Begun() {
		return false
	}
	for line := range bytes.Lines(s.Lines) {
		if !json.Valid(line) {
			return false
		}
	}
	return true
}

// OwnUsage takes out of what cli reported the part that belongs to the earlier calls of s.
func OwnUsage(cli Adapter, s *Session, reported agent.Usage) agent.Usage {
	carried := formatOf(cli).carried
	if carried == nil || !s.Begun() {
		return reported
	}
	earlier, own := carried(s.Lines), reported
	own.Input -= earlier.Input
	own.Cached -= earlier.Cached
	own.Output -= earlier.Output
	if min(own.Input, own.Cached, own.Output) < 0 { // the CLI counted from zero after all
		return reported
	}
	return own
}

// ReadSession returns the session that cli has recorded in home, or the zero Session if there is none. It
// prefers the file named resumed. The agent can write in home, so only a regular file that is reached without
// a link counts. The lines are not redacted.
func ReadSession(cli Adapter, home, resumed string) (Session, error) {
	root, err := os.OpenRoot(home)
	if err != nil {
		return Session{}, err
	}
	defer root.Close()
	name, listed := mainSession(root, formatOf(cli), resumed)
	if listed == nil {
		return Session{}, nil
	}
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return Session{}, err
	}
	defer file.Close()
	if opened, err := file.Stat(); err != nil || !os.SameFile(listed, opened) {
		return Session{}, errors.New("its file was replaced while it was being read")
	}
	data, err := io.ReadAll(io.LimitReader(file, MaxSession+1))
	if err != nil {
		return Session{}, err
	}
	if len(data) > MaxSession {
		return Session{}, fmt.Errorf("it is larger than %d MiB", MaxSession>>20)
	}
	// A CLI that was ended may have written half a line.
	return Session{Name: name, Lines: data[:bytes.LastIndexByte(data, '\n')+1]}, nil
}

// mainSession finds the file of the call's own conversation. Its info is nil if there is none.
func mainSession(root *os.Root, format sessionFormat, resumed string) (found string, foundInfo fs.FileInfo) {
	names, _ := fs.Glob(folders{root: root}, format.pattern)
	for _, name := range names {
		switch info := plainFile(root, name); {
		case info == nil:
		case name == resumed:
			return name, info
		case foundInfo == nil, !format.firstIsMain && info.Size() > foundInfo.Size():
			found, foundInfo = name, info
		}
	}
	return found, foundInfo
}

// plainFile describes name if it is a regular file with no other name and no symlink on its way, or returns nil.
func plainFile(root *os.Root, name string) fs.FileInfo {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if info, err := root.Lstat(dir); err != nil || !info.IsDir() {
			return nil
		}
	}
	info, err := root.Lstat(name)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	if stat, known := info.Sys().(*syscall.Stat_t); known && stat.Nlink > 1 {
		return nil
	}
	return info
}

// uuidPattern matches a UUID in a file's name.
var uuidPattern = strings.ReplaceAll("xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx", "x", "[0-9a-f]")

// id is the UUID that the session's name ends in.
func (s *Session) id() string {
	const length = 36
	stem := strings.TrimSuffix(s.Name, ".jsonl")
	return stem[max(0, len(stem)-length):]
}
