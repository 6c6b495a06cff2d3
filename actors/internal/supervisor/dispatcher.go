package supervisor

import (
	"time"

	"github.com/asynkron/protoactor-go/actor"
)

// ReusingGoroutines is the option for an actor that gets many messages, one at a time. By default each would run
// on a new goroutine, whose stack has to be copied several times as it grows.
func ReusingGoroutines() actor.PropsOption { return actor.WithDispatcher(shared) }

var shared = make(dispatcher)

// A dispatcher hands work to a goroutine that is idle, or else to a new one.
type dispatcher chan func()

// idleTimeout is how long a goroutine waits for more work before it ends.
const idleTimeout = 100 * time.Millisecond

// Throughput is how many messages an actor handles before it lets others run. It is Proto.Actor's default.
func (dispatcher) Throughput() int { return 300 }

// Schedule implements actor.Dispatcher.
func (d dispatcher) Schedule(work func()) {
	select {
	case d <- work:
	default:
		go d.run(work)
	}
}

func (d dispatcher) run(work func()) {
	for {
		work()
		select {
		case work = <-d:
		case <-time.After(idleTimeout):
			return
		}
	}
}
