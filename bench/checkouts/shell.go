package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/base/proc"
)

// overlay covers the checkout with a layer that takes all writes, and changes the source file in it. The tests
// need the checkout's own path, to which editable installs point, and must leave no build of a broken file behind.
const overlay = `cd "$scratch/overlay"; mkdir lower upper work; mount --rbind "$checkout" lower
mount -t overlay overlay -o lowerdir=lower,upperdir=upper,workdir=work,userxattr "$checkout"
cat source >"$checkout/$BENCH_FILE"`

// tryInShell reports whether the owner's test command passes. A description whose harmless change fails that
// command, or whose broken change passes it, is an error.
func (t *trial) tryInShell(ctx context.Context) (passes bool, err error) {
	if passes, err = t.test(ctx, "harmless", t.with(t.Harmless)); err != nil {
		return false, err
	}
	if !passes {
		if passes, err = t.test(ctx, "original", t.source); passes {
			err = errors.New("the harmless change fails the owner's tests")
		}
		return passes, err
	}
	if passes, err = t.test(ctx, "broken", t.with(t.Broken)); passes {
		err = errors.New("the broken change passes the owner's tests")
	}
	return true, err
}

// test runs the owner's test command with the given content in the source file, and logs its output under name.
func (t *trial) test(ctx context.Context, name, source string) (passes bool, err error) {
	layers := filepath.Join(t.scratch, "overlay")
	if err := os.Mkdir(layers, 0o700); err != nil {
		return false, err
	}
	defer func() { err = errors.Join(err, privatefs.RemoveAll(layers)) }()
	if err := os.WriteFile(filepath.Join(layers, "source"), []byte(source), 0o600); err != nil {
		return false, err
	}
	log, err := os.Create(filepath.Join(t.scratch, "shell-"+name+".log"))
	if err != nil {
		return false, err
	}
	defer log.Close()
	args := []string{"/bin/sh", "-c", "exec 2>&1\n" + t.Test}
	if os.Getuid() == 0 {
		// Some tests expect a file's permissions to be enforced, as they are for an ordinary owner.
		args = append([]string{"setpriv", "--bounding-set=-dac_override,-dac_read_search"}, args...)
	}
	passes, err = t.rig().
		Offline(ctx, overlay, proc.Command{Args: args, Env: t.env.With("BENCH_FILE=" + t.File), Stdout: log})
	if err != nil {
		return false, fmt.Errorf("the owner's tests on the %s source: %w", name, err)
	}
	return passes, nil
}
