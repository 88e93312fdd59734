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

// GitLab imitates GitLab. All members of its project inherit their role from a group.
type GitLab struct{ *Server }

// The IDs of GitLab's projects and users are their places in these lists.
var (
	projects = []forge.Repo{"", forgetest.Upstream, forgetest.Fork}
	users    = []string{"", forgetest.Owner, forgetest.Writer, Reader, forgetest.Outsider}
)

// NewGitLab starts a server that ends with the test.
func NewGitLab(t Owner) GitLab {
	g := GitLab{&Server{}}
	const project, request = "/projects/{project}", "/projects/{project}/merge_requests/{number}"
	g.start(t, service{
		prefix: "/api/v4",
		routes: map[string]func(*call){
			"GET /user":      func(c *call) { c.reply(http.StatusOK, gitLabUser(c.login)) },
			"GET " + project: g.readProject,
			"GET " + request: g.readRequest,

			"GET " + project + "/members/all/{user}":                   g.member,
			"GET " + project + "/issues/{number}":                      g.readIssue,
			"GET " + project + "/issues/{number}/notes":                g.issueNotes,
			"GET " + project + "/merge_requests":                       g.listRequests,
			"POST " + project + "/merge_requests":                      g.createRequest,
			"GET " + request + "/discussions":                          g.discussions,
			"POST " + request + "/notes":                               g.postNote,
			"POST " + request + "/discussions/{thread}/notes":          g.postNote,
			"GET " + project + "/repository/commits/{commit}":          g.readCommit,
			"GET " + project + "/repository/commits/{commit}/statuses": g.statuses,
			"GET " + project + "/jobs/{job}/trace":                     g.redirectToLog,
		},
		expired: func(c *call) {
			c.reply(http.StatusUnauthorized, object{"error": "invalid_token", "error_description": "Token is expired."})
		},
		limited: func(c *call) {
			c.out.Header().Set("RateLimit-Reset", fmt.Sprint(g.LimitedUntil.Unix()))
			http.Error(c.out, "Retry later", http.StatusTooManyRequests)
		},
	})
	return g
}

func gitLabUser(login string) object {
	return object{"id": slices.Index(users, login), "username": login}
}

// projectOf returns the project that a call names by its ID or its path.
func projectOf(c *call) forge.Repo {
	if id := c.number("project"); id > 0 && id < len(projects) {
		return projects[id]
	}
	return forge.Repo(c.PathValue("project"))
}

func (GitLab) readProject(c *call) {
	repo := projectOf(c)
	if !slices.Contains(projects, repo) {
		c.fail(http.StatusNotFound, "404 Project Not Found")
		return
	}
	c.reply(http.StatusOK, object{
		"id": slices.Index(projects, repo), "path_with_namespace": repo, "default_branch": "main",
		"forked_from_project": when(repo == forgetest.Fork, object{"id": 1, "path_with_namespace": forgetest.Upstream}),
	})
}

func (GitLab) member(c *call) {
	level := map[string]int{forgetest.Owner: 50, forgetest.Writer: 30, Reader: 20}[users[c.number("user")]]
	if level == 0 || projectOf(c) != forgetest.Upstream {
		c.fail(http.StatusNotFound, "404 Not found")
		return
	}
	c.reply(http.StatusOK, object{"id": c.number("user"), "state": "active", "access_level": level})
}

func (g GitLab) readIssue(c *call) {
	number := c.number("number")
	found, ok := g.issues[number]
	if !ok {
		c.fail(http.StatusNotFound, "404 Not found")
		return
	}
	c.reply(http.StatusOK, object{
		"id":          1000 + number,
		"iid":         number,
		"title":       found.title,
		"description": found.body,
		"state":       "opened",
		"author": gitLabUser(
			found.login,
		),
		"web_url": fmt.Sprintf("%s/%s/-/issues/%d", g.URL, forgetest.Upstream, number),
	})
}

func (g GitLab) issueNotes(c *call) {
	notes := g.notes(c.number("number"), g.note)
	if c.FormValue("sort") != "asc" {
		slices.Reverse(notes)
	}
	c.reply(http.StatusOK, c.page(notes))
}

func (g GitLab) mergeRequest(r *Request) object {
	merge := object{
		"id":                1000 + r.Number,
		"iid":               r.Number,
		"title":             r.Title,
		"description":       r.Body,
		"draft":             r.Draft,
		"state":             map[forge.State]string{forge.Open: "opened", forge.Merged: "merged", forge.Closed: "closed"}[r.State],
		"web_url":           fmt.Sprintf("%s/%s/-/merge_requests/%d", g.URL, forgetest.Upstream, r.Number),
		"sha":               r.HeadCommit,
		"has_conflicts":     r.Conflicts,
		"source_branch":     r.Head.Branch,
		"target_branch":     r.Base,
		"source_project_id": when(r.Head.Repo != "", slices.Index(projects, r.Head.Repo)),
		"target_project_id": 1,
	}
	if p := r.Pipeline; p != nil {
		merge["head_pipeline"] = object{
			"id": r.Number, "project_id": 1, "status": "failed", "sha": p.Commit, "yaml_errors": p.YAMLErrors,
			"ref": fmt.Sprintf("refs/merge-requests/%d/merge", r.Number),
		}
	}
	return merge
}

func (g GitLab) readRequest(c *call) {
	if request := g.request(c.number("number")); request != nil && projectOf(c) == forgetest.Upstream {
		c.reply(http.StatusOK, g.mergeRequest(request))
		return
	}
	c.fail(http.StatusNotFound, "404 Not found")
}

func (g GitLab) listRequests(c *call) {
	var found []object
	for _, r := range slices.Backward(g.Requests) {
		if r.Head.Branch == c.FormValue("source_branch") && r.Base == c.FormValue("target_branch") {
			found = append(found, g.mergeRequest(r))
		}
	}
	c.reply(http.StatusOK, c.page(found))
}

func (g GitLab) createRequest(c *call) {
	var in struct {
		Title, Description string
		Source             string `json:"source_branch"`
		Target             string `json:"target_branch"`
		TargetProject      int    `json:"target_project_id"`
	}
	if !c.decode(&in) {
		return
	}
	head := forge.Head{Repo: projectOf(c), Branch: in.Source}
	if g.branches[head] == "" || cmp.Or(in.TargetProject, slices.Index(projects, head.Repo)) != 1 {
		c.reply(http.StatusBadRequest, object{"message": object{"source_branch": []string{"does not exist"}}})
		return
	}
	request := g.open(forge.Proposal{
		Head: head, Base: in.Target, Title: in.Title, Body: g.runCommands(in.Description),
		Draft: strings.HasPrefix(in.Title, "Draft:"),
	})
	if request == nil {
		c.reply(http.StatusConflict, object{"message": []string{"Another open merge request already exists"}})
		return
	}
	c.reply(http.StatusCreated, g.mergeRequest(request))
}

// runCommands takes the quick actions out of a text, and records them.
func (g GitLab) runCommands(text string) string {
	var kept strings.Builder
	for line := range strings.Lines(strings.TrimSpace(strings.ReplaceAll(text, "\r", ""))) {
		if strings.HasPrefix(line, "/") {
			g.Commands = append(g.Commands, line)
		} else {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

func (g GitLab) note(n *Note) object {
	first := find(g.Notes, func(other *Note) bool { return other.ID == cmp.Or(n.First, n.ID) })
	return object{
		"id":         n.ID,
		"body":       n.Body,
		"author":     gitLabUser(n.Login),
		"created_at": n.created(),
		"system":     n.System,
		"internal":   n.Internal,
		"resolvable": n.Path != "",
		"resolved":   first.Resolved,
		"position": when(
			n.Path != "",
			object{"position_type": "text", "new_path": n.Path, "new_line": 1, "old_line": nil},
		),
	}
}

func (g GitLab) discussions(c *call) {
	c.reply(http.StatusOK, c.page(g.notes(c.number("number"), func(first *Note) object {
		if first.First != 0 {
			return nil
		}
		notes := g.notes(first.Number, func(n *Note) object {
			if cmp.Or(n.First, n.ID) != first.ID {
				return nil
			}
			return g.note(n)
		})
		if first.Outdated {
			notes = append(
				notes,
				object{"id": -first.ID, "system": true, "body": "changed this line in version 2 of the diff"},
			)
		}
		return object{
			"id":              strconv.Itoa(first.ID),
			"individual_note": first.Path == "" && len(notes) == 1,
			"notes":           notes,
		}
	})))
}

func (g GitLab) postNote(c *call) {
	var in struct{ Body string }
	if !c.decode(&in) {
		return
	}
	note := Note{Number: c.number("number"), Login: c.login, Body: g.runCommands(in.Body), First: c.number("thread")}
	if c.PathValue("thread") != "" {
		first := find(g.Notes, func(n *Note) bool { return n.ID == note.First })
		if first == nil {
			c.fail(http.StatusNotFound, "404 Discussion Not Found")
			return
		}
		note.Path = first.Path
	}
	c.reply(http.StatusCreated, g.note(g.AddNote(note)))
}

func (g GitLab) readCommit(c *call) {
	for _, r := range g.Requests {
		if p := r.Pipeline; p != nil && p.Commit == c.PathValue("commit") {
			c.reply(http.StatusOK, object{"id": p.Commit, "parent_ids": []string{strings.Repeat("f", 40), p.Parent}})
			return
		}
	}
	c.fail(http.StatusNotFound, "404 Commit Not Found")
}

// statuses lists every result, as GitLab does when each comes from a pipeline of its own.
func (g GitLab) statuses(c *call) {
	var statuses []object
	for _, job := range g.Jobs {
		if job.Repo != projectOf(c) || job.Commit != c.PathValue("commit") {
			continue
		}
		status := "failed"
		if job.Passed {
			status = "success"
		}
		statuses = append(
			statuses,
			object{"id": job.ID, "name": job.Name, "status": status, "allow_failure": job.MayFail},
		)
	}
	c.reply(http.StatusOK, c.page(statuses))
}
