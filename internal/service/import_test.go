package service_test

import (
	"bytes"
	"testing"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/broker"
	"github.com/ponder/ponder/internal/admin"
	"github.com/ponder/ponder/internal/admin/archive"
	"github.com/ponder/ponder/internal/dev/testkit"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/projections/run"
	"github.com/ponder/ponder/projections/sessions"
)

func serve(t *testing.T, model *testkit.Model) node {
	s := testkit.Must(service.Open(t.Context(), service.Config{
		Broker: broker.Options{DataDir: t.TempDir()},
		Models: model.Models,
		Pool:   &service.Pool{Name: "default", Roles: events.Roles(), Orchestrates: true},
	}))
	t.Cleanup(s.Close)
	return node{Service: s, Model: model, t: t}
}

func TestARunImportedBesideAPoolOfTheSameNameIsInterruptedUntilResumed(t *testing.T) {
	ctx := t.Context()
	stuck, called, _ := testkit.Held(testkit.Scoring(.9))
	origin := serve(t, stuck)
	session := testkit.Must(origin.Start(ctx, socratic("Q"))).Session
	<-called
	file := testkit.Must(archive.Read(bytes.NewBufferString(origin.export(session))))
	defer file.Close()

	held, called, release := testkit.Held(testkit.Scoring(.9))
	n := serve(t, held)
	testkit.Must(admin.Of(n.Store).Import(ctx, file))
	listed := testkit.Must(n.Sessions(ctx, sessions.Filter{}))
	if !testkit.Must(n.Status(ctx, session)).Interrupted || !listed[0].Interrupted {
		t.Errorf("it shows as running: %+v", listed)
	}
	checkpoint := testkit.Must(n.Resume(ctx, session, service.Limits{}))
	<-called
	if testkit.Must(n.Status(ctx, session)).Interrupted {
		t.Error("it still shows as interrupted")
	}
	close(release)
	if status := n.wait(checkpoint, nil); status.Status != run.Completed ||
		!testkit.Must(admin.Of(n.Store).Audit(ctx, session)).OK {
		t.Errorf("%+v", status)
	}
}

// The race detector judges this one.
func TestDrainingWhileTheFirstRunStarts(t *testing.T) {
	n := open(t, t.TempDir(), testkit.Scoring(.9))
	started := make(chan error)
	go func() {
		_, err := n.Start(t.Context(), socratic("Q"))
		started <- err
	}()
	n.Drain(t.Context())
	if err := <-started; err != nil {
		t.Error(err)
	}
}
