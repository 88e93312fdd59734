package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v4"

	"github.com/landrail/landrail/internal/base/fault"
)

// A value is a node of a document, with what an error needs to point at it.
type value struct {
	*yaml.Node
	file string
	key  string // such as budget.max_time; "" at the top
}

// A parser turns a value into a T, or says what is wrong with it. Nothing is
// coerced: the parser, not YAML's guess, decides what a scalar means.
type parser[T any] func(value) (T, error)

// A reader is a parser that is bound to its destination.
type reader func(value) error

func into[T any](dst *T, parse parser[T]) reader {
	return func(v value) (err error) {
		*dst, err = parse(v)
		return err
	}
}

// fields are the keys of a mapping and their readers.
type fields map[string]reader

func (f fields) read(v value) error {
	return v.each(func(key, item value) error {
		if read, known := f[key.Value]; known {
			return read(item)
		}
		names := slices.Sorted(maps.Keys(f))
		given := fmt.Sprintf("%.60s", key.Value)
		nearest := slices.MinFunc(names, func(a, b string) int {
			return cmp.Compare(distance(given, a), distance(given, b))
		})
		valid := strings.Join(names, ", ")
		return key.errorf("unknown key %q; the nearest is %q (valid here: %s)", given, nearest, valid)
	})
}

// distance says how far a known name is from the given one. Names are much nearer if one
// contains the other, so max_cost is nearer to max_cost_usd than to max_calls.
func distance(given, name string) int {
	given = strings.ToLower(given)
	edits := levenshtein.ComputeDistance(given, name)
	if strings.Contains(name, given) || strings.Contains(given, name) {
		return edits - 100
	}
	return edits
}

// each visits the pairs of a mapping, then those that it merges in with << and
// does not override. A key with nothing under it is an empty mapping.
func (v value) each(visit func(key, item value) error) error {
	if v.null() {
		return nil
	}
	if v.Kind != yaml.MappingNode {
		return v.expected("keys with values")
	}
	lines := map[string]int{}
	var merged []*yaml.Node
	for pair := range slices.Chunk(v.Content, 2) {
		key := v.child(pair[0], v.key)
		if key.Kind != yaml.ScalarNode {
			return key.expected("a key")
		}
		if first, seen := lines[key.Value]; seen {
			return key.errorf("duplicate key %.60q; it is also on line %d", key.Value, first)
		}
		lines[key.Value] = key.Line
		item := v.child(pair[1], strings.TrimPrefix(v.key+"."+key.Value, "."))
		switch {
		case key.Tag != "!!merge":
			if err := visit(key, item); err != nil {
				return err
			}
		case item.Kind == yaml.SequenceNode:
			merged = item.Content
		default:
			merged = pair[1:]
		}
	}
	for _, node := range merged {
		err := v.child(node, v.key).each(func(key, item value) error {
			if _, seen := lines[key.Value]; seen {
				return nil
			}
			lines[key.Value] = key.Line
			return visit(key, item)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// list parses a sequence. The result is nil for a key with nothing under it,
// and empty for [].
func list[T any](parse parser[T]) parser[[]T] {
	return func(v value) ([]T, error) {
		if v.null() {
			return nil, nil
		}
		if v.Kind != yaml.SequenceNode {
			return nil, v.expected("a list, such as [a, b]")
		}
		items := make([]T, len(v.Content))
		for i, node := range v.Content {
			if err := into(&items[i], parse)(v.child(node, v.key)); err != nil {
				return nil, err
			}
		}
		return items, nil
	}
}

func (v value) child(node *yaml.Node, key string) value {
	return value{Node: cmp.Or(node.Alias, node), file: v.file, key: key}
}

func (v value) null() bool { return v.Tag == "!!null" }

func (v value) errorf(format string, args ...any) error {
	if v.key != "" {
		format, args = "%s: "+format, append([]any{v.key}, args...)
	}
	return invalid(v.file, v.Line, fmt.Sprintf(format, args...))
}

func (v value) expected(what string) error {
	found := fmt.Sprintf("%.60q", v.Value)
	switch {
	case v.Kind == yaml.MappingNode:
		found = "keys with values"
	case v.Kind == yaml.SequenceNode:
		found = "a list"
	case v.null():
		found = "nothing"
	case v.Style != 0:
		found = "the quoted text " + found
	}
	return v.errorf("expected %s, found %s", what, found)
}

// locate adds the file and line of v to another package's error about it.
func (v value) locate(err error) error {
	if known, ok := errors.AsType[*fault.Error](err); ok && known.Next != "" {
		return v.errorf("%.300s; %s", known.Message, known.Next)
	} else if err != nil {
		return v.errorf("%.300s", err)
	}
	return nil
}
