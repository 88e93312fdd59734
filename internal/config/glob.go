package config

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/landrail/landrail/internal/base/fault"
)

// Matching tries every combination of alternatives, so their number is bounded.
const (
	maxGlobLength = 1024
	maxGlobGroups = 4
	maxGlobCommas = 32
)

// CheckGlob refuses a pattern that Match cannot use, or that could never match.
func CheckGlob(pattern string) error {
	var problem string
	parts := strings.Split(strings.TrimSuffix(strings.TrimPrefix(pattern, "./"), "/"), "/")
	switch {
	case len(pattern) > maxGlobLength,
		strings.Count(pattern, "{") > maxGlobGroups,
		strings.Count(pattern, ",") > maxGlobCommas:
		problem = "is too complex; split it into several"
	case strings.HasPrefix(pattern, "!"):
		problem = "cannot be negated"
	case slices.Contains(parts, ""), slices.Contains(parts, "."), slices.Contains(parts, ".."):
		problem = "must be a path below the repository's root, without a leading / or a . or .. in it"
	case !doublestar.ValidatePattern(pattern):
		problem = `has an unmatched [, { or \`
	default:
		if mistake := findMistake(pattern); mistake != nil {
			return fault.New(fault.InvalidInput, "the pattern %.60q %s", pattern, mistake.problem).
				Then("%s", mistake.advice)
		}
		return nil
	}
	return fault.New(fault.InvalidInput, "the pattern %.60q %s", pattern, problem).
		Then(`write it like "src/**" or "**/*.go"`)
}

// Match reports whether any of the patterns, which CheckGlob has accepted,
// covers the slash path. A * stays within one folder and ** crosses folders. A
// pattern that ends in / or has no wildcard also covers everything below it.
func Match(patterns []string, path string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		pattern = strings.TrimPrefix(pattern, "./")
		if strings.HasSuffix(pattern, "/") {
			pattern += "**/*"
		}
		below := !strings.ContainsAny(pattern, `*?[{\`) && strings.HasPrefix(path, pattern+"/")
		return below || doublestar.MatchUnvalidated(pattern, path)
	})
}
