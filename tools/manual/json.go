package main

import (
	"fmt"
	"go/ast"
	"reflect"
	"slices"
	"strings"
)

const jsonIntroduction = `
With ` + "`--json`" + `, a command prints exactly one object on stdout, even when it fails. This page lists the fields
of the objects that scripts read most. For example, this prints the state of run 12 and the codes of its flags:

    landrail status 12 --json | jq '.state, .flags[].code'

A released field keeps its name and its meaning, and later versions may add fields. In a field's name,
` + "`[]`" + ` stands for an entry of a list and ` + "`NAME`" + ` for a key of your own. An optional field is left out
when it is empty, zero or false. A time is text in the form of RFC 3339, and a duration is text such as
` + "`30m`" + `.
`

// An object is a JSON object that has a section of its own.
type object struct {
	title, use string
	typ        name
}

var objects = []object{
	{
		title: "An error",
		use:   "A command that fails, is refused or waits has `\"ok\": false`, and these fields beside its own.",
		typ:   name{pkg: "internal/base/fault", ident: "Error"},
	},
	{
		title: "A run",
		use:   "`run`, `ask`, `review`, `status`, `resume`, `revise`, `accept` and `land` print this object.",
		typ:   name{pkg: "internal/report", ident: "Report"},
	},
	{
		title: "A race",
		use:   "A rival has this object under `race`, and so has a race's item in the inbox.",
		typ:   name{pkg: "internal/report", ident: "Race"},
	},
	{
		title: "The dry run of a race",
		use:   "`run --race` with `--dry-run` prints this object.",
		typ:   name{pkg: "internal/app/runs", ident: "RaceDryRun"},
	},
	{
		title: "An inbox item",
		use:   "`inbox` lists these objects, and your `notify` command gets one on stdin.",
		typ:   name{pkg: "internal/app/inbox", ident: "Item"},
	},
	{
		title: "A try",
		use:   "`try` prints this object when its program has ended, with `ok` beside its fields.",
		typ:   name{pkg: "internal/app/runs", ident: "Tried"},
	},
	{
		title: "Statistics",
		use:   "`stats` prints this object, with `ok` beside its fields.",
		typ:   name{pkg: "internal/report/stats", ident: "Report"},
	},
	{
		title: "A workflow",
		use:   "`task run`, `task status` and `task resume` print this object.",
		typ:   name{pkg: "internal/app/tasks", ident: "WorkflowReport"},
	},
	{
		title: "An execution",
		use:   "`task exec` prints this object for one attempt at one task.",
		typ:   name{pkg: "internal/task/execute", ident: "Execution"},
	},
	{
		title: "A delivery",
		use:   "A schedule sends this object to its [delivery channel](../tasks/schedules.md#delivery).",
		typ:   name{pkg: "internal/notify", ident: "Result"},
	},
}

// plainTypes says how JSON shows the types that are not looked up in the source.
var plainTypes = map[string]string{
	"string": "text", "bool": "boolean", "int": "number", "int64": "number", "float64": "number",
	"Time": "time", "Duration": "duration", "RawMessage": "any", "Code": "text",
}

func jsonPage(src *source) (string, error) {
	w := jsonWriter{page: newPage("JSON fields", jsonIntroduction), src: src}
	for _, o := range objects {
		fmt.Fprintf(w, "\n## %s\n\n%s\n", o.title, o.use)
		w.table("Field", "Value", "Meaning")
		w.fields("", o.typ, false)
	}
	return w.result()
}

type jsonWriter struct {
	*page
	src *source
}

// fields writes a row for each field of a struct, and for the fields of the structs inside it.
func (w jsonWriter) fields(prefix string, typ name, optional bool) {
	decl := w.src.types[typ]
	if decl.TypeSpec == nil {
		w.problems = append(w.problems, fmt.Errorf("%s has no type %s", typ.pkg, typ.ident))
		return
	}
	for _, field := range decl.Type.(*ast.StructType).Fields.List {
		key, options, _ := strings.Cut(jsonTag(field), ",")
		switch {
		case key == "-", len(field.Names) > 0 && !field.Names[0].IsExported():
		case len(field.Names) == 0:
			if pointer, ok := field.Type.(*ast.StarExpr); ok {
				w.fields(prefix, decl.resolve(pointer.X), true)
			} else {
				w.fields(prefix, decl.resolve(field.Type), optional)
			}
		default:
			value := w.describe(decl.scope, field.Type)
			if optional || strings.Contains(options, "omit") {
				value.text += " (optional)"
			}
			w.row(code(prefix+key), value.text, meaning(field.Names[0].Name, field.Doc, field.Comment))
			if value.inner != (name{}) {
				w.fields(prefix+key+value.step+".", value.inner, false)
			}
		}
	}
}

func jsonTag(field *ast.Field) string {
	if field.Tag == nil {
		return ""
	}
	return reflect.StructTag(strings.Trim(field.Tag.Value, "`")).Get("json")
}

// A jsonValue describes a field's type.
type jsonValue struct {
	text  string
	inner name   // the struct whose fields follow, if there is one
	step  string // what a path adds to reach that struct
}

func (w jsonWriter) describe(in scope, expr ast.Expr) jsonValue {
	switch expr := expr.(type) {
	case *ast.StarExpr:
		return w.describe(in, expr.X)
	case *ast.ArrayType:
		value := w.describe(in, expr.Elt)
		return jsonValue{text: "list of " + plural(value.text), inner: value.inner, step: "[]" + value.step}
	case *ast.MapType:
		value := w.describe(in, expr.Value)
		return jsonValue{text: "object", inner: value.inner, step: ".NAME" + value.step}
	}
	typ := in.resolve(expr)
	if text, ok := plainTypes[typ.ident]; ok {
		return jsonValue{text: text}
	}
	if at := slices.IndexFunc(objects, func(o object) bool { return o.typ == typ }); at >= 0 {
		return jsonValue{text: fmt.Sprintf("[object](#%s)", anchor(objects[at].title))}
	}
	if values := w.values(typ); len(values) > 0 {
		return jsonValue{text: strings.Join(values, ", ")}
	}
	decl, ok := w.src.types[typ]
	if !ok {
		w.problems = append(w.problems, fmt.Errorf("the JSON form of %s.%s is not known", typ.pkg, typ.ident))
		return jsonValue{}
	}
	if _, ok := decl.Type.(*ast.StructType); ok {
		return jsonValue{text: "object", inner: typ}
	}
	return w.describe(decl.scope, decl.Type)
}

// values lists the values of a type's constants.
func (w jsonWriter) values(typ name) (values []string) {
	for _, c := range w.src.constantsOf(typ) {
		if text := w.src.text(c); text != "" && !slices.Contains(values, code(text)) {
			values = append(values, code(text))
		}
	}
	return values
}

func plural(text string) string { return strings.Replace(text, "object", "objects", 1) }
