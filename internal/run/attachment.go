package run

import "github.com/landrail/landrail/internal/check"

// An Attachment is a file that the person gave a run. Every role can read it, and it is never part of the change.
type Attachment struct {
	// Name is the file's name in the folder of attachments.
	Name string `json:"name"`
	// Size is its length in bytes.
	Size int `json:"size"`
	// Image means that it goes to the model as an image.
	Image bool `json:"image,omitempty"`
	// Briefing means that it is a workflow's record, which prompts quote as data, and no file of the person's.
	Briefing bool `json:"briefing,omitempty"`
	// Copy is the run's own copy, in the run's folder.
	Copy check.Log `json:"copy"`
}

// AttachmentNames lists the names of the run's attachments, oldest first.
func (t Terms) AttachmentNames() (names []string) {
	for _, attachment := range t.Attachments {
		names = append(names, attachment.Name)
	}
	return names
}

// AttachedImages returns how many of the attachments are images, and their size in bytes.
func (t Terms) AttachedImages() (count, size int) {
	for _, attachment := range t.Attachments {
		if attachment.Image {
			count, size = count+1, size+attachment.Size
		}
	}
	return count, size
}

// attach adds attachments to the terms. One with a name that is taken is a new copy of the same file, and replaces it.
func (t *Terms) attach(attachments []Attachment) {
	for _, added := range attachments {
		others := filtered(t.Attachments, func(old Attachment) bool { return old.Name != added.Name })
		t.Attachments = appended(others, added)
	}
}
