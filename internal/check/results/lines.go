package results

import (
	"bytes"
	"errors"
	"io"
	"os"
	"strings"
	"syscall"
)

// A lineWriter passes on each line that is written to it, without its ending. It keeps only the start of a long one.
type lineWriter struct {
	each    func(line string)
	partial []byte
}

func (w *lineWriter) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		w.partial = append(w.partial, piece[:min(len(piece), maxLine-len(w.partial))]...)
		if piece[len(piece)-1] == '\n' {
			w.flush()
		}
	}
	return len(p), nil
}

// flush passes on a last line that has no ending.
func (w *lineWriter) flush() {
	if len(w.partial) > 0 {
		w.each(strings.TrimPrefix(strings.TrimRight(string(w.partial), "\r\n"), "\uFEFF"))
		w.partial = w.partial[:0]
	}
}

// eachLine calls each for the lines of a report.
func eachLine(from io.Reader, each func(line string)) error {
	lines := lineWriter{each: each}
	size, err := io.Copy(&lines, io.LimitReader(from, maxReportBytes+1))
	lines.flush()
	if size > maxReportBytes {
		return errTooLarge
	}
	return err
}

// openReport opens a file that a check wrote. The check could have put a link or a pipe there.
func openReport(root *os.Root, name string) (*os.File, error) {
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, errors.New("a report of the tests is missing or cannot be opened")
	}
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		file.Close()
		return nil, errors.New("a report of the tests is not a regular file")
	}
	return file, nil
}

// readSmall returns the start of a file that a helper wrote.
func readSmall(root *os.Root, name string) (string, error) {
	file, err := openReport(root, name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxLine))
	return string(data), err
}

// reportNames lists a folder of reports.
func reportNames(folder *os.Root) ([]string, error) {
	dir, err := folder.Open(".")
	if err != nil {
		return nil, errors.New("the folder of the tests' reports cannot be read")
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(maxReports + 1) // it is an error that there are none
	if len(names) > maxReports {
		return nil, errTooMany
	}
	return names, nil
}
