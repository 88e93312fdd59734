package sandbox

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/dns/dnsmessage"
	"golang.org/x/sys/unix"

	"github.com/landrail/landrail/internal/sandbox/launcher"
)

const (
	dnsPort = 53
	// loopbackTimeout bounds a connection to a server whose queue is full, and a question about a name.
	loopbackTimeout = 5 * time.Second
)

// A loopback connects sockets that the launcher makes, and so are in the sandbox's network.
type loopback struct {
	mu      sync.Mutex
	control *net.UnixConn
}

// A portListener is a Port's listener, and a Loopback.
type portListener struct {
	net.Listener
	*loopback
}

func (l *loopback) DialLoopback(to netip.AddrPort) (net.Conn, error) {
	request := byte(launcher.MakeIPv6Socket)
	var address unix.Sockaddr = &unix.SockaddrInet6{Addr: to.Addr().As16(), Port: int(to.Port())}
	if to.Addr().Is4() {
		request, address = launcher.MakeIPv4Socket, &unix.SockaddrInet4{Addr: to.Addr().As4(), Port: int(to.Port())}
	}
	l.mu.Lock()
	_, _ = l.control.Write([]byte{request}) // if the launcher is dead, nothing is received
	made, _ := receive(l.control, 1)
	l.mu.Unlock()
	if len(made) == 0 {
		return nil, errors.New("the sandbox gave no socket")
	}
	defer made[0].Close()
	fd, timeout := int(made[0].Fd()), unix.NsecToTimeval(int64(loopbackTimeout))
	if err := unix.SetsockoptTimeval(fd, unix.SOL_SOCKET, unix.SO_SNDTIMEO, &timeout); err != nil {
		return nil, err
	}
	for {
		if err := unix.Connect(fd, address); err == nil || errors.Is(err, unix.EISCONN) {
			return net.FileConn(made[0])
		} else if !errors.Is(err, unix.EINTR) {
			return nil, err
		}
	}
}

// withNames adds a name server for the names below localhost, which /etc/hosts cannot
// list. It knows no other name, and asks no one.
func withNames(spec Spec) []Port {
	if spec.HostNetwork || spec.HostFiles ||
		slices.ContainsFunc(spec.Ports, func(p Port) bool { return p.Number == dnsPort }) {
		return spec.Ports
	}
	return append(slices.Clip(spec.Ports), Port{Number: dnsPort, Serve: serveNames})
}

func serveNames(ctx context.Context, listener net.Listener) {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		go func() {
			defer conn.Close()
			defer context.AfterFunc(ctx, func() { conn.Close() })()
			for {
				if answerQuestion(conn) != nil {
					return
				}
			}
		}()
	}
}

// answerQuestion serves one message of DNS over TCP, where each follows its length.
func answerQuestion(conn net.Conn) error {
	var length uint16
	err := errors.Join(conn.SetDeadline(time.Now().Add(loopbackTimeout)), binary.Read(conn, binary.BigEndian, &length))
	if err != nil {
		return err
	}
	packed := make([]byte, length)
	if _, err := io.ReadFull(conn, packed); err != nil {
		return err
	}
	var parser dnsmessage.Parser
	header, err := parser.Start(packed)
	if err != nil {
		return err
	}
	question, err := parser.Question()
	if err != nil {
		return err
	}
	reply := dnsmessage.Message{
		Header:    dnsmessage.Header{ID: header.ID, Response: true, Authoritative: true, RecursionAvailable: true},
		Questions: []dnsmessage.Question{question},
	}
	addresses := LoopbackAddresses(strings.ToLower(strings.TrimSuffix(question.Name.String(), ".")))
	if addresses == nil {
		reply.RCode = dnsmessage.RCodeNameError
	}
	for _, address := range addresses {
		answer := dnsmessage.Resource{
			Header: dnsmessage.ResourceHeader{Name: question.Name, Class: dnsmessage.ClassINET},
		}
		switch {
		case question.Type == dnsmessage.TypeA && address.Is4():
			answer.Body = &dnsmessage.AResource{A: address.As4()}
		case question.Type == dnsmessage.TypeAAAA && address.Is6():
			answer.Body = &dnsmessage.AAAAResource{AAAA: address.As16()}
		default:
			continue
		}
		reply.Answers = append(reply.Answers, answer)
	}
	if packed, err = reply.Pack(); err != nil {
		return err
	}
	_, err = conn.Write(append(binary.BigEndian.AppendUint16(nil, uint16(len(packed))), packed...))
	return err
}
