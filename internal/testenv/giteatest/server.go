// Package giteatest runs a real Gitea on loopback, and plays the people who use it.
package giteatest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"github.com/landrail/landrail/internal/forge/forgetest"
	"github.com/landrail/landrail/internal/testenv"
)

const (
	password     = "not-a-real-password"
	startTimeout = 3 * time.Minute
	// admin only makes the others, since a site's administrator may push everywhere.
	admin = "keeper"
)

const settings = `RUN_USER = %[1]s
WORK_PATH = %[2]s
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %[3]d
ROOT_URL = http://127.0.0.1:%[3]d/
LOCAL_ROOT_URL = http://127.0.0.1:%[3]d/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[api]
MAX_RESPONSE_ITEMS = %[4]d
[cron.update_checker]
ENABLED = false
[picture]
DISABLE_GRAVATAR = true
[indexer]
ISSUE_INDEXER_TYPE = db
[queue]
TYPE = channel
[i18n]
LANGS = en-US
NAMES = English
[actions]
ENABLED = false
[log]
LEVEL = Warn
`

// A Server is a Gitea with the people of forgetest, and an empty forgetest.Upstream.
type Server struct {
	URL string
	// Tokens has each person's token, by login.
	Tokens map[string]string

	program, dir, user string
	account            *syscall.Credential // nil for the test's own
	web                *exec.Cmd
	ended              chan struct{}
}

// Start starts a server, or skips the test if Gitea is not installed. The caller stops it.
func Start(t testenv.Skipper) *Server {
	s := &Server{program: testenv.Installed(t, "gitea"), Tokens: map[string]string{}, ended: make(chan struct{})}
	for _, step := range []func() error{s.configure, s.serve, s.populate} {
		if err := step(); err != nil {
			log, _ := os.ReadFile(filepath.Join(s.dir, "output"))
			s.Stop()
			t.Fatal(fmt.Sprintf("start Gitea: %v\n%s", err, log))
		}
	}
	return s
}

// Stop ends the server and removes its files.
func (s *Server) Stop() {
	if s.web != nil {
		_ = syscall.Kill(-s.web.Process.Pid, syscall.SIGKILL)
		<-s.ended
	}
	_ = os.RemoveAll(s.dir)
}

func (s *Server) configure() error {
	account, err := user.Current()
	if os.Getuid() == 0 { // Gitea refuses to run as root
		account, err = user.Lookup("nobody")
	}
	if err != nil {
		return err
	}
	s.user = account.Username
	// The test's own folder may be closed to that account.
	if s.dir, err = os.MkdirTemp("/tmp", "gitea"); err != nil {
		return err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer listener.Close()
	s.URL = "http://" + listener.Addr().String()
	file, port := filepath.Join(s.dir, "app.ini"), listener.Addr().(*net.TCPAddr).Port
	err = os.WriteFile(file, fmt.Appendf(nil, settings, account.Username, s.dir, port, forgetest.PageSize), 0o600)
	if err != nil || os.Getuid() != 0 {
		return err
	}
	uid, _ := strconv.Atoi(account.Uid)
	gid, _ := strconv.Atoi(account.Gid)
	s.account = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	return errors.Join(os.Chown(s.dir, uid, gid), os.Chown(file, uid, gid))
}

func (s *Server) command(args ...string) *exec.Cmd {
	command := exec.Command(s.program, append([]string{"--config", filepath.Join(s.dir, "app.ini")}, args...)...)
	command.Dir = s.dir
	command.Env = []string{
		"HOME=" + s.dir, "GITEA_WORK_DIR=" + s.dir, "PATH=" + testenv.SystemPath, "USER=" + s.user,
		"GOGC=400", // each push starts Gitea again for its hooks, and a start is largely garbage collection
	}
	command.SysProcAttr = &syscall.SysProcAttr{Credential: s.account, Setpgid: true}
	return command
}

func (s *Server) serve() error {
	output, err := os.Create(filepath.Join(s.dir, "output"))
	if err != nil {
		return err
	}
	defer output.Close()
	web := s.command("web")
	web.Stdout, web.Stderr = output, output
	if err := web.Start(); err != nil {
		return err
	}
	s.web = web
	go func() { _ = web.Wait(); close(s.ended) }()
	for deadline := time.Now().Add(startTimeout); time.Now().Before(deadline); {
		if _, err = s.Call("", http.MethodGet, "/version", ""); err == nil {
			return nil
		}
		select {
		case <-s.ended:
			return errors.New("the server ended")
		case <-time.After(100 * time.Millisecond):
		}
	}
	return err
}

func (s *Server) populate() error {
	out, err := s.command("admin", "user", "create", "--admin", "--username", admin, "--password", password,
		"--email", admin+"@example.com", "--must-change-password=false").CombinedOutput()
	if err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	for _, login := range []string{forgetest.Owner, forgetest.Writer, forgetest.Outsider} {
		_, err := s.Call(admin, http.MethodPost, "/admin/users", fmt.Sprintf(
			`{"username":%q,"email":"%[1]s@example.com","password":%q,"must_change_password":false}`, login, password))
		if err != nil {
			return err
		}
		reply, err := s.Call(login, http.MethodPost, "/users/"+login+"/tokens",
			`{"name":"test","scopes":["write:repository","write:issue","read:user"]}`)
		var token struct{ SHA1 string }
		if err := errors.Join(err, json.Unmarshal(reply, &token)); err != nil {
			return err
		}
		s.Tokens[login] = token.SHA1
	}
	_, err = s.Call(forgetest.Owner, http.MethodPost, "/user/repos", `{"name":"project","default_branch":"main"}`)
	if err == nil {
		_, err = s.Call(forgetest.Owner, http.MethodPut, upstream+"/collaborators/"+forgetest.Writer,
			`{"permission":"write"}`)
	}
	return err
}

// Call uses the API as a person, or as nobody. A status other than 2xx is an error.
func (s *Server) Call(login, method, path, body string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(context.Background(), startTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, s.URL+"/api/v1"+path, bytes.NewReader([]byte(body)))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	if login != "" {
		request.SetBasicAuth(login, password)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode/100 != 2 {
		err = fmt.Errorf("%s %s: %s: %s", method, path, response.Status, reply)
	}
	return reply, err
}
