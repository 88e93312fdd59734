// Package lazyregexp compiles a regular expression when it is first used, so
// that a command does not pay at start-up for expressions that it never needs.
package lazyregexp

import (
	"regexp"
	"sync"
)

// New returns a function that returns the compiled expression. That function
// is safe for concurrent use, and panics if the expression is not valid.
func New(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
