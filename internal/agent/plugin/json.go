package plugin

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/landrail/landrail/internal/base/bounded"
)

// A jsonDocument is JSON, perhaps with comments and trailing commas, whose servers are under this key.
type jsonDocument string

func (d jsonDocument) section() string { return string(d) }

// editJSON applies change to the outermost object.
func editJSON(text []byte, change func(top *hujson.Object) error) ([]byte, error) {
	if blank(text) {
		text = []byte("{}\n")
	}
	root, err := bounded.ParseJSONC(slices.Concat(text, []byte("\n"))) // which ends a last comment
	if err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	top, isObject := root.Value.(*hujson.Object)
	if !isObject {
		return nil, errors.New("it is not a JSON object")
	}
	if err := change(top); err != nil {
		return nil, err
	}
	return bytes.TrimSuffix(root.Pack(), []byte("\n")), nil
}

func (jsonDocument) decode(text []byte) (content map[string]any, err error) {
	_, err = editJSON(text, func(top *hujson.Object) error {
		root := hujson.Value{Value: top}
		root.Minimize()
		decoder := json.NewDecoder(bytes.NewReader(root.Pack()))
		decoder.UseNumber()
		return decoder.Decode(&content)
	})
	return content, err
}

func (d jsonDocument) add(text []byte, entry any) ([]byte, error) {
	return editJSON(text, func(top *hujson.Object) error {
		style := layout{newline: newline(text), indent: "  "}
		if len(top.Members) > 0 {
			before := top.Members[0].Name.BeforeExtra
			if indent := before[bytes.LastIndexByte(before, '\n')+1:]; blank(indent) {
				style.indent = cmp.Or(string(indent), style.indent)
			}
		}
		if servers := d.servers(top); servers != nil {
			return style.prepend(servers, 2, name, entry)
		}
		return style.prepend(top, 1, d.section(), map[string]any{name: entry})
	})
}

func (d jsonDocument) remove(text []byte, prune bool) ([]byte, error) {
	return editJSON(text, func(top *hujson.Object) error {
		if servers := d.servers(top); servers != nil {
			drop(servers, name)
			if prune && len(servers.Members) == 0 && blank(servers.AfterExtra) {
				drop(top, d.section())
			}
		}
		return nil
	})
}

func (d jsonDocument) servers(top *hujson.Object) (servers *hujson.Object) {
	if i := member(top, d.section()); i >= 0 {
		servers, _ = top.Members[i].Value.Value.(*hujson.Object)
	}
	return servers
}

func member(object *hujson.Object, key string) int {
	return slices.IndexFunc(object.Members, func(m hujson.ObjectMember) bool {
		return m.Name.Value.(hujson.Literal).String() == key
	})
}

type layout struct{ newline, indent string }

// prepend puts a member first, where it needs no comma on a line of the user's.
func (l layout) prepend(object *hujson.Object, depth int, key string, content any) error {
	margin := strings.Repeat(l.indent, depth)
	text, err := json.MarshalIndent(content, margin, l.indent)
	if err != nil {
		return err
	}
	value, err := bounded.ParseJSONC([]byte(" " + strings.ReplaceAll(string(text), "\n", l.newline)))
	if err != nil {
		return err
	}
	if len(object.Members) == 0 && len(object.AfterExtra) == 0 {
		object.AfterExtra = hujson.Extra(l.newline + strings.Repeat(l.indent, depth-1))
	}
	label := hujson.Value{BeforeExtra: hujson.Extra(l.newline + margin), Value: hujson.String(key)}
	object.Members = slices.Insert(object.Members, 0, hujson.ObjectMember{Name: label, Value: value})
	return nil
}

// drop removes a member and keeps the comments around it.
func drop(object *hujson.Object, key string) {
	i := member(object, key)
	if i < 0 {
		return
	}
	gone := object.Members[i]
	object.Members = slices.Delete(object.Members, i, i+1)
	following := &object.AfterExtra
	if i < len(object.Members) {
		following = &object.Members[i].Name.BeforeExtra
	} else if i > 0 && gone.Value.AfterExtra == nil { // no trailing comma may appear
		last := &object.Members[i-1].Value
		gone.Name.BeforeExtra, last.AfterExtra = slices.Concat(last.AfterExtra, gone.Name.BeforeExtra), nil
	}
	if around := slices.Concat(gone.Name.BeforeExtra, gone.Value.AfterExtra); !blank(around) {
		*following = slices.Concat(around, *following)
	}
	if len(object.Members) == 0 && blank(object.AfterExtra) {
		object.AfterExtra = nil
	}
}
