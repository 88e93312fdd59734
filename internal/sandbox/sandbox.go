// Package sandbox runs a program confined by the operating system. The program
// sees system folders and the listed mounts, has only its own loopback for a
// network, and none of its processes outlives it or us.
//
// It does not defend against a kernel flaw. It limits memory and processes, but not
// processor time or disk space.
package sandbox

import (
	"context"
	"io"
	"io/fs"
	"net"

	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/sandbox/launcher"
)

// A Backend is one way to confine a program.
type Backend interface {
	// Name is what reports call it.
	Name() string
	// Run returns the program's exit status once every process in the sandbox
	// is dead. Status 127 means not found, 126 not executable, and 128 plus N
	// death by signal N. When ctx ends first, the processes get SIGTERM, then
	// SIGKILL a second later, and the error is ctx's. A sandbox that cannot be
	// built is a fault.SandboxUnavailable, and the program never starts. One that
	// passes its Limits is killed, and is a fault.ResourceLimit.
	Run(ctx context.Context, spec Spec) (int, error)
}

// A Spec says what to run and all that it may touch beyond the system folders.
type Spec struct {
	Args []string // Args[0] is looked up inside, in Env's PATH
	Dir  string   // the working folder, inside
	// Env is the whole environment. The folder that its HOME names, and /tmp,
	// are empty, writable and thrown away afterwards.
	Env proc.Env
	// Mounts may come in any order; a deeper target covers a shallower one.
	Mounts []Mount
	// Hide lists paths that must not show through a mount. Each is covered by
	// an empty file or folder if it is visible; a deeper mount still shows.
	Hide []string
	// Scratch is a private host folder for the writes that are thrown away.
	// Run works in a fresh subfolder and removes it.
	Scratch string
	Ports   []Port
	Limits  Limits

	// HostFiles gives the user's own view of the files, HOME and /tmp included,
	// in place of the system folders. Mounts still apply, and so does Hide, whose
	// missing paths are first made as folders. Root stays root over files; for
	// anyone else, other users' files show as nobody's.
	HostFiles bool
	// HostNetwork gives the host's network in place of a loopback of its own.
	// It takes no Ports.
	HostNetwork bool
	// NoHostSockets keeps the program from every Unix socket of the host's that it can see. On a
	// kernel that cannot tell them from the program's own, it gets only socket pairs.
	NoHostSockets bool
	// Secrets are files in SecretsDir, by name. They are only ever in memory,
	// so no crash leaves one behind. An Unmounted back end refuses them.
	Secrets map[string][]byte

	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Terminal gives the program a new pseudo-terminal, joined to Stdin and
	// Stdout, which must be our own terminal. It never gets that one itself.
	Terminal bool

	// Watch, if set, runs in its own goroutine beside the program, and must return soon after ctx ends,
	// which is when the sandbox is gone. It is not for a sandbox on the host's network.
	Watch func(ctx context.Context, servers Servers)
	// Meter, if set, can measure the sandbox's processor time while it runs.
	Meter *Meter
	// Inspect, if set, is called once every process is dead, if Dir is the target of a Throwaway
	// mount. It gets a host folder that holds the files written there, and perhaps all the others.
	Inspect func(dir string)
}

// SecretsDir is the folder, inside, that holds a Spec's Secrets.
const SecretsDir = launcher.SecretsDir

// A Mount shows a host file or folder inside the sandbox.
type Mount struct {
	Source string
	Target string // "" means the same path as Source
	Access Access
	Upper  string // for Layered: the host folder that keeps the writes
	// Layers are the Uppers of earlier mounts of Source, oldest first. They
	// show over it and never change. Only Throwaway and Layered take them.
	Layers []string
	// Copy asks for a private copy in place of an overlay, which cannot rename a folder
	// of its Source. Only a Throwaway mount with no Layers takes it.
	Copy bool
	// NoSockets is for a folder in which the host may keep Unix sockets, since read-only does not
	// stop a connection. An older kernel only hides those that are bound at the start.
	NoSockets bool
	// Needs, if set, lists the paths below Source that the working folder's files call for.
	// An Unmounted back end copies only those.
	Needs func(workspace fs.FS) []string `json:"-"`
}

// Access is what a sandboxed program can do to a mount.
type Access int

const (
	// ReadOnly refuses writes.
	ReadOnly Access = iota
	// Writable lets writes reach Source.
	Writable
	// Throwaway accepts writes to a folder and discards them afterwards.
	Throwaway
	// Layered keeps writes to a folder in Upper, for the next mount with the
	// same Upper. Source never changes. Inside a Writable mount, a program may
	// remove the folder itself, and Upper is then emptied.
	Layered
)

// A Port is a TCP listener on the sandbox's loopback that we serve from
// outside. It is the only way out, and has no port on the host.
type Port struct {
	Number int
	// Serve runs in its own goroutine and must return soon after ctx ends,
	// which is when the sandbox is gone.
	Serve func(ctx context.Context, listener net.Listener)

	// An Unmounted back end has only the host's loopback. It serves Listener,
	// and needs none if the port is Direct: it leads to that same port there.
	Listener net.Listener
	Direct   bool
}
