package source

import (
	"regexp"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/lazyregexp"
)

var (
	directive = lazyregexp.New(`^#!|^//(go:|line |export |extern |sys\b| ?\+\w+)|^/// *<(reference|amd)|^/\*[!+]|` +
		`^#.*\bcoding[:=]|^# *(type|cython|distutils|frozen_string_literal|typed|pragma|fmt|syntax):|^# ///|` +
		`@(jsx\w*|flow|ts-\w+|(jest|vitest)-environment|vite-ignore|dataProvider|test|group|requires)\b|` +
		`[#@]__(PURE|NO_SIDE_EFFECTS)__|\bwebpack[A-Z]\w+:|^-- *(\+\w+|name:|migrate:)`)
	goExampleOutput = lazyregexp.New(`(?i)^//\s*(unordered )?output:`)

	// silencingComment matches from the start of a comment, so that prose about a linter is not taken for an order.
	silencingComment = lazyregexp.New(`(?i)(?:^|\s)(?://+|#+|/\*+|--)\s*(` +
		`nolint\w*(?::\s?[\w,-]+|\([^)]*\))?|lint:(?:file-)?ignore \S+|#?nosec|revive:disable\S*|nosemgrep|nosonar|` +
		`(?:(?:ruff|flake8): ?)?noqa(?:: ?[A-Z]+\d+(?:, ?[A-Z]+\d+)*)?|(?:type|pyright|ty|pyrefly): ?ignore(?:\[[^\]]*\])?|` +
		`mypy: ?(?:ignore-errors|disable-error-code\S*)|pyre-(?:ignore|fixme)|py(?:lint|type): ?(?:disable\S*|skip-file)|` +
		`@ts-(?:ignore|nocheck|expect-error)|(?:es|ox|style)lint-disable[\w-]*(?: [\w@/][\w@/-]*(?:, ?[\w@/-]+)*)?|` +
		`eslint [\w@/-]+: ?"?(?:off|0)|tslint:disable\S*|biome-ignore\S*|deno-lint-ignore\S*|\$Flow(?:FixMe|Ignore)|` +
		`(?:rubocop|standard):(?:disable|todo)(?: [\w/]+(?:, ?[\w/]+)*)?|shellcheck disable=\S+|swiftlint:disable\S*|` +
		`@?(?:phpstan-ignore\S*|psalm-suppress|phpcs:(?:ignore|disable))|cppcheck-suppress|checkstyle:off|nopmd|` +
		`ktlint-disable|credo:disable\S*|ignore_for_file:|yamllint disable\S*)(?:\W|$)`)
	silencingCode = map[string]func() *regexp.Regexp{
		"rust":   lazyregexp.New(`#!?\[\s*(?:cfg_attr\([^\]]*?)?\b(?:allow|expect)\s*\([^\]]*\]`),
		"java":   lazyregexp.New(`@Suppress(?:FB)?Warnings\b(?:\([^)]*\))?`),
		"kotlin": lazyregexp.New(`@(?:file:)?Suppress(?:Warnings|Lint)?\([^)]*\)`),
		"scala":  lazyregexp.New(`@(?:nowarn|SuppressWarnings)\b`),
		"csharp": lazyregexp.New(`#pragma\s+warning\s+disable.*|#nullable\s+disable|\bSuppressMessage\([^)]*\)`),
		"c":      lazyregexp.New(`#\s*pragma\s+(?:(?:GCC|clang)\s+diagnostic\s+ignored|warning\s*\(\s*disable).*`),
		"python": lazyregexp.New(`@(?:typing\.)?no_type_check\b`),
	}
)

// markDirectives finds the comments that are not only for people.
func (f File) markDirectives(comments []Span) {
	cgo := -1 // The comments above this import are C.
	if f.Language == "go" {
		cgo = strings.Index(f.Text, "\nimport \"C\"")
	}
	outputEnd := -1
	for _, span := range comments {
		text := f.Text[span.Start:span.End]
		continues := outputEnd >= 0 && strings.TrimSpace(f.Text[outputEnd:span.Start]) == ""
		if outputEnd = -1; f.Language == "go" && (continues || goExampleOutput().MatchString(text)) {
			outputEnd = span.End
		}
		if span.Start < cgo || outputEnd >= 0 || directive().MatchString(text) || len(f.silencing(text)) > 0 {
			f.mark(span, Directive)
		}
	}
}

// silencing returns the suppressions in one comment. Rust has none there, and its doc comments hold examples.
func (f File) silencing(comment string) (found []string) {
	if f.Language == "rust" {
		return nil
	}
	for rest := comment; ; {
		at := silencingComment().FindStringSubmatchIndex(rest)
		// Only Python's tools read several orders from one comment.
		if at == nil || at[0] > 0 && f.Language != "python" {
			return found
		}
		found, rest = append(found, rest[at[2]:at[3]]), rest[at[3]:]
	}
}

// A Suppression tells a linter or a type checker to overlook something.
type Suppression struct {
	Line int
	Text string // such as "noqa: E501"
	// Subject is the code that it is beside or above.
	Subject string
}

// Suppressions returns those in the file's real comments and attributes.
func (f File) Suppressions() (found []Suppression) {
	code := f.only(Code)
	add := func(span Span, text string) {
		// ESLint's setting of a rule holds for the whole file, so a second copy hides nothing more.
		if strings.HasPrefix(text, "eslint ") &&
			slices.ContainsFunc(found, func(earlier Suppression) bool { return earlier.Text == text }) {
			return
		}
		subject := strings.TrimSpace(string(code[lineStart(f.Text, span.Start):span.Start]))
		if subject == "" {
			subject, _, _ = strings.Cut(
				strings.TrimSpace(string(code[span.End:min(span.End+lookAhead, len(code))])),
				"\n",
			)
		}
		found = append(found, Suppression{
			Line:    1 + strings.Count(f.Text[:span.Start], "\n"),
			Text:    strings.Join(strings.Fields(text), " "),
			Subject: strings.Join(strings.Fields(subject), " "),
		})
	}
	for start := 0; start < len(f.kinds); start++ {
		end := start
		for end < len(f.kinds) && f.kinds[end] == Directive {
			end++
		}
		if end > start {
			for _, text := range f.silencing(f.Text[start:end]) {
				add(Span{start, end}, text)
			}
			start = end
		}
	}
	if attributes, has := silencingCode[f.Language]; has {
		for _, at := range attributes().FindAllIndex(code, -1) {
			add(Span{at[0], at[1]}, f.Text[at[0]:at[1]])
		}
	}
	return found
}
