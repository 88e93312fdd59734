package sign

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"slices"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"

	"github.com/landrail/landrail/internal/base/awake"
)

const (
	listTimeout = 10 * time.Second
	signTimeout = 2 * time.Minute // the key may wait for a touch or a confirmation
)

// An agentKey signs through ssh-agent, with a connection for each request.
type agentKey struct {
	ctx    context.Context
	socket string
	public ssh.PublicKey
}

func (k agentKey) ask(timeout time.Duration, request func(agent.ExtendedAgent) error) error {
	if k.socket == "" {
		return errors.New("SSH_AUTH_SOCK is not set")
	}
	ctx, cancel := awake.WithTimeoutCause(k.ctx, timeout, errors.New("ssh-agent did not answer in "+timeout.String()))
	defer cancel()
	conn, err := new(net.Dialer).DialContext(ctx, "unix", k.socket)
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	if err := request(agent.NewClient(conn)); err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	return nil
}

func (k agentKey) check() error {
	return k.ask(listTimeout, func(client agent.ExtendedAgent) error {
		keys, err := client.List()
		if err == nil && !slices.ContainsFunc(keys, func(key *agent.Key) bool { return sameKey(key, k.public) }) {
			return errors.New("the agent does not hold it")
		}
		return err
	})
}

func (k agentKey) PublicKey() ssh.PublicKey { return k.public }

// Sign asks an RSA key for SHA-512, as SSHSIG needs.
func (k agentKey) Sign(_ io.Reader, data []byte) (signature *ssh.Signature, err error) {
	var flags agent.SignatureFlags
	if kind := k.public.Type(); kind == ssh.KeyAlgoRSA || kind == ssh.CertAlgoRSAv01 {
		flags = agent.SignatureFlagRsaSha512
	}
	err = k.ask(signTimeout, func(client agent.ExtendedAgent) error {
		signature, err = client.SignWithFlags(k.public, data, flags)
		return err
	})
	return signature, err
}

func (k agentKey) SignWithAlgorithm(random io.Reader, data []byte, _ string) (*ssh.Signature, error) {
	return k.Sign(random, data)
}

func sameKey(a, b ssh.PublicKey) bool { return bytes.Equal(a.Marshal(), b.Marshal()) }
