package hook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/actors/guard"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/secret"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/internal/store"
	"github.com/ponder/ponder/projections/text"
)

// maxRisks is how many risks of one command are listed.
const maxRisks = 8

// gateFor returns the Gate that an event's command raises, and whether it raises one.
func (h Hook) gateFor(ctx context.Context, e event, settings settings) (service.Gate, bool) {
	if e.command == "" || settings.isOff(gateHook) {
		return service.Gate{}, false
	}
	findings := guard.Check(e.command, settings.guard(e.folder))
	findings, checks := h.showChecks(ctx, e, findings)
	gate := service.Gate{
		Conversation: e.conversation,
		Command:      e.command + checks,
		Language:     cmp.Or(h.Language, events.English),
		GuardSettings: events.GuardSettings{
			Host: h.Host.name, Folder: e.folder, AnyFolder: h.Host.hidesFolder, HostAsks: h.Host.asks,
		},
	}
	for _, finding := range findings[:min(len(findings), maxRisks)] {
		risk := events.Risk{Rule: finding.Rule, Command: h.mask(finding.Command), Reason: finding.Reason}
		if gate.Language == events.Korean {
			risk.Reason = cmp.Or(finding.ReasonKo, finding.Reason)
		}
		gate.Risks = append(gate.Risks, risk)
	}
	return gate, len(findings) > 0
}

func (h Hook) mask(words string) string {
	if !h.KeepSecrets {
		words, _ = secret.Mask(words)
	}
	return words
}

// beforeCommand stops a command that cannot be undone. Only an approval that is in the log lets one pass, so the Gate
// holds when the store is broken or busy.
func (h Hook) beforeCommand(ctx context.Context, e event, settings settings) *Answer {
	gate, risky := h.gateFor(ctx, e, settings)
	if !risky {
		return nil
	}
	var reasons []string
	for _, risk := range gate.Risks {
		reasons = append(reasons, "“"+text.Clip(risk.Command, 200)+"”: "+text.Clip(risk.Reason, 300))
	}
	checks := h.mask(strings.TrimPrefix(gate.Command, e.command))
	return h.raise(ctx, e, gate, "Ponder: "+strings.Join(reasons, " ")+checks)
}

// raise returns the answer that stops a tool until the user approves, or nil if they have approved already.
func (h Hook) raise(ctx context.Context, e event, gate service.Gate, reason string) *Answer {
	const onlyTheUser = "Only the user can approve it, so do not reach the same end another way. "
	if !h.Host.asks && len(gate.Command) > service.MaxGateBytes {
		return h.Host.stop(e, reason+"\nThe command did not run. "+onlyTheUser+
			fmt.Sprintf("It is over %d bytes, which is too long to show them. ", service.MaxGateBytes)+
			"Run the part that needs approval as a short command of its own.")
	}
	mayPass, logged := fromStore(ctx, h, func(s *service.Service) (bool, error) { return s.Raise(ctx, gate) })
	switch {
	case mayPass:
		return nil
	case h.Host.asks: // With nobody to ask, the host denies the command and gives the agent this reason.
		reason += "\nTo the agent, if this is denied: " + onlyTheUser +
			"If nobody could be asked, tell them to do it themselves, or to resume this conversation in a terminal."
	case logged || h.leaveForLater(gate):
		reason += "\nThe command did not run. " + onlyTheUser +
			fmt.Sprintf("Ask them to run `%s resume %s` in their own terminal; or call Ponder's tool submit with "+
				`{"session":%[2]q}, which shows them a form if this host has forms. Once they have approved, `+
				"run exactly the same command again.", h.Ponder, gate.Session())
	default:
		reason += "\nThe command did not run. " + onlyTheUser + "Ponder's store cannot take an approval now: " +
			"ask the user to run the command themselves, or to run `" + h.Ponder + " doctor`."
	}
	return h.Host.stop(e, reason)
}

// leaveForLater leaves a Gate for the process that the user approves it in. It reports whether it could.
func (h Hook) leaveForLater(gate service.Gate) bool {
	session := gate.Session()
	gate.Command = h.mask(gate.Command)
	return h.Spool.Write(session, store.LateGate, gate) == nil
}

// afterGate logs that the host ran a command about which it was left to ask.
func (h Hook) afterGate(ctx context.Context, e event, settings settings) {
	if !h.Host.asks {
		return
	}
	if gate, risky := h.gateFor(ctx, e, settings); risky {
		fromStore(ctx, h, func(s *service.Service) (bool, error) {
			err := s.Release(ctx, gate)
			if errors.Is(err, actors.ErrRefused) { // The Gate was never logged.
				return false, nil
			}
			return true, err
		})
	}
}
