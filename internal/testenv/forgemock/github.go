package forgemock

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/landrail/landrail/internal/forge"
	"github.com/landrail/landrail/internal/forge/forgetest"
)

// GitHub imitates GitHub Enterprise Server, whose API differs from github.com's in its address.
type GitHub struct{ *Server }

// HidesWritersFromOutsiders tells the suite that only those who may push can read others' permissions.
func (GitHub) HidesWritersFromOutsiders() {}

// NewGitHub starts a server that ends with the test.
func NewGitHub(t Owner) GitHub {
	g := GitHub{&Server{}}
	const repo = "/v3/repos/" + string(forgetest.Upstream)
	g.start(t, service{
		prefix: "/api",
		routes: map[string]func(*call){
			"GET /v3/user":                 func(c *call) { c.reply(http.StatusOK, object{"login": c.login}) },
			"GET /v3/repos/{owner}/{name}": g.repository,
			"POST /graphql":                g.graphQL,

			"GET " + repo + "/collaborators/{login}/permission": g.permission,
			"GET " + repo + "/issues/{number}":                  g.readIssue,
			"GET " + repo + "/issues/{number}/comments":         g.listNotes(g.comment),
			"POST " + repo + "/issues/{number}/comments":        g.postComment,
			"GET " + repo + "/pulls":                            g.listPulls,
			"POST " + repo + "/pulls":                           g.createPull,
			"GET " + repo + "/pulls/{number}":                   g.readPull,
			"GET " + repo + "/pulls/{number}/reviews":           g.listNotes(g.review),
			"GET " + repo + "/pulls/{number}/comments":          g.listNotes(g.lineComment),
			"POST " + repo + "/pulls/{number}/comments":         g.postReply,
			"GET " + repo + "/commits/{commit}/status":          g.combinedStatus,
			"GET " + repo + "/commits/{commit}/check-runs":      g.checkRuns,
			"GET " + repo + "/actions/jobs/{job}/logs":          g.redirectToLog,
		},
		expired: func(c *call) { c.fail(http.StatusUnauthorized, "Bad credentials") },
		limited: func(c *call) {
			c.out.Header().Set("X-RateLimit-Remaining", "0")
			c.out.Header().Set("X-RateLimit-Reset", fmt.Sprint(g.LimitedUntil.Unix()))
			c.fail(http.StatusForbidden, "API rate limit exceeded")
		},
	})
	return g
}

func (GitHub) repository(c *call) {
	name := forge.Repo(c.PathValue("owner") + "/" + c.PathValue("name"))
	if name != forgetest.Upstream && name != forgetest.Fork {
		c.fail(http.StatusNotFound, "Not Found")
		return
	}
	parent := when(name == forgetest.Fork, object{"full_name": forgetest.Upstream})
	c.reply(http.StatusOK, object{"full_name": name, "default_branch": "main", "parent": parent})
}

func (GitHub) permission(c *call) {
	if !mayPush(c.login) {
		c.fail(http.StatusForbidden, "Must have push access to view collaborator permission.")
		return
	}
	level := map[string]string{forgetest.Owner: "admin", forgetest.Writer: "write"}[c.PathValue("login")]
	c.reply(http.StatusOK, object{"permission": cmp.Or(level, "read")})
}

func (g GitHub) readIssue(c *call) {
	number := c.number("number")
	found, ok := g.issues[number]
	if !ok && g.request(number) == nil {
		c.fail(http.StatusNotFound, "Not Found")
		return
	}
	c.reply(http.StatusOK, object{
		"number": number,
		"title":  found.title,
		"body":   found.body,
		"state":  "open",
		"user":   object{"login": found.login},
		"html_url": fmt.Sprintf(
			"%s/%s/issues/%d",
			g.URL,
			forgetest.Upstream,
			number,
		),
		"pull_request": when(!ok, object{}),
	})
}

func (g GitHub) pull(r *Request) object {
	state := "closed"
	if r.State == forge.Open {
		state = "open"
	}
	return object{
		"number": r.Number, "title": r.Title, "body": r.Body, "state": state, "draft": r.Draft,
		"html_url":  fmt.Sprintf("%s/%s/pull/%d", g.URL, forgetest.Upstream, r.Number),
		"merged_at": when(r.State == forge.Merged, "2026-01-02T00:00:00Z"), "base": object{"ref": r.Base},
		"head": object{
			"ref":  r.Head.Branch,
			"sha":  r.HeadCommit,
			"repo": when(r.Head.Repo != "", object{"full_name": r.Head.Repo}),
		},
	}
}

func (g GitHub) readPull(c *call) {
	request := g.request(c.number("number"))
	if request == nil {
		c.fail(http.StatusNotFound, "Not Found")
		return
	}
	pull := g.pull(request)
	pull["merged"], pull["mergeable"] = request.State == forge.Merged, !request.Conflicts
	c.reply(http.StatusOK, pull)
}

// headOf reads a head that is given as owner:branch, or as a branch of the repository itself.
func headOf(label string) forge.Head {
	if owner, branch, ok := strings.Cut(label, ":"); ok {
		return forge.Head{Repo: forge.Repo(owner + "/project"), Branch: branch}
	}
	return forge.Head{Repo: forgetest.Upstream, Branch: label}
}

func (g GitHub) listPulls(c *call) {
	var pulls []object
	for _, r := range slices.Backward(g.Requests) {
		if r.Head == headOf(c.FormValue("head")) && r.Base == c.FormValue("base") &&
			(r.State == forge.Open || c.FormValue("state") == "all") {
			pulls = append(pulls, g.pull(r))
		}
	}
	c.reply(http.StatusOK, c.page(pulls))
}

func (g GitHub) createPull(c *call) {
	var in struct {
		Title, Body, Head, Base string
		Draft                   bool
	}
	if !c.decode(&in) {
		return
	}
	cause := object{"resource": "PullRequest", "field": "head", "code": "invalid"}
	if head := headOf(in.Head); g.branches[head] != "" {
		proposal := forge.Proposal{Head: head, Base: in.Base, Title: in.Title, Body: in.Body, Draft: in.Draft}
		if request := g.open(proposal); request != nil {
			c.reply(http.StatusCreated, g.pull(request))
			return
		}
		cause = object{
			"resource": "PullRequest",
			"code":     "custom",
			"message":  "A pull request already exists for " + in.Head,
		}
	}
	c.reply(http.StatusUnprocessableEntity, object{"message": "Validation Failed", "errors": []object{cause}})
}

func (g GitHub) listNotes(draw func(*Note) object) func(*call) {
	return func(c *call) { c.reply(http.StatusOK, c.page(g.notes(c.number("number"), draw))) }
}

func (GitHub) comment(n *Note) object {
	if n.Path != "" || n.Review != "" {
		return nil
	}
	return object{"id": n.ID, "user": object{"login": n.Login}, "body": n.Body, "created_at": n.created()}
}

// review draws a review. Each line comment belongs to one of its own, which has no text.
func (GitHub) review(n *Note) object {
	if n.Path == "" && n.Review == "" {
		return nil
	}
	return object{
		"id": n.ID, "user": object{"login": n.Login}, "body": when(n.Path == "", n.Body),
		"state": cmp.Or(n.Review, "COMMENTED"), "submitted_at": when(n.Review != "PENDING", n.created()),
	}
}

func (GitHub) lineComment(n *Note) object {
	if n.Path == "" {
		return nil
	}
	return object{
		"id": n.ID, "user": object{"login": n.Login}, "body": n.Body, "created_at": n.created(),
		"pull_request_review_id": n.ID, "in_reply_to_id": when(n.First != 0, n.First),
		"path": n.Path, "line": when(!n.Outdated, 1), "original_line": 1,
	}
}

func (g GitHub) postComment(c *call) {
	var in struct{ Body string }
	if c.decode(&in) {
		c.reply(
			http.StatusCreated,
			g.comment(g.AddNote(Note{Number: c.number("number"), Login: c.login, Body: in.Body})),
		)
	}
}

func (g GitHub) postReply(c *call) {
	var in struct {
		Body  string
		First int `json:"in_reply_to"`
	}
	if !c.decode(&in) {
		return
	}
	first := find(g.Notes, func(n *Note) bool { return n.ID == in.First && n.First == 0 && n.Path != "" })
	if first == nil {
		c.fail(http.StatusUnprocessableEntity, "Validation Failed")
		return
	}
	note := g.AddNote(Note{Number: first.Number, Login: c.login, Body: in.Body, Path: first.Path, First: first.ID})
	c.reply(http.StatusCreated, g.lineComment(note))
}

// graphQL answers the queries for a request's threads and reviews.
func (g GitHub) graphQL(c *call) {
	var in struct {
		Query     string
		Variables struct {
			Number int
			After  string
		}
	}
	if !c.decode(&in) {
		return
	}
	nodes := g.notes(in.Variables.Number, func(n *Note) object {
		switch {
		case strings.Contains(in.Query, " reviews(") && g.review(n) != nil:
			return object{"author": object{"login": n.Login}, "authorCanPushToRepository": mayPush(n.Login)}
		case strings.Contains(in.Query, " reviewThreads(") && n.Path != "" && n.First == 0:
			first := []object{{"fullDatabaseId": strconv.Itoa(n.ID)}}
			return object{"isResolved": n.Resolved, "comments": object{"nodes": first}}
		}
		return nil
	})
	start, _ := strconv.Atoi(in.Variables.After)
	end := min(start+forgetest.PageSize, len(nodes))
	list := object{
		"nodes":    nodes[start:end],
		"pageInfo": object{"hasNextPage": end < len(nodes), "endCursor": strconv.Itoa(end)},
	}
	c.reply(http.StatusOK, object{"data": object{"repository": object{"pullRequest": object{"list": list}}}})
}

// latestJobs draws the latest job of each name, among the check runs or else among the statuses.
func (g GitHub) latestJobs(c *call, checkRuns bool, draw func(job *Job, result string) object) []object {
	var drawn []object
	seen := map[string]bool{}
	for _, job := range slices.Backward(g.Jobs) {
		if job.Commit != c.PathValue("commit") || (job.Log != "") != checkRuns || seen[job.Name] {
			continue
		}
		seen[job.Name] = true
		result := "failure"
		if job.Passed {
			result = "success"
		}
		drawn = append(drawn, draw(job, result))
	}
	return c.page(drawn)
}

func (g GitHub) combinedStatus(c *call) {
	c.reply(http.StatusOK, object{"statuses": g.latestJobs(c, false, func(job *Job, result string) object {
		return object{"id": job.ID, "context": job.Name, "state": result}
	})})
}

func (g GitHub) checkRuns(c *call) {
	c.reply(http.StatusOK, object{"check_runs": g.latestJobs(c, true, func(job *Job, result string) object {
		return object{
			"id": job.ID, "name": job.Name, "status": "completed", "conclusion": result,
			"app": object{"slug": "github-actions"}, "output": object{"title": nil, "summary": nil, "text": nil},
		}
	})})
}
