package manifest

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/agnivade/levenshtein"
)

// governingWords mark a key that was meant to limit or gate a task, whatever else its name holds.
var governingWords = []string{
	"approv", "contract", "sandbox", "network", "allow", "verif", "identit", "authori", "proof", "policy", "trust",
	"timeout", "enable", "disable", "readonly", "dryrun", "confirm", "condition", "maxcost", "credential",
}

// noteKey matches the keys that people add for readers.
var noteKey = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^([xX]-|(//|[$_#]?(comments?|description|notes?))$)`)
})

// hasRoom reports whether s is the manifest, a workflow, a task or a handler. In version 0.1 these
// take keys of the author's own, and the blocks within them take only notes.
func (s shape) hasRoom() bool {
	return s.fields["workflows"].kind != "" || s.fields["contract"].kind != ""
}

// unknownKey reports a key of an object of shape s. Version 0.1 lets an author add keys of their own,
// so there it is only a warning unless the key may have been meant to govern a task.
func (c *checker) unknownKey(s shape, object node, key, path string) {
	// A key beside the required one that it resembles, as tags does tasks, is no slip for it.
	names := slices.DeleteFunc(slices.Collect(maps.Keys(s.fields)), func(name string) bool {
		return s.fields[name].required && has(object, name) && edits(key, name) > 1
	})
	advice := ""
	if name := Nearest(key, names); name != "" {
		advice = "; did you mean " + name + "?"
	} else if places := c.placesOf(key); len(places) > 0 {
		advice = "; did you mean " + strings.Join(places[:min(len(places), 3)], " or ") + "?"
	}
	switch {
	case !c.lenient:
		c.failKey(path, "is not a known key"+advice)
	case noteKey().MatchString(key), advice == "" && s.hasRoom() && !mayGovern(key, object[key]):
		c.warn(path, "is not a known key, and is ignored")
	case advice == "":
		c.failKey(path, "is not a known key, and would be ignored; if it is only a note, start its name with x-")
	default:
		c.failKey(path, "is not a known key"+advice)
	}
}

// mayGovern reports whether an unknown key, or one within its value, reads as a limit or a gate.
func mayGovern(key string, value any) bool {
	name := folded(key)
	if slices.ContainsFunc(governingWords, func(word string) bool { return strings.Contains(name, word) }) ||
		name == "required" {
		return true
	}
	object, _ := value.(node)
	for key, value := range object {
		if mayGovern(key, value) {
			return true
		}
	}
	return slices.ContainsFunc(list(value), func(item any) bool { return mayGovern("", item) })
}

// placesOf says where the format has a key like this one, as in "a task's approval.policy".
func (c *checker) placesOf(key string) []string {
	if c.places == nil {
		c.places = map[string][]string{}
		c.notePlaces(c.task, "a task's ")
		for name := range c.manifest.fields {
			c.places[name] = append(c.places[name], "the manifest's "+name)
		}
		c.places["tasks"] = []string{"a workflow's tasks"}
		// A name or an id governs nothing, and many an author gives one to the manifest too.
		delete(c.places, "name")
		delete(c.places, "id")
	}
	if places := c.places[key]; places != nil {
		return places
	}
	// Among so many names, two edits would make a slip of most short words.
	for _, name := range slices.Sorted(maps.Keys(c.places)) {
		if edits(key, name) <= min(2, len(name)/6) {
			return c.places[name]
		}
	}
	return nil
}

func (c *checker) notePlaces(s shape, prefix string) {
	names := slices.Sorted(maps.Keys(s.fields))
	for _, name := range names {
		c.places[name] = append(c.places[name], prefix+name)
	}
	for _, name := range names {
		if name != "on_failure" { // it repeats the task's keys
			c.notePlaces(s.fields[name], prefix+name+".")
		}
	}
}

// Nearest is the name that key is most likely a slip for, or "".
func Nearest(key string, names []string) (nearest string) {
	least := 3
	for _, name := range slices.Sorted(slices.Values(names)) {
		if n := edits(key, name); n < least && n <= len(name)/2 {
			nearest, least = name, n
		}
	}
	return nearest
}

// edits is the distance between two keys, where case and punctuation do not count. It is exact only up to 2.
func edits(key, name string) int {
	if len(key) > 4*len(name) {
		return len(key)
	}
	return levenshtein.ComputeDistance(folded(key), folded(name))
}

func folded(key string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, key)
}

// failKey reports a key that cannot be obeyed. Load adds its line.
func (c *checker) failKey(path, message string) {
	c.fail(path, "%s", message)
	if c.lines == nil {
		c.lines = map[string]int{}
	}
	c.lines[path] = 0
}

// findLines reads the text again, so that a valid manifest pays nothing for lines.
func (c *checker) findLines(data []byte) {
	if len(c.lines) == 0 {
		return
	}
	_, _ = c.parse(data) // it has parsed once
	for i, problem := range c.report.Errors {
		c.report.Errors[i].Line = c.lines[problem.Path]
	}
}

// sawKey notes the line of a key that failKey has reported.
func (c *checker) sawKey(path string, line int) {
	if known, wanted := c.lines[path]; wanted && known == 0 {
		c.lines[path] = line
	}
}
