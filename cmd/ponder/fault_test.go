//go:build unix

package main

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/ponder/ponder/actors/worker"
	"github.com/ponder/ponder/internal/dev/testkit"
)

var (
	faultCount = flag.Int("faults", 9, "how many faults TestFaults injects; the first nine are one of each kind")
	runCount   = flag.Int("runs", 40, "the fewest runs that it makes")
	faultSeed  = flag.Uint64("seed", 1, "fixes its faults and their lengths, though not the timing of what they hit")
)

// A faultyModel can be made to hang or to fail. It counts, for each prompt, the calls that it answered.
type faultyModel struct {
	hangs, fails atomic.Bool
	mu           sync.Mutex
	calls        map[string]int
}

func (m *faultyModel) script(ctx context.Context, r worker.Request) (string, error) {
	switch {
	case m.fails.Load():
		return "", errors.New("down")
	case m.hangs.Load():
		<-ctx.Done()
		return "", ctx.Err()
	}
	m.mu.Lock()
	m.calls[r.Turns[0]]++
	m.mu.Unlock()
	time.Sleep(100 * time.Millisecond)
	return testkit.Scoring(.5, .9)(ctx, r)
}

// faultNames has the name of each kind of fault. A kind is an index into it.
var faultNames = []string{
	"kill broker", "kill node", "kill worker",
	"stop broker", "stop node", "stop worker",
	"cut connections", "model hangs", "model fails",
}

// inject causes one fault, keeps it for a random time, and then repairs it.
func inject(c *cluster, model *faultyModel, random *rand.Rand, kind int) {
	group := [][]string{brokers, nodes, {"worker", "worker-2"}}[kind%3]
	if faultNames[kind] == "cut connections" {
		group = []string{"ponder-1", "ponder-2", "worker", "worker-2", "subscriber"}
	}
	name := group[random.IntN(len(group))]
	length := time.Duration(200+random.IntN(1500)) * time.Millisecond
	if random.IntN(10) == 0 {
		length = 12 * time.Second // long enough for Ponder's own timeouts to expire
	}
	toggle := func(fault *atomic.Bool) {
		fault.Store(true)
		time.Sleep(length)
		fault.Store(false)
	}
	m := c.members[name]
	switch faultNames[kind] {
	case "kill broker", "kill node", "kill worker":
		c.kill(name)
		time.Sleep(length)
		c.start(name)
	case "stop broker", "stop node", "stop worker":
		signalTo(c.t, m.process, syscall.SIGSTOP)
		time.Sleep(length)
		signalTo(c.t, m.process, syscall.SIGCONT)
	case "cut connections":
		toggle(&m.disconnected)
	case "model hangs":
		toggle(&model.hangs)
	case "model fails":
		toggle(&model.fails)
	}
	c.awaitHealth(name) // so that two brokers are never down together
}

// completeRun starts run number n and takes it to its end, and returns its last status.
// Like a real client, it retries each request, on each node in turn, until one answers.
func completeRun(c *cluster, n int) (status gjson.Result) {
	protocol := []string{"socratic", "socratic", "think", "unstuck"}[n%4]
	method := "POST"
	path := "/v1/sessions"
	body := fmt.Sprintf(`{"protocol":%q,"input":"run %d S0a","request_id":"%[2]d","step_timeout":"3s"}`, protocol, n)
	deadline := time.Now().Add(4 * time.Minute)
	for try := n; status.Get("status").Str != "completed"; try++ {
		if time.Now().After(deadline) || c.t.Failed() {
			c.t.Errorf("run %d does not end: %s", n, status.Raw)
			break
		}
		response, next := c.node(nodes[try%2]).try(method, path+"?wait=2", body)
		if response == nil || response.StatusCode >= 400 {
			time.Sleep(200 * time.Millisecond)
			continue
		}
		if next.Get("sequence").Int() >= status.Get("sequence").Int() { // a replica may lag
			status = next
		}
		method = "POST"
		path = "/v1/sessions/" + status.Get("session").Str
		body = ""
		switch {
		case status.Get("status").Str == "failed":
			time.Sleep(200 * time.Millisecond)
			path += "/resume"
		case status.Get("question").Exists():
			path += "/questions/" + status.Get("question.id").Str
			body = `{"option":"approve"}`
		default:
			method = "GET"
		}
	}
	return status
}

// startSubscriber adds a member that prints every event to its log file.
func startSubscriber(c *cluster) *member {
	const login = "nats://subscriber:${SUBSCRIBER_PASSWORD:?}@"
	subscriber := &member{
		name: "subscriber",
		log:  c.t.TempDir() + "/seen",
		args: []string{binary, "watch", "--json", "--from-start", "--durable", "test"},
	}
	subscriber.env = []string{"PONDER_NATS_URL=" + c.local(subscriber, login+"nats-1:4222,"+login+"nats-2:4222")}
	c.members["subscriber"] = subscriber
	c.start("subscriber")
	c.awaitHealth("subscriber")
	return subscriber
}

// TestFaults injects faults while clients make runs, and checks that nothing is lost.
// docs/operating.md says how to run it for longer.
func TestFaults(t *testing.T) {
	model := &faultyModel{calls: map[string]int{}}
	c := startCluster(t, &testkit.Model{Script: model.script, Forgetful: true})
	subscriber := startSubscriber(c)

	var clients sync.WaitGroup
	var started atomic.Int64
	var faultsDone atomic.Bool
	var lastStatuses sync.Map // for each session, the last status that its client received
	began := time.Now()
	for range 12 {
		clients.Go(func() {
			for (!faultsDone.Load() || started.Load() < int64(*runCount)) && !t.Failed() {
				status := completeRun(c, int(started.Add(1)))
				lastStatuses.Store(status.Get("session").Str, status)
			}
		})
	}
	defer clients.Wait()
	random := rand.New(rand.NewPCG(*faultSeed, 0))
	faults := map[string]int{}
	firstKinds := random.Perm(len(faultNames))
	for i := 0; i < *faultCount && !t.Failed(); i++ {
		kind := random.IntN(len(faultNames))
		if i < len(firstKinds) {
			kind = firstKinds[i]
		}
		inject(c, model, random, kind)
		faults[faultNames[kind]]++
	}
	faultsDone.Store(true)
	clients.Wait()
	if t.Failed() {
		return
	}

	u := c.user("node")
	audit := gjson.ParseBytes(u.run(0, "audit", "--all", "--json")) // which also fails on a second reply to a step
	stored := slices.Collect(bytes.Lines(u.run(0, "export", "--all")))
	checkNothingIsLost(t, stored, &lastStatuses, subscriber.log)
	repeated := 0
	for _, calls := range model.calls {
		repeated += calls - 1
	}
	if audit.Get("sessions").Int() != started.Load() {
		t.Errorf("%d runs made %s sessions", started.Load(), audit.Get("sessions"))
	}
	t.Logf("seed %d, %s: %d runs, %d events, %d distinct model calls and %d repeats; %d faults: %v",
		*faultSeed, time.Since(began).Round(time.Second), started.Load(), len(stored),
		len(model.calls), repeated, *faultCount, faults)
}

// checkNothingIsLost checks that the log ends as each client was told, and that the subscriber saw all of it.
func checkNothingIsLost(t *testing.T, stored [][]byte, lastStatuses *sync.Map, seenFile string) {
	lastEvents := map[string]gjson.Result{}
	inLog := map[string]bool{}
	for _, line := range stored {
		event := gjson.ParseBytes(line)
		lastEvents[event.Get("subject").Str] = event
		inLog[string(line)] = true
	}
	for session, status := range lastStatuses.Range {
		status := status.(gjson.Result)
		end := lastEvents[session.(string)]
		storedResult := testkit.JSON(end.Get("data." + status.Get("protocol").Str).Value())
		clientResult := testkit.JSON(status.Get("result").Value())
		if end.Get("sequence").Int() != status.Get("sequence").Int() || storedResult != clientResult {
			t.Errorf("a client was told %s, but the log ends with %s", status.Raw, end.Raw)
		}
	}
	seen := map[string]bool{}
	eventually(t, "the subscriber to catch up", func() bool {
		for line := range strings.Lines(string(testkit.Must(os.ReadFile(seenFile)))) {
			if strings.HasPrefix(line, "{") && strings.HasSuffix(line, "\n") {
				seen[line] = true
			}
		}
		return seen[string(stored[len(stored)-1])]
	})
	if !maps.Equal(seen, inLog) {
		t.Errorf("the subscriber saw %d events, and the log has %d", len(seen), len(inLog))
	}
}
