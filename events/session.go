package events

// SessionOpened starts a session that has no run or thought yet.
type SessionOpened struct {
	Problem string `json:"problem,omitempty"`
}

// SessionForked is a fork's first event of its own, and has the sequence At + 1.
// The fork reads as its parent's first At events, and then its own.
type SessionForked struct {
	Parent string `json:"parent"`
	At     int    `json:"at"`
}

// SessionForgotten says that the session was erased on request. It is first appended, which closes the session.
// Then each of the session's events is replaced with one, so the log has no gap and the text is gone.
type SessionForgotten struct{}

func (*SessionForgotten) EventType() string { return "ponder.session.forgotten.v1" }

func (*SessionOpened) EventType() string { return "ponder.session.opened.v1" }
func (*SessionForked) EventType() string { return "ponder.session.forked.v1" }

// NoPool is the pool of a run that was under way when it was forked. Nobody serves it, so the fork waits to be resumed.
const NoPool = "none"
