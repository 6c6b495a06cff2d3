package main

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/tidwall/gjson"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/dev/testkit"
)

// A node is a running `ponder serve`.
type node struct {
	*exec.Cmd
	t                *testing.T
	url, token, nats string
}

// announcement matches the lines in which serve prints its URL and token, or its NATS address.
var announcement = regexp.MustCompile(`^\[(?:Serve\] (http://[^/]+)/(?:\?token=(\w+))?|NATS\] (\S+))`)

// serve starts a node on a free port, and returns once it listens.
func (u user) serve(args ...string) node {
	n := node{Cmd: u.command(append([]string{"serve", "--listen", "127.0.0.1:0"}, args...)...), t: u.t}
	stderr := testkit.Must(n.StderrPipe())
	testkit.Must(0, n.Start())
	u.t.Cleanup(func() { killAndWait(n.Cmd) })
	var output []string
	lines := bufio.NewScanner(stderr)
	for n.url == "" && lines.Scan() {
		output = append(output, lines.Text())
		if m := announcement.FindStringSubmatch(lines.Text()); m != nil {
			n.url = m[1]
			n.token = m[2]
			n.nats += m[3]
		}
	}
	if n.url == "" {
		u.t.Fatalf("serve did not start: %q", output)
	}
	for _, pair := range u.env {
		if token, ok := strings.CutPrefix(pair, "PONDER_TOKEN="); ok {
			n.token = token
		}
	}
	go io.Copy(io.Discard, stderr) //nolint:errcheck // it ends with the process
	return n
}

// RoundTrip adds the node's token to a request.
func (n node) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+n.token)
	return http.DefaultTransport.RoundTrip(r)
}

// An outcome is a response whose body has been read.
type outcome struct {
	StatusCode int
	Header     http.Header
	Body       string
}

// try makes a request. The outcome is nil if no answer came.
func (n node) try(method, path, body string) (*outcome, gjson.Result) {
	client := &http.Client{Transport: n, Timeout: 30 * time.Second}
	request := testkit.Must(http.NewRequestWithContext(n.t.Context(), method, n.url+path, strings.NewReader(body)))
	response, err := client.Do(request)
	if err != nil {
		return nil, gjson.Result{}
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, gjson.Result{}
	}
	return &outcome{response.StatusCode, response.Header, string(text)}, gjson.ParseBytes(text)
}

// call makes a request that must succeed, and returns the JSON of its response.
func (n node) call(method, path, body string) gjson.Result {
	n.t.Helper()
	response, parsed := n.try(method, path, body)
	if response == nil || response.StatusCode >= http.StatusBadRequest {
		n.t.Fatalf("%s %s: %+v", method, path, response)
	}
	return parsed
}

func (n node) text(path string) string {
	response, _ := n.try("GET", path, "")
	return response.Body
}

func TestOneScriptWritesTheSameEventsThroughEveryAdapter(t *testing.T) {
	t.Parallel()
	u := newUser(t).withModel(testkit.Scoring())
	const start = `{"protocol":"think","input":"S0a S1b","max_questions":3}`
	options := []string{"approve", "b", "approve"}
	n := u.serve()
	sessions := []string{
		u.status(3, "think", "S0a S1b", "--max-questions", "3").Session,
		n.call("POST", "/v1/sessions?wait=25", start).Get("session").Str,
	}
	stdio, _ := u.mcp()
	hosts := []testkit.Host{stdio}
	for _, revision := range []string{"2025-06-18", "2026-07-28"} {
		transport := &mcp.StreamableClientTransport{Endpoint: n.url + "/mcp", HTTPClient: &http.Client{Transport: n}}
		hosts = append(hosts, testkit.Connect(t, transport, revision, nil))
	}
	for _, h := range hosts {
		sessions = append(sessions, h.Call("start", start).Get("session").Str)
	}
	for i, option := range options {
		question := fmt.Sprint("question_", i+1)
		u.run([]int{3, 3, 0}[i], "answer", sessions[0], question, option)
		n.call("POST", "/v1/sessions/"+sessions[1]+"/questions/"+question+"?wait=25", `{"option":"`+option+`"}`)
		for j, h := range hosts {
			h.Call("submit", fmt.Sprintf(`{"session":%q,"question":%q,"option":%q}`, sessions[2+j], question, option))
		}
	}
	// These fields may differ from one adapter to another.
	variableFields := regexp.MustCompile(`,"duration_ms":\d+|"(pool|channel|approved_via)":"\w+"|"event":\d+`)
	eventsAsText := func(session string) (all string) {
		for _, e := range u.events(session) {
			// On the command line each command is a new process, which resumes the run.
			if _, resumed := e.Data.(*events.RunResumed); !resumed {
				data := variableFields.ReplaceAllString(testkit.JSON(e.Data), "")
				all += fmt.Sprintln(e.Source, e.Data.EventType(), data)
			}
		}
		return all
	}
	want := eventsAsText(sessions[0])
	for i, session := range sessions[1:] {
		if got := eventsAsText(session); got != want || !strings.Contains(got, `"proceed":true`) {
			t.Errorf("adapter %d:\n%s\nthe command line:\n%s", i+1, got, want)
		}
	}
}

func TestNATSClientsKeepTheirAddressThroughATakeover(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	owner, _ := u.mcp()
	owner.Call("think", `{"content":"first"}`)
	n := u.serve("--nats-listen", "127.0.0.1:0")
	token := string(testkit.Must(os.ReadFile(filepath.Join(u.dir, "nats.token"))))
	nc := testkit.Must(nats.Connect(n.nats, nats.Token(token), nats.ReconnectWait(0), nats.MaxReconnects(-1)))
	defer nc.Close()
	reconnected := nc.StatusChanged(nats.CONNECTED)
	testkit.Must(0, owner.Close())
	<-reconnected
	js := testkit.Must(jetstream.New(nc))
	stream := testkit.Must(js.Stream(t.Context(), events.LogStream))
	if stream.CachedInfo().State.Msgs != 1 {
		t.Errorf("got %+v", stream.CachedInfo().State)
	}
}
