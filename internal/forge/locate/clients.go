package locate

import (
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/forge"
	"github.com/landrail/landrail/internal/forge/gitea"
	"github.com/landrail/landrail/internal/forge/github"
	"github.com/landrail/landrail/internal/forge/gitlab"
)

func newClient(kind forge.Kind, connection forge.Connection) (forge.Forge, error) {
	switch kind {
	case forge.Gitea:
		return gitea.New(connection)
	case forge.GitHub:
		return github.New(connection)
	case forge.GitLab:
		return gitlab.New(connection)
	default:
		return nil, fault.New(fault.UnsupportedCapability, "there is no client for forges of the kind %s", kind)
	}
}
