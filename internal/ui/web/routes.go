package web

import (
	"net/http"
	"slices"
)

// A route is one address that the server answers. Every route is behind the guard.
type route struct {
	// pattern is a pattern of http.ServeMux with its method, GET or POST. A GET changes nothing.
	pattern string
	handle  func(*request) error
	// maxBody is the most bytes that a POST may send. Zero means usualMaxBody.
	maxBody int64
}

// routes lists every route. Each screen has a method that lists its own.
func (s *Server) routes() []route {
	return slices.Concat(
		s.assetRoutes(),
		s.liveRoutes(),
		s.actionRoutes(),
		s.historyRoutes(),
		s.inboxRoutes(),
		s.reviewRoutes(),
		s.tryRoutes(),
		s.commentRoutes(),
	)
}

// Routes returns the pattern of every route, so that a test can try them all.
func Routes() (patterns []string) {
	for _, r := range new(Server).routes() {
		patterns = append(patterns, r.pattern)
	}
	return patterns
}

func (s *Server) handler() http.Handler {
	mux := http.NewServeMux()
	for _, r := range s.routes() {
		mux.Handle(r.pattern, s.serveRoute(r))
	}
	mux.Handle("/", s.serveRoute(route{handle: func(*request) error { return errNoSuchPage }}))
	return s.guard(mux)
}
