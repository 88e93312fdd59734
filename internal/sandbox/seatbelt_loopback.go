package sandbox

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/landrail/landrail/internal/base/netaddr"
	"github.com/landrail/landrail/internal/base/proc"
)

// Under Seatbelt, landrail serves sandboxes on these ports. Each profile closes all but its own,
// which also covers the sandboxes that start later. No system picks a free port from this range.
const (
	firstOwnPort = 24816
	ownPorts     = 128
)

// Listen opens a port on the host's loopback, for a Port of one of b's sandboxes.
func Listen(b Backend) (net.Listener, error) {
	if u, is := plain(b).(unmounted); !is || u.confine == nil {
		return net.Listen("tcp", "127.0.0.1:0")
	}
	for _, offset := range rand.Perm(ownPorts) {
		listener, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(firstOwnPort+offset))
		if !errors.Is(err, syscall.EADDRINUSE) {
			return listener, err
		}
	}
	return nil, unavailable("every port from %d to %d is in use", firstOwnPort, firstOwnPort+ownPorts-1).
		Then("wait for another run to end, and try again")
}

// loopbackRules lets a program reach its Ports and servers of its own. Seatbelt cannot tell whose
// a port is, so it closes those in use. If they cannot be listed, it opens only the Ports.
func loopbackRules(ctx context.Context, spec Spec) string {
	var granted []int
	for _, port := range spec.Ports {
		if port.Listener != nil {
			port.Number = port.Listener.Addr().(*net.TCPAddr).Port
		}
		granted = append(granted, port.Number)
	}
	var rules string
	if !spec.NoHostSockets { // a contract that limits a task's network has no exceptions
		if taken, known := listeningPorts(ctx, portListers); known {
			rules = ownServerRules(taken, granted)
		}
	}
	return rules + portRule("allow network-outbound", `(remote tcp "localhost:%d")`, granted)
}

func ownServerRules(taken, granted []int) string {
	for offset := range ownPorts {
		taken = append(taken, firstOwnPort+offset)
	}
	for offset := range netaddr.PagePorts {
		taken = append(taken, netaddr.FirstPagePort+offset)
	}
	taken = slices.Compact(slices.Sorted(slices.Values(append(taken, granted...))))
	closed := slices.DeleteFunc(slices.Clone(taken), func(port int) bool { return slices.Contains(granted, port) })
	// Seatbelt's localhost takes in 0.0.0.0 but not Java's ::ffff:127.0.0.1, so it is no use for binding.
	return "(allow network-bind network-inbound (local tcp \"*:*\"))\n" +
		"(allow network-outbound (remote tcp \"localhost:*\"))\n" +
		// Binding one address of a port would take the connections of a server that has them all.
		portRule("deny network-bind network-inbound", `(local tcp "*:%d")`, taken) +
		portRule("deny network-outbound", `(remote tcp "localhost:%d")`, closed)
}

// portRule is empty for no ports, since a rule with no filter applies to everything.
func portRule(action, filter string, ports []int) string {
	if len(ports) == 0 {
		return ""
	}
	var rule strings.Builder
	for _, port := range ports {
		fmt.Fprintf(&rule, "\n  "+filter, port)
	}
	return "(" + action + rule.String() + ")\n"
}

// A portLister is a program that prints the TCP ports on which something listens.
type portLister struct {
	args []string
	// address picks the local address from the words of a line, or returns "".
	address func(words []string) string
	// unseen are the ports to close because the program could miss them.
	unseen []int
}

// portListers are tried in order. From macOS 27, netstat shows an ordinary user nothing. lsof shows
// only that user's processes, so it misses the system's services for sharing and remote login.
var portListers = []portLister{
	{args: []string{"/usr/sbin/netstat", "-an", "-p", "tcp"}, address: netstatAddress},
	{
		args:    []string{"/usr/sbin/lsof", "-nPw", "-iTCP", "-sTCP:LISTEN", "-Fn"},
		address: lsofAddress,
		unseen:  []int{22, 53, 80, 88, 443, 445, 548, 631, 3031, 3283, 5900},
	},
}

func netstatAddress(words []string) string {
	if len(words) < 6 || words[5] != "LISTEN" {
		return ""
	}
	return words[3]
}

func lsofAddress(words []string) string {
	if len(words) != 1 || words[0][0] != 'n' {
		return ""
	}
	return words[0]
}

// listeningPorts believes a list only if it has a port that was opened to test it.
func listeningPorts(ctx context.Context, listers []portLister) (ports []int, known bool) {
	control, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, false
	}
	defer control.Close()
	isControl := func(port int) bool { return port == control.Addr().(*net.TCPAddr).Port }
	for _, lister := range listers {
		output, err := proc.Output(ctx, proc.Command{Args: lister.args})
		ports := lister.parse(string(output))
		if err == nil && slices.ContainsFunc(ports, isControl) {
			return append(slices.DeleteFunc(ports, isControl), lister.unseen...), true
		}
	}
	return nil, false
}

func (l portLister) parse(output string) (ports []int) {
	for line := range strings.Lines(output) {
		address := l.address(strings.Fields(line))
		port, err := strconv.ParseUint(address[strings.LastIndexAny(address, ".:")+1:], 10, 16)
		if err == nil && port > 0 {
			ports = append(ports, int(port))
		}
	}
	return ports
}
