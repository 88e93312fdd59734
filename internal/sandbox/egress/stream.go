package egress

import (
	"context"
	"io"
	"net"
	"sync"

	"github.com/landrail/landrail/internal/base/netaddr"
)

// forward joins each connection on listener to a new one to the destination.
func forward(ctx context.Context, listener net.Listener, to netaddr.Endpoint) {
	var streams sync.WaitGroup
	defer streams.Wait()
	defer listener.Close()
	defer context.AfterFunc(ctx, func() { listener.Close() })()
	dialer := newDialer()
	for {
		inside, err := listener.Accept()
		if err != nil {
			return
		}
		streams.Go(func() {
			defer inside.Close()
			if outside, err := dialer.DialContext(ctx, "tcp", to.String()); err == nil {
				defer outside.Close()
				splice(ctx, inside, outside)
			}
		})
	}
}

// splice copies both ways until both are done or ctx ends. The end of one
// direction is passed on, since a client may wait for an answer after it.
func splice(ctx context.Context, a, b net.Conn) {
	closeBoth := func() {
		a.Close()
		b.Close()
	}
	defer context.AfterFunc(ctx, closeBoth)()
	pump := func(dst, src net.Conn) {
		if _, err := io.Copy(dst, src); err != nil || closeWrite(dst) != nil {
			closeBoth()
		}
	}
	var back sync.WaitGroup
	back.Go(func() { pump(a, b) })
	pump(b, a)
	back.Wait()
}

func closeWrite(conn net.Conn) error {
	if half, ok := conn.(interface{ CloseWrite() error }); ok {
		return half.CloseWrite()
	}
	return conn.Close()
}

// A bufferedConn is a connection whose first bytes may already sit in reader.
type bufferedConn struct {
	net.Conn
	reader io.Reader
}

func (c bufferedConn) Read(p []byte) (int, error) { return c.reader.Read(p) }

func (c bufferedConn) CloseWrite() error { return closeWrite(c.Conn) }
