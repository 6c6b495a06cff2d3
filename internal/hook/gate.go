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
	"github.com/ponder/ponder/projections/text"
)

// maxRisks is how many risks of one command are listed.
const maxRisks = 8

// gateFor returns the Gate that an event's command raises, and whether it raises one.
func (h Hook) gateFor(e event, settings settings) (service.Gate, bool) {
	if e.command == "" || settings.isOff(gateHook) {
		return service.Gate{}, false
	}
	findings := guard.Check(e.command, guard.Options{Folder: e.folder, Extra: settings.Rules, Allowed: settings.Allow})
	gate := service.Gate{
		Conversation:  e.conversation,
		Command:       e.command,
		Language:      cmp.Or(h.Language, events.English),
		GuardSettings: events.GuardSettings{Host: h.Host.name, Folder: e.folder, HostAsks: h.Host.asks},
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
	gate, risky := h.gateFor(e, settings)
	if !risky {
		return nil
	}
	var reasons []string
	for _, risk := range gate.Risks {
		reasons = append(reasons, "“"+text.Clip(risk.Command, 200)+"”: "+text.Clip(risk.Reason, 300))
	}
	reason := "Ponder: " + strings.Join(reasons, " ")
	type outcome struct {
		mayPass  bool
		question string
	}
	raised, logged := fromStore(ctx, h, func(s *service.Service) (o outcome, err error) {
		o.mayPass, o.question, err = s.Raise(ctx, gate)
		return o, err
	})
	const stopped = "\nThe command did not run. Only the user can approve it, " +
		"so do not reach the same end another way. "
	switch {
	case raised.mayPass:
		return nil
	case h.Host.asks:
	case !logged:
		reason += stopped + "Ponder's store cannot take an approval now: ask the user to run the command themselves, " +
			"or to run `" + h.Ponder + " doctor`."
	default:
		reason += stopped + fmt.Sprintf("Ask them to run `%s resume %s` in their own terminal, or to answer on "+
			`Ponder's page; or call Ponder's tool submit with {"session":%[2]q,"question":%q}, `+
			"which shows them a form if this host has forms. Once they have approved, "+
			"run exactly the same command again.",
			h.Ponder, gate.Session(), raised.question)
	}
	return h.Host.stop(e, reason)
}

// afterGate logs that the host ran a command about which it was left to ask.
func (h Hook) afterGate(ctx context.Context, e event, settings settings) {
	if !h.Host.asks {
		return
	}
	if gate, risky := h.gateFor(e, settings); risky {
		fromStore(ctx, h, func(s *service.Service) (bool, error) {
			err := s.Release(ctx, gate)
			if errors.Is(err, actors.ErrRefused) { // The Gate was never logged.
				return false, nil
			}
			return true, err
		})
	}
}
