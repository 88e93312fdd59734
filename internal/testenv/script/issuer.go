package script

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"strconv"
	"sync"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/landrail/landrail/internal/testenv/modelstub"
)

// A tokenIssuer is a vendor of Codex logins. A refresh token works once, a
// refresh revokes the access token, and a reused one revokes the whole login.
type tokenIssuer struct {
	model  *modelstub.Server
	guests int
	met    chan struct{}

	mu                 sync.Mutex
	serial             int
	access, refresh    string
	refreshes, arrived int
}

func issuer(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, negated || len(args) < 2, "issuer VARIABLE start SCRIPT COUNT | login FILE LIFE | revoke | refreshes")
	if args[1] == "start" {
		rules, err := modelstub.Load([]byte(ts.ReadFile(args[2])))
		ts.Check(err)
		i := &tokenIssuer{model: modelstub.New("", rules), met: make(chan struct{})}
		i.guests, err = strconv.Atoi(args[3])
		ts.Check(err)
		listen(ts, args[0], i).issuer = i
		return
	}
	i := worldOf(ts).servers[args[0]].issuer
	i.mu.Lock()
	defer i.mu.Unlock()
	switch args[1] {
	case "login":
		life, err := time.ParseDuration(args[3])
		ts.Check(err)
		ts.Check(
			os.WriteFile(
				ts.MkAbs(args[2]),
				fmt.Appendf(nil, `{"tokens":%s,"last_refresh":"2020-01-01T00:00:00Z"}`, i.issue(life)),
				0o600,
			),
		)
	case "revoke":
		i.access = "revoked"
	case "refreshes":
		fmt.Fprintln(ts.Stdout(), i.refreshes)
	default:
		ts.Fatalf("issuer cannot %s", args[1])
	}
}

func (i *tokenIssuer) issue(life time.Duration) string {
	i.serial++
	claims := fmt.Appendf(
		nil,
		`{"exp":%d,"jti":"%d","https://api.openai.com/auth":{"chatgpt_account_id":"dummy"}}`,
		time.Now().Add(life).Unix(),
		i.serial,
	)
	i.access, i.refresh = "e30."+base64.RawURLEncoding.EncodeToString(
		claims,
	)+".c2ln", fmt.Sprint(
		"dummy-refresh-token-",
		i.serial,
	)
	return fmt.Sprintf(
		`{"id_token":%[1]q,"access_token":%[1]q,"refresh_token":%q,"account_id":"dummy"}`,
		i.access,
		i.refresh,
	)
}

func (i *tokenIssuer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	if r.URL.Path == "/refresh" {
		i.rotate(w, body)
		return
	}
	meets := bytes.Contains(body, []byte("MEET-THE-OTHERS"))
	i.mu.Lock()
	valid := r.Header.Get("Authorization") == "Bearer "+i.access
	if valid && meets {
		i.arrived++
		if i.arrived == i.guests {
			close(i.met)
		}
	}
	i.mu.Unlock()
	if !valid {
		http.Error(w, `{"error":{"code":"token_revoked"}}`, http.StatusUnauthorized)
		return
	}
	if meets {
		select {
		case <-i.met:
		case <-time.After(90 * time.Second):
			http.Error(w, "the other calls never came", http.StatusBadRequest)
			return
		}
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	i.model.ServeHTTP(w, r)
}

func (i *tokenIssuer) rotate(w http.ResponseWriter, body []byte) {
	var request struct {
		Token string `json:"refresh_token"`
	}
	_ = json.Unmarshal(body, &request)
	i.mu.Lock()
	defer i.mu.Unlock()
	switch request.Token {
	case "":
		http.Error(w, `{"error":{"code":"refresh_token_invalidated"}}`, http.StatusUnauthorized)
	case i.refresh:
		i.refreshes++
		fmt.Fprint(w, i.issue(48*time.Hour))
	default:
		i.access, i.refresh = "revoked", "revoked"
		http.Error(w, `{"error":{"code":"refresh_token_reused"}}`, http.StatusUnauthorized)
	}
}
