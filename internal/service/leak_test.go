package service_test

import (
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/broker"
	"github.com/ponder/ponder/internal/dev/testkit"
	"github.com/ponder/ponder/internal/service"
)

func TestManyShortSessionsLevelOff(t *testing.T) {
	sessions := 5000
	if testkit.Race || testing.Short() {
		sessions = 600
	}
	dir := t.TempDir()
	model := &testkit.Model{Script: testkit.Scoring(.9), Forgetful: true}
	config := service.Config{Broker: broker.Options{DataDir: dir}, Models: model.Models}
	s := testkit.Must(service.Open(t.Context(), config))
	defer s.Close()
	conn := testkit.Must(broker.Connect(t.Context(), broker.Options{DataDir: dir}))
	defer conn.Close()
	type usage struct{ objects, goroutines, consumers int }
	measure := func() usage {
		var memory runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&memory)
		queue := testkit.Must(conn.JetStream.Stream(t.Context(), events.WorkStream))
		return usage{int(memory.HeapObjects), runtime.NumGoroutine(), queue.CachedInfo().State.Consumers}
	}
	play := func(n int) {
		var users sync.WaitGroup
		for range 20 {
			users.Go(func() {
				for range n / 20 {
					node{Service: s, t: t}.run(socratic("Q"))
				}
			})
		}
		users.Wait()
	}
	play(20)
	before := measure()
	play(sessions)
	// The server's own index of subjects takes a few objects a session; a kept session would take over a hundred.
	leaking := func(now usage) bool {
		return now.objects > before.objects+15*sessions ||
			now.goroutines > before.goroutines+20 ||
			now.consumers > len(events.Roles())+1
	}
	after := measure()
	for deadline := time.Now().Add(time.Minute); leaking(after); after = measure() {
		if time.Now().After(deadline) {
			t.Fatalf("before: %+v; after %d sessions: %+v", before, sessions, after)
		}
		time.Sleep(100 * time.Millisecond) // idle actors stop in their own time
	}
}
