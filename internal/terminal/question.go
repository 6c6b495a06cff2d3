package terminal

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"charm.land/huh/v2"
	"golang.org/x/term"

	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections/text"
)

// ErrInterrupted is returned when the user presses Ctrl-C at a prompt. The terminal sends no signal then.
var ErrInterrupted = errors.New("interrupted")

// Attended reports whether stdin and stderr are a terminal that can show a prompt, so that a person can be asked.
func Attended() bool {
	isTerminal := term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stderr.Fd()))
	return isTerminal && os.Getenv("TERM") != "dumb"
}

// Question writes a question for someone who will answer it with a later command.
func (s Screen) Question(q *events.QuestionAsked, v text.Voice) {
	s.Say("[" + q.ID + "] " + q.Text)
	if evidence := evidenceLine(q, v); evidence != "" {
		s.Say(evidence)
	}
	for _, option := range q.Options {
		s.Say(fmt.Sprintf("  %-10s %s", option.ID, describe(option)))
	}
	if !q.Kind.Guards() {
		s.Say(v.Say("  Or answer in your own words, with --text.", "  --text 로 직접 답할 수도 있습니다."))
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

// Ask puts a question at the terminal: arrow keys for an option, or free text.
func Ask(ctx context.Context, q *events.QuestionAsked, v text.Voice) (rules.Answer, error) {
	answer := rules.Answer{Question: q.ID, Option: q.Options[0].ID, Channel: events.ViaTerminal}
	var options []huh.Option[string]
	for _, option := range q.Options {
		options = append(options, huh.NewOption(describe(option), option.ID))
	}
	if q.Kind.Guards() {
		answer.Option = events.OptionReconsider // preselected, so that pressing Enter by habit does not approve
	} else if q.Phase != events.PhaseDefine {
		options = append(options, huh.NewOption(v.Say("In my own words…", "직접 입력…"), ""))
	}
	title, rest, _ := strings.Cut(text.Plain(q.Text), "\n")
	// The option "" is "In my own words".
	needsText := func() bool { return answer.Option == "" || answer.Option == events.OptionModify }
	optionField := huh.NewSelect[string]().
		Title(title).
		Description(strings.TrimSpace(rest + "\n" + evidenceLine(q, v))).
		Value(&answer.Option).
		Options(options...)
	textField := huh.NewInput().
		Title(title).
		Value(&answer.Text).
		Validate(func(words string) error {
			if needsText() && strings.TrimSpace(words) == "" {
				return errors.New(v.Say("Type an answer.", "답을 입력하세요."))
			}
			return nil
		})
	form := huh.NewForm(
		huh.NewGroup(optionField),
		huh.NewGroup(textField).WithHideFunc(func() bool { return !needsText() }),
	)
	err := form.WithOutput(os.Stderr).RunWithContext(ctx)
	if errors.Is(err, huh.ErrUserAborted) {
		err = ErrInterrupted
	}
	if !needsText() {
		answer.Text = ""
	}
	return answer, err
}
