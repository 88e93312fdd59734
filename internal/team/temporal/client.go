// Package temporal has a Temporal server decide which of a team's workers works
// on a run next. It knows a run only by its id: the run's record is elsewhere,
// and nothing but ids, counters, times and fault codes reaches the server.
//
// A step may be given out more than once, and to two workers at a time when one
// is cut off. The record has to fence them.
package temporal

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"log/slog"
	"os"
	"strings"
	"time"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/config"
)

// callTimeout bounds one request, with the SDK's retries of it.
const callTimeout = 15 * time.Second

// A Client is a connection to the team's server. It is safe for concurrent use.
type Client struct {
	sdk    client.Client
	config config.Temporal
}

// Dial connects, and checks that the namespace answers. It reads the API key from env.
func Dial(ctx context.Context, settings config.Temporal, env proc.Env) (*Client, error) {
	options := client.Options{
		HostPort: settings.Address, Namespace: settings.Namespace,
		Logger:                  log.NewStructuredLogger(slog.New(slog.DiscardHandler)), // the default writes to stdout
		WorkerHeartbeatInterval: -1, DisableWorkerEnvironmentInfo: true,
	}
	// A worker in mid-step must find a restarted server before its step is given away.
	reconnect := backoff.Config{
		BaseDelay:  200 * time.Millisecond,
		Multiplier: 2,
		Jitter:     0.2,
		MaxDelay:   beatInterval(time.Duration(settings.HeartbeatTimeout)),
	}
	options.ConnectionOptions.DialOptions = []grpc.DialOption{
		grpc.WithConnectParams(grpc.ConnectParams{Backoff: reconnect, MinConnectTimeout: callTimeout}),
	}
	options.ConnectionOptions.GetSystemInfoTimeout = callTimeout
	var err error
	options.ConnectionOptions.TLS, err = loadTLS(settings.TLS)
	if err != nil {
		return nil, err
	}
	if settings.APIKeyEnv != "" {
		key := strings.TrimSpace(env.Get(settings.APIKeyEnv))
		if key == "" {
			return nil, fault.New(fault.AuthMissing,
				"%s, which temporal.api_key_env names, is not set", settings.APIKeyEnv).
				Then("export %s=KEY", settings.APIKeyEnv)
		}
		options.Credentials = client.NewAPIKeyStaticCredentials(key)
	}
	c := &Client{config: settings}
	err = c.call(ctx, func(ctx context.Context) (err error) {
		c.sdk, err = client.DialContext(ctx, options)
		if err != nil {
			return err
		}
		request := &workflowservice.DescribeNamespaceRequest{Namespace: settings.Namespace}
		if _, err = c.sdk.WorkflowService().DescribeNamespace(ctx, request); err != nil {
			c.sdk.Close()
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return c, nil
}

// Close ends the connection.
func (c *Client) Close() { c.sdk.Close() }

func loadTLS(files *config.TLS) (*tls.Config, error) {
	if files == nil {
		return nil, nil
	}
	secure := &tls.Config{ServerName: files.ServerName, MinVersion: tls.VersionTLS12}
	if files.CA != "" {
		pem, err := readPEM(files.CA)
		if err != nil {
			return nil, fault.New(fault.InvalidConfig, "temporal.tls.ca: %w", err)
		}
		secure.RootCAs = x509.NewCertPool()
		if !secure.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fault.New(fault.InvalidConfig, "temporal.tls.ca: %s holds no PEM certificate", files.CA)
		}
	}
	if files.Cert != "" {
		cert, certErr := readPEM(files.Cert)
		key, keyErr := readPEM(files.Key)
		pair, err := tls.X509KeyPair(cert, key)
		if err = cmp.Or(certErr, keyErr, err); err != nil {
			return nil, fault.New(fault.InvalidConfig, "temporal.tls.cert and key: %w", err)
		}
		secure.Certificates = []tls.Certificate{pair}
	}
	return secure, nil
}

// readPEM drops a byte order mark, which would hide the first block.
func readPEM(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	return bytes.TrimPrefix(data, []byte("\ufeff")), err
}

// call makes a request within callTimeout, and explains its failure.
func (c *Client) call(ctx context.Context, request func(context.Context) error) error {
	limited, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	err := request(limited)
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	return c.explain(err)
}

func (c *Client) explain(err error) error {
	switch {
	case err == nil, is[*fault.Error](err):
		return err
	case is[*serviceerror.NamespaceNotFound](err):
		return fault.New(
			fault.InvalidConfig,
			"Temporal at %s has no namespace %q; create it, or correct temporal.namespace",
			c.config.Address,
			c.config.Namespace,
		)
	case status.Code(err) == codes.Unauthenticated, is[*serviceerror.PermissionDenied](err):
		return fault.New(
			fault.AuthMissing,
			"Temporal at %s does not let this machine in: %w; check namespace, "+
				"tls and api_key_env under temporal in your configuration",
			c.config.Address,
			err,
		)
	case is[*serviceerror.InvalidArgument](err):
		return fault.New(fault.InvalidInput, "Temporal at %s refused the request: %w", c.config.Address, err)
	}
	return fault.New(
		fault.EngineUnreachable,
		"cannot use Temporal at %s: %w; check that it is running, and the address, "+
			"tls and api_key_env under temporal in your configuration",
		c.config.Address,
		err,
	)
}

func is[E error](err error) bool {
	_, found := errors.AsType[E](err)
	return found
}

func notFound(err error) bool { return is[*serviceerror.NotFound](err) }

// isID keeps prose and paths from the server, whatever a caller passes.
func isID(id string) bool {
	const alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"
	return id != "" && len(id) <= 128 && strings.Trim(id, alphabet) == ""
}

func checkID(id string) error {
	if !isID(id) {
		return fault.New(fault.InvalidInput, "%.60q is no id: expected up to 128 letters, digits or . _ -", id)
	}
	return nil
}

// name is an id on the server, where teams may share a namespace.
func name(queue, kind, id string) string { return queue + "/" + kind + "/" + id }
