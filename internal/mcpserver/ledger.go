package mcpserver

import (
	"strings"
	"sync"
)

// A ledger notes what the caller has of one run: what it was sent, and what it supplied itself. Nothing in it needs
// to last. A server that has lost a ledger only sends more than it must.
type ledger struct {
	// run is the sequence of the run's first event, or 0 before the run is known.
	run int
	// has holds the ids of steps and questions, and the texts of instructions, schemas and material, each with the
	// step for which it was first sent.
	has map[string]string
	// supplied holds the ids of the steps and questions that the caller answered, and the parts of the request.
	supplied map[string]bool
	// handedOut counts the characters sent since the caller's last reply.
	handedOut int
}

// maxLedgers bounds the sessions that are remembered. At the limit, all are forgotten.
const maxLedgers = 64

type ledgers struct {
	mu        sync.Mutex
	bySession map[string]*ledger
}

// with calls use with a session's ledger, which it has to itself meanwhile.
func (all *ledgers) with(session string, use func(*ledger)) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.bySession[session] == nil {
		if all.bySession == nil || len(all.bySession) >= maxLedgers {
			all.bySession = map[string]*ledger{}
		}
		all.bySession[session] = &ledger{has: map[string]string{}, supplied: map[string]bool{}}
	}
	use(all.bySession[session])
}

// follow empties the ledger if it was kept for another run.
func (l *ledger) follow(run int) {
	if l.run != run {
		*l = ledger{run: run, has: map[string]string{}, supplied: map[string]bool{}}
	}
}

// supply notes that the caller wrote something itself.
func (l *ledger) supply(name string) { l.supplied[strings.ToLower(strings.TrimSpace(name))] = true }

// send notes that something goes out for a step. If it went out before, send returns the step for which it did.
func (l *ledger) send(what, step string) (earlier string) {
	if earlier = l.has[what]; earlier == "" {
		l.has[what] = step
	}
	return earlier
}

// firstTime notes that something goes out, and reports whether it is new to the caller.
func (l *ledger) firstTime(what string) bool { return l.send(what, "-") == "" }
