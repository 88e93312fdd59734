package run

import (
	"slices"

	"github.com/landrail/landrail/internal/base/settingsfile"
)

// droppedSettingsAdvice returns what to add to a list of dropped writes if settings files are among them.
func droppedSettingsAdvice(dropped []string) string {
	settings := slices.DeleteFunc(slices.Clone(dropped), func(name string) bool { return !settingsfile.Is(name) })
	if len(settings) == 0 {
		return ""
	}
	return ". A settings file can hold a credential, which an agent may not move, change or delete; " +
		"after landing, make the change to " + SomePaths(settings) + " yourself, with `git mv` if it was a move"
}
