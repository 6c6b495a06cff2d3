package mcpserver

import (
	"context"
	"crypto/sha256"
	"encoding/base32"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/ponder/ponder/actors"
	graphrules "github.com/ponder/ponder/actors/graph"
	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/broker"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/graph"
)

func (s *server) addGraphTools() {
	addTool(s, "think", appends, think,
		"Record a thought in the graph: content, or one strategy's payload "+
			"(dialectic, parallel, analogical, abductive). It calls no model. To vet a request, use start.")
	addTool(s, "evaluate", reads, evaluate,
		"Score one thought, with every factor, or the whole graph; critique it and find gaps in its sources.")
	addTool(s, "metacog", appendsOnce, metacog,
		"See whether the reasoning has stalled and what to do (report, auto_update), "+
			"or change strategy (switch; auto_update with apply).")
	addTool(s, "graph", reads, query,
		"Query the thought graph. node takes nodeId; path takes nodeId, and targetId or else goes from the root.")
	addTool(s, "prune", appends, prune,
		"Checkpoint refuted claims, dead ends, near-duplicates and weak branches as pruned; "+
			"analyze only lists them. Nothing is deleted.")
	addTool(s, "reset", appends, reset,
		"Start a new session with an empty graph. The old one stays in the log.")
}

// edit executes a command on a session's graph, and returns what reply builds from the outcome.
// reply gets the session after the command, and the event that was recorded, which is nil if nothing changed.
func edit[R any](
	ctx context.Context,
	c call,
	named string,
	command rules.Command,
	reply func(*projections.Session, events.Payload) R,
) (any, error) {
	session, err := c.session(ctx, named, false)
	if err != nil {
		return nil, err
	}
	var built R
	err = c.service.Edit(ctx, session, command, func(state *projections.Session, event events.Payload) {
		built = reply(state, event)
	})
	return built, err
}

type thinkArguments struct {
	graphrules.Think
	inSession
}

type thinkReply struct {
	inSession
	Strategy events.Strategy  `json:"strategy"`
	Added    []thoughtSummary `json:"added"`
	Total    int              `json:"total_thoughts"`
	Progress string           `json:"progress"`
	Advice   string           `json:"advice,omitempty"`
	Masked   []string         `json:"masked,omitempty"`
}

// think adds one or more thoughts to the graph.
func think(ctx context.Context, c call, a thinkArguments) (any, error) {
	if len(c.request.Params.Arguments) > events.MaxTextBytes {
		return nil, service.TooLong("the request")
	}
	command := rules.Think{Think: a.Think}
	masked := c.service.Mask(&command)
	reply := func(state *projections.Session, event events.Payload) thinkReply {
		added, isNew := event.(*events.ThoughtsAdded)
		if !isNew {
			added, _ = command.Earlier(state) // The rules have just found it.
		}
		g := &state.Graph
		var nodes []*graph.Node
		for _, thought := range added.Thoughts {
			nodes = append(nodes, g.Node(thought.ID))
		}
		reflection := g.Reflect()
		return thinkReply{
			inSession: inSession{state.ID},
			Strategy:  added.Strategy,
			Added:     summarise(g.ScoreFrom(nodes[0]), nodes),
			Total:     len(g.Nodes),
			Progress:  reflection.Progress,
			Advice:    reflection.Advice,
			Masked:    masked,
		}
	}
	session, err := c.sessionToThinkIn(ctx, a.Session, command)
	if err != nil {
		return nil, err
	}
	var built thinkReply
	err = c.service.Edit(ctx, session, command, func(state *projections.Session, event events.Payload) {
		built = reply(state, event)
	})
	if a.RequestID != "" && errors.Is(err, broker.ErrOutcomeUnknown) {
		return nil, fmt.Errorf("%w. A retry with that session and the same request_id is safe", err)
	}
	return built, err
}

// sessionToThinkIn returns the session for a think. A call that has a request id and would begin a session
// may be a retry after a restart, so it goes where the first call went.
func (c call) sessionToThinkIn(ctx context.Context, named string, command rules.Think) (string, error) {
	if named == "" && command.RequestID != "" && c.Shared {
		return sessionOfRequest(command)
	}
	session, err := c.session(ctx, named, true)
	if err != nil || named != "" || c.Shared {
		return session, err
	}
	c.mu.Lock()
	isFirst := c.unused == session
	c.mu.Unlock()
	if isFirst && command.RequestID != "" {
		if session, err = c.sessionOfFirstCall(ctx, session, command); err != nil {
			return "", err
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.current == c.unused { // Of several first calls at once, one chooses the session for all.
		c.current = session
	}
	c.unused = ""
	return c.current, nil
}

// sessionOfFirstCall returns the session for the first think of a process, if that has a request id.
func (c call) sessionOfFirstCall(ctx context.Context, current string, command rules.Think) (string, error) {
	if begun, err := c.service.Has(ctx, current); begun || err != nil {
		return current, err
	}
	if found, err := c.service.SessionThatHas(ctx, command); found != "" || err != nil {
		return found, err
	}
	return sessionOfRequest(command)
}

// sessionOfRequest derives a new session's id from a request, so that every process chooses the same one.
func sessionOfRequest(command rules.Think) (string, error) {
	request, err := json.Marshal(command)
	sum := sha256.Sum256(request)
	return strings.ToLower(base32.StdEncoding.EncodeToString(sum[:])[:12]), err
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

// metacog reports how the reasoning is going, and switches the strategy if the caller asks for that.
func metacog(ctx context.Context, c call, a metacogArguments) (any, error) {
	reply := func(state *projections.Session, event events.Payload) metacogReply {
		return metacogReply{inSession: inSession{state.ID}, Switched: event != nil, Reflection: state.Graph.Reflect()}
	}
	switch {
	case a.Action == "switch" && a.Strategy == "":
		return nil, actors.Refuse(actors.ErrInvalid, "switch needs strategy: one of %v", a.Strategy.Values())
	case a.Action == "switch":
		return edit(ctx, c, a.Session, rules.Switch{Strategy: a.Strategy, Reason: a.Reason}, reply)
	case a.Action == "auto_update" && a.Apply:
		return edit(ctx, c, a.Session, rules.Switch{}, reply)
	}
	return readSession(ctx, c, a.Session, func(state *projections.Session) (any, error) {
		return reply(state, nil), nil
	})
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
	pageNote
}

// prune marks thoughts as pruned. The action analyze only lists the thoughts that would be.
func prune(ctx context.Context, c call, a pruneArguments) (any, error) {
	reply := func(state *projections.Session, cuts []events.Cut, applied bool) pruneReply {
		r := pruneReply{inSession: inSession{state.ID}, Applied: applied, Count: len(cuts)}
		r.Cuts = page(cuts, a.Offset, &r.pageNote)
		if applied && r.More != "" {
			// Calling again with an offset would prune again, and not return the rest of this list.
			r.More = "The list is cut; graph visualize marks every pruned thought."
		}
		return r
	}
	if a.Action == graphrules.Analyze {
		return readSession(ctx, c, a.Session, func(state *projections.Session) (any, error) {
			cuts, err := graphrules.Cuts(&state.Graph, a.Prune)
			return reply(state, cuts, false), err
		})
	}
	command := rules.Prune{Prune: a.Prune}
	return edit(ctx, c, a.Session, command, func(state *projections.Session, event events.Payload) pruneReply {
		if pruned, ok := event.(*events.ThoughtsPruned); ok {
			return reply(state, pruned.Cuts, true)
		}
		return reply(state, []events.Cut{}, true)
	})
}

type resetArguments struct {
	Problem string `json:"problem,omitempty"`
	inSession
}

// reset starts a new session, and makes it the current one.
func reset(ctx context.Context, c call, a resetArguments) (any, error) {
	session := service.NewID()
	c.service.Mask(&a)
	ignoreOutcome := func(*projections.Session, events.Payload) {}
	if err := c.service.Edit(ctx, session, rules.Open{Problem: a.Problem}, ignoreOutcome); err != nil {
		return nil, err
	}
	c.setCurrent(session)
	return resetArguments{a.Problem, inSession{session}}, nil
}
