// Package supervisor starts a Proto.Actor system whose actors are restarted when they panic.
package supervisor

import (
	"log/slog"

	"github.com/asynkron/protoactor-go/actor"
)

// NewSystem returns an actor system, and the context in which to spawn its top-level
// actors. An actor that panics is always restarted, with fresh state: the
// default gives up after ten panics, which would let one bad session silence a role.
func NewSystem(logger *slog.Logger) (*actor.ActorSystem, *actor.RootContext) {
	system := actor.NewActorSystem(actor.WithLoggerFactory(func(*actor.ActorSystem) *slog.Logger {
		return slog.New(slog.DiscardHandler) // Only panics are worth logging, and that is done below.
	}))
	system.EventStream.Subscribe(func(event any) {
		if failure, ok := event.(*actor.SupervisorEvent); ok {
			logger.Error("an actor panicked and was restarted", "actor", failure.Child.Id, "panic", failure.Reason)
		}
	})
	return system, system.Root.Copy().WithGuardian(actor.NewRestartingStrategy())
}
