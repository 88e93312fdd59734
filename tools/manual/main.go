// Command manual generates the reference pages from the code, and a package's
// man pages and completions. Run it in the repository's root.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
)

func main() {
	dist := flag.String("dist", "", "write man pages and completions into `DIR`, instead of the pages under docs")
	flag.Parse()
	var err error
	if *dist != "" {
		err = errors.Join(
			writeManPages(filepath.Join(*dist, "man")),
			writeCompletions(filepath.Join(*dist, "completions")),
		)
	} else {
		err = writePages()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "manual:", err)
		os.Exit(1)
	}
}

// pages returns the text of each generated page, by its path from root.
// It fails if a code, a flag, a key or a field has no description.
func pages(root string) (map[string]string, error) {
	src, err := readSource(root)
	if err != nil {
		return nil, err
	}
	all := map[string]string{"docs/reference/commands.md": commandsPage()}
	for file, generate := range map[string]func(*source) (string, error){
		"keys.md": keysPage, "errors.md": errorsPage, "flags.md": flagsPage, "json.md": jsonPage,
	} {
		text, problem := generate(src)
		all["docs/reference/"+file] = text
		err = errors.Join(err, problem)
	}
	return all, err
}

// writePages writes the pages even if a description is missing, so that the gap can be seen in its place.
func writePages() error {
	all, err := pages(".")
	for path, text := range all {
		err = errors.Join(err, os.WriteFile(path, []byte(text), 0o644))
	}
	return err
}
