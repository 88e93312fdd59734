// Package launcher is the first process of a native Linux sandbox. The parent
// re-executes its own binary in new namespaces, and this package takes over
// from init, so any program that imports it needs no call in main. It builds
// the root that a Plan describes, starts the program without privileges, and
// stays as PID 1, whose exit makes the kernel kill all the rest.
//
// Go initialises packages in the order of their import paths, as far as their
// imports allow. An import here that sorts after "os", such as os/signal or
// path/filepath, would make every launch wait for the heavy libraries.
package launcher

// Argument is the only argument of a process that is to become a launcher.
const Argument = "landrail-sandbox-init"

// Hostname is the machine's name inside.
const Hostname = "landrail"

// SharedMemory is a Memory step's target in every sandbox, and holds SecretsDir.
const (
	SharedMemory = "/dev/shm"
	SecretsDir   = SharedMemory + "/landrail-secrets"
)

// The launcher reads a gob-encoded Plan from its stdin, explains a failure on
// its stderr, and inherits these descriptors.
const (
	// controlFD is a unix socket. Once the sandbox is built, the launcher sends
	// one byte with a listener for each port and then the pseudo-terminal, if
	// any, and last the descriptor that reports removals, if any. From then on its
	// exit status is the program's. A zero from the parent means SIGTERM for all;
	// the end of the stream means death at once.
	controlFD = 3 + iota
	// The program's own streams, unless it gets a pseudo-terminal.
	stdinFD
	stdoutFD
	stderrFD
	// BinaryFD is the launcher's own program, for bwrap to start.
	BinaryFD
)

// Wired is the parent's answer to a Wrapped launcher, which first sends it
// sockets to pass to Wire.
const Wired = 1

// The parent's requests for a TCP socket in the sandbox's network. Each is
// answered with one byte, and with the socket if it could be made.
const (
	MakeIPv4Socket = 4
	MakeIPv6Socket = 6
)

// Exit statuses of a launcher that could not build the sandbox.
const (
	ExitDenied = 124 // the system gives the namespaces no privileges
	ExitFailed = 125
)

// IDs are the one user and the one group that exist inside, and who they are on the host.
type IDs struct{ User, HostUser, Group, HostGroup int }

// A Plan is everything that the launcher does.
type Plan struct {
	Args, Env []string
	Dir       string
	Steps     []Step // shallower targets first
	Ports     []int
	Terminal  *Size // nil for none
	IDs       *IDs  // nil if they are already mapped
	// HostRoot says that the inside user is root on the host, and so owns the
	// kernel's control files even without capabilities.
	HostRoot bool
	// Wrapped says that bwrap has built the root, so there is no Step.
	Wrapped bool
	// HostFiles says that the first Step is the host's own root, and that ids
	// and the machine's name are the host's.
	HostFiles   bool
	HostNetwork bool
	Secrets     map[string][]byte // by name in SecretsDir
	Sockets     Sockets
	// ReportRemovals says that each rmdir waits for the parent.
	ReportRemovals bool
}

// Sockets says which Unix sockets a program can reach by their paths.
type Sockets int

// The limits on sockets.
const (
	VisibleSockets  Sockets = iota // any that it can see
	OwnSockets                     // those made in the sandbox; this needs ScopesSockets
	OnlySocketPairs                // none
)

// StaysRoot reports whether the program keeps root's powers over files and users.
func (p Plan) StaysRoot() bool { return p.HostRoot && p.HostFiles }

// A Size is a terminal's, in characters.
type Size struct{ Rows, Columns uint16 }

// A Step puts one thing at Target, a clean absolute path inside.
type Step struct {
	Kind        Kind
	Target      string
	Source      string   // a host path, unless the Kind says otherwise
	Upper, Work string   // host folders, for an Overlay
	Layers      []string // host folders that an Overlay shows over Source, lowest first
}

// A Kind is what a Step puts in place.
type Kind int

// The kinds of Step.
const (
	ReadOnly  Kind = iota
	Writable       // writes reach Source, so no mount point is ever made in it
	Temporary      // like Writable, but Source is ours and thrown away
	Overlay
	Device
	Memory // an empty tmpfs
	Proc
	Terminals // a new devpts
	Link      // a symlink whose text is Source
	File      // a file whose content is Source
	Cover     // hides Target if it exists: a folder by an empty one, else by the file Source
)
