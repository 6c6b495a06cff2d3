package mcpserver

import (
	"context"
	"encoding/json"
	"unicode/utf8"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/run"
)

// A briefStatus is the status document without anything that the caller has already.
type briefStatus struct {
	Next        string              `json:"next"`
	Session     string              `json:"session"`
	Protocol    events.Protocol     `json:"protocol,omitempty"`
	Status      run.Status          `json:"status"`
	Sequence    int                 `json:"sequence"`
	Interrupted bool                `json:"interrupted,omitempty"`
	Tokens      int                 `json:"tokens,omitempty"`
	Error       string              `json:"error,omitempty"`
	Rejected    []service.Rejection `json:"rejected,omitempty"`
	Masked      []string            `json:"masked,omitempty"`
	Request     string              `json:"request,omitempty"`
	Clauses     []service.Clause    `json:"clauses,omitempty"`
	briefSteps
	// Question points at the first open question. Questions has each one's text, the first time that it is listed.
	Question  *briefQuestion  `json:"question,omitempty"`
	Questions []briefQuestion `json:"questions,omitempty"`
	Narration []string        `json:"narration,omitempty"`
	Result    json.RawMessage `json:"result,omitempty"`
	Report    string          `json:"report,omitempty"`
}

type briefQuestion struct {
	ID       string              `json:"id"`
	Kind     events.QuestionKind `json:"kind"`
	Text     string              `json:"text,omitempty"`
	Evidence string              `json:"evidence,omitempty"`
	Options  []events.Option     `json:"options,omitempty"`
}

// brief shortens a status. With asked, the caller has asked where the run stands, so its questions are repeated.
func (c call) brief(ctx context.Context, s service.Status, offerForm, asked bool) (briefStatus, error) {
	b := briefStatus{
		Session:     s.Session,
		Protocol:    s.Protocol,
		Status:      s.Status,
		Sequence:    s.Sequence,
		Interrupted: s.Interrupted,
		Tokens:      s.Tokens,
		Error:       s.Error,
		Rejected:    s.Rejected,
		Masked:      s.Masked,
		Result:      s.Verdict(),
		Report:      s.Summary(),
	}
	if s.Status == run.Running {
		b.Narration = s.Narration // At any other time it would repeat the caller's own replies, or the report.
	}
	if s.Question != nil {
		b.Question = &briefQuestion{ID: s.Question.ID, Kind: s.Question.Kind}
	}
	err := c.service.View(ctx, s.Session, func(state *projections.Session) {
		c.ledgers.with(s.Session, func(l *ledger) {
			if r := state.Last(); r != nil {
				l.follow(r.StartedAt)
				if len(s.Steps) > 0 {
					b.addClauses(s, l, asked)
				}
				b.briefSteps = shorten(state, s.Steps, l)
			}
			for _, q := range s.Questions {
				question := briefQuestion{ID: q.ID, Kind: q.Kind}
				isNew := l.firstTime(q.ID)
				if isNew || asked {
					question = briefQuestionOf(q)
				}
				b.Questions = append(b.Questions, question)
			}
			b.Next = c.rejectedFirst() + c.next(s, offerForm)
			if len(s.Steps) > 0 && s.Awaits() == service.AwaitsReply {
				explain := l.firstTime("how to reply")
				b.Next = c.rejectedFirst() + b.howToReply(s.Session, explain)
			}
			l.handedOut += characters(b)
		})
	})
	return b, err
}

// addClauses adds what a verification checks, unless the caller has it and has not asked again.
func (b *briefStatus) addClauses(s service.Status, l *ledger, asked bool) {
	isNew := l.firstTime("clauses")
	if isNew || asked {
		b.Request = s.Request
		b.Clauses = s.Clauses
	}
}

func briefQuestionOf(q *events.QuestionAsked) briefQuestion {
	question := briefQuestion{ID: q.ID, Kind: q.Kind, Text: q.Text, Options: q.Options}
	if !q.Kind.Guards() { // The text of a Gate quotes its evidence already.
		question.Evidence = q.Evidence
	}
	return question
}

// characters returns the length of a reply as the caller reads it.
func characters(reply any) int {
	text, _ := encode(reply) // A reply that does not encode fails when it is sent.
	return utf8.RuneCount(text)
}
