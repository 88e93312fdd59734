// Package web is the front end in a browser: the server of `landrail web`, and a run's review as one static page.
// Each screen has a Go file that lists its routes, and files of the same name in templates and assets.
package web

import (
	"context"
	"crypto/rand"
	"errors"
	"html/template"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/landrail/landrail/internal/app"
	"github.com/landrail/landrail/internal/app/state"
)

// ServerOptions say for whom and where the pages are served.
type ServerOptions struct {
	State *state.State
	// Dir is the absolute folder in which the command was started.
	Dir string
	// Host is the only host name under which the server answers a browser.
	Host string
	// Redeem uses up a link's token, and reports whether it was good.
	Redeem func(token string) bool
	// Unused reports whether a link's token is good, without using it up.
	Unused func(token string) bool
	// StillWorking, if set, is called if an operation keeps the server from stopping at once.
	StillWorking func()
}

// A Server serves the pages of `landrail web`. It draws reports and calls package app, and decides nothing.
type Server struct {
	ServerOptions
	// ctx ends when the server begins to stop.
	ctx context.Context
	// session is the cookie's value. It is never stored, so a cookie is worthless once this process has ended.
	session string
	// plainSession is the value of a script's cookie, which is good only at the plain address.
	plainSession string
	templates    *template.Template
	changes      changes
	tries        tries
	operations   sync.WaitGroup
}

// NewServer returns a server that works until ctx ends.
func NewServer(ctx context.Context, options ServerOptions) (*Server, error) {
	templates, err := parseTemplates()
	if err != nil {
		return nil, err
	}
	return &Server{
		ServerOptions: options, ctx: ctx, session: rand.Text(), plainSession: rand.Text(), templates: templates,
	}, nil
}

// Serve answers on the listeners until the server's context ends. It then waits for every
// operation that is under way in this process, such as a landing.
func (s *Server) Serve(listeners ...net.Listener) error {
	server := &http.Server{
		Handler:           s.handler(),
		ReadHeaderTimeout: 10 * time.Second,
		MaxHeaderBytes:    256 << 10,
		BaseContext:       func(net.Listener) context.Context { return s.ctx },
		// "OPTIONS *" must pass the guard like any other request.
		DisableGeneralOptionsHandler: true,
	}
	failed := make(chan error, len(listeners))
	for _, listener := range listeners {
		go func() { failed <- server.Serve(listener) }()
	}
	s.background(s.watch)
	select {
	case err := <-failed:
		return errors.Join(err, server.Close())
	case <-s.ctx.Done():
	}
	// A browser keeps spare connections open, for which Shutdown would wait five seconds.
	soon, cancel := context.WithTimeout(context.WithoutCancel(s.ctx), 200*time.Millisecond)
	defer cancel()
	_ = server.Shutdown(soon)
	if s.StillWorking != nil {
		defer time.AfterFunc(time.Second, s.StillWorking).Stop()
	}
	s.operations.Wait()
	return server.Close()
}

// background runs work that outlasts a request. Its context ends when the server begins to stop,
// and the server waits for it to return. Agents' work does not belong here: pass runs.Options{Detach: true}.
func (s *Server) background(work func(ctx context.Context)) {
	s.operations.Go(func() { work(s.ctx) })
}

// open returns the services for an absolute folder. The caller closes them.
func (s *Server) open(dir string) *app.App { return app.New(s.State, dir) }
