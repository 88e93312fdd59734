package web

import (
	"net/url"
	"strconv"

	"github.com/landrail/landrail/internal/app/inbox"
	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/base/fault"
)

// How many entries of each list are on one page.
const (
	waitingPerPage = 20
	workPerPage    = 8
	stoppedShown   = 5
)

func (s *Server) inboxRoutes() []route {
	return []route{
		{pattern: "GET /{$}", handle: showInbox},
		{pattern: "GET /inbox/lists", handle: showInboxLists},
		{pattern: "POST /inbox/start", handle: new(starter).start, maxBody: runs.MaxAttachedBytes + 2*runs.GoalLimit},
		{pattern: "POST /inbox/decide", handle: decideItem},
		{pattern: "POST /inbox/answer", handle: answerAgent},
		{pattern: "POST /inbox/resume", handle: resumeRun},
		{pattern: "POST /inbox/steer", handle: steerRun},
		{pattern: "POST /inbox/stop", handle: stopWork},
		{pattern: "POST /inbox/dismiss", handle: dismissRun},
		{pattern: "POST /inbox/read", handle: markMailRead},
	}
}

// inboxLists is the part of the inbox page that is kept up to date.
type inboxLists struct {
	Waiting      []inboxEntry
	WaitingPages inboxPager
	Work         []inboxWork
	WorkPages    inboxPager
	Stopped      []inboxEntry
	// Each list has its own failure, so that one damaged run does not hide the rest.
	WaitingFault, WorkFault, StoppedFault *fault.Error
}

// Address is where these pages of the lists are fetched again.
func (l *inboxLists) Address() string {
	return "/inbox/lists?" + url.Values{
		"page": {strconv.Itoa(l.WaitingPages.Page)}, "work": {strconv.Itoa(l.WorkPages.Page)},
	}.Encode()
}

func showInbox(r *request) error {
	return r.render(screen{
		Template: "inbox", Title: "Inbox", Section: "inbox", Scripts: []string{"inbox.js", "inbox-start.js"},
		Data: struct {
			Start startForm
			Lists *inboxLists
		}{Start: readStartForm(r), Lists: readInboxLists(r)},
	})
}

func showInboxLists(r *request) error { return r.fragment("inbox-lists", readInboxLists(r)) }

func readInboxLists(r *request) *inboxLists {
	lists := &inboxLists{}
	if err := lists.readWaiting(r); err != nil {
		lists.WaitingFault = fault.From(err)
	}
	if err := lists.readWork(r); err != nil {
		lists.WorkFault = fault.From(err)
	}
	if err := lists.readStopped(r); err != nil {
		lists.StoppedFault = fault.From(err)
	}
	return lists
}

func (l *inboxLists) readWaiting(r *request) error {
	items, err := r.app.Inbox.Outline(r.ctx)
	if err != nil {
		return err
	}
	items, l.WaitingPages = inboxPage(r, "page", items, waitingPerPage)
	l.WaitingPages.Label = "Pages of what waits for you"
	l.Waiting, err = readInboxEntries(r, items)
	return err
}

func (l *inboxLists) readStopped(r *request) error {
	stopped, err := r.app.Inbox.StoppedRuns(r.ctx, stoppedShown)
	if err != nil {
		return err
	}
	items := make([]inbox.Item, len(stopped))
	for i, s := range stopped {
		items[i] = inbox.Item{ID: s.ID, Run: s.ID, Title: s.Title, Repository: s.Root, Since: s.Updated}
	}
	l.Stopped, err = readInboxEntries(r, items)
	return err
}

// An inboxPager says which part of a list is shown.
type inboxPager struct {
	Label string
	Page  int
	// First and Last count from 1.
	First, Last, Total int
	// Previous and Next are addresses, or "" at an end.
	Previous, Next string
}

// inboxPage returns the page of a list that a parameter asks for, or else the nearest one that there is.
func inboxPage[T any](r *request, parameter string, all []T, size int) ([]T, inboxPager) {
	asked, _ := strconv.Atoi(r.field(parameter)) // what is no number means the first page
	pages := (len(all) + size - 1) / size
	page := max(min(asked, pages), 1)
	pager := inboxPager{Page: page, First: (page-1)*size + 1, Last: min(page*size, len(all)), Total: len(all)}
	address := func(page int) string {
		query := r.URL.Query()
		query.Set(parameter, strconv.Itoa(page))
		for name, values := range query {
			if name != "page" && name != "work" || values[0] == "1" {
				query.Del(name)
			}
		}
		return (&url.URL{Path: "/", RawQuery: query.Encode()}).String()
	}
	if page > 1 {
		pager.Previous = address(page - 1)
	}
	if page < pages {
		pager.Next = address(page + 1)
	}
	return all[pager.First-1 : pager.Last], pager
}
