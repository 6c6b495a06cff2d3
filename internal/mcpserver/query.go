package mcpserver

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/ponder/ponder/actors"
	graphrules "github.com/ponder/ponder/actors/graph"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/graph"
	"github.com/ponder/ponder/projections/text"
)

// readSession returns what reply builds from a session's current state. It changes nothing.
func readSession(
	ctx context.Context,
	c call,
	named string,
	reply func(*projections.Session) (any, error),
) (any, error) {
	session, err := c.session(ctx, named, false)
	if err != nil {
		return nil, err
	}
	var built any
	var replyErr error
	err = c.service.View(ctx, session, func(state *projections.Session) {
		built, replyErr = reply(state)
	})
	return built, cmp.Or(err, replyErr)
}

// pageSize keeps a reply to a size that a model can read.
const pageSize = 100

// paged holds the arguments of a tool whose reply may have a long list.
type paged struct {
	Offset int `json:"offset,omitempty" jsonschema:"minimum=0"`
	inSession
}

// pageNote is the part of a reply that says how to get the rest of a long list.
type pageNote struct {
	More string `json:"more,omitempty"`
}

// page returns up to pageSize items, starting at offset. If more follow, it writes into note how to get them.
func page[T any](items []T, offset int, note *pageNote) []T {
	items = items[min(offset, len(items)):]
	if len(items) > pageSize {
		note.More = fmt.Sprintf("%d more; call again with offset %d.", len(items)-pageSize, offset+pageSize)
	}
	return items[:min(len(items), pageSize)]
}

// A thoughtSummary is the short form of a thought, for lists.
type thoughtSummary struct {
	ID         string             `json:"id"`
	Type       events.ThoughtType `json:"type"`
	Content    string             `json:"content"`
	Parent     string             `json:"parent,omitempty"`
	Confidence events.Score       `json:"confidence"`
	Score      events.Score       `json:"score"`
}

func summarise(s graph.Scores, nodes []*graph.Node) []thoughtSummary {
	all := make([]thoughtSummary, len(nodes))
	for i, n := range nodes {
		all[i] = thoughtSummary{
			ID:         n.ID,
			Type:       n.Type,
			Content:    text.Clip(n.Content, 80),
			Parent:     n.Parent,
			Confidence: n.Confidence,
			Score:      s.Of(n).Score,
		}
	}
	return all
}

// detail returns a thought with the factors of its score. Very long texts are shortened.
func detail(g *graph.Graph, n *graph.Node) *graph.View {
	const maxLength = 8000
	view := g.ScoreFrom(n).View(n)
	if len(view.Content) > 3*maxLength {
		view.Content = text.Clip(view.Content, maxLength) +
			" (cut; the resource ponder://sessions/{session}/graph has it all)"
	}
	view.Topic = text.Clip(view.Topic, maxLength/4)
	view.PrunedFor = text.Clip(view.PrunedFor, maxLength/4)
	view.Knowledge = slices.Clone(view.Knowledge) // the loop below must not change the graph's own slice
	for i := range view.Knowledge {
		view.Knowledge[i].Content = text.Clip(view.Knowledge[i].Content, maxLength/4)
	}
	return &view
}

type evaluateArguments struct {
	NodeID            string `json:"nodeId,omitempty" jsonschema_description:"Default: the whole graph."`
	Critique          *bool  `json:"critique,omitempty" jsonschema_description:"Default true."`
	FindGaps          bool   `json:"findGaps,omitempty"`
	ValidateKnowledge bool   `json:"validateKnowledge,omitempty"`
	paged
}

type evaluateReply struct {
	inSession
	*graph.View
	Stats     *graph.Stats     `json:"graph,omitempty"`
	Critiques []graph.Critique `json:"critiques,omitzero"`
	Gaps      []thoughtSummary `json:"knowledge_gaps,omitzero"`
	Conflicts []graph.Conflict `json:"knowledge_conflicts,omitzero"`
	pageNote
}

// evaluate scores and critiques one thought, or the whole graph.
func evaluate(ctx context.Context, c call, a evaluateArguments) (any, error) {
	return readSession(ctx, c, a.Session, func(state *projections.Session) (any, error) {
		g := &state.Graph
		r := evaluateReply{inSession: inSession{state.ID}}
		nodes := g.Nodes
		if a.NodeID == "" {
			r.Stats = new(g.Stats())
		} else {
			n, err := graphrules.Find(g, a.NodeID)
			if err != nil {
				return nil, err
			}
			nodes = []*graph.Node{n}
			r.View = detail(g, n)
		}
		if a.Critique == nil || *a.Critique {
			r.Critiques = page(graph.Critiques(nodes), a.Offset, &r.pageNote)
		}
		if a.FindGaps {
			r.Gaps = summarise(g.Score(), page(graph.Gaps(nodes), a.Offset, &r.pageNote))
		}
		if a.ValidateKnowledge {
			// For one thought, keep only the conflicts that involve it.
			conflicts := slices.DeleteFunc(g.Conflicts(), func(conflict graph.Conflict) bool {
				return r.View != nil && !slices.Contains(conflict.Thoughts[:], r.ID)
			})
			r.Conflicts = page(conflicts, a.Offset, &r.pageNote)
		}
		return r, nil
	})
}

type queryArguments struct {
	Action   string `json:"action" jsonschema:"enum=visualize,enum=stats,enum=path,enum=node,enum=branches,enum=best_path,enum=leaves"`
	NodeID   string `json:"nodeId,omitempty"`
	TargetID string `json:"targetId,omitempty"`
	paged
}

type queryReply struct {
	inSession
	Problem  string           `json:"problem,omitempty"`
	Tree     []string         `json:"tree,omitzero"`
	Stats    *graph.Stats     `json:"stats,omitempty"`
	Node     *graph.View      `json:"node,omitempty"`
	Edges    []graph.EdgeView `json:"edges,omitzero"`
	Branches []graph.Branch   `json:"branches,omitzero"`
	Path     []thoughtSummary `json:"path,omitzero"`
	Leaves   []thoughtSummary `json:"leaves,omitzero"`
	pageNote
}

// query handles the tool named graph.
func query(ctx context.Context, c call, a queryArguments) (any, error) {
	return readSession(ctx, c, a.Session, func(state *projections.Session) (any, error) {
		g := &state.Graph
		r := &queryReply{inSession: inSession{state.ID}, Problem: text.Clip(g.Problem, 300)}
		switch a.Action {
		case "visualize":
			r.Tree = page(g.Tree(), a.Offset, &r.pageNote)
		case "stats":
			r.Stats = new(g.Stats())
		case "branches":
			r.Branches = page(g.Branches(), a.Offset, &r.pageNote)
		case "leaves":
			r.Leaves = summarise(g.Score(), page(g.Where((*graph.Node).Leaf), a.Offset, &r.pageNote))
		case "best_path":
			scores := g.Score()
			r.Path = summarise(scores, page(scores.BestPath(), a.Offset, &r.pageNote))
		default:
			return r, r.aboutNode(g, a)
		}
		return r, nil
	})
}

// aboutNode fills in the reply for the actions "node" and "path".
func (r *queryReply) aboutNode(g *graph.Graph, a queryArguments) error {
	if a.NodeID == "" {
		return actors.Refuse(actors.ErrInvalid, "%s needs nodeId", a.Action)
	}
	n, err := graphrules.Find(g, a.NodeID)
	if err != nil {
		return err
	}
	if a.Action == "node" {
		edges := []graph.EdgeView{}
		for _, edge := range n.Edges {
			edges = append(edges, graph.EdgeView{From: n.ID, Edge: edge})
		}
		for _, from := range n.In {
			edges = append(edges, graph.EdgeView{From: from.ID, Edge: events.Edge{To: n.ID, Type: from.Via}})
		}
		r.Node = detail(g, n)
		r.Edges = page(edges, a.Offset, &r.pageNote)
		return nil
	}
	path := n.Lineage()
	if a.TargetID != "" {
		target, err := graphrules.Find(g, a.TargetID)
		if err != nil {
			return err
		}
		path = graph.Path(n, target)
	}
	r.Path = summarise(g.Score(), page(path, a.Offset, &r.pageNote))
	return nil
}
