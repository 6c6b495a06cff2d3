package web

import (
	"encoding/json"
	"html/template"
	"maps"
	"net/url"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/web/picture"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/graph"
	"github.com/ponder/ponder/projections/text"
)

// newest stands for whichever thought is the last, in the place of an id.
const newest = "newest"

// draw shows the latest thoughts, or those from a number on, or those around the selected one.
func (p *sessionPage) draw(state *projections.Session, query url.Values) {
	g := &state.Graph
	selected := g.Node(query.Get("thought"))
	first := firstDrawn(len(g.Nodes), query.Get("from"), selected)
	follows := query.Get("thought") == newest && len(g.Nodes) > 0
	if follows {
		selected = g.Nodes[len(g.Nodes)-1]
		first = max(0, len(g.Nodes)-maxThoughts)
	}
	// link returns this page's address with a first thought, counted from 1, and a selected one. Either may be zero.
	link := func(from int, thought string) string {
		changed := maps.Clone(query)
		changed.Del("from")
		changed.Del("thought")
		if from > 0 && len(g.Nodes) > maxThoughts {
			changed.Set("from", strconv.Itoa(from))
		}
		if thought != "" {
			changed.Set("thought", thought)
		}
		return "?" + changed.Encode()
	}
	var selectedID string
	if selected != nil {
		selectedID = selected.ID
		p.Thought = viewThought(state, selected, p.Voice)
	}
	p.From = first + 1
	p.To = min(first+maxThoughts, len(g.Nodes))
	p.Thoughts = len(g.Nodes)
	p.Close = link(p.From, "")
	if first > 0 {
		p.Earlier = link(max(1, p.From-maxThoughts), "")
	}
	if p.To < p.Thoughts {
		p.Later = link(p.To+1, "")
	}
	if p.Thoughts > 0 {
		p.Newest = link(0, newest)
	}
	if follows {
		p.Pinned = link(p.From, selectedID)
	}
	p.Picture = template.HTML(picture.SVG(g, picture.Options{ // SVG escapes all text, so this is safe as HTML
		Part:     g.Nodes[first:p.To],
		Selected: selectedID,
		Link:     func(id string) string { return link(p.From, id) },
		Voice:    p.Voice,
	}))
}

// firstDrawn returns the index of the first thought to draw. A selected thought is always among those drawn, and
// stays among the same ones while more are added.
func firstDrawn(total int, from string, selected *graph.Node) int {
	lastStart := max(0, total-maxThoughts)
	first := lastStart
	if number, err := strconv.Atoi(from); err == nil {
		first = min(max(number, 1)-1, lastStart)
	} else if selected != nil {
		first = 0
	}
	if selected != nil {
		if i := events.ThoughtNumber(selected.ID) - 1; i < first || i >= first+maxThoughts {
			first = min(max(0, i-maxThoughts/2), lastStart)
		}
	}
	return first
}

type thoughtView struct {
	graph.View
	Kind, Whose          string
	Why                  template.HTML
	Model, Prompt, Reply string
}

func viewThought(state *projections.Session, n *graph.Node, v text.Voice) *thoughtView {
	grounds := state.Graph.Why(n)
	view := &thoughtView{View: grounds.Thought, Whose: grounds.Thought.Whose(v), Why: markdown(grounds.Sections(v))}
	view.Kind = picture.Kind(&state.Graph, n, v)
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
