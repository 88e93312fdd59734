package runs

import (
	"errors"
	"path/filepath"
	"strings"

	"github.com/landrail/landrail/internal/run"
)

// MaxAttachedBytes is how much a run's attachments may have in all.
const MaxAttachedBytes = maxAttachedBytes

// An Upload is an attachment that comes as bytes, as from a browser, and has no path on this machine.
type Upload struct {
	Name    string
	Content []byte
}

// checkUpload holds an upload to the rules for a file of that name in the repository's root.
func (svc *Service) checkUpload(upload Upload, terms run.Terms) error {
	if name := upload.Name; name == "" || name == "." || name == ".." || strings.Contains(name, "/") {
		return refuseAttachment(name, errors.New("that is not the name of a file"))
	}
	if err := svc.checkAttachmentPath(filepath.Join(terms.Root, upload.Name), terms); err != nil {
		return refuseAttachment(upload.Name, err)
	}
	return nil
}
