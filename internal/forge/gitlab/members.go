package gitlab

import (
	"context"
	"fmt"

	api "gitlab.com/gitlab-org/api/client-go/v3"

	"github.com/landrail/landrail/internal/forge"
)

// members finds out who may push to a project. It lives for one call, so that a withdrawn right is noticed.
type members struct {
	client *client
	repo   forge.Repo
	known  map[int64]bool
}

func (c *client) newMembers(repo forge.Repo) *members {
	return &members{client: c, repo: repo, known: map[int64]bool{}}
}

// author counts the Developer role and those above it, also when they are inherited from a group.
func (m *members) author(ctx context.Context, user api.NoteAuthor) (forge.Author, error) {
	if _, asked := m.known[user.ID]; !asked {
		member, response, err := m.client.api.ProjectMembers.GetInheritedProjectMember(
			string(m.repo), user.ID, api.WithContext(ctx))
		err = classify(fmt.Sprintf("find out whether %s may push to %s", user.Username, m.repo), response,
			orEmpty(err, member == nil))
		if err != nil && !forge.Is(err, forge.NotFound) && !forge.Is(err, forge.Forbidden) {
			return forge.Author{}, err
		}
		m.known[user.ID] = err == nil && member.State == "active" && member.AccessLevel >= api.DeveloperPermissions
	}
	return forge.Author{Login: user.Username, CanWrite: m.known[user.ID]}, nil
}
