// Package actors holds what acts on a session: the orchestrator, which alone
// appends to the log, and the roles, which reply to its steps.
//
// This package is not promised to other programs, and may change in any release. Use package ponder.
package actors

import (
	"errors"
	"fmt"
)

// The kinds of refusal. A refused command changes nothing, and sending it
// again unchanged gets the same refusal. Match them with [errors.Is].
var (
	ErrRefused  = errors.New("refused") // matches every kind
	ErrInvalid  = fmt.Errorf("%w: bad input", ErrRefused)
	ErrNotFound = fmt.Errorf("%w: not found", ErrRefused)
	ErrConflict = fmt.Errorf("%w: at odds with the session", ErrRefused)
)

type refusal struct {
	kind    error
	message string
}

func (r refusal) Error() string { return r.message }
func (r refusal) Unwrap() error { return r.kind }

// Refuse returns a refusal of a kind. The message should say what to do instead.
func Refuse(kind error, format string, args ...any) error {
	return refusal{kind, fmt.Sprintf(format, args...)}
}
