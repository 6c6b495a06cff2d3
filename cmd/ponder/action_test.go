package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/ponder/ponder/internal/dev/testkit"
)

const (
	acceptLabel  = "ponder-accept-edits"
	actionRecord = "docs/decisions/0001-retry.md"
)

// An actionFile is the part of action.yml that a runner needs.
type actionFile struct {
	Inputs map[string]struct{ Default string }
	Runs   struct{ Steps []actionStep }
}

type actionStep struct {
	ID, Run string
	Folder  string `yaml:"working-directory"`
	Env     map[string]string
}

func readYAML[T any](path string) T {
	var value T
	return *testkit.Must(&value, yaml.Unmarshal(testkit.Must(os.ReadFile(path)), &value))
}

// A job stands in for GitHub's runner. It runs the steps of action.yml on a pull request from a branch into main.
type job struct {
	testkit.Repo
	t *testing.T
	// event is the event's name. A label is one that sender has just set, and labels are all that the request has.
	event, label, sender, headRepository, head, base string
	labels, env                                      []string
	inputs                                           map[string]string
	// builds says that the action builds the program. Otherwise it gets the one that the tests have built.
	builds bool
}

// newJob returns the job for the branch that a repository has checked out. It runs in a clone.
func newJob(t *testing.T, origin testkit.Repo) *job {
	for _, program := range []string{"bash", "jq", "curl"} {
		need(t, program)
	}
	return &job{
		Repo: origin.Clone(t.TempDir()), t: t, event: "pull_request", headRepository: "team/project",
		head: origin.Git("rev-parse", "HEAD"), base: origin.Git("rev-parse", "main"), inputs: map[string]string{},
	}
}

// pullRequest returns a repository with recorded decisions, on a branch that changes some files.
func pullRequest(t *testing.T, files ...string) testkit.Repo {
	t.Parallel()
	const record = "## Clauses\n" +
		"- **D1**: It retries 3 times.\n  - Applies to: `retries`\n  - Check: `sh test.sh`\n" +
		"- **D2** (lasting): No new dependencies.\n  - Protected paths: `deps`\n" +
		"- **D3**: It pauses between tries.\n  - Applies to: `pause.go`\n"
	repo := testkit.NewRepo(t, t.TempDir(), actionRecord, record, "retries", "3\n", "deps", "one\ntwo\n",
		"test.sh", `env > "$HOME/ran"; cat retries; grep -qx 3 retries`)
	repo.Git("checkout", "-qb", "change")
	repo.Commit(files...)
	return repo
}

func (j *job) setLabel(sender, label string) {
	j.sender = sender
	j.label = label
	j.labels = append(j.labels, label)
}

func (j *job) payload() string {
	action := "synchronize" //nolint:misspell // GitHub spells it so.
	if j.label != "" {
		action = "labeled" //nolint:misspell // GitHub spells it so.
	}
	var labels []string
	for _, label := range j.labels {
		labels = append(labels, fmt.Sprintf(`{"name":%q}`, label))
	}
	return fmt.Sprintf(`{"action":%q,"label":{"name":%q},"sender":{"login":%q},"pull_request":{"labels":[%s],`+
		`"base":{"sha":%q},"head":{"sha":%q,"repo":{"full_name":%q}}}}`,
		action, j.label, j.sender, strings.Join(labels, ","), j.base, j.head, j.headRepository)
}

// servePermissions stands in for GitHub's API. It knows a maintainer, and someone who may only triage.
func servePermissions(w http.ResponseWriter, r *http.Request) {
	permission, known := map[string]string{
		"/repos/team/project/collaborators/maintainer/permission": "write",
		"/repos/team/project/collaborators/triager/permission":    "read",
	}[r.URL.Path]
	if !known || r.Header.Get("Authorization") != "Bearer job-token" {
		http.NotFound(w, r)
		return
	}
	fmt.Fprintf(w, `{"permission":%q}`, permission)
}

// A jobResult is what a job has left behind.
type jobResult struct {
	log, summary string
	// commands has the lines of the log that the runner would obey.
	commands string
	// checkEnv is the environment of the check test.sh, or "" if it did not run.
	checkEnv string
}

var expression = regexp.MustCompile(`\$\{\{ (.*?) \}\}`)

// run runs the action until a step fails, and wants an exit code.
func (j *job) run(code int) jobResult {
	j.t.Helper()
	action := readYAML[actionFile]("../../action.yml")
	api := httptest.NewServer(http.HandlerFunc(servePermissions))
	defer api.Close()
	temp := testkit.Repo{T: j.t, Dir: j.t.TempDir()}
	temp.Write("event", j.payload())
	values := map[string]string{"github.token": "job-token", "steps.build.outputs.program": binary}
	expand := func(text string) string {
		return expression.ReplaceAllStringFunc(text, func(match string) string { return values[match[4:len(match)-3]] })
	}
	for name, input := range action.Inputs {
		values["inputs."+name] = expand(input.Default)
	}
	for name, value := range j.inputs {
		values["inputs."+name] = value
	}
	var log []byte
	var err error
	for _, step := range action.Runs.Steps {
		if err != nil || step.ID == "build" && !j.builds {
			continue
		}
		command := exec.CommandContext(j.t.Context(), "bash", "-eo", "pipefail", "-c", step.Run)
		command.Dir = filepath.Join(j.Dir, expand(step.Folder))
		command.Env = slices.Concat([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + temp.Dir}, j.env, []string{
			"RUNNER_TEMP=" + temp.Dir, "GITHUB_ACTION_PATH=" + testkit.Must(filepath.Abs("../..")),
			"GITHUB_EVENT_NAME=" + j.event, "GITHUB_EVENT_PATH=" + filepath.Join(temp.Dir, "event"),
			"GITHUB_REPOSITORY=team/project", "GITHUB_API_URL=" + api.URL,
			"GITHUB_OUTPUT=" + filepath.Join(temp.Dir, step.ID),
			"GITHUB_STEP_SUMMARY=" + filepath.Join(temp.Dir, "summary"),
		})
		for name, value := range step.Env {
			command.Env = append(command.Env, name+"="+expand(value))
		}
		var out []byte
		out, err = command.CombinedOutput()
		log = append(log, out...)
		for line := range strings.Lines(temp.Read(step.ID)) {
			name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
			values["steps."+step.ID+".outputs."+name] = value
		}
	}
	if testkit.ExitCode(err) != code {
		j.t.Fatalf("the action ended with %v, want exit code %d\n%s", err, code, log)
	}
	return jobResult{string(log), temp.Read("summary"), obeyed(string(log)), temp.Read("ran")}
}

// obeyed returns the workflow commands in a log. The runner also takes the old form ##[name], anywhere in a line.
func obeyed(log string) string {
	var commands strings.Builder
	resume := ""
	for _, line := range strings.FieldsFunc(log, func(r rune) bool { return r == '\n' || r == '\r' }) {
		line = strings.TrimSpace(line)
		word, stops := strings.CutPrefix(line, "::stop-commands::")
		switch {
		case line == resume:
			resume = ""
		case resume != "":
		case stops:
			resume = "::" + word + "::"
		case strings.HasPrefix(line, "::") || strings.Contains(line, "##["):
			commands.WriteString(line + "\n")
		}
	}
	return commands.String()
}

// withJudge gives the job a key, and returns the model that it is for.
func (j *job) withJudge(script testkit.Script) *testkit.Model {
	model := &testkit.Model{Script: script}
	j.env = append(j.env, model.Serve(j.t)...)
	j.inputs["model"] = "openai/scripted"
	j.inputs["api-key"] = "the-judges-key-123"
	return model
}

func TestTheActionBuildsPonderAndPassesWithNothingInForce(t *testing.T) {
	if testing.Short() {
		t.Skip("a build is slow")
	}
	j := newJob(t, pullRequest(t, "notes", "unrelated\n"))
	j.builds = true
	j.env = append(os.Environ(), "GOPROXY=off") // Go needs its caches.
	result := j.run(0)
	wantIn(t, result.summary, "Nothing in force")
	wantIn(t, result.log, "Nothing in force")
}

func TestTheActionAnnotatesWithNoKey(t *testing.T) {
	j := newJob(t, pullRequest(t, "deps", "one\ntwo\nthree\n", "pause.go", "package retry\n"))
	result := j.run(5)
	wantIn(t, result.commands, "::error title=0001/D2 is broken,file=deps,line=3::No new dependencies.%0A",
		"::warning title=0001/D3 is unproven,file=pause.go,line=1::")
	wantIn(t, result.summary, "It does not fit")

	// A clause that only a judge could settle does not block.
	j.Commit("deps", "one\ntwo\n")
	j.head = j.Git("rev-parse", "HEAD")
	j.inputs["model"] = "openai/scripted"
	result = j.run(0)
	wantIn(t, result.commands, "0001/D3 is unproven", "api-key is empty")
	wantIn(t, result.summary, "nobody judged: 1")
}

func TestTheActionsJudgeIsCalledOnce(t *testing.T) {
	j := newJob(t, pullRequest(t, "pause.go", "package retry\n\nconst pause = 0 // This breaks 0001/D3.\n"))
	model := j.withJudge(testkit.Scoring())
	result := j.run(5)
	wantIn(t, result.commands, "::error title=0001/D3 is broken,file=pause.go,line=3::")
	wantIn(t, result.summary, "reason for 0001/D3")
	if calls := len(model.Calls()); calls != 1 {
		t.Errorf("the judge was called %d times", calls)
	}
}

func TestTheActionFailsIfItCannotDoItsJob(t *testing.T) {
	origin := pullRequest(t, "pause.go", "package retry\n")
	for reason, spoil := range map[string]func(*job){
		"not a pull request":       func(j *job) { j.event = "push" },
		"names no head":            func(j *job) { j.head = "" },
		"no repository here":       func(j *job) { j.Dir = j.t.TempDir() },
		"not of this pull request": func(j *job) { j.Git("checkout", "-q", "origin/main") },
		"base cannot be fetched":   func(j *job) { j.base = strings.Repeat("1", 40) },
		"exec must be":             func(j *job) { j.inputs["exec"] = "yes" },
		"model must begin":         func(j *job) { j.inputs["api-key"] = "a-key" },
		"GitHub did not say":       func(j *job) { j.setLabel("stranger", acceptLabel) },
		"ended with exit code 1":   func(j *job) { j.withJudge(testkit.Failing(testkit.Scoring(), "verify")) },
		"cannot be deepened": func(j *job) {
			j.Git("fetch", "-q", "--depth=1")
			j.Git("remote", "set-url", "origin", j.t.TempDir())
		},
	} {
		t.Run(reason, func(t *testing.T) {
			j := newJob(t, origin)
			spoil(j)
			result := j.run(1)
			wantIn(t, result.commands, "::error title=Ponder could not verify::", reason)
			wantIn(t, result.summary, "Not verified", reason)
		})
	}
}

// By default a runner has only GitHub's trial merge, with no history.
func TestTheActionDeepensATrialMerge(t *testing.T) {
	origin := pullRequest(t, "notes", "changed\n")
	j := newJob(t, origin)
	origin.Git("checkout", "-q", "main")
	origin.Commit("deps", "changed on main\n", "docs/decisions/0002-notes.md",
		"## Clauses\n- **D1** (lasting): There are no notes.\n  - Protected paths: `notes`\n")
	origin.Git("checkout", "-qb", "trial")
	origin.Git("merge", "-q", "change")
	j.Dir = t.TempDir()
	j.Git("clone", "-q", "--depth=1", "file://"+origin.Dir, ".")
	result := j.run(5)
	wantIn(t, result.commands, "0002/D1 is broken,file=notes")
	if strings.Contains(result.summary, "0001/D2") {
		t.Errorf("a change on main was blamed on the pull request:\n%s", result.summary)
	}
}

func TestTheActionRunsChecksOnlyIfAskedAndSafe(t *testing.T) {
	origin := pullRequest(t, "retries", "3\n\n")
	const fork = "stranger/project"
	for name, c := range map[string]struct {
		exec, event, from, variable, want string
		key                               bool
		code                              int
	}{
		"not asked":          {"false", "pull_request", "team/project", "", "exec: true", false, 5},
		"own branch and key": {"true", "pull_request", "team/project", "", "It fits", true, 0},
		"fork":               {"true", "pull_request", fork, "", "It fits", false, 0},
		"fork and key":       {"true", "pull_request", fork, "", "INPUT_API_KEY may hold", true, 1},
		"fork and secret":    {"true", "pull_request", fork, "NPM_TOKEN=x", "NPM_TOKEN may hold", false, 1},
		"fork on target":     {"true", "pull_request_target", fork, "", "never run on", false, 1},
		"deleted fork":       {"true", "pull_request_target", "", "", "never run on", false, 1},
		"fork only read":     {"false", "pull_request_target", fork, "", "exec: true", true, 5},
	} {
		t.Run(name, func(t *testing.T) {
			j := newJob(t, origin)
			j.inputs["exec"] = c.exec
			j.event = c.event
			j.headRepository = c.from
			j.env = strings.Fields(c.variable)
			if c.key {
				j.withJudge(testkit.Scoring())
			}
			result := j.run(c.code)
			wantIn(t, result.summary, c.want)
			if ran := result.checkEnv != ""; ran != (c.code == 0) {
				t.Errorf("the check ran: %t", ran)
			}
			withheld := regexp.MustCompile("judges-key|job-token|GITHUB_OUTPUT")
			if found := withheld.FindString(result.checkEnv); found != "" {
				t.Errorf("the check was given %s", found)
			}
		})
	}
}

func TestTheActionsLabelCoversOnlyTheCommitThatItWasSetOn(t *testing.T) {
	j := newJob(t, pullRequest(t, actionRecord, "## Clauses\n- **D1**: It retries.\n"))
	wantIn(t, j.run(5).commands, "::error title=0001/D2 was removed,file="+actionRecord, "A maintainer can accept")
	j.setLabel("triager", acceptLabel)
	wantIn(t, j.run(5).commands, "may not write")
	j.setLabel("maintainer", acceptLabel)
	wantIn(t, j.run(0).commands, "::notice title=0001/D2 was removed")

	// The run that the label started must not take up a later commit.
	j.Commit(actionRecord, "## Clauses\n- **D1**: Anything goes.\n")
	wantIn(t, j.run(1).commands, "not of this pull request")
	j.head = j.Git("rev-parse", "HEAD")
	j.label = ""
	wantIn(t, j.run(5).commands, "set it again")
	j.setLabel("maintainer", "bug")
	wantIn(t, j.run(5).commands, "set it again")
	j.setLabel("maintainer", acceptLabel)
	j.inputs["accept-label"] = ""
	j.run(5)
}

func TestTheActionKeepsTextAsText(t *testing.T) {
	const name = "a,line=9::b%0A\n::debug::path"
	origin := pullRequest(t, name, "new\n", "retries", "::debug::output\r::debug::return\n##[debug]old\n",
		"docs/decisions/0002-text.md", "## Clauses\n- **D1**: 100%0A ::debug::clause ##[debug]clause\n"+
			"  - Check: `echo '##[debug]command'; false`\n")
	origin.Git("checkout", "-q", "main")
	origin.Commit("docs/decisions/0003-a.md", "## Clauses\n- **D1**: Names stay.\n  - Applies to: `a*`\n")
	origin.Git("rebase", "-q", "main", "change")
	j := newJob(t, origin)
	j.inputs["exec"] = "true"
	result := j.run(5)
	wantIn(t, result.commands, "100%250A ::debug::clause", "%0A::debug::output",
		"file=a%2Cline=9%3A%3Ab%250A%0A%3A%3Adebug%3A%3Apath,line=1::Names stay.")
	for line := range strings.Lines(result.commands) {
		if !strings.HasPrefix(line, "::error title=") && !strings.HasPrefix(line, "::warning title=") {
			t.Errorf("the runner would obey %q", line)
		}
	}
}

// actionlint does not read the steps of an action, so this gives it them as a workflow that has the same inputs.
func TestTheActionsStepsPassActionlint(t *testing.T) {
	t.Parallel()
	type object = map[string]any
	action := readYAML[struct{ Inputs, Runs object }]("../../action.yml")
	inputs := object{}
	for name := range action.Inputs {
		inputs[name] = object{"type": "string"}
	}
	command := exec.CommandContext(t.Context(), need(t, "actionlint"), "-")
	command.Stdin = strings.NewReader(testkit.JSON(object{
		"on":   object{"workflow_call": object{"inputs": inputs}},
		"jobs": object{"action": object{"runs-on": "ubuntu-latest", "steps": action.Runs["steps"]}},
	}))
	if out, err := command.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestThePreCommitHookStopsACommitThatBreaksAClause(t *testing.T) {
	repo := pullRequest(t)
	entry := readYAML[[]struct{ Entry string }]("../../.pre-commit-hooks.yaml")[0].Entry
	script := fmt.Sprintf("#!/bin/sh\nPATH=%s:$PATH PONDER_DATA_DIR=%s %s\n",
		shellQuote(filepath.Dir(binary)), shellQuote(t.TempDir()), entry)
	testkit.Must(0, os.WriteFile(filepath.Join(folder(repo.Dir, ".git/hooks"), "pre-commit"), []byte(script), 0o700))
	repo.Commit("notes", "unrelated\n")
	repo.Write("deps", "more\n")
	out, err := repo.Try("commit", "-am", "Add a dependency")
	if err == nil {
		t.Error("the commit was made")
	}
	wantIn(t, out, "0001/D2", "A protected path has changed")
}
