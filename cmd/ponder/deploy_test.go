//go:build unix

package main

import (
	"context"
	"errors"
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
	"github.com/ponder/ponder/internal/dev/testkit"
)

// lockedPassword is what NATS gets for the operator if .env has no password.
const lockedPassword = "$2a$00$locked"

func TestTheComposeFileHasNoDefaultSecretAndStaysOnLoopback(t *testing.T) {
	t.Parallel()
	program := need(t, "docker-compose")
	config := func(without string) ([]byte, error) {
		command := exec.Command(program,
			"--env-file", os.DevNull, "-f", "../../docker-compose.yml", "config", "--format", "json")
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
	// The program prints a dollar sign twice, so that its output can be read again.
	operator := strings.ReplaceAll(services.Get("0.environment.NATS_OPERATOR_PASSWORD").Str, "$$", "$")
	if operator != `"`+lockedPassword+`"` {
		t.Errorf("without OPERATOR_PASSWORD, NATS gets %s", operator)
	}
	hosts := services.Get("#.ports.0.host_ip").Raw
	if services.Get("#").Int() != 6 || strings.Count(hosts, "127.0.0.1") != 5 {
		t.Errorf("ports on %s", hosts)
	}
}

func TestTheShippedCluster(t *testing.T) {
	model, called, release := testkit.Held(testkit.Scoring(.5, .9))
	c := startCluster(t, model)
	nc := testkit.Must(nats.Connect(c.url("node"), nats.MaxReconnects(-1), nats.ReconnectWait(100*time.Millisecond)))
	defer nc.Close()
	js := testkit.Must(jetstream.New(nc))
	log := func() *jetstream.StreamInfo {
		return testkit.Must(js.Stream(t.Context(), events.LogStream)).CachedInfo()
	}
	session := c.node("ponder-1").call("POST", "/v1/sessions", `{"protocol":"socratic","input":"Q"}`).Get("session").Str
	<-called

	t.Run("only a node can write to the log, and nobody can change it", func(t *testing.T) {
		before := log()
		for _, user := range []string{"worker", "subscriber", "node"} {
			tryForbiddenRequests(t, c.url(user), user != "node", session)
		}
		after := log()
		if after.State.Msgs != before.State.Msgs || after.State.Consumers != before.State.Consumers ||
			testkit.JSON(after.Config) != testkit.JSON(before.Config) || after.Config.Replicas != 3 {
			t.Errorf("before: %+v\nafter: %+v", before, after)
		}
		if len(c.user("subscriber").events(session)) != 2 {
			t.Error("a subscriber cannot read")
		}
	})

	t.Run("without OPERATOR_PASSWORD no operator can log in", func(t *testing.T) {
		for _, password := range []string{"", "locked", lockedPassword} {
			nc, err := nats.Connect(c.local(nil, "nats://nats-1:4222"), nats.UserInfo("operator", password))
			if !errors.Is(err, nats.ErrAuthorization) {
				t.Errorf("with the password %q: %v", password, err)
			}
			nc.Close()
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
		t.Logf("finished %s after the kills, with %d model calls for 4 steps",
			time.Since(killed).Round(100*time.Millisecond), len(model.Calls()))
		metrics := c.node("ponder-2").text("/metrics")
		if !strings.Contains(metrics, `ponder_runs_total{event="completed",protocol="socratic"} 1`) {
			t.Error(metrics)
		}

		for _, broker := range brokers { // one is down already, and a second takes the majority away
			if broker != leader {
				c.kill(broker)
				break
			}
		}
		eventually(t, "/healthz to report the outage", func() bool {
			return c.health("ponder-2") == http.StatusServiceUnavailable
		})
	})
}

// tryForbiddenRequests sends requests that would change the log and, with write, some that would add to it.
// NATS refuses them silently, so the caller must check the log afterwards.
func tryForbiddenRequests(t *testing.T, url string, write bool, session string) {
	type request struct{ subject, body, replyTo string }
	const (
		shrinkLog = `{"name":"PONDER_LOG","subjects":["ponder.log.*"],"max_msgs":1,"num_replicas":3,` +
			`"deny_delete":true,"deny_purge":true}`
		newConsumer = `{"stream_name":"PONDER_LOG","config":{"name":"mine"}}`
	)
	nc := testkit.Must(nats.Connect(url, nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {})))
	defer nc.Close()
	target := events.LogSubject(session)
	for _, prefix := range []string{"$JS.API.", "PONDER.API."} {
		requests := []request{
			{subject: prefix + "STREAM.DELETE.PONDER_LOG"},
			{subject: prefix + "STREAM.PURGE.PONDER_LOG"},
			{subject: prefix + "STREAM.MSG.DELETE.PONDER_LOG", body: `{"seq":1}`},
			{subject: prefix + "STREAM.UPDATE.PONDER_LOG", body: shrinkLog},
		}
		if write {
			requests = append(requests, []request{
				{subject: target, body: "forged"},
				{subject: prefix + target, body: "forged"},
				{subject: prefix + "CONSUMER.CREATE.PONDER_LOG.mine", body: newConsumer},
				// These would have the server write its answer into the log.
				{subject: prefix + "DIRECT.GET.PONDER_LOG", body: `{"seq":1}`, replyTo: target},
				{subject: prefix + "STREAM.INFO.PONDER_LOG", replyTo: target},
				{subject: "ponder.reply.default.thinker", body: "x", replyTo: target},
			}...)
		}
		for _, r := range requests {
			if r.replyTo == "" {
				r.replyTo = nats.NewInbox()
			}
			testkit.Must(0, nc.PublishRequest(r.subject, r.replyTo, []byte(r.body)))
		}
	}
	// Leave time for any request that was accepted to take effect.
	ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	<-ctx.Done()
}

func TestAWorkerDrainsAndANodePushesBack(t *testing.T) {
	t.Parallel()
	model, called, release := testkit.Held(testkit.Scoring(.9))
	u := newUser(t)
	n := u.serve("--roles", "none", "--max-open-runs", "2")
	worker := u.with(model.Serve(t)...).command("worker", "--concurrency", "1")
	_, stderr := begin(t, worker)
	const start = `{"protocol":"socratic","input":"Q"}`
	first := n.call("POST", "/v1/sessions", start).Get("session").Str
	<-called
	n.call("POST", "/v1/sessions", start)
	response, _ := n.try("POST", "/v1/sessions", start)
	if response.StatusCode != http.StatusTooManyRequests || response.Header.Get("Retry-After") == "" {
		t.Errorf("a third run: %v", response)
	}
	if metrics := n.text("/metrics"); !strings.Contains(metrics, "ponder_queue_depth 2\n") || len(model.Calls()) != 1 {
		t.Errorf("%d calls in flight, and\n%s", len(model.Calls()), metrics)
	}
	signalTo(t, worker, syscall.SIGTERM)
	close(release)
	if err := worker.Wait(); err != nil || !strings.Contains(stderr.String(), "session="+first) {
		t.Errorf("%v\n%s", err, stderr)
	}
	eventually(t, "the drained reply", func() bool {
		return n.call("GET", "/v1/sessions/"+first, "").Get("sequence").Int() >= 3
	})
}
