package hook

import (
	"context"
	"fmt"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/internal/workspace"
)

// adoptPlan begins to make the conversation's contract of a plan that the user has approved. The agent does the rest.
func (h Hook) adoptPlan(ctx context.Context, e event) *Answer {
	folder := workspace.Around(e.folder)
	if folder == "" { // Outside git there is no change to verify.
		return nil
	}
	session, started := fromStore(ctx, h, func(s *service.Service) (string, error) {
		checkpoint, err := s.Start(ctx, service.Start{Protocol: events.Adopt, Input: e.plan, In: folder})
		return checkpoint.Session, err
	})
	if !started {
		return nil
	}
	h.addSession(ctx, e, session)
	return tell(e, "Ponder: the approved plan is the contract for this work. "+listClausesCall(session))
}

func listClausesCall(session string) string {
	return fmt.Sprintf(`Call Ponder's tool status with {"session":%q}, and do its one step, `+
		"which lists the plan's clauses.", session)
}
