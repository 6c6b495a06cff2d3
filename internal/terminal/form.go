package terminal

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"charm.land/huh/v2"
	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"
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

// A Form asks the questions of one session at the terminal. It remembers what the person has chosen and typed,
// so a round that was cut short and is asked again goes on from the same place.
type Form struct {
	screen Screen
	drafts map[string]*rules.Answer // by question
	passed map[string]bool          // the keys of the pages that the person had left behind
	// goingBack is set while the latest key is the one for the previous page. An empty text may then be left.
	goingBack bool
}

// Form returns a form that is shown on this screen, which must be a terminal.
func (s Screen) Form() *Form {
	return &Form{screen: s, drafts: map[string]*rules.Answer{}, passed: map[string]bool{}}
}

// A page is one screen of a form: a question's options, or the place to type its answer.
type page struct {
	field  huh.Field
	hidden func() bool
}

// Ask puts a round of questions as one form, and returns their answers once the last has been given.
// If ctx ends first, Ask erases the form and returns the context's error.
func (f *Form) Ask(ctx context.Context, round []*events.QuestionAsked, v text.Voice) ([]rules.Answer, error) {
	var pages []page
	for i, q := range round {
		counter := ""
		if len(round) > 1 {
			counter = fmt.Sprintf("(%d/%d) ", i+1, len(round))
		}
		pages = append(pages, f.pages(q, counter, v)...)
	}
	if err := f.show(ctx, pages); err != nil {
		return nil, err
	}
	var answers []rules.Answer
	for _, q := range round {
		answer := *f.drafts[q.ID]
		if !needsText(&answer) {
			answer.Text = ""
		}
		answers = append(answers, answer)
	}
	return answers, nil
}

// ownWords is the option "In my own words".
const ownWords = ""

func needsText(answer *rules.Answer) bool {
	return answer.Option == ownWords || answer.Option == events.OptionModify
}

// draft returns the answer that the person is giving to a question.
func (f *Form) draft(q *events.QuestionAsked) *rules.Answer {
	if f.drafts[q.ID] == nil {
		option := q.Options[0].ID
		if q.Kind.Guards() {
			option = events.OptionReconsider // preselected, so that pressing Enter by habit does not approve
		}
		f.drafts[q.ID] = &rules.Answer{Question: q.ID, Option: option, Channel: events.ViaTerminal}
	}
	return f.drafts[q.ID]
}

// formMargin is the columns that a form's border, its cursor and an option's indent take, and one to spare.
const formMargin = 7

// pages returns the two pages of a question. Their text is wrapped here, because the form's own wrapping
// breaks words at full stops, commas and hyphens.
func (f *Form) pages(q *events.QuestionAsked, counter string, v text.Voice) []page {
	answer := f.draft(q)
	width := f.screen.width() - formMargin
	var options []huh.Option[string]
	for _, option := range q.Options {
		label := strings.ReplaceAll(wrap(describe(option), width), "\n", "\n  ")
		options = append(options, huh.NewOption(label, option.ID))
	}
	if !q.Kind.Guards() && q.Option(events.OptionModify).ID == "" {
		options = append(options, huh.NewOption(v.Say("In my own words…", "직접 입력…"), ownWords))
	}
	title, rest, _ := strings.Cut(text.Plain(q.Text), "\n")
	title = wrap(counter+title, width)
	optionField := huh.NewSelect[string]().
		Key(q.ID).
		Title(title).
		Description(wrap(strings.TrimSpace(rest+"\n"+evidenceLine(q, v)), width)).
		Value(&answer.Option).
		Options(options...)
	textField := huh.NewInput().
		Key(q.ID + " text").
		Title(title).
		Value(&answer.Text).
		Validate(func(words string) error {
			if strings.TrimSpace(words) == "" && !f.goingBack {
				return errors.New(v.Say("Type an answer.", "답을 입력하세요."))
			}
			return nil
		})
	return []page{
		{field: optionField, hidden: func() bool { return false }},
		{field: textField, hidden: func() bool { return !needsText(answer) }},
	}
}

// show runs the pages, from the first that the person has not passed yet, or else from the last.
func (f *Form) show(ctx context.Context, pages []page) error {
	var groups []*huh.Group
	for _, p := range pages {
		groups = append(groups, huh.NewGroup(p.field).WithHideFunc(p.hidden))
	}
	form := huh.NewForm(groups...)
	form.SubmitCmd = tea.Quit
	form.CancelCmd = tea.Quit
	visible := slices.DeleteFunc(slices.Clone(pages), func(p page) bool { return p.hidden() })
	for i := 0; i < len(visible)-1 && f.passed[visible[i].field.GetKey()]; i++ {
		form.NextGroup()
	}
	model := &formModel{owner: f, form: form}
	// Without this, the first frame is drawn for 80 columns.
	width, height := f.screen.size()
	model.Update(tea.WindowSizeMsg{Width: width, Height: height})
	program := tea.NewProgram(model, tea.WithOutput(f.screen.terminal))
	stop := context.AfterFunc(ctx, program.Quit)
	defer stop()
	_, err := program.Run()
	model.erase(f.screen)
	current := slices.IndexFunc(pages, func(p page) bool { return p.field == form.GetFocusedField() })
	for i, p := range pages {
		f.passed[p.field.GetKey()] = i < current
	}
	switch {
	case err != nil && !errors.Is(err, tea.ErrInterrupted):
		return fmt.Errorf("show the questions: %w", err)
	case form.State == huh.StateCompleted:
		return nil
	case form.State == huh.StateNormal && ctx.Err() != nil:
		return ctx.Err()
	}
	return ErrInterrupted
}

// formModel runs a form in a program of our own, so that the form can be closed from outside and erased.
type formModel struct {
	owner *Form
	form  *huh.Form
	frame string // what is on the screen
}

func (m *formModel) Init() tea.Cmd { return m.form.Init() }

func (m *formModel) Update(message tea.Msg) (tea.Model, tea.Cmd) {
	switch message := message.(type) {
	case tea.WindowSizeMsg:
		message.Height-- // the form draws one row more than it is given
		_, command := m.form.Update(message)
		return m, command
	case tea.KeyPressMsg:
		m.owner.goingBack = message.String() == "shift+tab"
	}
	_, command := m.form.Update(message)
	return m, command
}

// View never returns fewer rows than before, because the renderer would leave the old ones on the screen.
func (m *formModel) View() tea.View {
	if view := m.form.View(); view != "" {
		m.frame = lipgloss.PlaceVertical(lipgloss.Height(m.frame), lipgloss.Top, view)
	}
	return tea.NewView(m.frame)
}

// erase removes the last frame. The program leaves the cursor on its last row.
func (m *formModel) erase(screen Screen) {
	if rows := strings.Count(m.frame, "\n"); rows > 0 {
		_, _ = fmt.Fprint(screen, "\r"+ansi.CursorUp(rows)+ansi.EraseScreenBelow)
	}
}
