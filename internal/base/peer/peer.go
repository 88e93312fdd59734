// Package peer tells who made a request to a server on the loopback.
package peer

import (
	"encoding/binary"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"os"
	"strconv"
	"strings"
)

// IsBrowser reports whether a browser made a request. No page can hide this: a browser sends Sec-Fetch-Dest to the
// loopback, and a page cannot choose the User-Agent of a WebSocket, which lacks that header.
func IsBrowser(r *http.Request) bool {
	return r.Header.Get("Sec-Fetch-Dest") != "" || strings.Contains(r.UserAgent(), "Gecko")
}

// IsAnotherUser reports whether Linux says that another user of the machine made a request. Such a user can read a
// link in the browser's arguments. Root is no stranger: it can read everything, and it relays forwarded ports.
func IsAnotherUser(r *http.Request) bool {
	client, err := netip.ParseAddrPort(r.RemoteAddr)
	server, known := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	if err != nil || !known {
		return false
	}
	// A client may hold an IPv4 connection in an IPv6 socket, so both tables are read.
	for name, size := range map[string]int{"/proc/net/tcp": net.IPv4len, "/proc/net/tcp6": net.IPv6len} {
		table, _ := os.ReadFile(name) // other systems have none
		from, to := tableAddress(client, size), tableAddress(server.AddrPort(), size)
		for line := range strings.Lines(string(table)) {
			const local, remote, owner = 1, 2, 7
			if words := strings.Fields(line); len(words) > owner && words[local] == from && words[remote] == to {
				return words[owner] != "0" && words[owner] != strconv.Itoa(os.Geteuid())
			}
		}
	}
	return false
}

// tableAddress writes the last bytes of an address as /proc/net/tcp does: in words of the machine's byte order.
func tableAddress(address netip.AddrPort, size int) string {
	raw := address.Addr().As16()
	var text strings.Builder
	for at := len(raw) - size; at < len(raw); at += 4 {
		fmt.Fprintf(&text, "%08X", binary.NativeEndian.Uint32(raw[at:]))
	}
	return fmt.Sprintf("%s:%04X", &text, address.Port())
}
