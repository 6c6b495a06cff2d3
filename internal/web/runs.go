package web

import (
	"bytes"
	"cmp"
	"fmt"
	"html/template"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/util"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/run"
	"github.com/ponder/ponder/projections/sessions"
	"github.com/ponder/ponder/projections/socratic"
	"github.com/ponder/ponder/projections/text"
	"github.com/ponder/ponder/projections/unstuck"
)

// markdown renders a report. Reports escape what users and models wrote; as a
// second guard, this parser has no notion of a link, an image or raw HTML.
func markdown(source string) template.HTML {
	restricted := parser.NewParser(
		parser.WithBlockParsers(
			util.Prioritized(parser.NewThematicBreakParser(), 200),
			util.Prioritized(parser.NewListParser(), 300),
			util.Prioritized(parser.NewListItemParser(), 400),
			util.Prioritized(parser.NewATXHeadingParser(), 600),
			util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
			util.Prioritized(parser.NewBlockquoteParser(), 800),
			util.Prioritized(parser.NewParagraphParser(), 1000),
		),
		parser.WithInlineParsers(
			util.Prioritized(parser.NewCodeSpanParser(), 100),
			util.Prioritized(parser.NewEmphasisParser(), 500),
		),
	)
	extensions := goldmark.WithExtensions(extension.Table, extension.TaskList)
	converter := goldmark.New(goldmark.WithParser(restricted), extensions)
	var html bytes.Buffer
	_ = converter.Convert([]byte(source), &html) // writing to a buffer cannot fail
	return template.HTML(html.String())
}

type runView struct {
	Number   int
	Protocol events.Protocol
	Language events.Language
	Request  string
	State    string
	// Verdict is set on a completed verification. The page shows it in place of the request and the report.
	Verdict *verdictView
	// MayExpire says that the run gave an approval which is still good.
	MayExpire bool
	Root      string // the id of the run's first thought
	// Summary is the report's result, and Details the rest.
	Summary, Details template.HTML
	Answered         []*run.Question
	Chart            *chart
	Personas         []personaView
	Choosable        bool
}

func viewRun(r *projections.Run, v text.Voice) runView {
	_, report, _ := strings.Cut(r.Report(""), "\n") // The page gives the run a heading of its own.
	lead, details, _ := strings.Cut(report, "\n---\n")
	if r.Status() == run.Failed {
		lead = inWords(lead, text.Voice(r.Started.Language))
	}
	view := runView{
		Number:   r.Started.Run,
		Protocol: r.Started.Protocol,
		Language: r.Started.Language,
		Request:  r.Started.Input,
		Root:     strings.Join(r.Started.Thoughts, ""),
		State:    cmp.Or(sessions.Outcome(r), string(r.Status())),
		Summary:  markdown(lead),
		Details:  markdown(details),
	}
	for _, q := range r.Questions {
		if q.Answer != nil && r.Started.Guard == nil {
			view.Answered = append(view.Answered, q)
		}
	}
	switch state := r.Protocol.(type) {
	case *socratic.State:
		view.Chart = chartOf(state, v)
		view.Personas = viewDebate(state.Debate, "")
	case *projections.GuardState:
		view.MayExpire = state.HasUnusedApproval() && !state.Expired
		if state.Expired {
			view.State = "expired"
		}
	case *unstuck.State:
		view.Personas = viewDebate(state.Debate, state.Chosen)
		view.Choosable = r.Result != nil
	}
	return view
}

type personaView struct {
	events.Move
	Dropped             string
	Recommended, Chosen bool
}

func viewDebate(d *unstuck.Debate, chosen events.Persona) []personaView {
	var views []personaView
	for _, step := range d.Run.StepsOf(events.TaskReframe) {
		persona := events.Persona(step.Role)
		view := personaView{Move: events.Move{Persona: persona}, Chosen: persona == chosen}
		if i := slices.IndexFunc(d.Moves(), func(m events.Move) bool { return m.Persona == persona }); i >= 0 {
			view.Move = d.Moves()[i]
		}
		if step.Failure != nil {
			view.Dropped = step.Failure.Reason
		}
		view.Recommended = d.Synthesis != nil &&
			slices.ContainsFunc(d.Synthesis.Recommended, func(p events.Pick) bool { return p.Persona == persona })
		views = append(views, view)
	}
	return views
}

// A chart is the Socratic scores by round, in the coordinates of its template.
type chart struct {
	Rounds    []point // where each round is, on the axis
	Lines     []line  // the five dimensions, and then their mean
	Threshold point
}

type point struct {
	X, Y  float64
	Score events.Score
}

type line struct {
	Name   string
	Points []point
}

// Path returns the points in the format of an SVG polyline.
func (l line) Path() string {
	var b strings.Builder
	for _, p := range l.Points {
		fmt.Fprintf(&b, "%.0f,%.0f ", p.X, p.Y)
	}
	return b.String()
}

func chartOf(s *socratic.State, v text.Voice) *chart {
	scores := s.Scores()
	if len(scores) == 0 {
		return nil
	}
	at := func(round int, score events.Score) point {
		return point{60 + 440*float64(round)/float64(max(1, len(scores)-1)), 220 - 200*score.Float(), score}
	}
	c := &chart{Threshold: at(0, s.Settings.Threshold), Lines: make([]line, 6)}
	for round, score := range scores {
		c.Rounds = append(c.Rounds, at(round, 0))
		dimensions := socratic.Dimensions(s.Rounds[round].Scored.Assessment, v)
		mean := socratic.Dimension{Name: v.Say("score", "평균"), Score: score}
		for i, d := range append(dimensions, mean) {
			c.Lines[i] = line{d.Name, append(c.Lines[i].Points, at(round, d.Score))}
		}
	}
	return c
}
