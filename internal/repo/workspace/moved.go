package workspace

import "github.com/landrail/landrail/internal/repo"

// These types have moved to package repo.
type (
	Base       = repo.Base
	View       = repo.View
	Change     = repo.Change
	Conversion = repo.Conversion
	Aside      = repo.Aside
	AsideKind  = repo.AsideKind
	SecretSite = repo.SecretSite
)

// These constants have moved to package repo.
const (
	AsideIgnored  = repo.AsideIgnored
	AsideStash    = repo.AsideStash
	AsideBranch   = repo.AsideBranch
	AsideConflict = repo.AsideConflict
)
