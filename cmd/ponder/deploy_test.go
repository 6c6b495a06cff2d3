//go:build unix

package main

import (
	"context"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/tidwall/gjson"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/testkit"
)

func TestTheComposeFileHasNoDefaultSecretAndStaysOnLoopback(t *testing.T) {
	t.Parallel()
	program := need(t, "docker-compose")
	config := func(without string) ([]byte, error) {
		command := exec.Command(program, "--env-file", os.DevNull, "-f", "../../docker-compose.yml", "config", "--format", "json")
		command.Env = []string{"HOME=" + t.TempDir()}
		for name, value := range secrets() {
			if name != without {
				command.Env = append(command.Env, name+"="+value)
			}
		}
		return command.Output()
	}
	for name := range secrets() {
		if _, err := config(name); err == nil {
			t.Errorf("it is taken without %s", name)
		}
	}
	services := gjson.GetBytes(testkit.Must(config("")), "services.@values")
	if hosts := services.Get("#.ports.0.host_ip").Raw; services.Get("#").Int() != 6 || strings.Count(hosts, "127.0.0.1") != 5 {
		t.Errorf("ports on %s", hosts)
	}
}

func TestTheShippedCluster(t *testing.T) {
	model, called, release := testkit.Held(testkit.Scoring(.5, .9))
	c := startCluster(t, model)
	js := testkit.Must(jetstream.New(testkit.Must(nats.Connect(c.url("node"), nats.MaxReconnects(-1), nats.ReconnectWait(100*time.Millisecond)))))
	defer js.Conn().Close()
	log := func() *jetstream.StreamInfo {
		return testkit.Must(js.Stream(t.Context(), events.LogStream)).CachedInfo()
	}
	session := c.node("ponder-1").call("POST", "/v1/sessions", `{"protocol":"socratic","input":"Q"}`).Get("session").Str
	<-called

	t.Run("only a node can write to the log, and nobody can change it", func(t *testing.T) {
		before := log()
		for _, user := range []string{"worker", "subscriber", "node"} {
			misuse(t, c.url(user), user != "node", session)
		}
		if after := log(); after.State.Msgs != before.State.Msgs || after.State.Consumers != before.State.Consumers ||
			testkit.JSON(after.Config) != testkit.JSON(before.Config) || after.Config.Replicas != 3 {
			t.Errorf("before: %+v\nafter: %+v", before, after)
		}
		if len(c.user("subscriber").events(session)) != 2 {
			t.Error("a subscriber cannot read")
		}
	})

	t.Run("another node finishes a run whose node and log leader are killed", func(t *testing.T) {
		leader := log().Cluster.Leader
		c.kill("ponder-1")
		c.kill(leader)
		killed := time.Now()
		close(release)
		eventually(t, "the run to complete", func() bool {
			_, status := c.node("ponder-2").try("GET", "/v1/sessions/"+session+"?wait=5", "")
			return status.Get("status").Str == "completed"
		})
		t.Logf("finished %s after the kills, with %d model calls for 4 steps", time.Since(killed).Round(100*time.Millisecond), len(model.Calls()))
		if metrics := c.node("ponder-2").text("/metrics"); !strings.Contains(metrics, `ponder_runs_total{event="completed",protocol="socratic"} 1`) {
			t.Error(metrics)
		}

		for _, broker := range brokers { // one is down already, and a second takes the majority away
			if broker != leader {
				c.kill(broker)
				break
			}
		}
		eventually(t, "/healthz to tell the truth", func() bool { return c.health("ponder-2") == http.StatusServiceUnavailable })
	})
}

// misuse tries what a user must not be able to do. Refusals are silent, so the caller looks at the log afterwards.
func misuse(t *testing.T, url string, write bool, session string) {
	nc := testkit.Must(nats.Connect(url, nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {})))
	defer nc.Close()
	target := events.LogSubject(session)
	for _, prefix := range []string{"$JS.API.", "PONDER.API."} {
		tries := [][3]string{
			{prefix + "STREAM.DELETE.PONDER_LOG"}, {prefix + "STREAM.PURGE.PONDER_LOG"}, {prefix + "STREAM.MSG.DELETE.PONDER_LOG", `{"seq":1}`},
			{prefix + "STREAM.UPDATE.PONDER_LOG", `{"name":"PONDER_LOG","subjects":["ponder.log.*"],"max_msgs":1,"num_replicas":3,"deny_delete":true,"deny_purge":true}`},
		}
		if write {
			tries = append(tries, [][3]string{
				{target, "forged"}, {prefix + target, "forged"},
				{prefix + "CONSUMER.CREATE.PONDER_LOG.mine", `{"stream_name":"PONDER_LOG","config":{"name":"mine"}}`},
				// These would have the server write its answer into the log.
				{prefix + "DIRECT.GET.PONDER_LOG", `{"seq":1}`, target}, {prefix + "STREAM.INFO.PONDER_LOG", "", target}, {"ponder.reply.default.thinker", "x", target},
			}...)
		}
		for _, try := range tries {
			if try[2] == "" {
				try[2] = nats.NewInbox()
			}
			testkit.Must(0, nc.PublishRequest(try[0], try[2], []byte(try[1])))
		}
	}
	ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond) // time for anything that got through to take effect
	defer cancel()
	<-ctx.Done()
}

func TestAWorkerDrainsAndANodePushesBack(t *testing.T) {
	t.Parallel()
	model, called, release := testkit.Held(testkit.Scoring(.9))
	u := newUser(t)
	n := u.serve("--roles", "none", "--max-open-runs", "2")
	worker := u.with(model.Serve(t)...).command("worker", "--concurrency", "1")
	_, said := begin(t, worker)
	const start = `{"protocol":"socratic","input":"Q"}`
	first := n.call("POST", "/v1/sessions", start).Get("session").Str
	<-called
	n.call("POST", "/v1/sessions", start)
	if response, _ := n.try("POST", "/v1/sessions", start); response.StatusCode != http.StatusTooManyRequests || response.Header.Get("Retry-After") == "" {
		t.Errorf("a third run: %v", response)
	}
	if metrics := n.text("/metrics"); !strings.Contains(metrics, "ponder_queue_depth 2\n") || len(model.Calls()) != 1 {
		t.Errorf("%d calls in flight, and\n%s", len(model.Calls()), metrics)
	}
	signalTo(t, worker, syscall.SIGTERM)
	close(release)
	if err := worker.Wait(); err != nil || !strings.Contains(said.String(), "session="+first) {
		t.Errorf("%v\n%s", err, said)
	}
	eventually(t, "the drained reply", func() bool { return n.call("GET", "/v1/sessions/"+first, "").Get("sequence").Int() >= 3 })
}
