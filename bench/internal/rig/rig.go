// Package rig runs landrail on a real checkout for the benchmarks, with scripted agents and only a loopback.
package rig

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/base/proc"
)

// A Rig runs commands in one checkout.
type Rig struct {
	Program  string // landrail's absolute path
	Checkout string
	// StandIn, if set, is a copy of the checkout that landrail sees at the checkout's path.
	StandIn string
	Scratch string // holds the logs, the state folder and the agents
	Env     proc.Env
	Limit   time.Duration // for one command
}

// Landrail runs one command with --json, logs what it prints, and decodes that into answer.
func (r Rig) Landrail(ctx context.Context, answer any, args ...string) error {
	log, err := os.OpenFile(filepath.Join(r.Scratch, "landrail.log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	env, prepare := r.Env.With("LANDRAIL_HOME="+filepath.Join(r.Scratch, "state")), ""
	if r.StandIn != "" {
		env, prepare = env.With("BENCH_STAND_IN="+r.StandIn), `mount --bind "$BENCH_STAND_IN" "$checkout"`
	}
	var out bytes.Buffer
	_, err = r.Offline(ctx, prepare, proc.Command{
		Args:   slices.Concat([]string{r.Program}, args, []string{"--json"}),
		Env:    env,
		Stdout: &out,
		Stderr: log,
	})
	fmt.Fprintf(log, "$ landrail %s\n%s\n", strings.Join(args, " "), out.Bytes())
	if err == nil {
		err = json.Unmarshal(out.Bytes(), answer)
	}
	if err != nil {
		return fmt.Errorf("landrail %s: %w", args[0], err)
	}
	return nil
}

// Offline runs a command in the checkout, in namespaces that have only a loopback and mounts of their own.
// The shell script prepare runs there first, with the right to mount. It can use $scratch and $checkout.
// Offline reports whether the command exited with 0. A failure to get as far as the command is an error.
func (r Rig) Offline(ctx context.Context, prepare string, c proc.Command) (succeeded bool, err error) {
	started := filepath.Join(r.Scratch, "started")
	if err := os.RemoveAll(started); err != nil {
		return false, err
	}
	unshare := []string{"unshare", "--net", "--mount"}
	if os.Getuid() != 0 {
		// The command gets the user's own identity back, since tests behave differently as root.
		unshare = append(unshare, "--map-root-user")
		user, group := fmt.Sprint("--map-user=", os.Getuid()), fmt.Sprint("--map-group=", os.Getgid())
		c.Args = append([]string{"unshare", user, group}, c.Args...)
	}
	script := `set -e; scratch=$1 checkout=$2; shift 2
(PATH=$PATH:/usr/sbin:/sbin; ip link set lo up; ` + prepare + `)
cd "$checkout"; : >"$scratch/started"; exec "$@"`
	c.Args = slices.Concat(unshare, []string{"/bin/sh", "-c", script, "sh", r.Scratch, r.Checkout}, c.Args)
	limited, cancel := context.WithTimeout(ctx, r.Limit)
	defer cancel()
	err = proc.Run(limited, c)
	if errors.Is(err, context.DeadlineExceeded) {
		return false, fmt.Errorf("it took more than %v", r.Limit)
	}
	if _, missing := os.Stat(started); proc.ExitCode(err) > 0 && missing == nil {
		return false, nil
	}
	return err == nil, err
}
