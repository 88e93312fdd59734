package config

import (
	"net"
	"net/url"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"
)

// The values of User.Engine. Absent means Embedded.
const (
	EngineEmbedded = "embedded"
	EngineTemporal = "temporal"
)

// Temporal is the server that decides which of a team's workers works next.
type Temporal struct {
	// Address is the server's host and port. Required.
	Address string `json:"address"`
	// Namespace is one that exists there.
	Namespace string `json:"namespace"`
	// TaskQueue is the name that one team's people and workers share.
	TaskQueue string `json:"task_queue"`
	// TLS is `true`, or has any of the keys below. Without it the connection is plain, unless there is an API key.
	TLS *TLS `json:"tls,omitempty"`
	// APIKeyEnv is the variable that holds an API key. The key is sent only over TLS.
	APIKeyEnv string `json:"api_key_env,omitempty"`
	// HeartbeatTimeout is how long a worker may be silent in a step, `1s` or more. The value of whoever starts
	// or resumes the run counts.
	HeartbeatTimeout Duration `json:"heartbeat_timeout"`
}

// TLS secures the connection to the server.
type TLS struct {
	CA         string `json:"ca,omitempty"`          // A PEM file of authorities, in place of the system's.
	Cert       string `json:"cert,omitempty"`        // A PEM file with this machine's certificate.
	Key        string `json:"key,omitempty"`         // A PEM file with that certificate's key.
	ServerName string `json:"server_name,omitempty"` // The name to expect in the server's certificate.
}

// Team says where a team's runs are recorded, and whose records count.
type Team struct {
	// Remote is a git URL with no password, or an absolute path. Required.
	Remote string `json:"remote"`
	// AllowedSigners is a file in OpenSSH's format, with the keys whose checkpoints this machine trusts. Required.
	AllowedSigners string `json:"allowed_signers"`
	// Worker is what `landrail worker` on this machine does for the team.
	Worker Worker `json:"worker"`
}

// Worker is what this machine does for the team.
type Worker struct {
	// Concurrency is how many steps it performs at once, 1 or more.
	Concurrency int `json:"concurrency"`
	// Allow is the most that others' work may ask of it, by default nothing; see configuration.md#keys-that-need-trust.
	Allow Allowance `json:"allow,omitzero"`
	// Tasks says how it runs the tasks of others' manifests; see tasks/schedules.md#on-a-team.
	Tasks Tasks `json:"tasks,omitzero"`
}

// Tasks says where a worker runs the tasks of others' manifests. With no Dir it runs none.
type Tasks struct {
	// Dir is the folder in which they run. Without it, the worker runs none.
	Dir string `json:"dir,omitempty"`
	// Unconfined lets a task have whatever its contract and identity ask for. Otherwise it needs `sandbox: strict`,
	// paths within that folder, and hosts and variables from `allow`.
	Unconfined bool `json:"unconfined,omitempty"`
}

// An Allowance is the most that others' runs may ask of a worker. Its keys mean
// what they do in a repository's configuration.
type Allowance struct {
	Read     []string `json:"read,omitempty"`     // Paths to read.
	Env      []string `json:"env,omitempty"`      // Variables of the worker's.
	Services []string `json:"services,omitempty"` // Ports of the worker's machine.
	Network  []string `json:"network,omitempty"`  // Hosts.
}

// OnTemporal reports whether new work goes to the team's workers.
func (u User) OnTemporal() bool { return u.Engine == EngineTemporal }

// engine returns the parser for that key. It keeps the value in at, so that checkEngine can name its line.
func engine(at *value) parser[string] {
	return func(v value) (string, error) {
		*at = v
		return oneOf(EngineEmbedded, EngineTemporal)(v)
	}
}

func (u User) checkEngine(at value) error {
	if u.OnTemporal() && (u.Temporal.Address == "" || u.Team.Remote == "") {
		return at.errorf("temporal needs temporal.address, team.remote and team.allowed_signers")
	}
	return nil
}

func (p Paths) temporal(v value) (Temporal, error) {
	t := Temporal{Namespace: "default", TaskQueue: "landrail", HeartbeatTimeout: Duration(30 * time.Second)}
	tlsGiven := false
	err := fields{
		"address":           into(&t.Address, hostAndPort),
		"namespace":         into(&t.Namespace, line),
		"task_queue":        into(&t.TaskQueue, taskQueue),
		"api_key_env":       into(&t.APIKeyEnv, variable),
		"heartbeat_timeout": into(&t.HeartbeatTimeout, duration),
		"tls": func(v value) error {
			tlsGiven = true
			return into(&t.TLS, p.tls)(v)
		},
	}.read(v)
	switch {
	case err != nil:
		return t, err
	case t.Address == "":
		return t, v.errorf("expected an address, such as temporal.example.com:7233")
	case t.HeartbeatTimeout < Duration(time.Second):
		return t, v.errorf("expected a heartbeat_timeout of 1s or more")
	case t.APIKeyEnv != "" && t.TLS == nil && tlsGiven:
		return t, v.errorf("an API key is sent only over TLS; remove tls: false")
	case t.APIKeyEnv != "" && t.TLS == nil:
		t.TLS = &TLS{}
	}
	return t, nil
}

// hostAndPort keeps the value out of its error: it may hold a password.
func hostAndPort(v value) (string, error) {
	name, port, err := net.SplitHostPort(v.Value)
	if n, _ := strconv.Atoi(port); err != nil || name == "" || strings.ContainsAny(name, "/@ ") || n < 1 || n > 65535 {
		return "", v.errorf("expected a host and port, such as temporal.example.com:7233")
	}
	return line(v)
}

func taskQueue(v value) (string, error) {
	if v.null() || !fileSafeName().MatchString(v.Value) {
		return "", v.expected("a letter or digit, then up to 63 of those or . _ -")
	}
	return v.Value, nil
}

func (p Paths) tls(v value) (*TLS, error) {
	var t TLS
	if v.Kind != yaml.MappingNode {
		if on, err := boolean(v); !on {
			return nil, err
		}
		return &t, nil
	}
	err := fields{
		"ca":          into(&t.CA, p.absoluteFile),
		"cert":        into(&t.Cert, p.absoluteFile),
		"key":         into(&t.Key, p.absoluteFile),
		"server_name": into(&t.ServerName, line),
	}.read(v)
	if err == nil && (t.Cert == "") != (t.Key == "") {
		err = v.errorf("expected both cert and key, or neither")
	}
	return &t, err
}

func (p Paths) team(v value) (Team, error) {
	t := Team{Worker: Worker{Concurrency: 2}}
	allow := &t.Worker.Allow
	err := fields{
		"remote":          into(&t.Remote, p.teamRemote),
		"allowed_signers": into(&t.AllowedSigners, p.absoluteFile),
		"worker": fields{
			"concurrency": into(&t.Worker.Concurrency, atLeast(1)),
			"tasks": fields{
				"dir":        into(&t.Worker.Tasks.Dir, p.readable),
				"unconfined": into(&t.Worker.Tasks.Unconfined, boolean),
			}.read,
			"allow": fields{
				"read":     into(&allow.Read, list(p.readable)),
				"env":      into(&allow.Env, list(variable)),
				"services": into(&allow.Services, list(service)),
				"network":  into(&allow.Network, list(host)),
			}.read,
		}.read,
	}.read(v)
	if err == nil && (t.Remote == "" || t.AllowedSigners == "") {
		err = v.errorf("expected both remote and allowed_signers")
	}
	return t, err
}

// teamRemote parses a git URL or an absolute path. It refuses a relative path and a remote's name,
// which would depend on the working folder. Its errors leave out the value, which may hold a password.
func (p Paths) teamRemote(v value) (string, error) {
	remote, err := line(v)
	if err != nil {
		return "", err
	}
	remote = p.expand(remote)
	if u, err := url.Parse(remote); err == nil {
		if _, has := u.User.Password(); has {
			return "", v.errorf("expected a URL with no password; give that to git's credential helper")
		}
	}
	before, _, colon := strings.Cut(remote, ":")
	if !filepath.IsAbs(remote) && (!colon || strings.Contains(before, "/") || strings.HasPrefix(remote, "-")) {
		return "", v.errorf("expected a git URL, such as git@example.com:acme/runs.git, or an absolute path")
	}
	return remote, nil
}
