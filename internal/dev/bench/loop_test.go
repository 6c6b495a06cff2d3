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
	"github.com/ponder/ponder/internal/dev/testkit"
	"github.com/ponder/ponder/internal/service"
)

// bare calls work with a function that copies a session by plain synced appends, without the rest of Ponder.
func bare(b *testing.B, records []eventlog.Record, call time.Duration, work func(copyOne func())) {
	conn := testkit.Must(broker.Connect(b.Context(), broker.Options{DataDir: b.TempDir()}))
	defer conn.Close()
	store := func(r eventlog.Record, after uint64) uint64 {
		expect := jetstream.WithExpectLastSequencePerSubject(after)
		return testkit.Must(conn.JetStream.Publish(b.Context(), events.LogSubject(r.Session), r.Raw, expect)).Sequence
	}
	work(func() { copySession(store, records, call) })
}

// together runs work in n goroutines at once, and returns the seconds until all have finished.
func together(n int, work func()) float64 {
	return median(1, func() {
		var all sync.WaitGroup
		for range n {
			all.Go(work)
		}
		all.Wait()
	}).Seconds()
}

// This benchmark must come before the others in this process, so that the peak memory is its own.
func BenchmarkAThousandAtOnce(b *testing.B) {
	const criticalPath = 8 // seconds
	records := sample(b, eightSteps)
	t := tally{}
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
		bare(b, records, time.Second, func(copyOne func()) {
			t.add("×critical-path-bare", together(1000, copyOne)/criticalPath)
		})
	}
	t.report(b)
}

func BenchmarkSessions(b *testing.B) {
	python := install(b, "langgraph-1.3.6",
		"python3 -m venv .",
		"bin/pip install -q langgraph==1.3.6 langgraph-checkpoint-sqlite==3.1.2",
	) + "/bin/python"
	langGraph := func(atOnce int, mode string) float64 {
		command := exec.Command(python, "testdata/socratic_langgraph.py",
			b.TempDir()+"/db", strconv.Itoa(atOnce), fmt.Sprint(span.Seconds()), mode)
		out := testkit.Must(command.Output())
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
	s := open(b, b.TempDir(), testkit.Scoring(.5, .7), 640) // these scores never pass, and never stall
	t := tally{}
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
