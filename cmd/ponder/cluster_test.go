//go:build unix

package main

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/ponder/ponder/internal/dev/testkit"
)

// A cluster is docker-compose.yml run as plain processes: the same commands,
// environment and NATS configuration, with each host and port moved to loopback.
type cluster struct {
	t         *testing.T
	variables map[string]string
	addresses map[string]string
	members   map[string]*member
}

// A member is one process of the cluster.
type member struct {
	name, log    string
	args, env    []string
	process      *exec.Cmd
	starts       int
	disconnected atomic.Bool // its connections to NATS are down
}

var (
	brokers = []string{"nats-1", "nats-2", "nats-3"}
	nodes   = []string{"ponder-1", "ponder-2"}

	natsServer = sync.OnceValue(func() string {
		path := filepath.Join(filepath.Dir(binary), "nats-server")
		build := exec.Command("go", "build", "-race=false", "-o", path, "github.com/nats-io/nats-server/v2")
		testkit.Must(build.Output())
		return path
	})
	variable  = regexp.MustCompile(`\$\{(\w+):[?-]([^}]*)\}`)
	connected = regexp.MustCompile(`\[(Worker|Watching)\]`)
	address   = regexp.MustCompile(`(?:nats|ponder)-\d:\d+`)
)

// secrets returns a new random value for each secret that docker-compose.yml needs.
func secrets() map[string]string {
	all := map[string]string{}
	names := []string{"ROUTE_PASSWORD", "NODE_PASSWORD", "WORKER_PASSWORD", "SUBSCRIBER_PASSWORD", "PONDER_TOKEN"}
	for _, name := range names {
		all[name] = "0" + rand.Text() // NATS reads a value that starts with a digit as text only if it is quoted
	}
	return all
}

// startCluster runs every service, and the worker twice. variables are further lines of .env.
func startCluster(t *testing.T, model *testkit.Model, variables ...string) *cluster {
	if testing.Short() {
		t.Skip("starts a cluster")
	}
	c := &cluster{t: t, variables: secrets(), addresses: map[string]string{}, members: map[string]*member{}}
	for _, pair := range append(model.Serve(t), variables...) {
		name, value, _ := strings.Cut(pair, "=")
		c.variables[name] = value
	}
	var compose struct {
		Services map[string]struct {
			Command     []string
			Environment map[string]string
		}
	}
	testkit.Must(0, yaml.Unmarshal(testkit.Must(os.ReadFile("../../docker-compose.yml")), &compose))
	compose.Services["worker-2"] = compose.Services["worker"]
	for name, service := range compose.Services {
		m := &member{
			name: name,
			log:  filepath.Join(t.TempDir(), name),
			args: []string{binary},
			env:  []string{quickExit},
		}
		if strings.HasPrefix(name, "nats") {
			m.args[0] = natsServer()
		}
		paths := strings.NewReplacer("/etc/nats/nats.conf", "../../deploy/nats.conf", "=/data", `="`+t.TempDir()+`"`)
		for _, arg := range service.Command {
			m.args = append(m.args, paths.Replace(c.local(m, arg)))
		}
		for key, value := range service.Environment {
			m.env = append(m.env, paths.Replace(key+"="+c.local(m, value)))
		}
		c.members[name] = m
	}
	t.Cleanup(c.stop)
	for _, stage := range [][]string{brokers, nodes, {"worker", "worker-2"}} {
		for _, name := range stage {
			c.start(name)
		}
		for _, name := range stage {
			c.awaitHealth(name)
		}
	}
	return c
}

// local fills in the variables in s, and moves its addresses to loopback.
// A client gets the address of a relay to NATS, so that a test can break its connections.
func (c *cluster) local(m *member, s string) string {
	s = variable.ReplaceAllStringFunc(s, func(reference string) string {
		parts := variable.FindStringSubmatch(reference)
		return cmp.Or(c.variables[parts[1]], strings.ReplaceAll(parts[2], "$$", "$"))
	})
	return address.ReplaceAllStringFunc(s, func(named string) string {
		if c.addresses[named] == "" {
			c.addresses[named] = freeAddress()
		}
		if m != nil && strings.HasSuffix(named, ":4222") && !strings.HasPrefix(m.name, "nats") {
			return m.relay(c.t, c.addresses[named])
		}
		return c.addresses[named]
	})
}

var lastPort atomic.Int32

// freeAddress returns an unused loopback address. Its port is below those that the kernel assigns,
// so nothing else takes it while its process is down.
func freeAddress() string {
	for {
		address := fmt.Sprint("127.0.0.1:", 20000+os.Getpid()%100*100+int(lastPort.Add(1)))
		if listener, err := net.Listen("tcp", address); err == nil && listener.Close() == nil {
			return address
		}
	}
}

// relay forwards connections to an address, and returns the address that it listens on.
func (m *member) relay(t *testing.T, to string) string {
	listener := testkit.Must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { listener.Close() })
	pipe := func(from, into net.Conn) {
		defer from.Close()
		defer into.Close()
		_, _ = io.Copy(disconnectableWriter{into, m}, from)
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			server, err := net.Dial("tcp", to)
			if err != nil {
				client.Close()
				continue
			}
			go pipe(client, server)
			go pipe(server, client)
		}
	}()
	return listener.Addr().String()
}

// A disconnectableWriter fails every write while its member is disconnected. The relay then closes the connection.
type disconnectableWriter struct {
	io.Writer
	*member
}

func (c disconnectableWriter) Write(b []byte) (int, error) {
	if c.disconnected.Load() {
		return 0, io.ErrClosedPipe
	}
	return c.Writer.Write(b)
}

func (c *cluster) start(name string) {
	m := c.members[name]
	log := testkit.Must(os.OpenFile(m.log, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600))
	defer log.Close()
	m.starts++
	m.process = exec.Command(m.args[0], m.args[1:]...)
	m.process.Env = m.env
	m.process.Stdout = log
	m.process.Stderr = log
	testkit.Must(0, m.process.Start())
}

func (c *cluster) kill(name string) {
	if process := c.members[name].process; process != nil {
		killAndWait(process)
	}
}

// stop kills every member. It prints the end of a member's log if the test failed or the log reports a data race.
func (c *cluster) stop() {
	for name, m := range c.members {
		c.kill(name)
		if output, _ := os.ReadFile(m.log); c.t.Failed() || strings.Contains(string(output), "DATA RACE") {
			output = regexp.MustCompile(`(?m)^.*level=INFO.*\n`).ReplaceAll(output, nil)
			c.t.Errorf("%s said:\n%s", name, output[max(0, len(output)-3000):])
		}
	}
}

var healthClient = &http.Client{Timeout: 3 * time.Second}

// health returns the HTTP status of a member's health check, or 0 if it does not answer.
func (c *cluster) health(name string) int {
	at := c.addresses[name+":8222"] + c.addresses[name+":7337"]
	if m := c.members[name]; at == "" { // a worker or a subscriber only says that it has connected
		if len(connected.FindAll(testkit.Must(os.ReadFile(m.log)), -1)) < m.starts {
			return 0
		}
		return http.StatusOK
	}
	response, err := healthClient.Get("http://" + at + "/healthz")
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}

func (c *cluster) awaitHealth(name string) {
	c.t.Helper()
	eventually(c.t, name+" to be healthy", func() bool { return c.health(name) == http.StatusOK })
}

// eventually waits until a condition holds, and fails the test after two minutes.
func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting for", what)
		}
	}
}

func (c *cluster) node(name string) node {
	return node{t: c.t, url: "http://" + c.addresses[name+":7337"], token: c.variables["PONDER_TOKEN"]}
}

// url returns the addresses of all brokers, with the credentials of a NATS user.
func (c *cluster) url(name string) string {
	password := c.variables[strings.ToUpper(name)+"_PASSWORD"]
	var urls []string
	for _, broker := range brokers {
		urls = append(urls, "nats://"+name+":"+password+"@"+c.addresses[broker+":4222"])
	}
	return strings.Join(urls, ",")
}

func (c *cluster) user(name string) user { return newUser(c.t).with("PONDER_NATS_URL=" + c.url(name)) }
