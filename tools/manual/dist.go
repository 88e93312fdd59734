package main

import (
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra/doc"

	"github.com/landrail/landrail/internal/ui/cli"
)

func writeManPages(dir string) error {
	root := cli.Commands(io.Discard)
	root.DisableAutoGenTag = true
	for command := range visible(root) {
		command.Long = cli.Description(command)
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	return doc.GenManTree(root, &doc.GenManHeader{Source: "landrail", Manual: "landrail manual"}, dir)
}

func writeCompletions(dir string) error {
	root := cli.Commands(io.Discard)
	return errors.Join(
		os.MkdirAll(dir, 0o755),
		root.GenBashCompletionFileV2(filepath.Join(dir, "landrail.bash"), true),
		root.GenZshCompletionFile(filepath.Join(dir, "landrail.zsh")),
		root.GenFishCompletionFile(filepath.Join(dir, "landrail.fish"), true),
	)
}
