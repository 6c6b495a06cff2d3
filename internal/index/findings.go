package index

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/graph"
	"github.com/ponder/ponder/projections/run"
	"github.com/ponder/ponder/projections/text"
	"github.com/ponder/ponder/projections/think"
	"github.com/ponder/ponder/projections/unstuck"
)

// The kinds of [Finding].
const (
	Decision   = "decision" // a clause of a contract that the user chose
	Conclusion = "conclusion"
)

// A Finding is something that was decided or concluded in a session. One that only a record has is in no session.
type Finding struct {
	Session string `json:"session"`
	Run     int    `json:"run"` // 0 for a thought that was added outside any run
	Kind    string `json:"kind"`
	Clause  string `json:"clause,omitempty"`
	Thought string `json:"thought"`
	Text    string `json:"text"`
	Date    string `json:"date"` // RFC 3339, in UTC
	// Question, Chosen and Alternatives are set if the user made a choice.
	Question     string          `json:"question,omitempty"`
	Chosen       *events.Choice  `json:"chosen,omitempty"`
	Alternatives []events.Choice `json:"alternatives"`
	// By is "user", or the role of the model. Relayed says that an agent may have answered for the user.
	By      string `json:"by"`
	Relayed bool   `json:"relayed,omitempty"`
	Request string `json:"request,omitempty"`
	// Unfinished is the status of the run, unless it completed.
	Unfinished run.Status `json:"unfinished,omitempty"`
	Repository string     `json:"repository,omitempty"` // its remote, or else its root
	Here       bool       `json:"this_repository,omitempty"`

	// Record is the file that has the clause now. Edit is set if the clause in force is no longer the one that was
	// agreed, and Withdrawn says why none of its contract is in force. The index knows none of these.
	Record    string              `json:"record,omitempty"`
	Ref       string              `json:"ref,omitempty"`
	Earlier   []events.Superseded `json:"earlier,omitempty"`
	Edit      *events.ClauseEdit  `json:"edit,omitempty"`
	Withdrawn string              `json:"withdrawn,omitempty"`

	sequence int // of the event that settled it
	place    events.Repository
}

// maxRequest is how many characters of a request are kept with each of its findings.
const maxRequest = 400

// Findings returns what a session decided and concluded, the oldest first. That includes what a fork inherited.
func Findings(s *projections.Session) []Finding {
	var all []Finding
	for _, r := range s.Runs {
		all = append(all, answers(s, r)...)
		switch state := r.Protocol.(type) {
		case *think.State:
			all = append(all, contract(s, r, state)...)
		case *unstuck.State:
			all = append(all, chosenMove(s, r, state)...)
		}
	}
	all = append(all, concludingThoughts(s)...)
	slices.SortStableFunc(all, func(a, b Finding) int { return cmp.Compare(a.sequence, b.sequence) })
	return all
}

// newFinding returns a conclusion that an event settled, with no text yet. r is nil outside a run.
func newFinding(s *projections.Session, r *projections.Run, sequence int) Finding {
	e := s.Event(sequence)
	f := Finding{
		Session:      e.Session,
		Kind:         Conclusion,
		Date:         e.Time.UTC().Format(time.RFC3339),
		Alternatives: []events.Choice{},
		By:           string(e.Source),
		Request:      text.Clip(s.Graph.Problem, maxRequest),
		sequence:     sequence,
	}
	nodes := s.Graph.Nodes
	if later := sort.Search(len(nodes), func(i int) bool { return nodes[i].Event > sequence }); later > 0 {
		f.Thought = nodes[later-1].ID
	}
	if r != nil {
		f.Run = r.Started.Run
		f.Request = text.Clip(r.Started.Input, maxRequest)
		if r.Status() != run.Completed {
			f.Unfinished = r.Status()
		}
	}
	if nearest := cmp.Or(r, s.RunAt(sequence), s.Last()); nearest != nil {
		// An older run recorded no repository, but it may have had a workspace.
		f.place = *cmp.Or(nearest.Started.Repository, &events.Repository{Root: nearest.Started.Workspace})
		f.Repository = cmp.Or(f.place.Remote, f.place.Root)
	}
	return f
}

// choose makes a finding the user's choice.
func (f *Finding) choose(question string, chosen events.Choice, channel events.Channel) {
	f.Text = question + " → " + chosen.Label
	f.Question = question
	f.Chosen = &chosen
	f.By = events.ByUser
	f.Relayed = !channel.Direct()
}

// contract returns the clauses of a think run.
func contract(s *projections.Session, r *projections.Run, state *think.State) (all []Finding) {
	questions := r.Questions
	for _, clause := range state.Clauses() {
		if clause.Chosen == nil {
			for _, e := range s.Events[r.StartedAt:] {
				if _, ok := e.Data.(*events.RequestConcluded); ok {
					f := newFinding(s, r, e.Sequence)
					f.Clause = clause.ID
					f.Text = clause.Text
					all = append(all, f)
					break
				}
			}
			continue
		}
		// Decisions come in the order of their questions.
		i := slices.IndexFunc(questions, func(q *run.Question) bool {
			return q.Answer != nil && q.Text == clause.Question && q.Said() == clause.Chosen.Label
		})
		if i < 0 {
			continue
		}
		f := newFinding(s, r, questions[i].AnsweredAt)
		questions = questions[i+1:]
		f.choose(clause.Question, *clause.Chosen, clause.Channel)
		f.Kind = Decision
		f.Clause = clause.ID
		f.Alternatives = append(f.Alternatives, clause.TurnedDown...)
		all = append(all, f)
	}
	return all
}

// answers returns the approvals and refusals of Gates, and the move that was chosen for a stalled loop.
func answers(s *projections.Session, r *projections.Run) (all []Finding) {
	if r.Started.Amend != nil || r.Started.Adopt != nil { // What these have settled is shown with the clauses.
		return nil
	}
	for _, q := range r.Questions {
		if q.Answer == nil || q.Kind == events.AskSignal {
			continue
		}
		f := newFinding(s, r, q.AnsweredAt)
		chosen := events.Choice{Label: q.Said(), Consequence: q.Option(q.Answer.Option).Consequence}
		f.choose(q.Text, chosen, q.Answer.Channel)
		for _, option := range q.Options {
			if option.ID != q.Answer.Option {
				turnedDown := events.Choice{Label: option.Label, Consequence: option.Consequence}
				f.Alternatives = append(f.Alternatives, turnedDown)
			}
		}
		all = append(all, f)
	}
	return all
}

// chosenMove returns the user's latest choice in an unstuck run, if there is one.
func chosenMove(s *projections.Session, r *projections.Run, state *unstuck.State) []Finding {
	for _, e := range slices.Backward(s.Events) {
		chosen, ok := e.Data.(*events.MoveChosen)
		if !ok || chosen.Run != r.Started.Run {
			continue
		}
		f := newFinding(s, r, e.Sequence)
		for _, move := range state.Debate.Moves() {
			choice := events.Choice{Label: string(move.Persona) + ": " + move.NextMove}
			if move.Persona == chosen.Persona {
				f.choose(f.Request, choice, chosen.Channel)
			} else {
				f.Alternatives = append(f.Alternatives, choice)
			}
		}
		return []Finding{f}
	}
	return nil
}

// concludingThoughts returns the conclusions of models that still stand: what a think run concluded,
// a Socratic run's answer, and an agent's own conclusions and syntheses.
func concludingThoughts(s *projections.Session) (all []Finding) {
	for _, n := range s.Graph.Nodes {
		byAgent := n.Author == events.Agent
		concludes := n.Type == events.ConclusionThought || (byAgent && n.Type == events.SynthesisThought)
		if !concludes || !n.Active() || n.By != graph.ByModel {
			continue
		}
		var r *projections.Run
		if !byAgent {
			r = s.RunAt(n.Event)
		}
		sequence := n.Event
		if r != nil && r.Result != nil && r.Result.Socratic != nil {
			sequence = r.CompletedAt // Only then did this answer become the final one.
		}
		f := newFinding(s, r, sequence)
		f.Thought = n.ID
		f.Text = n.Content
		f.By = string(n.Author)
		all = append(all, f)
	}
	return all
}
