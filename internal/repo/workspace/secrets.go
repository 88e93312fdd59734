package workspace

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"github.com/landrail/landrail/internal/base/redact"
	"github.com/landrail/landrail/internal/repo"
)

// wideText decodes content that has a byte order mark, and drops NUL bytes, which no diff shows as they are.
func wideText(content io.Reader) io.Reader {
	isNUL := func(r rune) bool { return r == 0 }
	return transform.NewReader(
		content,
		transform.Chain(unicode.BOMOverride(transform.Nop), runes.Remove(runes.Predicate(isNUL))),
	)
}

func (r *Repo) changedEntries(ctx context.Context, from, to string) (entries []entry, err error) {
	if err := checkIDs(from, to); err != nil {
		return nil, err
	}
	err = eachDifference(
		ctx,
		r.store,
		func(d difference) { entries = append(entries, d.entry) },
		"diff-tree",
		"-r",
		"-z",
		from,
		to,
	)
	return entries, err
}

// LocateSecrets returns one site for each spelling of a known secret in the
// changed files that choose accepts, or in their names. Those in names come first.
func (r *Repo) LocateSecrets(
	ctx context.Context,
	from, to string,
	known *redact.Redactor,
	choose func(path string) bool,
) ([]repo.SecretSite, error) {
	changed, err := r.changedEntries(ctx, from, to)
	if err != nil {
		return nil, err
	}
	var sites []repo.SecretSite
	locate := func(site repo.SecretSite, text io.Reader) error {
		matches, err := known.Locate(text)
		for _, match := range matches {
			site.Match = match
			sites = append(sites, site)
		}
		return err
	}
	var files []entry
	numbers := map[string]int{}
	for i, e := range changed {
		if !choose(e.Path) {
			continue
		}
		if err := locate(repo.SecretSite{Change: i, InName: true}, strings.NewReader(e.Path)); err != nil {
			return nil, err
		}
		if e.Mode != modeAbsent && e.Mode != modeGitlink {
			files, numbers[e.Path] = append(files, e), i
		}
	}
	err = errors.Join(eachBlob(ctx, r.store, files, func(e entry, _ int64, content io.Reader) error {
		return locate(repo.SecretSite{Change: numbers[e.Path]}, content)
	}), eachBlob(ctx, r.store, files, func(e entry, _ int64, content io.Reader) error {
		return locate(repo.SecretSite{Change: numbers[e.Path], Wide: true}, wideText(content))
	}))
	if err != nil {
		return nil, err
	}
	texts, err := r.ReadSecrets(ctx, from, to, sites)
	if err != nil {
		return nil, err
	}
	var distinct []repo.SecretSite
	for i, text := range texts {
		if slices.Index(texts, text) == i {
			distinct = append(distinct, sites[i])
		}
	}
	return distinct, nil
}

// ReadSecrets returns the text at each of the sites that LocateSecrets gave for these trees.
func (r *Repo) ReadSecrets(ctx context.Context, from, to string, sites []repo.SecretSite) (texts []string, err error) {
	changed, err := r.changedEntries(ctx, from, to)
	if err != nil {
		return nil, err
	}
	read := func(match redact.Match, whole io.Reader) error {
		var text strings.Builder
		if _, err := io.CopyN(io.Discard, whole, match.Offset); err != nil {
			return err
		}
		_, err := io.CopyN(&text, whole, int64(match.Length))
		texts = append(texts, text.String())
		return err
	}
	var files []entry
	var inFiles []repo.SecretSite
	for _, site := range sites {
		switch {
		case site.Change < 0 || site.Change >= len(changed):
			return nil, fmt.Errorf("tree %s has no change number %d", to, site.Change)
		case site.InName:
			if err := read(site.Match, strings.NewReader(changed[site.Change].Path)); err != nil {
				return nil, err
			}
		default:
			files, inFiles = append(files, changed[site.Change]), append(inFiles, site)
		}
	}
	err = eachBlob(ctx, r.store, files, func(_ entry, _ int64, content io.Reader) error {
		site := inFiles[0]
		inFiles = inFiles[1:]
		if site.Wide {
			content = wideText(content)
		}
		return read(site.Match, content)
	})
	return texts, err
}

// Holding returns those of the texts that a file of tree is known to hold.
func (r *Repo) Holding(ctx context.Context, tree string, texts []string) []string {
	return slices.DeleteFunc(slices.Clone(texts), func(text string) bool {
		return strings.Contains(text, "\n") || checkIDs(tree) != nil || // git would look for each line by itself
			r.store.Stdin(strings.NewReader(text+"\n")).
				Run(ctx, "grep", "--quiet", "--fixed-strings", "-f", "-", tree, "--") !=
				nil
	})
}
