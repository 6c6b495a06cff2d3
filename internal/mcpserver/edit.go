package mcpserver

import (
	"context"

	"github.com/ponder/ponder/actors"
	graphrules "github.com/ponder/ponder/actors/orchestrator/graph"
	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/graph"
)

func (s *server) addGraphTools() {
	addTool(s, "think", appends, "Record a thought in the graph: content, or one strategy's payload (dialectic, parallel, analogical, abductive). "+
		"It calls no model. To vet a request, use start.", think)
	addTool(s, "evaluate", reads, "Score one thought, with every factor, or the whole graph; critique it and find gaps in its sources.", evaluate)
	addTool(s, "metacog", appendsOnce, "See whether the reasoning has stalled and what to do (report, auto_update), or change strategy (switch; auto_update with apply).", metacog)
	addTool(s, "graph", reads, "Query the thought graph. node takes nodeId; path takes nodeId, and targetId or else goes from the root.", query)
	addTool(s, "prune", appends, "Mark dead ends, near-duplicates and weak branches as pruned; analyze only lists them. Nothing is deleted.", prune)
	addTool(s, "reset", appends, "Start a new session with an empty graph. The old one stays in the log.", reset)
}

// edit carries out a command on a session's graph, and makes a reply from what it led to.
func edit[R any](ctx context.Context, c call, named string, command rules.Command, reply func(*projections.Session, events.Payload) R) (any, error) {
	_, adds := command.(rules.Think)
	session, err := c.session(ctx, named, adds)
	if err != nil {
		return nil, err
	}
	var made R
	err = c.service.Edit(ctx, session, command, func(state *projections.Session, led events.Payload) { made = reply(state, led) })
	return made, err
}

type thinkArguments struct {
	graphrules.Think
	inSession
}

type thinkReply struct {
	inSession
	Strategy events.Strategy `json:"strategy"`
	Added    []brief         `json:"added"`
	Total    int             `json:"total_thoughts"`
	Progress string          `json:"progress"`
	Advice   string          `json:"advice,omitempty"`
}

func think(ctx context.Context, c call, a thinkArguments) (any, error) {
	if len(c.request.Params.Arguments) > events.MaxTextBytes {
		return nil, service.TooLong("the request")
	}
	return edit(ctx, c, a.Session, rules.Think{Think: a.Think}, func(state *projections.Session, led events.Payload) thinkReply {
		added, g := led.(*events.ThoughtsAdded), &state.Graph
		var nodes []*graph.Node
		for _, thought := range added.Thoughts {
			nodes = append(nodes, g.Node(thought.ID))
		}
		reflection := g.Reflect()
		return thinkReply{inSession{state.ID}, added.Strategy, briefs(g.ScoreFrom(nodes[0]), nodes), len(g.Nodes), reflection.Progress, reflection.Advice}
	})
}

type metacogArguments struct {
	Action   string          `json:"action" jsonschema:"enum=report,enum=switch,enum=auto_update"`
	Strategy events.Strategy `json:"strategy,omitempty"`
	Reason   string          `json:"reason,omitempty"`
	Apply    bool            `json:"apply,omitempty"`
	inSession
}

type metacogReply struct {
	inSession
	Switched bool `json:"switched,omitempty"`
	graph.Reflection
}

func metacog(ctx context.Context, c call, a metacogArguments) (any, error) {
	reply := func(state *projections.Session, led events.Payload) metacogReply {
		return metacogReply{inSession{state.ID}, led != nil, state.Graph.Reflect()}
	}
	switch {
	case a.Action == "switch" && a.Strategy == "":
		return nil, actors.Refuse(actors.ErrInvalid, "switch needs strategy: one of %v", a.Strategy.Values())
	case a.Action == "switch":
		return edit(ctx, c, a.Session, rules.Switch{Strategy: a.Strategy, Reason: a.Reason}, reply)
	case a.Action == "auto_update" && a.Apply:
		return edit(ctx, c, a.Session, rules.Switch{}, reply)
	}
	return look(ctx, c, a.Session, func(state *projections.Session) (any, error) { return reply(state, nil), nil })
}

type pruneArguments struct {
	graphrules.Prune
	paged
}

type pruneReply struct {
	inSession
	Applied bool         `json:"applied"`
	Count   int          `json:"count"`
	Cuts    []events.Cut `json:"cuts"`
	more
}

func prune(ctx context.Context, c call, a pruneArguments) (any, error) {
	reply := func(state *projections.Session, cuts []events.Cut, applied bool) pruneReply {
		r := pruneReply{inSession: inSession{state.ID}, Applied: applied, Count: len(cuts)}
		if r.Cuts = page(cuts, a.Offset, &r.more); applied && r.More != "" {
			r.More = "The list is cut; graph visualize marks every pruned thought."
		}
		return r
	}
	if a.Action == graphrules.Analyze {
		return look(ctx, c, a.Session, func(state *projections.Session) (any, error) {
			cuts, err := graphrules.Cuts(&state.Graph, a.Prune)
			return reply(state, cuts, false), err
		})
	}
	return edit(ctx, c, a.Session, rules.Prune{Prune: a.Prune}, func(state *projections.Session, led events.Payload) pruneReply {
		if pruned, ok := led.(*events.ThoughtsPruned); ok {
			return reply(state, pruned.Cuts, true)
		}
		return reply(state, []events.Cut{}, true)
	})
}

type resetArguments struct {
	Problem string `json:"problem,omitempty"`
	inSession
}

func reset(ctx context.Context, c call, a resetArguments) (any, error) {
	session := service.NewID()
	if err := c.service.Edit(ctx, session, rules.Open{Problem: a.Problem}, func(*projections.Session, events.Payload) {}); err != nil {
		return nil, err
	}
	c.setCurrent(session)
	return resetArguments{a.Problem, inSession{session}}, nil
}
