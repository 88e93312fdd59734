package script

import (
	"bufio"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"net/http"
	"os"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/landrail/landrail/internal/testenv"
)

func recent(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, negated || len(args) == 0, "recent PROGRAM...")
	for _, name := range args {
		link(ts, name, testenv.Recent(worldOf(ts).t, name))
	}
}

// company answers for the origin inside the tunnel, so the origin has no address at all.
func company(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, negated || len(args) != 3, "company VARIABLE NAME FILE")
	public, key, err := ed25519.GenerateKey(rand.Reader)
	ts.Check(err)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "Company"}, DNSNames: args[1:2], IsCA: true, BasicConstraintsValid: true,
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, key)
	ts.Check(err)
	ts.Check(
		os.WriteFile(ts.MkAbs(args[2]), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), 0o644),
	)
	origin := &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: key}}}

	listen(ts, args[0], http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Proxy-Authorization") != "Basic "+base64.StdEncoding.EncodeToString([]byte("pat:sesame")) ||
			r.Host != args[1]+":443" {
			w.WriteHeader(http.StatusProxyAuthRequired)
			return
		}
		conn, _, err := http.NewResponseController(w).Hijack()
		if err != nil {
			return
		}
		fmt.Fprint(conn, "HTTP/1.1 200 OK\r\n\r\n")
		secure := tls.Server(conn, origin)
		defer secure.Close()
		if _, err := http.ReadRequest(bufio.NewReader(secure)); err == nil {
			fmt.Fprint(secure, "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: 7\r\n\r\ninside\n")
		}
	}))
}
