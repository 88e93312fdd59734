// Package forgemock holds stateful imitations of GitHub and GitLab on the loopback, for tests. They follow the
// services' API documentation, and share no type with the client libraries.
package forgemock

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/landrail/landrail/internal/forge"
	"github.com/landrail/landrail/internal/forge/forgetest"
)

// A Server is a forgetest.World. A test may change its fields between calls of a client.
type Server struct {
	URL      string
	Requests []*Request
	Notes    []*Note
	Jobs     []*Job
	// Commands are the quick actions that GitLab has run.
	Commands []string
	// LimitedUntil makes every call meet the rate limit, unless it is zero.
	LimitedUntil time.Time
	// LoseReplies makes each write take effect, and then end in a gateway's error.
	LoseReplies bool
	// FailsAfterWrite makes the next write take effect, and then begins an Outage before it is answered.
	FailsAfterWrite bool
	// Outage makes every call end in a gateway's error, and EmptyReplies in a success with no content.
	Outage, EmptyReplies bool
	// StorageCalls are the headers of the calls to the separate server that holds the logs.
	StorageCalls []http.Header

	mutex    sync.Mutex
	storage  string
	issues   map[int]issue
	branches map[forge.Head]string
	lastID   int
	// git is the program that serves the repositories in gitRoot, or "".
	git, gitRoot string
}

// An Owner is a test, or whatever else ends a server when it is over.
type Owner interface{ Cleanup(end func()) }

// An object is JSON as the service sends it, in which a null differs from a missing field.
type object = map[string]any

// A call is an authenticated request to the API.
type call struct {
	*http.Request
	out   http.ResponseWriter
	login string
}

// A service is what differs between the two APIs.
type service struct {
	prefix string
	routes map[string]func(*call)
	// expired and limited answer a call with a bad token, and one over the rate limit.
	expired, limited func(*call)
}

func (s *Server) start(t Owner, api service) {
	s.issues, s.branches = map[int]issue{}, map[forge.Head]string{}
	mux := http.NewServeMux()
	mux.HandleFunc("/"+string(forgetest.Upstream)+".git/", s.serveGit)
	for route, handle := range api.routes {
		method, path, _ := strings.Cut(route, " ")
		mux.HandleFunc(method+" "+api.prefix+path, func(w http.ResponseWriter, r *http.Request) {
			s.mutex.Lock()
			defer s.mutex.Unlock()
			login, known := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer token-of-")
			c := &call{Request: r, out: w, login: login}
			switch {
			case !known:
				api.expired(c)
			case !s.LimitedUntil.IsZero():
				api.limited(c)
			case s.Outage:
				w.WriteHeader(http.StatusBadGateway)
			case s.EmptyReplies:
				w.WriteHeader(http.StatusOK)
			case s.LoseReplies && method == http.MethodPost,
				s.FailsAfterWrite && method == http.MethodPost && path != "/graphql":
				s.Outage = s.FailsAfterWrite
				c.out = httptest.NewRecorder()
				handle(c)
				w.WriteHeader(http.StatusBadGateway)
			default:
				handle(c)
			}
		})
	}
	server, storage := httptest.NewServer(mux), httptest.NewServer(http.HandlerFunc(s.serveLog))
	t.Cleanup(server.Close)
	t.Cleanup(storage.Close)
	s.URL, s.storage = server.URL, storage.URL
}

// redirectToLog sends the caller to the storage, for a job that has a log.
func (s *Server) redirectToLog(c *call) {
	if job := s.job(c.number("job")); job != nil && job.Log != "" {
		http.Redirect(c.out, c.Request, fmt.Sprintf("%s/%d", s.storage, job.ID), http.StatusFound)
		return
	}
	c.fail(http.StatusNotFound, "Not Found")
}

func (s *Server) serveLog(w http.ResponseWriter, r *http.Request) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.StorageCalls = append(s.StorageCalls, r.Header.Clone())
	id, _ := strconv.Atoi(r.URL.Path[1:])
	_, _ = io.WriteString(w, s.job(id).Log)
}

func (c *call) reply(status int, body any) {
	c.out.Header().Set("Content-Type", "application/json")
	c.out.WriteHeader(status)
	_ = json.NewEncoder(c.out).Encode(body)
}

func (c *call) fail(status int, message string) { c.reply(status, object{"message": message}) }

func (c *call) number(name string) int {
	number, _ := strconv.Atoi(c.PathValue(name))
	return number
}

// decode reads the call's body, or refuses the call.
func (c *call) decode(into any) bool {
	err := json.NewDecoder(c.Body).Decode(into)
	if err != nil {
		c.fail(http.StatusBadRequest, err.Error())
	}
	return err == nil
}

// page returns the page that the call asks for, and sets the headers by which both services announce the next.
func (c *call) page(all []object) []object {
	query := c.URL.Query()
	page, _ := strconv.Atoi(query.Get("page"))
	page = max(page, 1)
	start, end := min((page-1)*forgetest.PageSize, len(all)), min(page*forgetest.PageSize, len(all))
	if end < len(all) {
		query.Set("page", strconv.Itoa(page+1))
		c.out.Header().
			Set("Link", fmt.Sprintf(`<http://%s%s?%s>; rel="next"`, c.Host, c.URL.EscapedPath(), query.Encode()))
		c.out.Header().Set("X-Next-Page", query.Get("page"))
	}
	return append([]object{}, all[start:end]...)
}
