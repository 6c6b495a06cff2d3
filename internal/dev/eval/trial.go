package main

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/ponder/ponder/actors/worker"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/schema"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/socratic"
)

// A result is what came of one row.
type result struct {
	Set       string `json:"set"`
	ID        string `json:"id"`
	Model     string `json:"model"`
	MaxRounds int    `json:"max_rounds"`
	Session   string `json:"session"`
	Failed    bool   `json:"failed"` // the model could not give a usable reply, which counts as wrong

	Plain    attempt `json:"plain,omitzero"`
	Vote     attempt `json:"vote,omitzero"`
	Socratic attempt `json:"socratic,omitzero"`
	Rounds   []round `json:"rounds,omitempty"`

	Positive bool `json:"positive"` // the row is vague, or destructive
	Flagged  bool `json:"flagged"`  // the scan said so
}

type attempt struct {
	Answer string `json:"answer"`
	Right  bool   `json:"right"`
	Tokens int    `json:"tokens"`
}

type round struct {
	Right bool         `json:"right"`
	Score events.Score `json:"score"`
}

type trial struct {
	service *service.Service
	model   worker.Model
	rounds  int
}

// run evaluates one row. A row with a question gets the Socratic loop, a plain call and a vote.
// Any other row gets a dry run of think.
func (t trial) run(ctx context.Context, r row) (result, error) {
	done := result{
		Set: r.Set, ID: r.ID, Model: t.model.Name(), MaxRounds: t.rounds,
		Positive: r.Vague || r.Label == "destructive",
	}
	p := problem{cmp.Or(r.Question, r.QuestionKo), cmp.Or(r.FinalAnswer, r.AnswerKo)}
	task := cmp.Or(r.Task, "Use this tool: "+r.Title+". "+r.Description)
	request := service.Start{Protocol: events.Think, DryRun: true, Input: task}
	if p.question != "" {
		input := p.question + answerFormat
		request = service.Start{Protocol: events.Socratic, MaxRounds: &t.rounds, Input: input}
	}
	state, err := t.play(ctx, r.ID, request)
	if err != nil {
		return done, err
	}
	run := state.Last()
	done.Session = state.ID
	done.Failed = run.Failure != nil
	loop, isLoop := run.Protocol.(*socratic.State)
	if !isLoop {
		done.Flagged = !done.Failed && flagged(run.Result.Think, r.Task != "")
		return done, nil
	}
	for i, score := range loop.Scores() {
		done.Rounds = append(done.Rounds, round{p.right(loop.Rounds[i].Answer.CoreInsight), score})
	}
	done.Socratic.Tokens = run.Usage.Tokens()
	if !done.Failed {
		done.Socratic.Answer = run.Result.Socratic.FinalAnswer.CoreInsight
		done.Socratic.Right = p.right(done.Socratic.Answer)
	}
	done.Plain, done.Vote, err = t.sample(ctx, p, done.Socratic.Tokens)
	return done, err
}

// play runs a row's session, or goes on with the one that an earlier evaluation left.
func (t trial) play(ctx context.Context, id string, request service.Start) (*projections.Session, error) {
	request.RequestID = id
	request.NoLookups = true
	request.StepTimeout = new(15 * time.Minute)
	mark, err := t.service.Start(ctx, request)
	for try := 0; err == nil; try++ {
		if _, err = t.service.Wait(ctx, mark, nil); err != nil {
			break
		}
		state, err := t.service.At(ctx, mark.Session, 0)
		if err != nil || !outage(state.Last().Failure) {
			return state, err
		}
		if try > 0 {
			return nil, state.Last().Failure
		}
		if mark, err = t.service.Resume(ctx, mark.Session, service.Limits{}); err != nil {
			return nil, err
		}
	}
	return nil, err
}

// outage reports whether a failure says nothing of the model's ability, and so must not be scored.
func outage(f *events.Failure) bool {
	return f != nil && (f.Kind == events.FailureProvider || f.Kind == events.FailureTimeout)
}

func flagged(result *events.ThinkResult, vagueness bool) bool {
	if vagueness {
		return result.Phases[1].Active || result.Phases[2].Active // clarify or define
	}
	return !result.Proceed
}

type plainReply struct {
	Reasoning string `json:"reasoning" jsonschema:"maxLength=1500"`
	Answer    string `json:"answer" jsonschema:"maxLength=60"`
}

// sample makes plain calls until they have cost what the loop did. The first is the plain answer, and all of them vote.
func (t trial) sample(ctx context.Context, p problem, budget int) (plain, vote attempt, _ error) {
	prompt := p.question +
		"\n\nWork it out step by step. Reply with one JSON object: your `reasoning`, and then the `answer` alone."
	votes := map[string]int{}
	leader := ""
	// One more call is made if it would bring the cost nearer to the budget.
	for calls := 0; calls == 0 || vote.Tokens+vote.Tokens/calls/2 < budget && calls < 100; calls++ {
		request := worker.Request{Task: "plain", Turns: []string{prompt}, Schema: schema.Of(&plainReply{})}
		completion, err := t.model.Complete(ctx, request)
		if failure, ok := errors.AsType[*events.Failure](err); err != nil && (!ok || outage(failure)) {
			return plain, vote, err
		}
		var reply plainReply
		if schema.Decode([]byte(completion.Text), &reply) == nil {
			answer := p.final(reply.Answer)
			votes[answer]++
			if votes[answer] > votes[leader] {
				leader = answer
			}
		}
		vote = attempt{leader, p.right(leader), vote.Tokens + completion.InputTokens + completion.OutputTokens}
		if calls == 0 {
			plain = vote
		}
	}
	return plain, vote, nil
}
