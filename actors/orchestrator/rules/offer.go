package rules

import (
	"strings"

	"github.com/ponder/ponder/actors/internal/prompt"
	"github.com/ponder/ponder/actors/internal/registry"
	"github.com/ponder/ponder/actors/internal/reply"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/run"
)

// Offer returns a step as a worker or the host is given it: with its whole prompt.
func Offer(s *projections.Session, step *run.Step) *events.WorkOffered {
	r := s.RunAt(step.RequestedAt)
	offer := &events.WorkOffered{
		Step:           step.ID,
		Attempt:        step.Attempt,
		Role:           step.Role,
		Task:           step.Task,
		Schema:         reply.Schema(step.Task),
		Checks:         protocolOf(r).Checks(r, step),
		Lookups:        lookupsLeft(r, step),
		TimeoutSeconds: r.Assignment.StepTimeoutSeconds,
	}
	if r.Hosted() && offer.Lookups > 0 {
		offer.Schema = reply.ExcerptSchema(step.Task)
	}
	var material []prompt.Block
	for _, input := range step.Inputs {
		material = append(material, registry.Material(s, r, input)...)
	}
	offer.Prompt = prompt.Compose(step.Instruction, material, offer.Schema)
	if r.Hosted() {
		offer.Prompt = prompt.ForHost(offer.Lookups) + offer.Prompt
	}
	if budget := r.Assignment.MaxTokens; budget > 0 {
		// Steps that are open together get equal shares of what is left.
		left := budget - r.Usage.Tokens()
		offer.TokensLeft = max(1, left/max(1, len(r.Open())))
	}
	return offer
}

// lookupsLeft is how often a step may look into the workspace.
func lookupsLeft(r *projections.Run, step *run.Step) int {
	if !reply.MayLook(step.Task) {
		return 0
	}
	return max(0, r.Started.Lookups-protocolOf(r).LookupsUsed(r, step))
}

// Material returns one of a step's inputs as its prompt shows it: as text inside tags. It may be empty.
func Material(s *projections.Session, step *run.Step, input events.Input) string {
	var shown strings.Builder
	for _, block := range registry.Material(s, s.RunAt(step.RequestedAt), input) {
		shown.WriteString(block.String())
	}
	return shown.String()
}
