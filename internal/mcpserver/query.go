package mcpserver

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/ponder/ponder/actors"
	graphrules "github.com/ponder/ponder/actors/orchestrator/graph"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/graph"
	"github.com/ponder/ponder/projections/text"
)

// look makes a reply from a session, and changes nothing.
func look(ctx context.Context, c call, named string, reply func(*projections.Session) (any, error)) (made any, err error) {
	session, err := c.session(ctx, named, false)
	if err != nil {
		return nil, err
	}
	var refusal error
	err = c.service.Look(ctx, session, func(state *projections.Session) { made, refusal = reply(state) })
	return made, cmp.Or(err, refusal)
}

// pageSize keeps a reply to a size that a model can read.
const pageSize = 100

type paged struct {
	Offset int `json:"offset,omitempty" jsonschema:"minimum=0"`
	inSession
}

type more struct {
	More string `json:"more,omitempty"`
}

// page cuts a list, and says in note how to see the rest.
func page[T any](items []T, offset int, note *more) []T {
	items = items[min(offset, len(items)):]
	if len(items) > pageSize {
		note.More = fmt.Sprintf("%d more; call again with offset %d.", len(items)-pageSize, offset+pageSize)
	}
	return items[:min(len(items), pageSize)]
}

// A brief is a thought in a list.
type brief struct {
	ID         string             `json:"id"`
	Type       events.ThoughtType `json:"type"`
	Content    string             `json:"content"`
	Parent     string             `json:"parent,omitempty"`
	Confidence events.Score       `json:"confidence"`
	Score      events.Score       `json:"score"`
}

func briefs(s graph.Scores, nodes []*graph.Node) []brief {
	all := make([]brief, len(nodes))
	for i, n := range nodes {
		all[i] = brief{n.ID, n.Type, text.Clip(n.Content, 80), n.Parent, n.Confidence, s.Of(n).Score}
	}
	return all
}

// detail is a thought with its factors. Only one of great length is cut.
func detail(g *graph.Graph, n *graph.Node) *graph.View {
	const most = 8000
	view := g.ScoreFrom(n).View(n)
	if len(view.Content) > 3*most {
		view.Content = text.Clip(view.Content, most) + " (cut; the resource ponder://sessions/{session}/graph has it all)"
	}
	view.Topic, view.PrunedFor, view.Knowledge = text.Clip(view.Topic, most/4), text.Clip(view.PrunedFor, most/4), slices.Clone(view.Knowledge)
	for i := range view.Knowledge {
		view.Knowledge[i].Content = text.Clip(view.Knowledge[i].Content, most/4)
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
	Gaps      []brief          `json:"knowledge_gaps,omitzero"`
	Conflicts []graph.Conflict `json:"knowledge_conflicts,omitzero"`
	more
}

func evaluate(ctx context.Context, c call, a evaluateArguments) (any, error) {
	return look(ctx, c, a.Session, func(state *projections.Session) (any, error) {
		g, r := &state.Graph, evaluateReply{inSession: inSession{state.ID}}
		nodes := g.Nodes
		if a.NodeID == "" {
			r.Stats = new(g.Stats())
		} else {
			n, err := graphrules.Find(g, a.NodeID)
			if err != nil {
				return nil, err
			}
			nodes, r.View = []*graph.Node{n}, detail(g, n)
		}
		if a.Critique == nil || *a.Critique {
			r.Critiques = page(graph.Critiques(nodes), a.Offset, &r.more)
		}
		if a.FindGaps {
			r.Gaps = briefs(g.Score(), page(graph.Gaps(nodes), a.Offset, &r.more))
		}
		if a.ValidateKnowledge {
			r.Conflicts = page(slices.DeleteFunc(g.Conflicts(), func(c graph.Conflict) bool {
				return r.View != nil && !slices.Contains(c.Thoughts[:], r.ID)
			}), a.Offset, &r.more)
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
	Path     []brief          `json:"path,omitzero"`
	Leaves   []brief          `json:"leaves,omitzero"`
	more
}

func query(ctx context.Context, c call, a queryArguments) (any, error) {
	return look(ctx, c, a.Session, func(state *projections.Session) (any, error) {
		g, r := &state.Graph, &queryReply{inSession: inSession{state.ID}, Problem: text.Clip(state.Graph.Problem, 300)}
		switch a.Action {
		case "visualize":
			r.Tree = page(g.Tree(), a.Offset, &r.more)
		case "stats":
			r.Stats = new(g.Stats())
		case "branches":
			r.Branches = page(g.Branches(), a.Offset, &r.more)
		case "leaves":
			r.Leaves = briefs(g.Score(), page(g.Where((*graph.Node).Leaf), a.Offset, &r.more))
		case "best_path":
			scores := g.Score()
			r.Path = briefs(scores, page(scores.BestPath(), a.Offset, &r.more))
		default:
			return r, r.aboutNode(g, a)
		}
		return r, nil
	})
}

// aboutNode answers the actions node and path.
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
		r.Node, r.Edges = detail(g, n), page(edges, a.Offset, &r.more)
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
	r.Path = briefs(g.Score(), page(path, a.Offset, &r.more))
	return nil
}
