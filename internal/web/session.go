package web

import (
	"cmp"
	"encoding/json"
	"html/template"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/diff"
	"github.com/ponder/ponder/internal/picture"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/graph"
	"github.com/ponder/ponder/projections/sessions"
	"github.com/ponder/ponder/projections/text"
)

// The most that one page shows of a long session.
const (
	maxThoughts  = 250
	maxNarration = 200
	maxRuns      = 20
)

type sessionPage struct {
	frame
	service.Status
	State    string // the one word for where the session stands
	Contract *contractView
	// Fork, if the session is one, says where it left its parent, and Differences how the two compare now.
	Fork        *events.SessionForked
	Differences []diff.Difference
	// Marks are the events at which a question was asked.
	Marks []int
	// Since is when the last event was stored, in RFC 3339.
	Since     string
	Limits    events.Assignment
	Last      int    // the session's last event; Sequence is the one shown
	EventName string // of the one shown
	Picture   template.HTML
	// From and To number the thoughts that are drawn, of Thoughts. Earlier and Later link to the rest.
	From, To, Thoughts int
	Earlier, Later     string
	Thought            *thoughtView
	Runs               []runView
}

// Past reports whether the slider is before the last event.
func (p sessionPage) Past() bool { return p.Sequence < p.Last }

// Resumable reports whether the server's own model could go on with the run.
func (p sessionPage) Resumable() bool {
	return p.State == "interrupted" || p.State == "failed" || len(p.Steps) > 0
}

// FormID is the id of the open questions' form. A form for other questions is another element, and gets no stray tap.
func (p sessionPage) FormID() string { return "form-" + p.Questions[len(p.Questions)-1].ID }

// Acts reports whether to offer the forms that move the run on.
func (p sessionPage) Acts() bool { return p.MayWrite && !p.Past() }

func (s Site) session(w http.ResponseWriter, r *http.Request) error {
	now, err := s.Service.Status(r.Context(), r.PathValue("id"))
	if err != nil {
		return err
	}
	at, _ := strconv.Atoi(r.FormValue("at")) // 0 means the latest event
	state, err := s.Service.At(r.Context(), now.Session, min(cmp.Or(max(at, 0), now.Sequence), now.Sequence))
	if err != nil {
		return err
	}
	entry := sessions.Of(state)
	page := sessionPage{
		frame:  s.frame(r, cmp.Or(entry.Title, state.ID)),
		Status: service.Whole(state, ""),
		Fork:   state.Fork,
		State:  cmp.Or(entry.Outcome, string(entry.Status)),
		Since:  state.Event(len(state.Events)).Time.Format(time.RFC3339),
		Last:   now.Sequence,
	}
	page.Interrupted = now.Interrupted && !page.Past()
	if page.Interrupted {
		page.State = "interrupted"
	}
	page.Contract = viewContract(state, page.Voice)
	// A failure's advice names the command line's flags. The page has fields for the same limits.
	inWords := strings.NewReplacer("--max-tokens", "token budget", "--step-timeout", "the time limit")
	page.Error = inWords.Replace(page.Error)
	if page.Fork != nil {
		if parent, err := s.Service.At(r.Context(), page.Fork.Parent, 0); err == nil {
			page.Differences = diff.Of(parent, state).Differences
		}
	}
	page.EventName = events.ShortName(state.Event(page.Sequence).Data.EventType())
	page.Narration = page.Narration[max(0, len(page.Narration)-maxNarration):]
	page.draw(state, r.URL.Query())
	for _, run := range state.Runs[max(0, len(state.Runs)-maxRuns):] {
		page.Runs = append(page.Runs, viewRun(run, page.Voice))
		page.Limits = run.Assignment
		for _, q := range run.Questions {
			page.Marks = append(page.Marks, q.AskedAt)
		}
	}
	if len(state.Runs) == 0 {
		page.Runs = []runView{{Lead: markdown(page.Report)}}
	}
	return render(w, http.StatusOK, "session.html", page)
}

// draw shows the latest thoughts, or those from a number on, or those around the selected one.
func (p *sessionPage) draw(state *projections.Session, query url.Values) {
	g := &state.Graph
	link := func(name, value string) string {
		changed := maps.Clone(query)
		changed.Set(name, value)
		if name == "from" {
			changed.Del("thought")
		}
		return "?" + changed.Encode()
	}
	selected := g.Node(query.Get("thought"))
	lastStart := max(0, len(g.Nodes)-maxThoughts)
	first := lastStart
	if from, err := strconv.Atoi(query.Get("from")); err == nil {
		first = min(max(from, 1)-1, lastStart)
	}
	if selected != nil {
		p.Thought = viewThought(state, selected, p.Voice)
		if n := events.ThoughtNumber(selected.ID) - 1; n < first || n >= first+maxThoughts {
			first = min(max(0, n-maxThoughts/2), lastStart)
		}
	}
	p.From = first + 1
	p.To = min(first+maxThoughts, len(g.Nodes))
	p.Thoughts = len(g.Nodes)
	if first > 0 {
		p.Earlier = link("from", strconv.Itoa(max(1, p.From-maxThoughts)))
	}
	if p.To < p.Thoughts {
		p.Later = link("from", strconv.Itoa(p.To+1))
	}
	p.Picture = template.HTML(picture.SVG(g, picture.Options{ // SVG escapes all text, so this is safe as HTML
		Part:     g.Nodes[first:p.To],
		Selected: query.Get("thought"),
		Link:     func(id string) string { return link("thought", id) },
	}))
}

type thoughtView struct {
	graph.View
	Whose                string
	Why                  template.HTML
	Model, Prompt, Reply string
}

func viewThought(state *projections.Session, n *graph.Node, v text.Voice) *thoughtView {
	grounds := state.Graph.Why(n)
	view := &thoughtView{View: grounds.Thought, Whose: grounds.Thought.Whose(v), Why: markdown(grounds.Sections(v))}
	if reply, ok := state.Event(n.Event).Data.(events.Reply); ok {
		if step := state.RunAt(n.Event).Step(reply.Closes().Step); step != nil {
			encoded, _ := json.Marshal(reply) // A payload always encodes.
			view.Model = reply.Closes().Model
			view.Prompt = rules.Offer(state, step).Prompt
			view.Reply = readable(gjson.ParseBytes(encoded), "")
		}
	}
	return view
}

// readable writes a reply as indented lines of names and values, without JSON's punctuation and escapes.
func readable(value gjson.Result, indent string) string {
	var lines strings.Builder
	for name, field := range value.ForEach {
		label := strings.ReplaceAll(name.Str, "_", " ") + ":"
		if value.IsArray() {
			label = "-"
		}
		if field.Type == gjson.JSON {
			lines.WriteString(indent + label + "\n" + readable(field, indent+"  "))
		} else {
			lines.WriteString(indent + label + " " + field.String() + "\n")
		}
	}
	return lines.String()
}
