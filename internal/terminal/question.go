package terminal

import (
	"fmt"
	"strings"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections/text"
)

// Question writes a question for someone who will answer it with a later command.
func (s Screen) Question(q *events.QuestionAsked, v text.Voice) {
	s.Narrate("[" + q.ID + "] " + q.Text)
	if evidence := evidenceLine(q, v); evidence != "" {
		s.Narrate(evidence)
	}
	for _, option := range q.Options {
		s.Hang(fmt.Sprintf("  %-10s ", option.ID), describe(option))
	}
	if !q.Kind.Guards() {
		s.Hang("  ", v.Say("Or answer in your own words, with --text.", "--text 로 직접 답할 수도 있습니다."))
	}
}

// evidenceLine returns the line that quotes a question's evidence, or "" if there is none.
// It is also empty for a Gate, whose text already quotes the evidence.
func evidenceLine(q *events.QuestionAsked, v text.Voice) string {
	if q.Kind.Guards() || q.Evidence == "" {
		return ""
	}
	return v.Say("Evidence: “%s”", "근거: “%s”", text.Clip(q.Evidence, 300))
}

// describe returns an option's label, followed by its consequence if it has one.
func describe(option events.Option) string {
	return strings.TrimSuffix(text.Line(option.Label)+" — "+text.Line(option.Consequence), " — ")
}
