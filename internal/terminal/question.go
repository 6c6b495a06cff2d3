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

// ErrInterrupted is Ctrl-C at a prompt, where the terminal sends no signal.
var ErrInterrupted = errors.New("interrupted")

// Attended reports whether a person is there to be asked.
func Attended() bool {
	return term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stderr.Fd())) && os.Getenv("TERM") != "dumb"
}

// Question writes a question for someone who will answer it with a later command.
func (s Screen) Question(q *events.QuestionAsked, v text.Voice) {
	s.Say("[" + q.ID + "] " + q.Text)
	if evidence := grounds(q, v); evidence != "" {
		s.Say(evidence)
	}
	for _, option := range q.Options {
		s.Say(fmt.Sprintf("  %-10s %s", option.ID, describe(option)))
	}
	if !q.Kind.Guards() {
		s.Say(v.Say("  Or answer in your own words, with --text.", "  --text 로 직접 답할 수도 있습니다."))
	}
}

// grounds is empty for a Gate, whose text quotes its evidence already.
func grounds(q *events.QuestionAsked, v text.Voice) string {
	if q.Kind.Guards() || q.Evidence == "" {
		return ""
	}
	return v.Say("Evidence: “%s”", "근거: “%s”", text.Clip(q.Evidence, 300))
}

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
		answer.Option = events.OptionReconsider // Enter by reflex must not approve
	} else if q.Phase != events.PhaseDefine {
		options = append(options, huh.NewOption(v.Say("In my own words…", "직접 입력…"), ""))
	}
	title, rest, _ := strings.Cut(text.Plain(q.Text), "\n")
	worded := func() bool { return answer.Option == "" || answer.Option == events.OptionModify }
	form := huh.NewForm(
		huh.NewGroup(huh.NewSelect[string]().Title(title).Description(strings.TrimSpace(rest+"\n"+grounds(q, v))).Value(&answer.Option).Options(options...)),
		huh.NewGroup(huh.NewInput().Title(title).Value(&answer.Text).Validate(func(words string) error {
			if worded() && strings.TrimSpace(words) == "" {
				return errors.New(v.Say("Type an answer.", "답을 입력하세요."))
			}
			return nil
		})).WithHideFunc(func() bool { return !worded() }),
	)
	err := form.WithOutput(os.Stderr).RunWithContext(ctx)
	if errors.Is(err, huh.ErrUserAborted) {
		err = ErrInterrupted
	}
	if !worded() {
		answer.Text = ""
	}
	return answer, err
}
