package results

import (
	"bytes"
	"crypto/sha256"
	"io"
	"io/fs"
	"os"
	"path"
)

// readWritten reads the JUnit and TAP files in a folder of a check's writes. That folder may also hold
// the files of the checkout, whose reports are fixtures or are left from another day.
func readWritten(written, checkout string) *Report {
	all := &Report{}
	root, err := os.OpenRoot(written)
	if err != nil {
		return all
	}
	defer root.Close()
	before, err := os.OpenRoot(checkout)
	if err != nil {
		return all
	}
	defer before.Close()
	_ = fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		extension := path.Ext(name)
		switch {
		case all.err != nil:
			return fs.SkipAll
		case err != nil:
		case entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "node_modules"):
			return fs.SkipDir
		case !entry.Type().IsRegular() || extension != ".xml" && extension != ".tap":
		case !unchanged(root, before, name):
			all.include(readReportFile(root, name))
		}
		return nil
	})
	return all
}

func readReportFile(root *os.Root, name string) *Report {
	file, err := openReport(root, name)
	if err != nil {
		return &Report{}
	}
	defer file.Close()
	if path.Ext(name) == ".xml" {
		return readJUnit(file)
	}
	tap := tapOutput{suite: name}
	tap.refuse(eachLine(file, tap.line))
	return tap.finish()
}

func unchanged(now, before *os.Root, name string) bool {
	old := digestOf(before, name)
	return old != nil && bytes.Equal(old, digestOf(now, name))
}

// digestOf returns nil for a file that cannot be read.
func digestOf(root *os.Root, name string) []byte {
	file, err := openReport(root, name)
	if err != nil {
		return nil
	}
	defer file.Close()
	sum := sha256.New()
	if _, err := io.Copy(sum, io.LimitReader(file, maxReportBytes)); err != nil {
		return nil
	}
	return sum.Sum(nil)
}
