package toolchain

import (
	"slices"
	"strings"
	"sync"
)

// A markFilter has the patterns of marks in a form that is quick to try.
type markFilter struct {
	names   map[string]bool // the patterns without a wildcard
	endings []string        // what follows the last wildcard of each other pattern
}

var theMarkFilter = sync.OnceValue(func() markFilter {
	filter := markFilter{names: map[string]bool{}}
	for _, mark := range marks {
		for _, pattern := range mark.patterns {
			if last := strings.LastIndexAny(pattern, "*?]"); last < 0 {
				filter.names[pattern] = true
			} else {
				filter.endings = append(filter.endings, pattern[last+1:])
			}
		}
	}
	return filter
})

// mayMark is true for every name that marks a project, and for few others. The survey asks about every file.
func mayMark(name string) bool {
	filter := theMarkFilter()
	return filter.names[name] ||
		slices.ContainsFunc(filter.endings, func(ending string) bool { return strings.HasSuffix(name, ending) })
}
