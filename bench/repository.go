package main

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/landrail/landrail/internal/base/proc"
)

const editedFile = "d0/e0/f0.txt"

// A repository is generated, with 1 KB files, 50 to a folder.
type repository struct {
	lab *lab
	dir string
}

func (l *lab) repository(files int) (*repository, error) {
	dir := filepath.Join(l.dir, fmt.Sprint("files-", files))
	if _, err := os.Stat(dir); err == nil {
		return &repository{lab: l, dir: dir}, nil
	}
	var script bytes.Buffer
	script.WriteString("commit refs/heads/main\ncommitter Bench <bench@localhost> 0 +0000\ndata 0\n")
	for i := range files {
		text := bytes.Repeat(fmt.Appendf(nil, "line of file %06d\n", i), 50)
		fmt.Fprintf(&script, "M 644 inline d%d/e%d/f%d.txt\ndata %d\n%s\n", i/1000, i/50%20, i, len(text), text)
	}
	r := &repository{lab: l, dir: filepath.Join(l.scratch, filepath.Base(dir))}
	err := errors.Join(os.Mkdir(r.dir, 0o700), r.git("init", "--initial-branch=main"),
		proc.Run(l.ctx, proc.Command{Args: []string{"git", "fast-import"}, Dir: r.dir, Env: l.env, Stdin: &script}),
		r.git("reset", "--hard"))
	if err != nil {
		return nil, err
	}
	// Git rereads a file that is as young as the index, which would slow the baseline.
	time.Sleep(time.Second)
	if err := r.git("status"); err != nil {
		return nil, err
	}
	syscall.Sync()
	return &repository{lab: l, dir: dir}, os.Rename(r.dir, dir)
}

func (r *repository) git(args ...string) error {
	return proc.Run(r.lab.ctx, proc.Command{Args: append([]string{"git"}, args...), Dir: r.dir, Env: r.lab.env})
}

// commit moves the branch by a change to one file.
func (r *repository) commit() error {
	return errors.Join(os.WriteFile(filepath.Join(r.dir, "d0/e1/f50.txt"), []byte(rand.Text()), 0o644),
		r.git("-c", "user.name=Bench", "-c", "user.email=bench@localhost", "commit", "--all", "--message=Move"))
}

func (r *repository) status() (time.Duration, error) {
	return timed(func() error { return r.git("status") })
}

func (r *repository) addAndRemove() (time.Duration, error) {
	dir := filepath.Join(r.lab.scratch, "worktree")
	return timed(func() error {
		return errors.Join(r.git("worktree", "add", "--detach", dir), r.git("worktree", "remove", dir))
	})
}
