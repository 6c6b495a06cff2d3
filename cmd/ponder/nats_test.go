package main

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/ponder/ponder/internal/dev/testkit"
)

// outsideServer starts a NATS server that Ponder does not own, and returns its URL.
func outsideServer(t *testing.T, jetStream bool, secure *tls.Config) string {
	s := testkit.Must(server.NewServer(&server.Options{
		Host:      "127.0.0.1",
		Port:      server.RANDOM_PORT,
		NoSigs:    true,
		JetStream: jetStream,
		TLSConfig: secure,
		StoreDir:  t.TempDir(),
	}))
	s.Start()
	t.Cleanup(func() {
		s.Shutdown()
		s.WaitForShutdown()
	})
	if !s.ReadyForConnections(time.Minute) {
		t.Fatal("the server did not start")
	}
	return s.ClientURL()
}

func TestAnOutsideServerTakesThePlaceOfTheDirectory(t *testing.T) {
	t.Parallel()
	u := newUser(t).withModel(testkit.Scoring(.5, .9))
	url := outsideServer(t, true, nil)
	done := u.status(0, "socratic", "Q", "--nats", url)
	shown := u.with("PONDER_NATS_URL="+url).status(0, "show", "last")
	files := testkit.Must(os.ReadDir(u.dir))
	if shown.Report != done.Report || len(files) > 0 {
		t.Errorf("got %+v, and files in the data directory: %v", shown, files)
	}
	out, _ := u.command("sessions", "--nats", outsideServer(t, false, nil)).CombinedOutput()
	if !strings.Contains(string(out), "no JetStream") {
		t.Errorf("without JetStream: %s", out)
	}
}

func TestTLSToNATS(t *testing.T) {
	t.Parallel()
	source := httptest.NewTLSServer(nil) // for its certificate, which is good for loopback
	source.Close()
	u := newUser(t)
	config := &tls.Config{Certificates: source.TLS.Certificates, ClientAuth: tls.RequireAnyClientCert}
	url := outsideServer(t, true, config)
	writePEM := func(name, kind string, content []byte) (path string) {
		path = filepath.Join(u.dir, name)
		testkit.Must(0, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: content}), 0o600))
		return path
	}
	pair := source.TLS.Certificates[0]
	cert := writePEM("cert", "CERTIFICATE", pair.Certificate[0])
	key := writePEM("key", "PRIVATE KEY", testkit.Must(x509.MarshalPKCS8PrivateKey(pair.PrivateKey)))
	u.run(1, "sessions", "--nats", url)
	u.run(1, "sessions", "--nats", url, "--nats-ca", cert)
	u.run(0, "sessions", "--nats", url, "--nats-ca", cert, "--nats-cert", cert, "--nats-key", key)
}

func TestAPasswordInAURLIsNeverRepeated(t *testing.T) {
	for given, want := range map[string]string{
		"nats://bob:hun/ter2@a:1":        "nats://SECRET@a:1",
		"nats://bob:hun,te@r2@a:1":       "nats://SECRET@a:1",
		"token@a:1":                      "SECRET@a:1",
		"nats://u:p@a:1,tls://u:p/q@b:2": "nats://SECRET@a:1,tls://SECRET@b:2",
		"nats://a:1,nats://b:2":          "nats://a:1,nats://b:2",
	} {
		if got := withoutSecret(given); got != want {
			t.Errorf("%s gave %s, want %s", given, got, want)
		}
	}
}
