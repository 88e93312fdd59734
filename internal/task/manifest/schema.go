package manifest

import (
	"fmt"
	"strings"
)

// A JSONSchema is the part of JSON Schema 2020-12 that the format needs.
type JSONSchema struct {
	Dialect     string `json:"$schema,omitempty"`
	Title       string `json:"title,omitempty"`
	Description string `json:"description,omitempty"`
	Ref         string `json:"$ref,omitempty"`

	Type     []string `json:"type,omitempty"`
	Enum     []any    `json:"enum,omitempty"`
	Default  any      `json:"default,omitempty"`
	Pattern  string   `json:"pattern,omitempty"`
	Minimum  *float64 `json:"minimum,omitempty"`
	Maximum  *float64 `json:"maximum,omitempty"`
	MinItems int      `json:"minItems,omitempty"`

	Items         *JSONSchema            `json:"items,omitempty"`
	Required      []string               `json:"required,omitempty"`
	Properties    map[string]*JSONSchema `json:"properties,omitempty"`
	PropertyNames *JSONSchema            `json:"propertyNames,omitempty"`
	Additional    any                    `json:"additionalProperties,omitempty"` // false or a *JSONSchema

	PatternProperties map[string]*JSONSchema `json:"patternProperties,omitempty"`

	OneOf []*JSONSchema `json:"oneOf,omitempty"`
	Not   *JSONSchema   `json:"not,omitempty"`
	If    *JSONSchema   `json:"if,omitempty"`
	Then  *JSONSchema   `json:"then,omitempty"`
	Else  *JSONSchema   `json:"else,omitempty"`

	Defs map[string]*JSONSchema `json:"$defs,omitempty"`
}

// Schema describes a "manifest" of either version, or a "workflow" or "task" of
// the current one. It is made from the shapes that Load checks, and leaves out
// the rules that relate one value to another.
func Schema(part string) (*JSONSchema, error) {
	defs := map[string]*JSONSchema{}
	current, flat := schemaWriter{version: currentVersion, defs: defs}, schemaWriter{version: flatVersion, defs: defs}
	f := newFormat(currentVersion)
	var schema *JSONSchema
	switch part {
	case "manifest":
		schema = &JSONSchema{
			If: &JSONSchema{
				Required:   []string{"version"},
				Properties: map[string]*JSONSchema{"version": {Enum: []any{flatVersion}}},
			},
			Then: flat.describe(newFormat(flatVersion).manifest, false),
			Else: current.describe(f.manifest, false),
		}
	case "workflow":
		schema = current.describe(*f.manifest.fields["workflows"].items, false)
	case "task":
		schema = current.describe(f.task, false)
	default:
		return nil, fmt.Errorf("there is no schema for %q, only for manifest, workflow and task", part)
	}
	schema.Dialect = "https://json-schema.org/draft/2020-12/schema"
	schema.Title = "landrail " + part
	schema.Defs = defs
	return schema, nil
}

type schemaWriter struct {
	version string
	defs    map[string]*JSONSchema
}

// use is s where it is used. A definition admits null, so a place that does not says so.
func (w schemaWriter) use(s shape, nullable bool) *JSONSchema {
	var schema *JSONSchema
	if s.name == "" {
		schema = w.describe(s, nullable)
	} else {
		name := s.name + "-" + w.version
		w.defs[name] = w.describe(s, true)
		schema = (&JSONSchema{Ref: "#/$defs/" + name})
		if !nullable {
			schema.Type = []string{s.kind}
		}
	}
	schema.Description = s.about
	if s.kind != "object" {
		schema.Default = s.fallback
	}
	return schema
}

func (w schemaWriter) describe(s shape, nullable bool) *JSONSchema {
	schema := &JSONSchema{Type: strings.Fields(s.kind), Required: s.requiredKeys()}
	for _, choice := range s.enum {
		schema.Enum = append(schema.Enum, choice)
	}
	if nullable {
		schema.Type = append(schema.Type, "null")
		if s.enum != nil {
			schema.Enum = append(schema.Enum, nil)
		}
	}
	switch {
	case s.pattern != nil:
		schema.Pattern = s.pattern().String()
	case s.kind == "integer", s.kind == "number":
		schema.Minimum, schema.Maximum = &s.least, &s.most
	case s.kind == "array":
		schema.Items = w.use(*s.items, false)
		if s.nonEmpty {
			schema.MinItems = 1
		}
	case s.fields != nil:
		w.describeFields(s, schema)
	case s.keys != nil:
		schema.PropertyNames, schema.Additional = w.use(*s.keys, false), w.use(*s.items, false)
	}
	return schema
}

func (w schemaWriter) describeFields(s shape, schema *JSONSchema) {
	schema.Properties = map[string]*JSONSchema{}
	for key, field := range s.fields {
		schema.Properties[key] = w.use(field, !field.required)
	}
	for key, advice := range s.moved {
		schema.Properties[key] = &JSONSchema{Not: &JSONSchema{}, Description: key + " " + advice}
	}
	if w.version != flatVersion {
		schema.Additional = false
	} else if !s.hasRoom() {
		schema.Additional, schema.PatternProperties = false, map[string]*JSONSchema{noteKey().String(): {}}
	}
	for _, key := range s.exactlyOne {
		schema.OneOf = append(schema.OneOf, &JSONSchema{
			Type: []string{
				"object",
			},
			Required:   []string{key},
			Properties: map[string]*JSONSchema{key: {Type: []string{s.fields[key].kind}}},
		})
	}
	if s.exactlyOne != nil {
		schema.OneOf = append(schema.OneOf, &JSONSchema{Type: []string{"null"}}) // where Type admits it
	}
}
