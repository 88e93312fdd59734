package tui

import (
	"context"
	"errors"

	tea "charm.land/bubbletea/v2"

	"github.com/landrail/landrail/internal/app"
	"github.com/landrail/landrail/internal/app/webaddress"
	"github.com/landrail/landrail/internal/ui/web"
)

// openPage shows the selected run in a browser, or the inbox if no run is selected.
func (m *model) openPage() tea.Cmd {
	id := m.lists[m.tab].selected().run
	if m.run != nil {
		id = m.run.ID()
	}
	return m.perform(operation{label: "opening the page", do: func(context.Context, *app.App) result {
		link, started, err := m.linkTo(id)
		if err != nil {
			return result{err: err}
		}
		text := "open this link, which works once"
		if web.OpenBrowser(m.State.Env(), link) {
			text = "your browser was given this link, which works once"
		}
		if started {
			text += "; the page is served until you quit"
		}
		return result{text: text + "\n" + link}
	}})
}

// linkTo returns a new link to a run's page. Unless a server is running, it starts one that ends with the interface.
func (b *backend) linkTo(id string) (link string, started bool, err error) {
	claim, err := webaddress.Take(b.ctx, b.State.Paths().State)
	if err != nil {
		return "", false, err
	}
	token, err := claim.NewToken()
	link = web.Link(claim.Origin(), token, id)
	if err != nil || len(claim.Listeners) == 0 {
		return link, false, errors.Join(err, claim.Close())
	}
	options := web.ServerOptions{State: b.State, Dir: b.Dir, Host: claim.Host, Redeem: claim.Redeem}
	server, err := web.NewServer(b.ctx, options)
	if err != nil {
		return "", false, errors.Join(err, claim.Close())
	}
	b.operations.Go(func() {
		if err := errors.Join(server.Serve(claim.Listeners...), claim.Close()); err != nil {
			b.send(&operation{result: result{text: "the page is no longer served", err: err}})
		}
	})
	return link, true, nil
}
