package gitea

import (
	"net/http"
	"slices"

	sdk "code.gitea.io/sdk/gitea"

	"github.com/landrail/landrail/internal/forge"
)

// access remembers, for one operation, who may push.
type access struct {
	known map[string]bool
	// listed means that known holds every writer whom the token can confirm.
	listed bool
}

// author says who wrote something. Imported text is filed under an account that need not be its writer's.
func (s *session) author(user *sdk.User, importedFrom string) (forge.Author, error) {
	if importedFrom != "" {
		return forge.Author{Login: importedFrom}, nil
	}
	name := login(user)
	if name == "" || user.ID <= 0 { // a deleted account, or the server's own
		return forge.Author{Login: name}, nil
	}
	if _, known := s.access.known[name]; !known && !s.access.listed {
		if err := s.askAccess(name); err != nil {
			return forge.Author{}, err
		}
	}
	return forge.Author{Login: name, CanWrite: s.access.known[name]}, nil
}

func (s *session) askAccess(name string) error {
	granted, response, err := s.api.CollaboratorPermission(s.owner, s.name, name)
	err = failure("find out whether "+name+" may push to "+string(s.repo), response, err)
	switch {
	case forge.Is(err, forge.Forbidden): // only an administrator may ask about other people
		return s.listWriters()
	case forge.Is(err, forge.BadToken) && s.anonymous, forge.Is(err, forge.NotFound):
		s.access.known[name] = false
		return nil
	case err == nil:
		s.access.known[name] = granted != nil && writes(granted.Permission)
	}
	return err
}

func writes(mode sdk.AccessMode) bool {
	return mode == sdk.AccessModeWrite || mode == sdk.AccessModeAdmin || mode == sdk.AccessModeOwner
}

func teamWrites(team *sdk.Team) bool {
	if team.Permission == sdk.AccessModeOwner || team.Permission == sdk.AccessModeAdmin {
		return true
	}
	return writes(sdk.AccessMode(team.UnitsMap["repo.code"]))
}

// listWriters finds the writers with a reader's token. They are those who can be assigned an issue, unless a team
// that cannot push has the repository, since its members can be assigned too. Then only the other teams count.
func (s *session) listWriters() error {
	s.access.listed = true
	doing := "list who may push to " + string(s.repo)
	teams, response, err := s.api.GetRepoTeams(s.owner, s.name)
	ownedByPerson := response != nil && response.StatusCode == http.StatusMethodNotAllowed
	if err != nil && !ownedByPerson {
		return unlessHidden(failure(doing, response, err))
	}
	writing := slices.DeleteFunc(
		slices.Clone(teams),
		func(team *sdk.Team) bool { return team == nil || !teamWrites(team) },
	)
	if ownedByPerson || len(teams) > 0 && len(writing) == len(teams) {
		users, response, err := s.api.GetAssignees(s.owner, s.name)
		s.access.confirm(users)
		return unlessHidden(failure(doing, response, err))
	}
	for _, team := range writing {
		users, err := all(doing, func(page sdk.ListOptions) ([]*sdk.User, *sdk.Response, error) {
			return s.api.ListTeamMembers(team.ID, sdk.ListTeamMembersOptions{ListOptions: page})
		})
		if unlessHidden(err) != nil {
			return err
		}
		s.access.confirm(users)
	}
	return nil
}

func (a access) confirm(users []*sdk.User) {
	for _, user := range users {
		a.known[login(user)] = true
	}
}

// unlessHidden drops an error that says only that the token may not see something.
func unlessHidden(err error) error {
	if forge.Is(err, forge.Forbidden) || forge.Is(err, forge.NotFound) {
		return nil
	}
	return err
}
