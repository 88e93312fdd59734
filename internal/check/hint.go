package check

import (
	"fmt"
	"slices"
)

// A HintKind says what sort of thing the sandbox kept from a check.
type HintKind string

// The kinds of hint.
const (
	MissingHost     HintKind = "host"
	MissingService  HintKind = "service"
	MissingVariable HintKind = "variable"
	MissingTool     HintKind = "tool"
	MissingBuild    HintKind = "build"
	MissingRevision HintKind = "revision"
	OutsidePath     HintKind = "outside_path"
	IgnoredFolder   HintKind = "ignored_folder"
	IgnoredFile     HintKind = "ignored_file"
	ExcludedFile    HintKind = "excluded_file"
	UncommittedFile HintKind = "uncommitted_file"
)

// A Hint is one thing that a check asked for and did not get.
type Hint struct {
	// Kind is the kind of thing that the sandbox withheld.
	Kind HintKind `json:"kind"`
	// Subject is the name of that thing.
	Subject string `json:"subject"`
	// Setting is the line of `.landrail/config.yaml` that provides it, if one can.
	Setting string `json:"setting,omitempty"`
	// Cause is true if the check was shown to fail for lack of it.
	Cause bool `json:"cause,omitempty"`
}

var hintFormats = map[HintKind]string{
	MissingHost:     "the sandbox refused the host %s",
	MissingService:  "the sandbox cannot reach your service at %s",
	MissingVariable: "the sandbox lacks your variable %s",
	MissingTool:     "the sandbox lacks the program %s",
	MissingBuild:    "the sandbox lacks what `%s` makes",
	MissingRevision: "git in the sandbox lacks %s; compare with a tag, a remote-tracking branch or the default branch",
	OutsidePath:     "the sandbox hides %s",
	IgnoredFolder:   "the sandbox lacks the ignored folder %s",
	IgnoredFile:     "the sandbox lacks the ignored file %s",
	ExcludedFile:    "the sandbox hides the excluded file %s",
	UncommittedFile: "the sandbox lacks %s, which is not committed; commit it, or run with --dirty",
}

// String says what is missing and how to provide it.
func (h Hint) String() string {
	text := fmt.Sprintf(hintFormats[h.Kind], h.Subject)
	switch {
	case h.Setting == "" && h.Kind == MissingTool:
		return text + "; install it in a folder on your PATH"
	case h.Setting == "":
		return text
	case h.Kind == IgnoredFolder, h.Kind == MissingBuild:
		return text + "; to provide it, set `" + h.Setting + "` in .landrail/config.yaml"
	}
	return text + "; to provide it, set `" + h.Setting + "` in .landrail/config.yaml and run `landrail trust`"
}

// HasCause reports whether any of the hints is known to be why its check failed.
func HasCause(hints []Hint) bool {
	return slices.ContainsFunc(hints, func(h Hint) bool { return h.Cause })
}
