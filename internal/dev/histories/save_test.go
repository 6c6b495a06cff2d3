package histories_test

import (
	"bytes"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/ponder/ponder/actors/worker"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/dev/testkit"
)

var (
	saveWith = flag.String("save-with", "", "the path of a released ponder `program` that is to write new histories")
	saveIn   = flag.String("save-in", "", "the new `folder` for them")
)

// TestSave writes a new folder of histories. It is run once for each release that has new rules.
func TestSave(t *testing.T) {
	if *saveWith == "" {
		t.Skip("it writes new histories only when it is given -save-with and -save-in")
	}
	testkit.Must(0, os.Mkdir(*saveIn, 0o755)) // A folder that exists is never rewritten.
	for _, folder := range []string{"whole", "unfinished", "forged"} {
		testkit.Must(0, os.Mkdir(filepath.Join(*saveIn, folder), 0o755))
	}
	save := func(folder, name string, export []byte) string {
		path := filepath.Join(*saveIn, folder, name+".jsonl")
		testkit.Must(0, os.WriteFile(path, export, 0o644))
		return testkit.Must(filepath.Abs(path))
	}
	whole := map[string][]byte{}
	for _, s := range scenarios {
		p := newPlayer(t, s)
		for _, command := range s.commands {
			p.play(command)
		}
		whole[s.name] = p.export()
		if _, code := p.run("", "audit", save("whole", s.name, whole[s.name])); code != 0 {
			t.Errorf("the release fails its own history %s", s.name)
		}
		if len(p.unfinished) > 0 {
			save("unfinished", s.name, p.unfinished[len(p.unfinished)/2])
		}
	}
	for _, f := range forgeries {
		export := string(whole[f.history])
		at := strings.LastIndex(export, f.old)
		if at < 0 {
			t.Fatalf("%s does not have %s", f.history, f.old)
		}
		path := save("forged", f.name, []byte(export[:at]+f.new+export[at+len(f.old):]))
		if _, code := newPlayer(t, scenario{}).run("", "audit", path); code != 1 {
			t.Errorf("the release passes the forgery %s", f.name)
		}
	}
}

// A player takes a program through one scenario, as its host and its user.
type player struct {
	t       *testing.T
	dir     string
	env     []string
	script  testkit.Script
	answers []string
	session string
	// unfinished holds an export of the latest session from each time that it waited.
	unfinished [][]byte
}

func newPlayer(t *testing.T, s scenario) *player {
	p := &player{t: t, dir: t.TempDir(), script: s.script}
	if p.script == nil {
		p.script = testkit.Scoring(.9)
	}
	p.answers = strings.FieldsFunc(s.answers, func(r rune) bool { return r == ',' })
	p.env = (&testkit.Model{Script: p.script}).Serve(t)
	p.env = append(p.env, "PONDER_MODEL=host", "PONDER_DATA_DIR="+p.dir+"/data", "HOME="+p.dir)
	if s.inRepository {
		p.env = append(p.env, "PATH="+os.Getenv("PATH"))
		p.dir = filepath.Join(p.dir, "shop")
		testkit.Must(0, os.Mkdir(p.dir, 0o700))
		testkit.NewRepo(t, p.dir, "go.mod", "module shop\n", "main.go", "package main\n")
		return p
	}
	for name, content := range map[string]string{
		"result.txt": "It is done, S5b", "departs.txt": "It breaks D1", "unclear.txt": "It ignores D1",
	} {
		testkit.Must(0, os.WriteFile(filepath.Join(p.dir, name), []byte(content), 0o600))
	}
	return p
}

func (p *player) run(stdin string, args ...string) (stdout []byte, code int) {
	command := exec.Command(*saveWith, args...)
	command.Env = p.env
	command.Dir = p.dir
	command.Stdin = strings.NewReader(stdin)
	var stderr bytes.Buffer
	command.Stderr = &stderr
	stdout, err := command.Output()
	if testkit.ExitCode(err) == 2 {
		p.t.Fatalf("ponder %q: %s", args, &stderr)
	}
	return stdout, testkit.ExitCode(err)
}

func (p *player) status(stdin string, args ...string) gjson.Result {
	stdout, _ := p.run(stdin, append(args, "--json")...)
	status := gjson.ParseBytes(stdout)
	if session := status.Get("session").Str; session != p.session {
		p.session = session
		p.unfinished = nil
	}
	return status
}

func (p *player) export() []byte {
	export, _ := p.run("", "export", p.session)
	return export
}

// play gives a command, and then replies and answers until the run ends or the answers run out.
func (p *player) play(command string) {
	args := strings.Split(strings.ReplaceAll(command, "@", p.session), "|")
	switch args[0] {
	case "write":
		testkit.Must(0, os.WriteFile(filepath.Join(p.dir, args[1]), []byte(args[2]+"\n"), 0o600))
		return
	case "record":
		p.run("", args...)
		return
	}
	status := p.status("", args...)
	for status.Get("status").Str == "waiting" {
		step := status.Get("steps.0")
		if !step.Exists() && len(p.answers) == 0 {
			return
		}
		p.unfinished = append(p.unfinished, p.export())
		if step.Exists() {
			status = p.reply(step)
		} else {
			status = p.answer(status.Get("question.id").Str)
		}
	}
}

func (p *player) reply(step gjson.Result) gjson.Result {
	request := worker.Request{Task: events.Task(step.Get("task").Str), Turns: []string{step.Get("prompt").Str}}
	reply, err := p.script(p.t.Context(), request)
	if err != nil {
		return p.status("", "submit", p.session, step.Get("id").Str, "--fail", err.Error())
	}
	return p.status(reply, "submit", p.session, step.Get("id").Str)
}

func (p *player) answer(question string) gjson.Result {
	option, text, _ := strings.Cut(p.answers[0], "=")
	p.answers = p.answers[1:]
	return p.status("", "answer", p.session, question, option, "--text", text)
}
