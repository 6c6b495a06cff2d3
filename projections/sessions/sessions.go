// Package sessions summarises a session as one entry of a list, and filters such lists.
//
// This package is not promised to other programs, and may change in any release. Use package ponder.
package sessions

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/graph"
	"github.com/ponder/ponder/projections/run"
	"github.com/ponder/ponder/projections/text"
)

// An Entry is a session in a list.
type Entry struct {
	Session     string          `json:"session"`
	Status      run.Status      `json:"status"`
	Interrupted bool            `json:"interrupted,omitempty"` // running, but no process has it; the log alone cannot tell
	Protocol    events.Protocol `json:"protocol,omitempty"`    // of the latest run
	Title       string          `json:"title"`
	Parent      string          `json:"parent,omitempty"` // of a fork
	// Outcome is "halted" or "unfit" if the latest run completed, but did not let the work go ahead.
	Outcome    string `json:"outcome,omitempty"`
	Repository string `json:"repository,omitempty"`
	// Match is the text in which a search found its first word.
	Match    string `json:"match,omitempty"`
	Runs     int    `json:"runs"`
	Events   int    `json:"events"`
	Thoughts int    `json:"thoughts"`
	// The cost leaves out what a fork inherits, so that the costs of several sessions can be added up.
	Tokens        int    `json:"tokens,omitempty"`
	CharactersOut int    `json:"characters_out,omitempty"` // handed out to the host
	CharactersIn  int    `json:"characters_in,omitempty"`  // taken in from the host
	Updated       string `json:"updated,omitempty"`        // RFC 3339, in UTC
	Error         string `json:"error,omitempty"`          // set if the session is damaged
}

// Of returns the entry of a session that has at least one event.
func Of(s *projections.Session) Entry {
	entry := Entry{
		Session:  s.ID,
		Title:    Title(s),
		Status:   s.Status(),
		Runs:     len(s.Runs),
		Events:   len(s.Events),
		Thoughts: len(s.Graph.Nodes),
		Updated:  s.Event(len(s.Events)).Time.UTC().Format("2006-01-02T15:04:05Z"),
	}
	for _, e := range s.Events {
		if reply, ok := e.Data.(events.Reply); ok && e.Session == s.ID {
			entry.Tokens += reply.Closes().Tokens()
			entry.CharactersOut += reply.Closes().CharactersOut
			entry.CharactersIn += reply.Closes().CharactersIn
		}
	}
	if s.Fork != nil {
		entry.Parent = s.Fork.Parent
	}
	if len(s.Runs) > 0 {
		entry.Protocol = s.Last().Started.Protocol
		entry.Outcome = Outcome(s.Last())
		entry.Repository = repository(s)
	}
	return entry
}

// Outcome returns "halted" for a run that ended at a Gate, "unfit" or "unproven" for one whose change was not
// found to fit, and otherwise "".
func Outcome(r *projections.Run) string {
	switch result := r.Result; {
	case result == nil:
	case result.Think != nil && !result.Think.Proceed,
		result.Guard != nil && result.Guard.Outcome == events.GuardRefused:
		return "halted"
	case result.Verify != nil && result.Verify.Outcome == events.OutcomeUnproven:
		return "unproven"
	case result.Verify != nil && !result.Verify.Fits:
		return "unfit"
	}
	return ""
}

// repository returns the origin or the folder of the latest run that had one.
func repository(s *projections.Session) string {
	for _, r := range slices.Backward(s.Runs) {
		if found := r.Started.Repository; found != nil {
			return cmp.Or(found.Remote, found.Root)
		}
		if gate := r.Started.Guard; gate != nil {
			return gate.Folder
		}
	}
	return ""
}

// Title returns the start of a session's problem or, if it has none, the start of its first thought.
func Title(s *projections.Session) string {
	if s.Graph.Problem == "" && len(s.Graph.Nodes) > 0 {
		return text.Clip(s.Graph.Nodes[0].Content, 120)
	}
	return text.Clip(s.Graph.Problem, 120)
}

// A Filter selects sessions. An empty field matches every session.
type Filter struct {
	Search   string `json:"search,omitempty" jsonschema_description:"Words that must all be among its thoughts, in any case."`
	Status   string `json:"status,omitempty"`
	Protocol string `json:"protocol,omitempty" jsonschema_description:"That of any of its runs."`
	Limit    int    `json:"limit,omitempty" jsonschema:"minimum=1,maximum=1000"`
}

// Passes reports whether a session matches the filter. It ignores Limit, which the caller must apply.
func (f Filter) Passes(s *projections.Session) bool {
	for word := range strings.FieldsSeq(strings.ToLower(f.Search)) {
		has := func(content string) bool { return strings.Contains(strings.ToLower(content), word) }
		thoughtHas := func(n *graph.Node) bool { return has(n.Content) }
		if !has(s.ID) && !has(s.Graph.Problem) && !slices.ContainsFunc(s.Graph.Nodes, thoughtHas) {
			return false
		}
	}
	if f.Status != "" && f.Status != string(s.Status()) {
		return false
	}
	usesProtocol := func(r *projections.Run) bool { return string(r.Started.Protocol) == f.Protocol }
	return f.Protocol == "" || slices.ContainsFunc(s.Runs, usesProtocol)
}
