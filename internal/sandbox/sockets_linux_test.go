package sandbox_test

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/sandbox"
	"github.com/landrail/landrail/internal/sandbox/launcher"
)

// trySockets prints the name of each attempt that works. The host's sockets are in the folder argv[1].
const trySockets = `
use Socket; use Fcntl;
chdir $ARGV[0] or die; $| = 1;
print "started\n"; select(undef, undef, undef, 0.01) until -e "ready";
sub dial { socket(my $s, AF_UNIX, SOCK_STREAM, 0) or return; connect($s, pack_sockaddr_un($_[0])) }
sub post { send($_[0], "x", 0, pack_sockaddr_un("datagrams")) }
print "$_ " for grep { dial($_) } qw(early late);
print "abstract " if dial("\0$ARGV[0]");
symlink("$ARGV[0]/early", "/dev/shm/link"); print "link " if dial("/dev/shm/link");
print "datagram " if socket(D, AF_UNIX, SOCK_DGRAM, 0) && post(*D);
for (SOCK_DGRAM, SOCK_RAW) { print "paired-datagram " if socketpair(A, B, AF_UNIX, $_, 0) && post(*A) }
socketpair(A, B, AF_UNIX, SOCK_STREAM, 0) && syswrite(A, "x") && sysread(B, $x, 1) and print "pair ";
close B; print "reconnected " if connect(A, pack_sockaddr_un("early"));
socket(L, AF_UNIX, SOCK_STREAM, 0) && bind(L, pack_sockaddr_un("/dev/shm/own")) && listen(L, 1) && dial("/dev/shm/own") and print "own ";
mkdir "/dev/shm/below"; print "move" if rename("/dev/shm/link", "/dev/shm/below/link");
`

// onFirstWrite does something once the program has started, and keeps its output.
type onFirstWrite struct {
	strings.Builder
	do func()
}

func (o *onFirstWrite) Write(p []byte) (int, error) {
	if o.Len() == 0 {
		o.do()
	}
	return o.Builder.Write(p)
}

// hostSockets makes a folder with a stream socket and one for datagrams.
func (w *world) hostSockets() string {
	dir, err := os.MkdirTemp(w.dir, "run")
	w.must(err)
	w.listen("unix", filepath.Join(dir, "early"))
	w.listen("unix", "@"+dir)
	datagrams, err := net.ListenPacket("unixgram", filepath.Join(dir, "datagrams"))
	w.must(err)
	w.Cleanup(func() { datagrams.Close() })
	return dir
}

func TestUnixSocketsOfTheHostAreOutOfReach(t *testing.T) {
	conform(t, func(w *world) {
		reached := func(dir string) string {
			out := &onFirstWrite{do: func() {
				w.listen("unix", filepath.Join(dir, "late"))
				w.file(dir, "ready")
			}}
			w.spec.Stdout, w.spec.Stderr = out, out
			w.output("perl", "-e", trySockets, dir)
			return strings.TrimPrefix(out.String(), "started\n")
		}
		want := "pair move"
		if launcher.ScopesSockets() {
			want = "pair own move"
			listed := w.hostSockets()
			w.mount(sandbox.Mount{Source: listed, NoSockets: true})
			w.equal(reached(listed), want)
		}
		w.asTask()
		w.equal(reached(w.hostSockets()), "early late link datagram paired-datagram paired-datagram pair own move")
		w.spec.NoHostSockets = true
		w.equal(reached(w.hostSockets()), want)
	})
}

func TestUnixSocketsAreOutOfReachWithoutLandlock(t *testing.T) {
	conform(t, func(w *world) {
		dir := w.hostSockets()
		w.file(dir, "ready")
		reached := func() string {
			out, err := proc.Output(w.Context(), w.parent([]uint32{unix.SYS_LANDLOCK_CREATE_RULESET}, "perl", "-e", trySockets, dir))
			w.must(err)
			return strings.TrimPrefix(string(out), "started\n")
		}
		w.mount(sandbox.Mount{Source: dir, NoSockets: true})
		w.equal(reached(), "pair own move")
		w.spec.Mounts[len(w.spec.Mounts)-1].NoSockets, w.spec.NoHostSockets = false, true
		w.equal(reached(), "pair move")

		// The rest of the filter still applies.
		call := fmt.Sprintf("%d,%d,%d", unix.SYS_SOCKET, unix.AF_VSOCK, unix.SOCK_STREAM)
		out, err := proc.Output(w.Context(), w.parent([]uint32{unix.SYS_LANDLOCK_CREATE_RULESET}, w.agent, "syscall", call))
		w.must(err)
		w.equal(string(out), fmt.Sprintf("syscall %s: denied (%v)\n", call, unix.EAFNOSUPPORT))
	})
}
