package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"
)

// A status is the part of ponder's JSON output that the host mode reads. It has its own types, because the binary
// may be of any version.
type status struct {
	Session  string     `json:"session"`
	Status   string     `json:"status"`
	Steps    []openStep `json:"steps,omitempty"`
	Question *struct {
		Text string `json:"text"`
	} `json:"question,omitempty"`
	Result struct {
		Rounds      int         `json:"refinement_rounds"`
		FinalAnswer finalAnswer `json:"final_answer"`
		Decisions   []decision  `json:"decisions,omitempty"`
		Outcome     string      `json:"outcome,omitempty"`
		Clauses     []verdict   `json:"clauses,omitempty"`
	} `json:"result,omitzero"`
}

type decision struct {
	By     string `json:"by"`
	Answer string `json:"answer"`
}

// A verdict is what verify said of one clause.
type verdict struct {
	ID      string `json:"id"`
	Verdict string `json:"verdict"`
	Reason  string `json:"reason,omitempty"`
}

type openStep struct {
	ID     string `json:"id"`
	Role   string `json:"role"`
	Task   string `json:"task"`
	Prompt string `json:"prompt"` // It ends with the reply's schema.
}

type finalAnswer struct {
	CoreInsight string   `json:"core_insight"`
	Confidence  *float64 `json:"confidence,omitempty"`
	Probability *float64 `json:"probability,omitempty"`
}

// progress is what is kept of a case between invocations. It holds no label.
type progress struct {
	Binary string `json:"binary"`
	Status status `json:"status"`
	// Characters counts the prompt and the reply of every try, as a model would be billed for them.
	Characters int `json:"characters"`
	Rejections int `json:"rejections"`
	// Rejected has, for each open step whose last reply was refused, the reason and that reply.
	Rejected map[string]string `json:"rejected"`
}

// A play is a case in progress. Each has its own data directory, so that no case can recall another.
type play struct {
	hostCase
	progress

	out string
}

func (p *play) path(name string) string { return filepath.Join(p.out, "runs", p.key(), name) }

func openPlay(o hostOptions, c hostCase) (*play, error) {
	p := &play{c, progress{Binary: o.ponder, Rejected: map[string]string{}}, o.out}
	saved, err := os.ReadFile(p.path("progress.json"))
	if errors.Is(err, fs.ErrNotExist) {
		return p, os.MkdirAll(p.path(""), 0o700)
	}
	if err == nil {
		err = json.Unmarshal(saved, &p.progress)
	}
	if err == nil && p.Binary != o.ponder {
		err = fmt.Errorf("it was started with %s; give another -out", p.Binary)
	}
	return p, err
}

func (p *play) save() error {
	data, err := json.Marshal(p.progress)
	if err != nil {
		return err
	}
	return replaceFile(p.path("progress.json"), data)
}

// open returns the steps that await a reply. A think case is over at its first question.
func (p *play) open() []openStep {
	if p.Status.Question != nil {
		return nil
	}
	return p.Status.Steps
}

// advance starts the run if it is new, and submits each reply that has appeared.
func (p *play) advance(ctx context.Context) error {
	if p.Status.Session == "" {
		if err := p.start(ctx); err != nil {
			return err
		}
		if err := p.save(); err != nil {
			return err
		}
	}
	for _, step := range p.open() {
		if err := p.submit(ctx, step); err != nil {
			return err
		}
	}
	if p.half == "" && p.Status.Question != nil {
		return fmt.Errorf("the run put a question to the user, which nobody can answer: %s", p.Status.Question.Text)
	}
	return nil
}

// start begins the run. Only a verify case has a workspace, which is its scratch repository.
func (p *play) start(ctx context.Context) error {
	if p.variant == nil {
		return p.ponder(ctx, p.context, slices.Insert(slices.Clone(p.args), 1, "--workspace", "none")...)
	}
	if err := p.variant.build(ctx, p.repository()); err != nil {
		return err
	}
	return p.ponder(ctx, "", p.args...)
}

func (p *play) repository() string { return p.path("repository") }

// submit gives a step its reply, if there is one. The file is removed last, since the same reply twice is harmless.
func (p *play) submit(ctx context.Context, step openStep) error {
	reply, err := os.ReadFile(p.replyFile(step))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	delete(p.Rejected, step.ID)
	err = p.ponder(ctx, string(reply), "submit", p.Status.Session, step.ID)
	if reason, ok := errors.AsType[refusalError](err); ok {
		p.Rejected[step.ID] = fmt.Sprintf("%s\n\nThat reply was:\n\n%s", reason, reply)
		p.Rejections++
	} else if err != nil {
		return err
	}
	p.Characters += utf8.RuneCountInString(step.Prompt) + utf8.RuneCount(bytes.TrimSpace(reply))
	if err := p.save(); err != nil {
		return err
	}
	return os.Remove(p.replyFile(step))
}

// A refusalError is the binary's reason for not taking what it was given.
type refusalError string

func (r refusalError) Error() string { return string(r) }

// ponder runs the binary, and keeps the status that it prints. The user's settings are left out.
func (p *play) ponder(ctx context.Context, stdin string, args ...string) error {
	const exitUsage, exitDoesNotFit = 2, 5
	args = slices.Concat([]string{"--json", "--model", "host", "--data-dir", p.path("data")}, args)
	command := exec.CommandContext(ctx, p.Binary, args...)
	command.Env = cleanEnvironment()
	if p.variant != nil {
		// A relative path to the binary is meant from the current folder, and not from the repository.
		binary, err := filepath.Abs(command.Path)
		if err != nil {
			return err
		}
		command.Path = binary
		command.Dir = p.repository()
	}
	command.Stdin = strings.NewReader(stdin)
	var stderr strings.Builder
	command.Stderr = &stderr
	stdout, err := command.Output()
	complaint := strings.TrimSpace(stderr.String())
	var next status
	unreadable := json.Unmarshal(stdout, &next)
	// A change that does not fit its contract has the same exit code as a reply that does not fit its step.
	judged := next.Result.Outcome != ""
	if code := command.ProcessState.ExitCode(); code == exitUsage || code == exitDoesNotFit && !judged {
		return refusalError(complaint)
	}
	// A run that waits, halts or fails has an exit code of its own, and still prints its status.
	if unreadable != nil || next.Session == "" {
		return fmt.Errorf("%s printed no status: %w", p.Binary, errors.Join(err, errors.New(complaint)))
	}
	p.Status = next
	return nil
}
