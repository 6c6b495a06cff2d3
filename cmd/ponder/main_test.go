package main

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/dev/testkit"
	"github.com/ponder/ponder/internal/service"
)

var update = flag.Bool("update", false, "rewrite the expected output in testdata")

// binary is the built program, which every test here runs as a user would.
var binary string

func TestMain(m *testing.M) {
	if binary = os.Getenv(isolatedBinary); binary != "" {
		m.Run()
		return
	}
	dir := testkit.Must(os.MkdirTemp("", "ponder-test-"))
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "ponder")
	// These tests start the program thousands of times, which takes too long with the race detector. The packages'
	// own tests have it. PONDER_TEST_RACE=1 builds the program with it too.
	race := "-race=" + strconv.FormatBool(os.Getenv("PONDER_TEST_RACE") != "")
	if out, err := exec.Command("go", "build", race, "-o", binary, ".").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v\n%s", err, out))
	}
	m.Run()
}

// quickExit stops the race detector from sleeping for a second as each process ends.
const quickExit = "GORACE=atexit_sleep_ms=0"

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:           "testdata/script",
		UpdateScripts: *update,
		Setup: func(env *testscript.Env) error {
			dataDir := filepath.Join(env.WorkDir, ".data")
			path := filepath.Dir(binary) + string(os.PathListSeparator) + os.Getenv("PATH")
			env.Vars = append(env.Vars, quickExit, "PONDER_DATA_DIR="+dataDir, "PATH="+path)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// exits CODE ARGS… runs ponder and wants that exit code.
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				code := 0
				if err := ts.Exec("ponder", args[1:]...); err != nil {
					code = testkit.ExitCode(err)
				}
				if strconv.Itoa(code) != args[0] {
					ts.Fatalf("exit code %d, want %s", code, args[0])
				}
			},
			// remember NAME sets a variable to the first session in the JSON on stdout.
			"remember": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Setenv(args[0], gjson.Get(ts.ReadFile("stdout"), "0.session").Str)
			},
			// model SCORE… points ponder at a scripted model.
			"model": func(ts *testscript.TestScript, _ bool, args []string) {
				var scores []float64
				for _, arg := range args {
					scores = append(scores, testkit.Must(strconv.ParseFloat(arg, 64)))
				}
				for _, pair := range (&testkit.Model{Script: testkit.Scoring(scores...)}).Serve(t) {
					name, value, _ := strings.Cut(pair, "=")
					ts.Setenv(name, value)
				}
			},
		},
	})
}

// A user has a data directory and an environment, and no key.
type user struct {
	t   *testing.T
	dir string
	env []string
}

func newUser(t *testing.T) user {
	dir := t.TempDir()
	env := []string{
		quickExit,
		"PONDER_DATA_DIR=" + dir,
		"HOME=" + t.TempDir(),
		"LANG=C.UTF-8",
		"PATH=" + os.Getenv("PATH"),
	}
	return user{t: t, dir: dir, env: env}
}

// with returns a copy of the user that has more environment variables.
func (u user) with(env ...string) user {
	u.env = slices.Concat(u.env, env)
	return u
}

// withModel returns a copy of the user whose model is a local server that replies from a script.
func (u user) withModel(script testkit.Script) user {
	model := &testkit.Model{Script: script}
	return u.with(model.Serve(u.t)...)
}

// command prepares ponder to run in an empty folder. The process is killed when the test ends.
func (u user) command(args ...string) *exec.Cmd {
	command := exec.CommandContext(u.t.Context(), binary, args...)
	command.Env = u.env
	command.Dir = u.t.TempDir()
	return command
}

// run runs ponder and returns its stdout. The test fails unless ponder exits with the given code.
func (u user) run(code int, args ...string) []byte {
	u.t.Helper()
	command := u.command(args...)
	var stderr bytes.Buffer
	command.Stderr = &stderr
	out, err := command.Output()
	if testkit.ExitCode(err) != code {
		u.t.Fatalf("ponder %v: %v, want exit code %d\n%s%s", args, err, code, out, &stderr)
	}
	return out
}

// status is like run, but adds --json and decodes the output.
func (u user) status(code int, args ...string) service.Status {
	u.t.Helper()
	return decode[service.Status](u.run(code, append(args, "--json")...))
}

// events returns what `ponder export` prints for a session, or for "--all".
func (u user) events(session string) []events.Event {
	u.t.Helper()
	return testkit.Exported(u.run(0, "export", session))
}

func decode[T any](text []byte) T {
	var v T
	return *testkit.Must(&v, json.Unmarshal(text, &v))
}

// killAndWait kills a process and waits until it has ended. It does nothing to one that has ended already.
func killAndWait(command *exec.Cmd) {
	_ = command.Process.Kill()
	_ = command.Wait()
}

// need returns the path of a program, and skips the test if the program is not installed.
func need(t *testing.T, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		skip(t, "needs "+program+" on PATH")
	}
	return path
}

// skip skips a test that lacks something. With PONDER_TEST_ALL, which CI sets, it fails the test instead.
func skip(t *testing.T, why string) {
	t.Helper()
	if os.Getenv("PONDER_TEST_ALL") != "" {
		t.Fatal(why)
	}
	t.Skip(why + "; .ci/run provides it")
}
