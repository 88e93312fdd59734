package history

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/run/step"
)

// activityBytes is how much of a log's end Activity looks at.
const activityBytes = 8 << 10

// Activity returns the last lines of the newest log of a run that has any. The engine must be open.
func (svc *Service) Activity(id string, lines int) (string, error) {
	dir := svc.Engine().Dir(id)
	entries, err := os.ReadDir(dir)
	if err != nil {
		return "", err
	}
	for _, entry := range slices.Backward(entries) {
		if filepath.Ext(strings.TrimSuffix(entry.Name(), step.SealedExt)) != step.LogExt {
			continue
		}
		end, err := svc.logEnd(filepath.Join(dir, entry.Name()))
		if err != nil {
			return "", err
		}
		if end = bytes.TrimSpace(end); len(end) > 0 {
			all := strings.Split(strings.ToValidUTF8(string(end), ""), "\n")
			return strings.Join(all[max(len(all)-lines, 0):], "\n"), nil
		}
	}
	return "", nil
}

// logEnd reads the end of a log. A sealed one can only be opened from its start.
func (svc *Service) logEnd(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var end tail
	if strings.HasSuffix(path, step.SealedExt) {
		opened, err := svc.VaultStore().Open()
		if err != nil {
			return nil, err
		}
		_, err = opened.Copy(&end, file)
		return end, err
	}
	_, _ = file.Seek(-activityBytes, io.SeekEnd) // a shorter file is read whole
	_, err = io.Copy(&end, file)
	return end, err
}

// A tail keeps the last activityBytes that were written to it.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	*t = append(*t, p...)
	*t = (*t)[max(len(*t)-activityBytes, 0):]
	return len(p), nil
}
