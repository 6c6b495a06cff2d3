// Package demo holds the project that `ponder demo` works in, and the session that it plays if there is no model.
//
// recording.jsonl is an unedited export of a session in that project, in which a model played the roles through
// --model host. Its replies, its answers and the project's files are model-written. The demo takes no run of a check
// from the recording: it runs the check again.
package demo

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"sync"

	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/actors/worker"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/service"
)

//go:embed recording.jsonl
var recording []byte

// A Recording is the requests of a recorded session, and the replies and answers that they got.
type Recording struct {
	Runs []service.Start

	mu      sync.Mutex
	replies map[events.Role][]events.Reply
	answers map[string]*events.QuestionAnswered
}

// Load reads the bundled recording.
func Load() (*Recording, error) {
	r := &Recording{replies: map[events.Role][]events.Reply{}, answers: map[string]*events.QuestionAnswered{}}
	for line := range bytes.Lines(recording) {
		var e events.Event
		if err := e.UnmarshalJSON(line); err != nil {
			return nil, fmt.Errorf("read the recording: %w", err)
		}
		switch data := e.Data.(type) {
		case *events.RunStarted:
			start := service.Start{Protocol: data.Protocol, Input: data.Input, Context: data.Context}
			start.NoLookups = data.Repository == nil
			if data.Unstuck != nil {
				start.Approach = data.Unstuck.CurrentApproach
				start.Attempts = data.Unstuck.FailedAttempts
			}
			r.Runs = append(r.Runs, start)
		case *events.QuestionAnswered:
			r.answers[data.Question] = data
		case events.Reply:
			r.replies[e.Source] = append(r.replies[e.Source], data)
		}
	}
	return r, nil
}

// Answer returns the recorded answer to a question of the recorded session.
func (r *Recording) Answer(q *events.QuestionAsked) (rules.Answer, error) {
	recorded := r.answers[q.ID]
	if recorded == nil {
		return rules.Answer{}, fmt.Errorf("the recording has no answer to %s", q.ID)
	}
	return rules.Answer{Question: q.ID, Option: recorded.Option, Text: recorded.Text, Channel: recorded.Channel}, nil
}

// Models returns the recording in the place of both tiers.
func (r *Recording) Models() worker.Models { return worker.Models{Deep: r, Standard: r} }

// Name labels every reply as recorded, in the log and in the report.
func (*Recording) Name() string { return "recorded (model-written)" }

// Complete gives the role's next recorded reply. It reads no prompt.
func (r *Recording) Complete(_ context.Context, request worker.Request) (worker.Completion, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	replies := r.replies[request.Role]
	if len(replies) == 0 {
		return worker.Completion{}, fmt.Errorf("the recording has no more replies from the %s", request.Role)
	}
	r.replies[request.Role] = replies[1:]
	text, err := json.Marshal(replies[0])
	return worker.Completion{Text: string(text)}, err
}
