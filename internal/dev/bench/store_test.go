package bench_test

import (
	"io"
	"runtime"
	"runtime/metrics"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/ponder/ponder/events/broker"
	"github.com/ponder/ponder/events/eventlog"
	"github.com/ponder/ponder/internal/admin"
	"github.com/ponder/ponder/internal/dev/testkit"
	"github.com/ponder/ponder/projections/sessions"
)

// fill makes a data directory with count sessions of ten events each.
// The log is not synced here, because nothing is being measured.
func fill(b *testing.B, count int) string {
	dir := b.TempDir()
	records := sample(b, testkit.Scoring(.5, .9))
	s := testkit.Must(server.NewServer(&server.Options{
		Host: "127.0.0.1", Port: server.RANDOM_PORT, NoSigs: true, JetStream: true, StoreDir: dir,
	}))
	s.Start()
	defer s.WaitForShutdown()
	defer s.Shutdown()
	s.ReadyForConnections(time.Minute)
	conn := testkit.Must(broker.Connect(b.Context(), broker.Options{URL: s.ClientURL()}))
	defer conn.Close()
	log := eventlog.New(conn)
	store := func(r eventlog.Record, after uint64) uint64 {
		return testkit.Must(log.AppendRecord(b.Context(), r, after, ""))
	}
	var all sync.WaitGroup
	for range 50 {
		all.Go(func() {
			for range count / 50 {
				copySession(store, records, 0)
			}
		})
	}
	all.Wait()
	return dir
}

// measure times some work, and returns the largest growth of the live heap during it.
// The heap includes the server's cache of blocks.
func measure(work func()) (took time.Duration, grewMB float64) {
	live := func() float64 {
		sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(sample)
		return float64(sample[0].Value.Uint64()) / (1 << 20)
	}
	runtime.GC()
	before := live()
	done := make(chan time.Duration)
	go func() { done <- median(1, work) }()
	for {
		select {
		case took = <-done:
			return took, grewMB
		case <-time.After(50 * time.Millisecond):
			grewMB = max(grewMB, live()-before)
		}
	}
}

func BenchmarkStore(b *testing.B) {
	for _, count := range []int{1000, 10_000, 100_000} {
		b.Run(strconv.Itoa(count), func(b *testing.B) {
			dir := fill(b, count)
			ctx := b.Context()
			total := float64(10 * count)
			conn := testkit.Must(broker.Connect(ctx, broker.Options{DataDir: dir}))
			reading := median(1, func() {
				for record, err := range eventlog.New(conn).After(ctx, "", 0) {
					testkit.Must(record, err)
				}
			})
			conn.Close()
			s := open(b, dir, nil, 1)
			defer s.Close()
			var listed []sessions.Entry
			listing := median(9, func() { listed = testkit.Must(s.Sessions(ctx, sessions.Filter{Limit: 50})) })
			b.ReportMetric(milliseconds(listing), "sessions-ms")
			showing := median(len(listed), func() {
				testkit.Must(s.Show(ctx, listed[0].Session, 0))
				listed = listed[1:]
			})
			b.ReportMetric(milliseconds(showing), "show-ms")
			rebuilding, grew := measure(func() {
				if checked := testkit.Must(admin.Of(s.Store).Rebuild(ctx)); checked.Events != 10*count || !checked.OK {
					b.Errorf("got %+v", checked)
				}
			})
			b.ReportMetric(total/rebuilding.Seconds(), "rebuilt/s")
			b.ReportMetric(reading.Seconds()/rebuilding.Seconds(), "×read-rate")
			b.ReportMetric(grew, "rebuild-MB")
			exporting, grew := measure(func() { testkit.Must(0, admin.Of(s.Store).ExportAll(ctx, io.Discard)) })
			b.ReportMetric(total/exporting.Seconds(), "exported/s")
			b.ReportMetric(grew, "export-MB")
		})
	}
}
