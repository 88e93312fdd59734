package approval

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/checksum"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/task/manifest"
)

// largestData is the size above which a file that is not executable is not read.
const largestData = 256 << 20

var (
	shells         = []string{"sh", "bash", "dash", "zsh", "ksh"}
	scriptSuffixes = []string{
		".sh",
		".bash",
		".py",
		".js",
		".mjs",
		".cjs",
		".ts",
		".rb",
		".pl",
		".php",
		".lua",
		".sql",
		".awk",
		".jar",
	}
)

// A File is bound by where it leads and by what it holds.
type File struct {
	Path   string `json:"path"`
	Target string `json:"target"`
	// Content is a digest, or the size and time of a file that is huge or unreadable.
	Content string `json:"content"`
}

// A finder collects the files that a command would run.
type finder struct {
	dir   string
	env   proc.Env
	files []File
}

func (f *finder) lookPath(program string) (string, error) {
	if strings.Contains(program, "/") {
		program = absolute(f.dir, program)
	}
	return f.env.LookPath(program)
}

// command binds a program and each argument that names a file, alone or as --flag=FILE.
func (f *finder) command(program string, shell *manifest.Shell) {
	f.add(program)
	inShell := slices.Contains(shells, filepath.Base(program))
	if inShell && shell.Stdin != nil {
		f.code(*shell.Stdin)
	}
	for i, arg := range shell.Args {
		f.add(absolute(f.dir, arg))
		if _, value, ok := strings.Cut(arg, "="); ok {
			f.add(absolute(f.dir, value))
		}
		if i > 0 && inShell && isCodeFlag(shell.Args[i-1]) {
			f.code(arg)
		}
		inShell = inShell || slices.Contains(shells, filepath.Base(arg)) // as under env or sudo
	}
	if filepath.Base(program) == "env" {
		f.firstProgram(shell.Args)
	}
}

func isCodeFlag(arg string) bool {
	return strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--") && strings.Contains(arg, "c")
}

// code binds the programs and scripts that shell code names in plain words. Its
// other files are left out, because they are often its own output.
func (f *finder) code(text string) {
	for command := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(";|&()`\n", r) }) {
		words := strings.FieldsFunc(command, func(r rune) bool { return strings.ContainsRune(" \t\r\"'<>", r) })
		f.firstProgram(words)
		for i, word := range words {
			sourced := i > 0 &&
				(words[i-1] == "." || words[i-1] == "source" || slices.Contains(shells, filepath.Base(words[i-1])))
			_, notExecutable := f.env.LookPath(absolute(f.dir, word))
			if sourced || notExecutable == nil || slices.Contains(scriptSuffixes, filepath.Ext(word)) {
				f.add(absolute(f.dir, word))
			}
		}
	}
}

// firstProgram binds the first word that is a program, which passes over
// keywords, options and assignments.
func (f *finder) firstProgram(words []string) {
	for _, word := range words {
		if path, err := f.lookPath(word); err == nil {
			f.add(path)
			return
		}
	}
}

// add binds path if it is a regular file, and then the interpreter on its #! line.
func (f *finder) add(path string) {
	if slices.ContainsFunc(f.files, func(file File) bool { return file.Path == path }) {
		return
	}
	file, start := readFile(path)
	if file == (File{}) {
		return
	}
	f.files = append(f.files, file)
	if rest, ok := strings.CutPrefix(start, "#!"); ok {
		line, _, _ := strings.Cut(rest, "\n")
		words := strings.Fields(line)
		f.firstProgram(words)
		if len(words) > 1 && filepath.Base(words[0]) == "env" {
			f.firstProgram(words[1:])
		}
	}
}

// readFile also returns the file's first bytes. What is not a regular file gives nothing.
func readFile(path string) (_ File, start string) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return File{}, ""
	}
	file := File{
		Path:    path,
		Target:  realPath(path),
		Content: fmt.Sprintf("size:%d,modified:%d", info.Size(), info.ModTime().UnixNano()),
	}
	// These lead to the kernel's files or to our own streams, which differ in every process.
	if slices.ContainsFunc(
		[]string{"/proc", "/sys", "/dev/fd", "/dev/stdin", "/dev/stdout", "/dev/stderr"},
		func(dir string) bool { return proc.Within(dir, path) },
	) {
		return File{}, ""
	}
	if info.Size() > largestData && info.Mode()&0o111 == 0 {
		return file, ""
	}
	content, err := os.Open(path)
	if err != nil {
		return file, ""
	}
	defer content.Close()
	sum, head := sha256.New(), make([]byte, 256)
	n, _ := io.ReadFull(content, head) // a short file is no error, and Copy meets any other
	sum.Write(head[:n])
	if _, err := io.Copy(sum, content); err == nil {
		file.Content = checksum.Format(sum.Sum(nil))
	}
	return file, string(head[:n])
}
