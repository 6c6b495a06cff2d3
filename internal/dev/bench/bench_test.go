// Package bench_test measures Ponder beside its peers, and prints ratios.
// docs/performance.md has the command and the figures.
package bench_test

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/broker"
	"github.com/ponder/ponder/events/eventlog"
	"github.com/ponder/ponder/internal/admin"
	"github.com/ponder/ponder/internal/dev/testkit"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/projections/run"
)

// Contenders take turns, round after round, and each figure is the median of its rounds.
// A shared disk changes speed by the second, so only neighbouring turns can be compared.
const (
	rounds = 5
	span   = 3 * time.Second
)

// A tally collects the figures of each round.
type tally map[string][]float64

func (t tally) add(unit string, figure float64) { t[unit] = append(t[unit], figure) }

// report gives the medians, and logs the lowest and highest.
func (t tally) report(b *testing.B) {
	var spread string
	for _, unit := range slices.Sorted(maps.Keys(t)) {
		figures := slices.Sorted(slices.Values(t[unit]))
		b.ReportMetric(figures[len(figures)/2], unit)
		spread += fmt.Sprintf("%s %.3g to %.3g; ", unit, figures[0], figures[len(figures)-1])
	}
	b.Log(spread)
}

var eightSteps = testkit.Scoring(.5, .6, .7, .9)

func open(b *testing.B, dir string, script testkit.Script, calls int) *service.Service {
	model := &testkit.Model{Script: script, Forgetful: true}
	config := service.Config{Broker: broker.Options{DataDir: dir}, Models: model.Models, Calls: calls}
	return testkit.Must(service.Open(b.Context(), config))
}

func socratic(b *testing.B, s *service.Service) string {
	return finish(b, s, service.Start{Protocol: events.Socratic, Input: "Q"})
}

func finish(b *testing.B, s *service.Service, request service.Start) string {
	mark := testkit.Must(s.Start(b.Context(), request))
	if status := testkit.Must(s.Wait(b.Context(), mark, nil)); status.Status != run.Completed {
		b.Errorf("got %+v", status)
	}
	return mark.Session
}

// rate returns how many times a second work completes, when atOnce goroutines repeat it.
func rate(atOnce int, work func()) float64 {
	var done atomic.Int64
	var all sync.WaitGroup
	began := time.Now()
	for range atOnce {
		all.Go(func() {
			for ; time.Since(began) < span; done.Add(1) {
				work()
			}
		})
	}
	all.Wait()
	return float64(done.Load()) / time.Since(began).Seconds()
}

func median(times int, work func()) time.Duration {
	all := make([]time.Duration, times)
	for i := range all {
		began := time.Now()
		work()
		all[i] = time.Since(began)
	}
	slices.Sort(all)
	return all[times/2]
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

// peakMB is the most memory that a process has had resident. It needs Linux.
func peakMB(b *testing.B, pid int) float64 {
	status, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/status")
	if err != nil {
		b.Skip("needs /proc")
	}
	_, line, _ := strings.Cut(string(status), "VmHWM:")
	return testkit.Must(strconv.ParseFloat(strings.Fields(line)[0], 64)) / 1024
}

// install runs commands in a cache folder, unless they have succeeded there before.
func install(b *testing.B, name string, commands ...string) string {
	dir := filepath.Join(testkit.Must(os.UserCacheDir()), "ponder-bench", name)
	if _, err := os.Stat(dir + "/installed"); err == nil {
		return dir
	}
	testkit.Must(0, os.MkdirAll(dir, 0o755))
	for _, line := range commands {
		command := exec.Command("sh", "-c", line)
		command.Dir = dir
		if out, err := command.CombinedOutput(); err != nil {
			b.Fatalf("%s: %v\n%s", line, err, out)
		}
	}
	testkit.Must(0, os.WriteFile(dir+"/installed", nil, 0o600))
	return dir
}

// program builds ponder as a release does, and returns its path.
func program(b *testing.B) string {
	binary := filepath.Join(b.TempDir(), "ponder")
	build := exec.Command("go", "build", "-trimpath", "-ldflags=-s -w", "-o", binary, "../../../cmd/ponder")
	build.Env = append(build.Environ(), "CGO_ENABLED=0")
	testkit.Must(build.Output())
	return binary
}

// sample returns the events of one session, as they are stored.
func sample(b *testing.B, script testkit.Script) (records []eventlog.Record) {
	s := open(b, b.TempDir(), script, 1)
	defer s.Close()
	var export bytes.Buffer
	testkit.Must(0, admin.Of(s.Store).Export(b.Context(), socratic(b, s), &export))
	for line := range bytes.Lines(export.Bytes()) {
		r := eventlog.Record{Raw: bytes.TrimSpace(line)}
		records = append(records, *testkit.Must(&r, r.UnmarshalJSON(line)))
	}
	return records
}

// copySession appends a session's events under a new id. Before each reply it sleeps for
// the duration of a model call. It does no other work.
func copySession(store func(r eventlog.Record, after uint64) uint64, records []eventlog.Record, call time.Duration) {
	id := service.NewID()
	var position uint64
	for _, r := range records {
		if _, isReply := r.Data.(events.Reply); isReply {
			time.Sleep(call)
		}
		r.Raw = bytes.Replace(r.Raw, []byte(r.Session), []byte(id), 1)
		r.Session = id
		position = store(r, position)
	}
}
