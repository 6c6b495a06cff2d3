package bench_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/ponder/ponder/actors/worker"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/broker"
	"github.com/ponder/ponder/events/eventlog"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/internal/testkit"
)

// bare gives work a way to copy sessions by plain synced appends, with no Ponder around them.
func bare(b *testing.B, records []eventlog.Record, call time.Duration, work func(copyOne func())) {
	conn := testkit.Must(broker.Connect(b.Context(), broker.Options{DataDir: b.TempDir()}))
	defer conn.Close()
	store := func(r eventlog.Record, after uint64) uint64 {
		return testkit.Must(conn.JetStream.Publish(b.Context(), events.LogSubject(r.Session), r.Raw, jetstream.WithExpectLastSequencePerSubject(after))).Sequence
	}
	work(func() { copySession(store, records, call) })
}

func together(n int, work func()) float64 {
	return median(1, func() {
		var all sync.WaitGroup
		for range n {
			all.Go(work)
		}
		all.Wait()
	}).Seconds()
}

// It comes before the others that run in this process, so that the peak memory is its own.
func BenchmarkAThousandAtOnce(b *testing.B) {
	const criticalPath = 8 // seconds
	records, t := sample(b, eightSteps), tally{}
	for range 3 {
		s := open(b, b.TempDir(), func(ctx context.Context, r worker.Request) (string, error) {
			time.Sleep(time.Second)
			return eightSteps(ctx, r)
		}, 1000)
		t.add("×critical-path", together(1000, func() { socratic(b, s) })/criticalPath)
		t.add("×critical-path-at-100", together(100, func() { socratic(b, s) })/criticalPath)
		s.Close()
		if len(t["MB"]) == 0 {
			t.add("MB", peakMB(b, os.Getpid()))
		}
		bare(b, records, time.Second, func(copyOne func()) { t.add("×critical-path-bare", together(1000, copyOne)/criticalPath) })
	}
	t.report(b)
}

func BenchmarkSessions(b *testing.B) {
	python := install(b, "langgraph-1.3.6", "python3 -m venv .", "bin/pip install -q langgraph==1.3.6 langgraph-checkpoint-sqlite==3.1.2") + "/bin/python"
	langGraph := func(atOnce int, mode string) float64 {
		out := testkit.Must(exec.Command(python, "testdata/socratic_langgraph.py", b.TempDir()+"/db", strconv.Itoa(atOnce), fmt.Sprint(span.Seconds()), mode).Output())
		return testkit.Must(strconv.ParseFloat(strings.TrimSpace(string(out)), 64))
	}
	records := sample(b, eightSteps)
	for _, atOnce := range []int{1, 64} {
		b.Run(strconv.Itoa(atOnce), func(b *testing.B) {
			t := tally{}
			for range rounds {
				full := langGraph(atOnce, "full")
				s := open(b, b.TempDir(), eightSteps, 64)
				ours := rate(atOnce, func() { socratic(b, s) })
				s.Close()
				bare(b, records, 0, func(copyOne func()) {
					floor := rate(atOnce, copyOne)
					t.add("×bare-appends", ours/floor)
					t.add("bare-appends/s", floor*float64(len(records)))
				})
				t.add("sessions/s", ours)
				t.add("×langgraph-full", ours/full)
				t.add("×langgraph-default", ours/langGraph(atOnce, "default"))
			}
			t.report(b)
		})
	}
}

// The cost of a step in sessions ten times as long, and with ten times as many at once.
func BenchmarkTenfold(b *testing.B) {
	s, t := open(b, b.TempDir(), testkit.Scoring(.5, .7), 640), tally{} // it never passes, and never stalls
	defer s.Close()
	stepsASecond := func(atOnce, steps int) float64 {
		request := service.Start{Protocol: events.Socratic, Input: "Q", MaxRounds: new(steps/2 - 1)}
		return float64(steps) * rate(atOnce, func() { finish(b, s, request) })
	}
	for range rounds {
		t.add("×at-80-steps", stepsASecond(1, 8)/stepsASecond(1, 80))
		t.add("×at-640-at-once", stepsASecond(64, 8)/stepsASecond(640, 8))
	}
	t.report(b)
}
