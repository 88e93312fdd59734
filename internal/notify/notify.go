// Package notify tells a person of something outside landrail, through a
// command or a webhook that their own configuration names.
package notify

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/config"
)

// lineWidth bounds the line that a notify command is given, in columns.
const lineWidth = 200

// desktopEnv is what a command gets beyond the operational variables: the way to the desktop, and to our state.
var desktopEnv = []string{
	"DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR",
	"LANDRAIL_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME",
}

// A Sender runs the user's commands and posts to their webhooks.
type Sender struct {
	// Env has the webhooks' addresses and the proxy. Commands get a part of Host, and start in Dir.
	Env, Host proc.Env
	Dir       string
}

// A Notice is a new item of the inbox.
type Notice struct {
	ID, Kind, Title string
	Assurance       string // of a candidate, or ""
	JSON            []byte // the whole item
}

// Announce gives a notice to the notify command.
func (s Sender) Announce(ctx context.Context, to config.Notify, n Notice) error {
	about := strings.TrimSpace(n.Assurance + " " + n.Kind)
	text := ansi.Truncate(safetext.Line(fmt.Sprintf("%s %s: %s", about, n.ID, n.Title)), lineWidth, "…")
	env := s.commandEnv(to.Env).With("LANDRAIL_ID="+n.ID, "LANDRAIL_KIND="+n.Kind, "LANDRAIL_TEXT="+text)
	err := s.run(ctx, to.Command, env, n.JSON, time.Duration(to.Timeout))
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("it was ended after %s", to.Timeout)
	}
	return err
}

func (s Sender) commandEnv(asked []string) proc.Env {
	return s.Host.Operational(slices.Concat(desktopEnv, asked)...)
}

// run drops the command's output, since that may quote a token.
func (s Sender) run(ctx context.Context, args []string, env proc.Env, line []byte, timeout time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	return proc.Run(
		ctx,
		proc.Command{Args: args, Dir: s.Dir, Env: env, Stdin: bytes.NewReader(append(line, '\n')), Stderr: io.Discard},
	)
}
