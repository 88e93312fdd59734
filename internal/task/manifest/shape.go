package manifest

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/lazyregexp"
)

// A shape describes one value of the format. Validation, inheritance, defaults
// and the JSON Schema all read the same shapes.
type shape struct {
	kind  string // a type of JSON Schema, or "" for any value
	name  string // under $defs, for a shape that is used often
	about string // for editors
	wants string // completes "must be"

	pattern     func() *regexp.Regexp
	enum        []string
	least, most float64
	check       func(string) error // what a schema cannot say

	fields     fields   // of an object with fixed keys
	exactlyOne []string // of those fields
	keys       *shape   // of an object whose author chooses them; nil for any
	items      *shape   // of that object, or of an array
	nonEmpty   bool
	moved      map[string]string // advice for keys that belong elsewhere

	required bool
	fallback any  // the default
	replaced bool // an object that is inherited whole or not at all
	sticky   any  // an inherited value that cannot be overridden
}

type fields map[string]shape

// unfit stands in for a value that was reported, so that rules see it as present and say no more.
type unfit struct{}

func (unfit) MarshalJSON() ([]byte, error) { return []byte("null"), nil }

// conform reports what is wrong with value. It returns a copy without unknown
// keys and null fields.
func (c *checker) conform(s shape, value any, path string) any {
	if c.flooded() {
		return unfit{}
	}
	fits := s.kind == ""
	switch value := value.(type) {
	case node:
		if s.fields != nil {
			return c.conformFields(s, value, path)
		} else if s.kind == "object" {
			return c.conformEntries(s, value, path)
		}
	case []any:
		if s.kind == "array" && (len(value) > 0 || !s.nonEmpty) {
			items := make([]any, len(value))
			for i, item := range value {
				items[i] = c.conform(*s.items, item, index(path, i))
			}
			return items
		}
	case string:
		fits = fits ||
			s.kind == "string" && (s.pattern == nil || s.pattern().MatchString(value)) &&
				(s.enum == nil || slices.Contains(s.enum, value))
		if fits && s.check != nil {
			if err := s.check(value); err != nil {
				c.fail(path, "%v", err)
				return unfit{}
			}
		}
	case float64:
		fits = fits ||
			(s.kind == "number" || s.kind == "integer" && value == math.Trunc(value)) && s.least <= value &&
				value <= s.most
	case bool:
		fits = fits || s.kind == "boolean"
	}
	if fits {
		return value
	}
	advice := ""
	switch value.(type) {
	case float64, bool:
		if s.kind == "string" {
			advice = "; put quotes around it"
		}
	}
	c.fail(path, "must be %s%s", s.wants, advice) // never the value, which may be a secret
	return unfit{}
}

func (c *checker) conformFields(s shape, object node, path string) node {
	clean := node{}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		field, known := s.fields[key]
		switch {
		case s.moved[key] != "":
			c.failKey(child(path, key), s.moved[key])
		case !known:
			c.unknownKey(s, object, key, child(path, key))
		case object[key] != nil:
			clean[key] = c.conform(field, object[key], child(path, key))
		}
	}
	for _, key := range s.requiredKeys() {
		if clean[key] == nil {
			c.fail(child(path, key), "is required")
		}
	}
	if s.exactlyOne != nil && count(clean, s.exactlyOne...) != 1 {
		c.fail(path, "must have exactly one of %s", strings.Join(s.exactlyOne, ", "))
	}
	return clean
}

func (c *checker) conformEntries(s shape, object node, path string) node {
	clean := node{}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		if s.keys != nil && !s.keys.pattern().MatchString(key) {
			c.fail(child(path, key), "the key must be %s", s.keys.wants)
		}
		clean[key] = c.conform(*s.items, object[key], child(path, key))
	}
	return clean
}

func (s shape) requiredKeys() (keys []string) {
	for key, field := range s.fields {
		if field.required {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

func count(object any, keys ...string) (present int) {
	for _, key := range keys {
		if has(object, key) {
			present++
		}
	}
	return present
}

// inherit lays over on base, and changes neither.
func (s shape) inherit(base, over any) any {
	if over == nil || s.sticky != nil && base == s.sticky {
		return base
	}
	below, isObject := base.(node)
	above, bothObjects := over.(node)
	if !isObject || !bothObjects || s.replaced {
		return over
	}
	merged := maps.Clone(below)
	for key, value := range above {
		if field, fixed := s.fields[key]; fixed {
			value = field.inherit(below[key], value)
		}
		merged[key] = value
	}
	return merged
}

// withDefaults returns a copy of value that has each fallback.
func (s shape) withDefaults(value any) any {
	if value == nil {
		value = s.fallback
	}
	object, ok := value.(node)
	if !ok || s.fields == nil {
		return value
	}
	filled := maps.Clone(object)
	for key, field := range s.fields {
		if value := field.withDefaults(object[key]); value != nil {
			filled[key] = value
		}
	}
	return filled
}

func (s shape) must() shape                { s.required = true; return s }
func (s shape) or(fallback any) shape      { s.fallback = fallback; return s }
func (s shape) always() shape              { return s.or(node{}) }
func (s shape) whole() shape               { s.replaced = true; return s }
func (s shape) keeping(value any) shape    { s.sticky = value; return s }
func (s shape) named(name string) shape    { s.name = name; return s }
func (s shape) doc(about string) shape     { s.about = about; return s }
func (s shape) oneOf(keys ...string) shape { s.exactlyOne = keys; return s }

func (s shape) checked(check func(string) error) shape { s.check = check; return s }

func (s shape) refusing(advice string, keys ...string) shape {
	s.moved = map[string]string{}
	for _, key := range keys {
		s.moved[key] = advice
	}
	return s
}

func matching(name, pattern, wants string) shape {
	return shape{kind: "string", name: name, pattern: lazyregexp.New(pattern), wants: wants}
}

func enum(choices ...string) shape {
	return shape{kind: "string", enum: choices, wants: `one of "` + strings.Join(choices, `", "`) + `"`}
}

func between(least, most float64) shape {
	return shape{
		kind:  "integer",
		least: least,
		most:  most,
		wants: fmt.Sprintf("a whole number from %.0f to %.0f", least, most),
	}
}

func atLeast(least float64) shape { return between(least, math.MaxInt32) }

func array(items shape) shape { return shape{kind: "array", items: &items, wants: "a list"} }

func some(items shape) shape {
	return shape{kind: "array", items: &items, nonEmpty: true, wants: "a list with at least one item"}
}

func object(groups ...fields) shape {
	all := fields{}
	for _, group := range groups {
		maps.Copy(all, group)
	}
	return shape{kind: "object", fields: all, wants: "an object"}
}

func entries(keys *shape, items shape) shape {
	return shape{kind: "object", keys: keys, items: &items, wants: "an object"}
}
