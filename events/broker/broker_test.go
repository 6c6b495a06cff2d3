package broker_test

import (
	"context"
	"errors"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/gofrs/flock"
	"github.com/nats-io/nats.go"
	"github.com/tidwall/gjson"

	"github.com/ponder/ponder/events/broker"
	"github.com/ponder/ponder/internal/dev/testkit"
)

func TestTheEmbeddedServerIsPrivate(t *testing.T) {
	dir := t.TempDir()
	conn := testkit.Must(broker.Connect(t.Context(), broker.Options{DataDir: dir}))
	defer conn.Close()
	file := filepath.Join(dir, "owner.json")
	if mode := testkit.Must(os.Stat(conn.TokenFile())).Mode().Perm(); mode != 0o600 && runtime.GOOS != "windows" {
		t.Errorf("the token file has mode %v", mode)
	}
	addr := gjson.GetBytes(testkit.Must(os.ReadFile(file)), "addr").Str
	if _, err := nats.Connect(addr); !strings.HasPrefix(addr, "127.0.0.1:") || !errors.Is(err, nats.ErrAuthorization) {
		t.Errorf("a client with no secret, at %s: %v", addr, err)
	}
}

func TestASuspendedOwnerHoldsNobodyUp(t *testing.T) {
	dir := t.TempDir()
	owner := testkit.Must(broker.Connect(t.Context(), broker.Options{DataDir: dir}))
	defer owner.Close()
	owner.Suspend(func() {
		lock := flock.New(filepath.Join(dir, "owner.lock"))
		if free, err := lock.TryLock(); !free || lock.Unlock() != nil {
			t.Errorf("the directory is still held: %v", err)
		}
	})
	err := owner.Do(t.Context(), "look", func(ctx context.Context) error {
		_, err := owner.JetStream.AccountInfo(ctx)
		return err
	})
	if err != nil {
		t.Errorf("after it is continued: %v", err)
	}
}

func TestErrorsNameTheCause(t *testing.T) {
	listener := testkit.Must(net.Listen("tcp", "127.0.0.1:0"))
	closed := listener.Addr().String()
	listener.Close()
	file := filepath.Join(t.TempDir(), "file")
	frozen := t.TempDir()
	lock := flock.New(filepath.Join(frozen, "owner.lock"))
	address := []byte(`{"pid":424242,"addr":"` + closed + `"}`)
	err := errors.Join(
		os.WriteFile(file, nil, 0o600),
		lock.Lock(),
		os.WriteFile(filepath.Join(frozen, "owner.json"), address, 0o600),
	)
	if err != nil {
		t.Fatal(err)
	}
	defer lock.Close()
	for want, options := range map[string]broker.Options{
		"not a directory":                {DataDir: filepath.Join(file, "below")},
		"process 424242 owns it":         {DataDir: frozen, ReconnectTimeout: 50 * time.Millisecond},
		"cannot reach NATS at " + closed: {URL: "nats://me:hunter2@" + closed},
		"%2C":                            {URL: "nats://me:hunter2,x@" + closed},
		"malformed":                      {URL: "nats://me:hunter2@127.0.0.1:port"},
	} {
		_, err := broker.Connect(t.Context(), options)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want %q and no password", err, want)
		}
	}
}
