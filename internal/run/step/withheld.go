package step

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/exclude"
	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/repo/workspace"
	"github.com/landrail/landrail/internal/run"
)

// withheld lists the fixtures, generated files and linked folders that a person could allow, as they are now.
// If like is not nil, it spares the work for what like does not name.
func (p *Performer) withheld(ctx context.Context, terms run.Terms, like []check.Need) (needs []check.Need, err error) {
	named := map[string]bool{}
	for _, need := range like {
		named[need.Name] = true
	}
	wanted := func(name string) bool {
		return (like == nil || named[name]) && !config.Match(terms.View.ChecksRead, name)
	}
	asked := func(kinds ...check.NeedKind) bool {
		return !p.deps.NoCheckout && (like == nil || len(check.OfKind(like, kinds...)) > 0)
	}
	fixtures, err := p.slot.Fixtures(ctx, func(v workspace.Version) bool { return wanted(v.Path) })
	if err != nil {
		return nil, err
	}
	for _, fixture := range fixtures {
		needs = append(needs, needOf(check.Fixture, fixture.Version))
	}
	if asked(check.GeneratedFile, check.GeneratedFolder) {
		ignored, err := p.slot.IgnoredPaths(ctx)
		if err != nil {
			return nil, err
		}
		generated, err := p.slot.Generated(ctx, slices.DeleteFunc(ignored, not(wanted)))
		if err != nil {
			return nil, err
		}
		for _, found := range generated {
			kind := check.GeneratedFile
			if found.Folder {
				kind = check.GeneratedFolder
			}
			needs = append(needs, needOf(kind, found.Version))
		}
	}
	if !asked(check.LinkedFolder) {
		return needs, nil
	}
	linked, err := p.linkedFolders(ctx, terms)
	siblings := p.siblingFolders(ctx, terms.Root, check.Names(like, check.LinkedFolder), linked)
	return slices.Concat(needs, linked, siblings), err
}

// emptyFiles returns stand-ins for the person's own environment files, and for the files that a failure named and
// that nothing in offered provides. What those files hold is never offered, since it may be a real credential.
func emptyFiles(
	terms run.Terms, results []check.Result, ignored []string, offered []check.Need,
) (needs []check.Need) {
	names := slices.DeleteFunc(append(slices.Clone(ignored), ".env"), func(name string) bool {
		return !strings.Contains(path.Base(name), ".env") || !exclude.New(nil).Excludes(name, false)
	})
	for _, result := range results {
		for _, hint := range result.Withheld {
			if hint.Kind == check.ExcludedFile {
				names = append(names, hint.Subject)
			}
		}
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		info, err := os.Lstat(filepath.Join(terms.Root, name))
		provided := config.Match(terms.View.ChecksRead, name) ||
			slices.ContainsFunc(offered, func(need check.Need) bool { return need.Name == name })
		if err == nil && info.Mode().IsRegular() && !provided {
			needs = append(needs, check.Need{Kind: check.EmptyFile, Name: name})
		}
	}
	return needs
}
