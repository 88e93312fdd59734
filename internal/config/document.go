package config

import (
	"errors"

	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/base/yamldoc"
)

// decode parses the one YAML document in text and hands it to read.
func decode(path, text string, read reader) error {
	if err := safetext.Check(text); err != nil {
		return unfitText(path, err)
	}
	top, err := yamldoc.Parse(text)
	if unfit, ok := errors.AsType[*yamldoc.Error](err); ok {
		return invalid(path, unfit.Line, unfit.Problem)
	} else if err != nil || top == nil {
		return err
	}
	return read(value{Node: top, file: path})
}
