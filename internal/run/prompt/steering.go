package prompt

import "strings"

// LiveNote words a steering note for an implementer that is in the middle of its call.
func LiveNote(note string) string {
	return "The person who set your task has sent the note below. It is part of the goal now, and overrides what " +
		"came before.\n\n" + fence(note) + "\n\nIf a command of yours was stopped, that was only to bring you this " +
		"note. Do not wait for more: finish the whole task, and end with a summary of the whole change."
}

// OpenNotes returns the end of an implementer's prompt, which points out the steering
// notes that no implementer has finished with. It is "" if there are none.
func OpenNotes(notes []string) string {
	if len(notes) == 0 {
		return ""
	}
	var text strings.Builder
	text.WriteString("\n# New from the person\n\nThey sent these notes while the run was at work. The notes are " +
		"part of the goal, and the files may not follow them yet. See that they do.\n")
	for _, note := range notes {
		text.WriteString("\n" + fence(note) + "\n")
	}
	return text.String()
}
