package forgemock

import (
	"context"
	"net/http"
	"net/http/cgi" //nolint:gosec // the flaw is in Go before 1.6.3
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/landrail/landrail/internal/forge"
	"github.com/landrail/landrail/internal/forge/forgetest"
)

// HostGit serves the bare repository of forgetest.Upstream below root, which then decides what branches there are.
func (s *Server) HostGit(git, root string) {
	s.Change(func() { s.git, s.gitRoot = git, root })
}

// Change runs a change of the server's state while no call is being served.
func (s *Server) Change(change func()) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	change()
}

func (s *Server) serveGit(w http.ResponseWriter, r *http.Request) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.git == "" {
		http.NotFound(w, r)
		return
	}
	env := []string{"GIT_PROJECT_ROOT=" + s.gitRoot, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=" + forgetest.Owner}
	(&cgi.Handler{Path: s.git, Args: []string{"http-backend"}, Env: env}).ServeHTTP(w, r)
	if !strings.HasSuffix(r.URL.Path, "/git-receive-pack") {
		return
	}
	list := exec.CommandContext(
		context.WithoutCancel(r.Context()),
		s.git,
		"for-each-ref",
		"--format=%(objectname) %(refname:strip=2)",
		"refs/heads",
	)
	list.Dir = filepath.Join(s.gitRoot, string(forgetest.Upstream)+".git")
	listed, _ := list.Output() // with no branches, the test fails
	clear(s.branches)
	for line := range strings.Lines(string(listed)) {
		commit, name, _ := strings.Cut(strings.TrimSpace(line), " ")
		s.branches[forge.Head{Repo: forgetest.Upstream, Branch: name}] = commit
	}
	for _, request := range s.Requests {
		if commit := s.branches[request.Head]; commit != "" && request.State == forge.Open {
			request.HeadCommit = commit
		}
	}
}
