package agentcli

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/landrail/landrail/internal/app"
	"github.com/landrail/landrail/internal/task/manifest"
)

// A method is described by its exported fields.
type method struct {
	Name    string `json:"method"`
	Summary string `json:"summary"`

	call func(ctx context.Context, params json.RawMessage) (json.RawMessage, error)
}

// An outcome starts every result.
type outcome struct {
	OK bool `json:"ok"`
}

var success = outcome{OK: true}

// define makes a method whose params are a P.
func define[P any](name, summary string, body func(context.Context, P) (any, error)) method {
	return method{
		Name:    "agentcli." + name,
		Summary: summary,
		call: func(ctx context.Context, raw json.RawMessage) (json.RawMessage, error) {
			params, err := decode[P](raw)
			if err != nil {
				return nil, err
			}
			result, err := body(ctx, params)
			if err != nil {
				return nil, err
			}
			return json.Marshal(result)
		},
	}
}

// decode refuses an unknown key, so that a misspelt dryRun changes nothing.
func decode[P any](raw json.RawMessage) (params P, err error) {
	if raw == nil {
		return params, nil
	}
	if key := repeatedKey(raw); key != "" {
		return params, badParams("params: %.80q is given twice", key)
	}
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&params)
	wrong, mistyped := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case mistyped && wrong.Field == "":
		return params, badParams("params must be an object")
	case mistyped:
		return params, badParams("params: %s has the wrong type", wrong.Field[strings.LastIndex(wrong.Field, ".")+1:])
	case err != nil:
		return params, badParams("params: %.200s", strings.TrimPrefix(err.Error(), "json: "))
	}
	return params, nil
}

// repeatedKey finds a key that an object has twice, in any letter case, or returns "".
func repeatedKey(object json.RawMessage) (repeated string) {
	seen := map[string]bool{}
	gjson.ParseBytes(object).ForEach(func(key, _ gjson.Result) bool {
		name := strings.ToLower(key.Str)
		if seen[name] {
			repeated = key.Str
		}
		seen[name] = true
		return repeated == ""
	})
	return repeated
}

// constant is the body of a method that takes no params.
func constant(result any) func(context.Context, struct{}) (any, error) {
	return func(context.Context, struct{}) (any, error) { return result, nil }
}

// withApp gives each call an App of its own, so that an idle server holds no lock.
func withApp[P any](
	s *server,
	body func(context.Context, *app.App, P) (any, error),
) func(context.Context, P) (any, error) {
	return func(ctx context.Context, params P) (any, error) {
		a := app.New(s.State, s.Dir)
		defer a.Close()
		return body(ctx, a, params)
	}
}

// inline is the param that holds a manifest itself, and never a path to one.
type inline struct {
	Manifest json.RawMessage `json:"manifest"`
}

func (p inline) load(a *app.App) (*manifest.Manifest, error) {
	if p.Manifest == nil {
		return nil, badParams("manifest is required")
	}
	m, report, err := a.Tasks.ValidateManifest("-", bytes.NewReader(p.Manifest))
	if len(report.Errors) > 0 {
		return nil, invalidManifest{error: err, report: report}
	}
	return m, err
}

type loader interface {
	load(*app.App) (*manifest.Manifest, error)
}

// withManifest is withApp for params that must hold a valid manifest.
func withManifest[P loader](
	s *server,
	body func(context.Context, *app.App, *manifest.Manifest, P) (any, error),
) func(context.Context, P) (any, error) {
	return withApp(s, func(ctx context.Context, a *app.App, params P) (any, error) {
		m, err := params.load(a)
		if err != nil {
			return nil, err
		}
		return body(ctx, a, m, params)
	})
}

// A limit is 1 or more, as a number or a string. Left out, it is 0.
type limit int

func (l *limit) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		return nil
	}
	n, err := strconv.Atoi(strings.Trim(string(data), `"`))
	*l = limit(n)
	if err != nil || n < 1 {
		return errors.New("limit must be a whole number, 1 or more")
	}
	return nil
}

// columns are a list of names, or one string with commas between them.
type columns []string

func (c *columns) UnmarshalJSON(data []byte) error {
	var joined string
	if json.Unmarshal(data, &joined) == nil {
		*c = strings.Fields(strings.ReplaceAll(joined, ",", " "))
	} else if json.Unmarshal(data, (*[]string)(c)) != nil {
		return errors.New("fields must be a list of names, or a string of them")
	}
	return nil
}
