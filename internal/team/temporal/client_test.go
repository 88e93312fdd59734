package temporal

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"go.temporal.io/api/workflowservice/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/config"
)

// A fakeServer is a loopback server that answers only the requests of Dial.
type fakeServer struct {
	workflowservice.UnimplementedWorkflowServiceServer
	key      string // demanded, unless it is ""
	requests atomic.Int64
}

func (d *fakeServer) admit(ctx context.Context) error {
	d.requests.Add(1)
	if d.key != "" && !slices.Equal(metadata.ValueFromIncomingContext(ctx, "authorization"), []string{"Bearer " + d.key}) {
		return status.Error(codes.Unauthenticated, "wrong key")
	}
	return nil
}

func (d *fakeServer) GetSystemInfo(ctx context.Context, _ *workflowservice.GetSystemInfoRequest) (*workflowservice.GetSystemInfoResponse, error) {
	return &workflowservice.GetSystemInfoResponse{}, d.admit(ctx)
}

func (d *fakeServer) DescribeNamespace(ctx context.Context, request *workflowservice.DescribeNamespaceRequest) (*workflowservice.DescribeNamespaceResponse, error) {
	// A hosted service routes a request with a key by this header.
	if !slices.Equal(metadata.ValueFromIncomingContext(ctx, "temporal-namespace"), []string{request.GetNamespace()}) {
		return nil, status.Error(codes.PermissionDenied, "no namespace header")
	}
	return &workflowservice.DescribeNamespaceResponse{}, d.admit(ctx)
}

// selfSigned writes a certificate for name, and its key.
func selfSigned(t *testing.T, name string) (certFile, keyFile string) {
	public, key, err := ed25519.GenerateKey(rand.Reader)
	must(t, err)
	template := &x509.Certificate{DNSNames: []string{name}, IsCA: true, BasicConstraintsValid: true, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour)}
	template.Subject.CommonName = name
	cert, err := x509.CreateCertificate(rand.Reader, template, template, public, key)
	must(t, err)
	encoded, err := x509.MarshalPKCS8PrivateKey(key)
	must(t, err)
	dir := t.TempDir()
	certFile, keyFile = filepath.Join(dir, "cert.pem"), filepath.Join(dir, "key.pem")
	must(t, os.WriteFile(certFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert}), 0o600))
	must(t, os.WriteFile(keyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: encoded}), 0o600))
	return certFile, keyFile
}

func TestTLSAndAPIKeys(t *testing.T) {
	t.Parallel()
	const name, key = "temporal.test", "sesame-4711"
	ca, serverKey := selfSigned(t, name)
	cert, certKey := selfSigned(t, "worker.test")
	saved, err := os.ReadFile(ca)
	must(t, err)
	fromWindows := filepath.Join(t.TempDir(), "ca.pem")
	must(t, os.WriteFile(fromWindows, []byte("\ufeff"+strings.ReplaceAll(string(saved), "\n", "\r\n")), 0o600))
	pair, err := tls.LoadX509KeyPair(ca, serverKey)
	must(t, err)
	clients, err := loadTLS(&config.TLS{CA: cert})
	must(t, err)
	plain := insecure.NewCredentials()
	secure := credentials.NewServerTLSFromCert(&pair)
	mutual := credentials.NewTLS(&tls.Config{Certificates: []tls.Certificate{pair}, ClientCAs: clients.RootCAs, ClientAuth: tls.RequireAndVerifyClientCert})
	trusting := &config.TLS{CA: ca, ServerName: name}

	for _, c := range []struct {
		name           string
		server         credentials.TransportCredentials
		tls            *config.TLS
		demands, given string
		code           fault.Code
		says           string
		heard          bool // whether a request reaches the server
	}{
		{name: "plain", server: plain, heard: true},
		{name: "tls", server: secure, tls: trusting, heard: true},
		{name: "authority with CRLF and a byte order mark", server: secure, tls: &config.TLS{CA: fromWindows, ServerName: name}, heard: true},
		{name: "client certificate", server: mutual, tls: &config.TLS{CA: ca, ServerName: name, Cert: cert, Key: certKey}, heard: true},
		{name: "key", server: secure, tls: trusting, demands: key, given: key + "\r\n", heard: true},
		{name: "wrong key", server: secure, tls: trusting, demands: "other", given: key, code: fault.AuthMissing, says: "wrong key", heard: true},
		{name: "key not set", server: secure, tls: trusting, demands: key, code: fault.AuthMissing, says: "KEY"},
		{name: "key for a plain server", server: plain, tls: trusting, demands: key, given: key, code: fault.EngineUnreachable, says: "handshake"},
		{name: "unknown authority", server: secure, tls: &config.TLS{CA: cert, ServerName: name}, demands: key, given: key, code: fault.EngineUnreachable, says: "unknown authority"},
		{name: "wrong name", server: secure, tls: &config.TLS{CA: ca, ServerName: "other.test"}, code: fault.EngineUnreachable, says: "not other.test"},
		{name: "no client certificate", server: mutual, tls: trusting, code: fault.EngineUnreachable},
		{name: "no tls", server: secure, code: fault.EngineUnreachable},
		{name: "authority that is a key", server: secure, tls: &config.TLS{CA: serverKey}, code: fault.InvalidConfig, says: "no PEM certificate"},
		{name: "missing authority", server: secure, tls: &config.TLS{CA: ca + ".gone"}, code: fault.InvalidConfig, says: "temporal.tls.ca"},
		{name: "another's key", server: mutual, tls: &config.TLS{CA: ca, Cert: cert, Key: serverKey}, code: fault.InvalidConfig, says: "does not match"},
	} {
		t.Run(c.name, func(t *testing.T) {
			listener, err := net.Listen("tcp", "127.0.0.1:0")
			must(t, err)
			d, server := &fakeServer{key: c.demands}, grpc.NewServer(grpc.Creds(c.server))
			workflowservice.RegisterWorkflowServiceServer(server, d)
			go server.Serve(listener) //nolint:errcheck // Stop ends it
			defer server.Stop()
			settings := config.Temporal{Address: listener.Addr().String(), Namespace: "acme", TLS: c.tls}
			if c.demands != "" {
				settings.APIKeyEnv = "KEY"
			}
			client, err := Dial(t.Context(), settings, proc.Env{"KEY=" + c.given})
			if c.code == "" {
				must(t, err)
				client.Close()
			} else if !fault.Is(err, c.code) || !strings.Contains(err.Error(), c.says) || strings.Contains(err.Error(), key) {
				t.Errorf("got %v, want %s with %q", err, c.code, c.says)
			}
			if n := d.requests.Load(); (n > 0) != c.heard {
				t.Errorf("the server got %d requests", n)
			}
		})
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
