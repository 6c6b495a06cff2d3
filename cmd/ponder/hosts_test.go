package main

import (
	"bufio"
	"bytes"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/ponder/ponder/internal/dev/testkit"
)

// folder makes a folder and returns its path.
func folder(parts ...string) string {
	path := filepath.Join(parts...)
	return testkit.Must(path, os.MkdirAll(path, 0o755))
}

func TestHostsBlankAndAddedArguments(t *testing.T) {
	t.Parallel()
	h, _ := newUser(t).mcp()
	for _, call := range [][2]string{
		{"think", `"content":"a","type":"","confidence":" ","tags":[""],"edgeTo":"","parentId":""`},
		{"think", `"content":"b","dialectic":{"thesis":"","antithesis":"","synthesis":""},"parallel":"[]"`},
		{"evaluate", `"session":""`},
		{"metacog", `"action":"report","strategy":"","apply":""`},
		{"graph", `"action":"stats","offset":""`},
		{"prune", `"action":"analyze"`},
		{"reset", `"sessionId":"n8n","action":"sendMessage","chatInput":"hello"`},
		{"start", `"protocol":"socratic","input":"Q","lang":"","workspace":"","threshold":"","phase":""`},
		{"submit", `"step":"","reply":"","option":""`},
		{"status", `"after":""`},
	} {
		h.Call(call[0], `{"wait_for_previous":true,"toolCallId":"call_1",`+call[1]+`}`)
	}
	for _, call := range [][3]string{
		{"start", `{"protocol":"think","input":"Q","strict_gate":true,"toolCallId":"1"}`, `"strict_gate" is unknown`},
		{"start", `{"protocol":"","input":"Q"}`, "protocol must be one of"},
		{"status", `{"sessionId":"x"}`, `"sessionId" is unknown`},
		{"think", `{"dialectic":{"thesis":"","antithesis":"b","synthesis":""}}`, "thesis"},
	} {
		if text, failed := h.Try(call[0], call[1]); !failed || !strings.Contains(text, call[2]) {
			t.Errorf("%s: %s", call[1], text)
		}
	}
}

func TestHostsLongArguments(t *testing.T) {
	t.Parallel()
	h, _ := newUser(t).mcp()
	long := `{"session":"` + strings.Repeat("x", 1_400_000) + `"}`
	many := `{"tags":[` + strings.Repeat(`"abcd",`, 200_000) + `"a"]}`
	for _, tool := range testkit.Must(h.ListTools(t.Context(), nil)).Tools {
		for _, arguments := range []string{long, many} {
			if text, failed := h.Try(tool.Name, arguments); !failed || !strings.Contains(text, "256 KiB") {
				t.Errorf("%s: %.200s", tool.Name, text)
			}
		}
	}
	// Escapes do not count: this is 240 KB of text in 480 KB of JSON.
	h.Call("reset", `{"problem":"`+strings.Repeat(`\uac00`, 80_000)+`"}`)
}

func TestHostsPathsWithNoShell(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	u := newUser(t).with("HOME="+home, "PONDER_DATA_DIR=~/data")
	testkit.Must(0, os.WriteFile(filepath.Join(folder(home, "app"), "notes"), []byte("MARKER"), 0o600))
	u.run(3, "socratic", "Q", "--model", "host", "--context", "~/app/notes", "--workspace", "~/app")
	exported := u.run(0, "export", "last", "--data-dir", filepath.Join(home, "data"))
	if !bytes.Contains(exported, []byte("MARKER")) {
		t.Errorf("the context is missing from %s", exported)
	}
	testkit.Must(0, os.WriteFile(filepath.Join(home, "saved"), exported, 0o600))
	u.run(0, "import", "~/saved", "--data-dir=${HOME}/other")
	u.run(0, "export", "last", "--data-dir", filepath.Join(home, "other"))
	u.run(2, "sessions", "--data-dir", "${workspaceFolder}/data")
	u.run(2, "sessions", "--data-dir", "~no-such-user/data")
}

func TestHostsProject(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	folder(home, ".git")
	project := filepath.Dir(folder(home, "내 프로젝트", ".git"))
	plain := folder(home, "plain")
	link := filepath.Join(t.TempDir(), "link")
	testkit.Must(0, os.Symlink(home, link))
	for name, c := range map[string]struct {
		dir, variable, revision, want string
		roots, args                   []string
	}{
		"nothing named":   {dir: plain},
		"only home named": {dir: home, variable: "CLAUDE_PROJECT_DIR=" + link, roots: []string{home, "/"}},
		"home by flag":    {dir: home, args: []string{"--workspace", "."}},
		"work tree":       {dir: project, want: project},
		"Claude Code":     {dir: home, variable: "CLAUDE_PROJECT_DIR=" + folder(project, "src"), want: project},
		"Cursor":          {dir: home, variable: "WORKSPACE_FOLDER_PATHS=" + plain + "," + project, want: plain},
		"roots":           {dir: home, revision: "2025-06-18", roots: []string{home, project}, want: project},
		"round trip":      {dir: home, revision: "2026-07-28", roots: []string{project}, want: project},
		"flag first":      {dir: home, roots: []string{project}, args: []string{"--workspace", plain}, want: plain},
	} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t).withModel(testkit.Scoring()).with("HOME=" + home)
			if c.variable != "" {
				u = u.with(c.variable)
			}
			var stderr bytes.Buffer
			command := u.command(append([]string{"mcp", "--brief=false"}, c.args...)...)
			command.Dir = c.dir
			command.Stderr = &stderr
			client := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, nil)
			for _, root := range c.roots {
				client.AddRoots(&mcp.Root{URI: (&url.URL{Scheme: "file", Path: root}).String()})
			}
			options := &mcp.ClientSessionOptions{ProtocolVersion: c.revision}
			session := testkit.Must(client.Connect(t.Context(), &mcp.CommandTransport{Command: command}, options))
			h := testkit.Host{ClientSession: session, T: t}
			first := h.Call("start", `{"protocol":"think","input":"Q"}`)
			second := h.Call("start", `{"protocol":"think","input":"R"}`)
			testkit.Must(0, h.Close())
			warned := strings.Contains(stderr.String(), "no project folder")
			if told := first.Get("notice").Exists(); told != (c.want == "") || told != warned {
				t.Errorf("stderr has %q, and the result is %s", &stderr, first.Raw)
			}
			if second.Get("notice").Exists() {
				t.Error("the notice came twice")
			}
			exported := string(u.run(0, "export", "last"))
			if got := gjson.Get(exported, "..#.data.workspace|0").Str; got != c.want {
				t.Errorf("the workspace is %q, want %q", got, c.want)
			}
		})
	}
}

func TestHostsHintsAndAWithheldKey(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	for model, openWorld := range map[string]string{"host": `[]`, "anthropic/any": `["start","submit"]`} {
		h, _ := u.mcp("--model", model)
		tools := gjson.Get(testkit.JSON(testkit.Must(h.ListTools(t.Context(), nil))), "tools")
		loaded := tools.Get(`#(_meta.anthropic/alwaysLoad==true)#.name`).Raw
		if tools.Get(`#(annotations.openWorldHint==true)#.name`).Raw != openWorld || loaded != `["start","submit"]` {
			t.Errorf("with %s: %s", model, tools.Raw)
		}
		h.Call("think", `{"content":"a"}`)
		text, failed := h.Try("start", `{"protocol":"think","input":"Q"}`)
		explains := strings.Contains(text, "ANTHROPIC_API_KEY") && strings.Contains(text, "under env")
		if failed != (model != "host") || failed != explains {
			t.Errorf("with %s: %s", model, text)
		}
	}
	u.run(2, "mcp", "--model", "misspelt")
}

func TestHostsSlashCommand(t *testing.T) {
	t.Parallel()
	h, _ := newUser(t).mcp()
	for input, want := range map[string]string{
		"delete":                "everything that the user typed after this command",
		"delete the old orders": `The input:\ndelete the old orders`,
	} {
		params := &mcp.GetPromptParams{Name: "think", Arguments: map[string]string{"input": input}}
		if text := testkit.JSON(testkit.Must(h.GetPrompt(t.Context(), params))); !strings.Contains(text, want) {
			t.Error(text)
		}
	}
}

func TestHostsSlashCommandInGemini(t *testing.T) {
	t.Parallel()
	for name, required := range map[string]bool{"gemini-cli-mcp-client": true, "claude-code": false} {
		client := mcp.NewClient(&mcp.Implementation{Name: name, Version: "1"}, nil)
		transport := &mcp.CommandTransport{Command: newUser(t).command("mcp")}
		session := testkit.Must(client.Connect(t.Context(), transport, nil))
		prompt := testkit.Must(session.ListPrompts(t.Context(), nil)).Prompts[0]
		if prompt.Arguments[0].Required != required {
			t.Errorf("%s got %s", name, testkit.JSON(prompt))
		}
		testkit.Must(0, session.Close())
	}
}

func TestHostsBadLines(t *testing.T) {
	t.Parallel()
	const ping = `{"jsonrpc":"2.0","id":2,"method":"ping"}`
	for revision, batchReply := range map[string]string{"2025-03-26": `[{"jsonrpc"`, "2025-06-18": "-32600"} {
		command := newUser(t).command("mcp")
		stdin := testkit.Must(command.StdinPipe())
		stdout := bufio.NewScanner(testkit.Must(command.StdoutPipe()))
		testkit.Must(0, command.Start())
		for _, exchange := range [][2]string{
			{"Welcome to your shell", `"id":null,"error":{"code":-32700`},
			{"\uFEFF" + `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"` + revision +
				`","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}`, "serverInfo"},
			{`{"jsonrpc":"2.0","id":`, "-32700"},
			{"\xff\x00", "-32700"},
			{"42", "-32600"},
			{"null", "-32600"},
			{"[]", "-32600"},
			{"[" + ping + "," + ping + "]", "-32600"},
			{"[" + ping + "]", batchReply},
			{`{"id":"a","method":"ping"}`, `"id":"a","error":{"code":-32600`},
			{`{"id":3,"method":"ping","params":"` + strings.Repeat("x", 17<<20) + `"}`, `"id":3,"error"`},
			{"\r\n " + strings.Replace(ping, `:2,`, `:4,`, 1) + " \r", `"id":4,"result"`},
		} {
			fmt.Fprintln(stdin, exchange[0])
			if !stdout.Scan() || !strings.Contains(stdout.Text(), exchange[1]) {
				t.Fatalf("%.80q got %q, want %s", exchange[0], stdout.Text(), exchange[1])
			}
		}
		stdin.Close()
		testkit.Must(0, command.Wait())
	}
}
