package mcp

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
)

// Keys of a request's _meta, which the host writes and its model cannot.
const (
	threadKey       = "threadId"
	codexSandboxKey = "codex/sandbox-state-meta"
)

const rootsTimeout = 10 * time.Second

// caller names who sent a request. A thread's id is all that it takes to read
// that thread's runs, so only its digest is stored.
func (srv *server) caller(meta sdk.Meta) string {
	if thread, _ := meta[threadKey].(string); thread != "" {
		return fmt.Sprintf("mcp thread %x", sha256.Sum256([]byte(thread)))
	}
	return "mcp connection " + srv.connection
}

// workspace is the folder that the host works in.
func (srv *server) workspace(ctx context.Context, session *sdk.ServerSession, meta sdk.Meta) (string, error) {
	roots, err := srv.hostRoots(ctx, session)
	if err != nil {
		return "", err
	}
	current := srv.Dir
	if sandbox, named := meta[codexSandboxKey]; named && len(roots) != 1 {
		fields, _ := sandbox.(map[string]any)
		cwd, _ := fields["sandboxCwd"].(string)
		if current, err = folder(cwd); err != nil {
			return "", err
		}
	}
	switch len(roots) {
	case 0:
		return current, nil
	case 1:
		return folder(roots[0])
	}
	if current, err = folder(current); err != nil {
		return "", err
	}
	nearest := ""
	for _, root := range roots {
		if dir, err := folder(root); err == nil && proc.Within(dir, current) && len(dir) > len(nearest) {
			nearest = dir
		}
	}
	if nearest == "" {
		return "", noWorkspace("the host has %d roots, and works in none of them", len(roots))
	}
	return nearest, nil
}

//nolint:staticcheck // roots are deprecated only in protocol versions that we do not offer
func (srv *server) hostRoots(ctx context.Context, session *sdk.ServerSession) (uris []string, err error) {
	if host := session.InitializeParams(); host == nil || host.Capabilities == nil || host.Capabilities.RootsV2 == nil {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, rootsTimeout)
	defer cancel()
	defer context.AfterFunc(srv.hungUp, cancel)()
	list, err := session.ListRoots(ctx, nil)
	if err != nil {
		return nil, noWorkspace("the host did not list its roots: %v", err)
	}
	for _, root := range list.Roots {
		if root != nil {
			uris = append(uris, root.URI)
		}
	}
	return uris, nil
}

// folder resolves a file URI or an absolute path.
func folder(location string) (string, error) {
	path := location
	if strings.HasPrefix(location, "file:") {
		if uri, err := url.Parse(location); err == nil && (uri.Host == "" || uri.Host == "localhost") {
			path = uri.Path
		}
	}
	if info, err := os.Stat(path); !filepath.IsAbs(path) || err != nil || !info.IsDir() {
		return "", noWorkspace("the host's workspace, %q, is no folder of this machine", location)
	}
	return filepath.EvalSymlinks(path)
}

func noWorkspace(format string, args ...any) error {
	return fault.New(fault.NotARepository, format, args...).Then("landrail -C DIR run GOAL")
}
