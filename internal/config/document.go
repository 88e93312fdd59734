package config

import (
	"errors"

	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/base/yamldoc"
)

// decode parses the one YAML document in text and hands it to read.
func decode(path, text string, read reader) error {
	if err := safetext.Check(text); err != nil {
		return textFault(path, err)
	}
	top, err := yamldoc.Parse(text)
	if bad, ok := errors.AsType[*yamldoc.Error](err); ok {
		return invalid(path, bad.Line, bad.Problem)
	} else if err != nil || top == nil {
		return err
	}
	return read(value{Node: top, file: path})
}
