package identity

import (
	"reflect"

	"github.com/landrail/landrail/internal/task/manifest"
)

// LiteralSecret names a setting of id whose secret is written in the manifest, or returns "".
func LiteralSecret(id manifest.Identity) string {
	chosen, known := providers()[id.Provider]
	if !known || id.Provider == "file-bearer" { // its one input is a path
		return ""
	}
	// Each is read by itself, since an input hides the setting of its name but does not unwrite it.
	for _, written := range []struct {
		tag, path string
		values    manifest.Object
	}{{"config", inConfig, id.Auth.ProviderConfig}, {"input", inInputs, id.Auth.Inputs}} {
		decoded := reflect.New(reflect.TypeOf(chosen.settings).Elem())
		new(checker).decode(decoded.Interface().(settings), written.tag, written.path, written.values)
		for field, value := range decoded.Elem().Fields() {
			if field.IsExported() && isLiteral(value.Interface()) {
				return written.path + field.Tag.Get(written.tag)
			}
		}
	}
	return ""
}

func isLiteral(setting any) bool {
	switch s := setting.(type) {
	case *input:
		return s != nil && s.from.Literal != ""
	case manifest.ValueFrom:
		return s.Literal != ""
	}
	return false
}
