package step

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/check/testfiles"
	"github.com/landrail/landrail/internal/run"
)

// maxMentions bounds the files that are read in search of one generated file's generator.
const maxMentions = 50

var (
	// writesFile matches a line of a script that makes a file.
	writesFile = lazyregexp.New(`(?i)(^|[^=-])>\s*["']?[\w./$]|write|out(put|file|dir)?\b|\s-o\b|generate|["']wb?["']`)
	// pathWord matches what could be a path in a script or a comment.
	pathWord = lazyregexp.New(`[\w*][\w./*-]*[\w*]`)
)

// generatorInputs returns, for each allowed generated file, the changed files that are its generator, or that its
// header or its generator names.
func (p *Performer) generatorInputs(
	ctx context.Context, terms run.Terms, candidate run.Candidate,
) (inputs map[string][]string, err error) {
	if len(terms.Generated()) == 0 {
		return nil, nil
	}
	read := p.reader(ctx, terms.Base.Tree, &err)
	for _, name := range terms.Generated() {
		named := pathWord().FindAllString(p.deps.Repo.GeneratedHeader(name), -1)
		mentions := p.deps.Repo.Mentioning(ctx, terms.Base.Tree, path.Base(name))
		for _, file := range mentions[:min(len(mentions), maxMentions)] {
			if text, found := read(file); found && !testfiles.Tests(terms.Tests).HasCase(file) {
				named = append(named, namedByGenerator(file, text, path.Base(name))...)
			}
		}
		for _, file := range candidate.Files {
			if slices.ContainsFunc(named, func(word string) bool { return namesFile(word, file.Path) }) {
				if inputs == nil {
					inputs = map[string][]string{}
				}
				inputs[name] = append(inputs[name], file.Path)
			}
		}
	}
	return inputs, err
}

// namedByGenerator returns the paths that a file names, and its own, if it seems to write output. A manifest or a
// makefile has many jobs, so only its lines about output count.
func namedByGenerator(file, text, output string) (named []string) {
	if extension := path.Ext(file); extension == ".md" || extension == ".rst" || strings.HasSuffix(file, "ignore") {
		return nil
	}
	for line := range strings.Lines(text) {
		before, after, found := strings.Cut(line, output)
		isRule := strings.HasPrefix(after, ":")
		switch {
		case !found, !isRule && !run.IsGenerator(file) && !writesFile().MatchString(before+" _"+after):
		case testfiles.IsSource(file):
			return append(pathWord().FindAllString(text, -1), file)
		default:
			named = append(named, pathWord().FindAllString(line, -1)...)
		}
	}
	return named
}

// namesFile reports whether a word is the path of a file, the end of that path, or a pattern for either.
func namesFile(word, file string) bool {
	if !strings.ContainsAny(word, "./") {
		return word == file
	}
	for rest, more := file, true; more; _, rest, more = strings.Cut(rest, "/") {
		if matched, _ := path.Match(word, rest); matched { // pathWord admits no bad pattern
			return true
		}
	}
	return false
}
