package main

import (
	"bufio"
	"encoding/xml"
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/ponder/ponder/internal/dev/testkit"
)

// A browserTest runs a script that uses the page. The script makes the assertions.
type browserTest struct {
	t        *testing.T
	chromium string
	script   scriptCommand
}

func newBrowserTest(t *testing.T, file string) browserTest {
	t.Helper()
	return browserTest{t, need(t, "chromium"), needTypeScript(t, clientsDir+"/"+file)}
}

// run runs the script to its end. When it prints the name of an action, that action is run. If "? " comes before the
// name, the script is told when the action is done.
func (b browserTest) run(actions map[string]func(), args ...string) {
	b.t.Helper()
	command := b.script(b.t.Context(), append([]string{b.chromium}, args...)...)
	command.Stderr = b.t.Output()
	lines := bufio.NewScanner(testkit.Must(command.StdoutPipe()))
	replies := testkit.Must(command.StdinPipe())
	testkit.Must(0, command.Start())
	for lines.Scan() {
		name, waits := strings.CutPrefix(lines.Text(), "? ")
		if action := actions[name]; action != nil {
			action()
		} else {
			b.t.Errorf("the script asks for %q", name)
		}
		if waits {
			testkit.Must(fmt.Fprintln(replies, "done"))
		}
	}
	if err := command.Wait(); err != nil {
		b.t.Error(err)
	}
}

// link returns the address that signs a browser in.
func (n node) link() string { return n.url + "/?token=" + n.token }

func TestThePageInABrowser(t *testing.T) {
	t.Parallel()
	browser := newBrowserTest(t, "browser.ts")
	model, _, release := testkit.Held(testkit.Failing(testkit.Scoring(.5, .9), "hacker"))
	n := newUser(t).with(model.Serve(t)...).serve("--lang", "en")
	browser.run(map[string]func(){"release the model": func() { close(release) }}, n.link())
}

func TestThePageTellsTheStory(t *testing.T) {
	t.Parallel()
	browser := newBrowserTest(t, "story.ts")
	u := newUser(t).withModel(testkit.Scoring(.9)).with("PONDER_READ_TOKEN=reader")
	u.run(0, "import", testkit.Must(filepath.Abs("../../internal/demo/recording.jsonl")))
	askHook := func() { u.agent("codex").send("PreToolUse", shell(risky)) }
	browser.run(map[string]func(){"ask at a hook": askHook}, u.serve().link(), "reader")
}

func TestThePageTakesNoStrayTap(t *testing.T) {
	t.Parallel()
	browser := newBrowserTest(t, "taps.ts")
	browser.run(nil, newUser(t).withModel(testkit.Scoring(.9)).serve().link())
}

func TestThePageHoldsStillWhileAnAgentAddsThoughts(t *testing.T) {
	t.Parallel()
	browser := newBrowserTest(t, "updates.ts")
	browser.run(nil, newUser(t).serve().link())
}

func TestThePageHelpsWhenARunCannotGoOn(t *testing.T) {
	t.Parallel()
	browser := newBrowserTest(t, "recovery.ts")
	keyless := newUser(t)
	u := keyless.withModel(testkit.Scoring(.9))
	session := u.status(3, "think", "Do S1a").Session
	server := u.serve()
	hanging, called, _ := testkit.Held(testkit.Scoring(.9))
	terminal := keyless.with(hanging.Serve(t)...).command("socratic", "Does it hang?")
	restart := func() { u.serve("--listen", strings.TrimPrefix(server.url, "http://")) }
	browser.run(map[string]func(){
		"start a run that hangs": func() {
			testkit.Must(0, terminal.Start())
			<-called
		},
		"kill its terminal":      func() { killAndWait(terminal) },
		"stop the server":        func() { killAndWait(server.Cmd) },
		"start the server again": restart,
	}, server.link(), keyless.serve().link(), session)
}

func TestThePageSaysWhichAnswerStands(t *testing.T) {
	t.Parallel()
	browser := newBrowserTest(t, "tabs.ts")
	browser.run(nil, newUser(t).withModel(testkit.Scoring(.9)).serve().link())
}

// importOldApproval gives a user the approval of a hook's Gate, from years ago, and returns its session.
func importOldApproval(t *testing.T, to user) string {
	from := newUser(t)
	session := gateSession.FindString(from.agent("codex").send("PreToolUse", shell(risky)).Raw)
	server := from.serve()
	signedIn := &http.Client{Jar: testkit.Must(cookiejar.New(nil))}
	send := func(method, address, form string) {
		request := testkit.Must(http.NewRequestWithContext(t.Context(), method, address, strings.NewReader(form)))
		request.Header.Set("Origin", server.url)
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		response, err := signedIn.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		response.Body.Close()
	}
	send(http.MethodGet, server.link(), "")
	send(http.MethodPost, server.url+"/sessions/"+session+"/answer",
		"question=question_1&option-question_1=approve&read-question_1=on")
	old := regexp.MustCompile(`"time":"\d{4}`).ReplaceAll(from.run(0, "export", session), []byte(`"time":"2020`))
	file := filepath.Join(t.TempDir(), "old.jsonl")
	testkit.Must(0, os.WriteFile(file, old, 0o600))
	to.run(0, "import", file)
	return session
}

func TestStatusSaysThatAnApprovalHasExpired(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	wantIn(t, string(u.run(0, "status", importOldApproval(t, u), "--json")), "approval has expired")
}

func TestThePageSaysWhatHasEnded(t *testing.T) {
	t.Parallel()
	browser := newBrowserTest(t, "endings.ts")
	u := newUser(t).with("PONDER_TOKEN=secret")
	oldGate := importOldApproval(t, u)
	agents := []agent{u.agent("codex"), u.agent("codex")}
	for _, a := range agents {
		a.send("PreToolUse", shell(risky))
	}
	server := u.serve()
	advice := filepath.Join(t.TempDir(), "advice")
	browser.run(map[string]func(){
		"follow the advice": func() {
			words := strings.Fields(string(testkit.Must(os.ReadFile(advice))))
			u.withModel(testkit.Scoring(.9)).with("PONDER_MODEL=", "OPENAI_API_KEY=key").run(0, words[1:]...)
		},
		"forget it": func() { u.run(0, "forget", "last", "--yes") },
		"restart the server": func() {
			u.run(0, "forget", oldGate, "--yes") // This rewrites the store, which must keep the sign-out.
			killAndWait(server.Cmd)
			u.serve("--listen", strings.TrimPrefix(server.url, "http://"))
		},
	}, server.link(), oldGate, advice, agents[0].folder, agents[1].folder)
}

func TestThePictureIsWellFormed(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	h, _ := u.mcp()
	h.Call("think", `{"dialectic":{"thesis":"</text><script>\u001b\uffff & 한글","antithesis":"b","synthesis":"c"}}`)
	var svg struct {
		Thoughts []struct {
			Title string `xml:"g>title"`
		} `xml:"g"`
	}
	err := xml.Unmarshal(u.run(0, "graph", "last", "--format", "svg"), &svg)
	if err != nil || len(svg.Thoughts) != 3 || !strings.HasPrefix(svg.Thoughts[0].Title, "</text><script>") {
		t.Errorf("%v: %+v", err, svg)
	}
}
