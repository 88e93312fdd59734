package sandbox

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/base/proc"
)

const (
	// systemRoots is the file of certificate authorities that macOS ships.
	systemRoots = "/etc/ssl/cert.pem"
	// xcrunCache is where Apple's git, cc and python3 remember which real program each stands for.
	xcrunCache = "xcrun_db"
)

// seatbeltEnv moves to tmp what programs on macOS would keep outside the sandbox, whatever TMPDIR says.
func seatbeltEnv(env proc.Env, tmp string) proc.Env {
	env = env.With(
		"TMPDIR="+tmp,
		"CLAUDE_CODE_TMPDIR="+tmp,
		"TMPPREFIX="+filepath.Join(tmp, "zsh"), // for here-documents
		xcrunCache+"="+filepath.Join(tmp, xcrunCache),
		"DIRHELPER_USER_DIR_SUFFIX="+filepath.Base(tmp), // see makeUserFolders
		// Git dies at a system file that it may not read, and Apple's names the keychain as a helper.
		"GIT_CONFIG_NOSYSTEM=1",
	)
	// Without a file, Codex and other Rust programs ask the keychain's service, which stays closed.
	if _, err := os.Stat(systemRoots); err == nil && env.Get("SSL_CERT_FILE") == "" {
		env = env.With("SSL_CERT_FILE=" + systemRoots)
	}
	return env
}

// makeUserFolders gives the stage its own part of the temporary and cache folders that macOS keeps
// for each user. The system hands it to mktemp, Java and clang because of DIRHELPER_USER_DIR_SUFFIX.
func (s *stage) makeUserFolders(ctx context.Context) (made []string, err error) {
	for _, name := range []string{"DARWIN_USER_TEMP_DIR", "DARWIN_USER_CACHE_DIR"} {
		answer, err := proc.Output(ctx, proc.Command{Args: []string{"/usr/bin/getconf", name}})
		users := strings.TrimSpace(string(answer))
		if err != nil || !filepath.IsAbs(users) {
			continue // programs then get no answer either, and use TMPDIR
		}
		own := filepath.Join(users, filepath.Base(s.tmp))
		if err := os.Mkdir(own, 0o700); err != nil {
			return nil, err
		}
		made, s.undo = append(made, own), append(s.undo, func() error { return privatefs.RemoveAll(own) })
		// The user's cache saves asking Xcode again. It is copied, since it decides what their own git runs.
		if cache, err := os.ReadFile(filepath.Join(users, xcrunCache)); err == nil {
			if err := os.WriteFile(filepath.Join(s.tmp, xcrunCache), cache, 0o600); err != nil {
				return nil, err
			}
		}
	}
	return made, nil
}

// xcodeFolders lists each Xcode in the usual place below root, and the one that xcode-select chose.
func xcodeFolders(root string) []string {
	folders, _ := filepath.Glob(filepath.Join(root, "Applications", "Xcode*.app")) // the pattern is well formed
	for _, link := range []string{"var/db/xcode_select_link", "var/select/developer_dir"} {
		if chosen, err := filepath.EvalSymlinks(filepath.Join(root, link)); err == nil {
			folders = append(folders, strings.TrimSuffix(chosen, "/Contents/Developer"))
		}
	}
	return folders
}
