package sandbox

import (
	"bufio"
	"context"
	"encoding/binary"
	"encoding/hex"
	"io"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/base/proc"
)

// Servers are the TCP servers that a running sandbox's programs have started.
type Servers interface {
	Loopback
	// Listening returns the addresses that they listen on now. The spec's own Ports are not among them.
	Listening(ctx context.Context) ([]netip.AddrPort, error)
}

// A listeningSocket is a row of one of Linux's tables of TCP sockets.
type listeningSocket struct {
	address netip.AddrPort
	inode   string
}

// readListening reads /proc/net/tcp or tcp6. The kernel lists the listening sockets first, and
// walks every connection of the machine for the rest, so it stops at the first other row.
func readListening(table io.Reader) (sockets []listeningSocket) {
	const local, state, inode, listening = 1, 3, 9, "0A"
	for rows := bufio.NewScanner(table); rows.Scan(); {
		fields := strings.Fields(rows.Text())
		if len(fields) <= inode || fields[0] == "sl" {
			continue
		}
		if fields[state] != listening {
			break
		}
		if address, ok := parseTableAddress(fields[local]); ok {
			sockets = append(sockets, listeningSocket{address: address, inode: fields[inode]})
		}
	}
	return sockets
}

// parseTableAddress reads text such as 0100007F:1F90, whose address is in words of the machine's byte order.
func parseTableAddress(text string) (netip.AddrPort, bool) {
	host, number, _ := strings.Cut(text, ":")
	raw, hostErr := hex.DecodeString(host)
	port, portErr := strconv.ParseUint(number, 16, 16)
	if hostErr != nil || portErr != nil || len(raw) != net.IPv4len && len(raw) != net.IPv6len {
		return netip.AddrPort{}, false
	}
	for word := range slices.Chunk(raw, 4) {
		binary.NativeEndian.PutUint32(word, binary.BigEndian.Uint32(word))
	}
	address, _ := netip.AddrFromSlice(raw)
	return netip.AddrPortFrom(address.Unmap(), uint16(port)), true
}

// hostServers are those of an Unmounted back end, whose programs listen on the host's own network.
type hostServers struct{ keeper int }

func (hostServers) DialLoopback(to netip.AddrPort) (net.Conn, error) {
	const timeout = 5 * time.Second
	return net.DialTimeout("tcp", to.String(), timeout)
}

// Listening goes by the sockets that the keeper's descendants hold, so no other program's server is among them.
func (h hostServers) Listening(ctx context.Context) ([]netip.AddrPort, error) {
	all, err := listProcesses()
	if err != nil {
		return nil, err
	}
	children := map[int][]int{}
	for _, p := range all {
		children[p.parent] = append(children[p.parent], p.pid)
	}
	var pids []string
	for queue := []int{h.keeper}; len(queue) > 0; queue = queue[1:] {
		pid := queue[0]
		pids, queue = append(pids, strconv.Itoa(pid)), append(queue, children[pid]...)
		delete(children, pid)
	}
	if runtime.GOOS == "linux" {
		return listeningFromProc(pids), nil
	}
	output, _ := proc.Output(ctx, proc.Command{ // it fails when it finds nothing
		Args: []string{"/usr/sbin/lsof", "-nPw", "-a", "-p", strings.Join(pids, ","), "-iTCP", "-sTCP:LISTEN", "-Fn"},
	})
	return listeningFromLsof(string(output)), nil
}

func listeningFromProc(pids []string) (addresses []netip.AddrPort) {
	held := map[string]bool{}
	for _, pid := range pids {
		descriptors, _ := filepath.Glob("/proc/" + pid + "/fd/*")
		for _, descriptor := range descriptors {
			target, _ := os.Readlink(descriptor) // it may have been closed
			held[target] = true
		}
	}
	for _, name := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		table, err := os.Open(name)
		if err != nil { // the kernel has no IPv6
			continue
		}
		for _, socket := range readListening(table) {
			if held["socket:["+socket.inode+"]"] {
				addresses = append(addresses, socket.address)
			}
		}
		table.Close()
	}
	return addresses
}

// listeningFromLsof reads lines such as n127.0.0.1:3000, n[::1]:3000 and n*:3000.
func listeningFromLsof(output string) (addresses []netip.AddrPort) {
	for line := range strings.Lines(output) {
		name, isName := strings.CutPrefix(strings.TrimSpace(line), "n")
		if address, err := netip.ParseAddrPort(strings.Replace(name, "*", "[::]", 1)); isName && err == nil {
			addresses = append(addresses, address)
		}
	}
	return addresses
}
