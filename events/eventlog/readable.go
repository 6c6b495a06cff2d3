package eventlog

import (
	"errors"
	"fmt"
)

// ErrUnreadable is returned in place of appending an event that no reader could decode.
var ErrUnreadable = errors.New("the event could never be read back")

// checkReadable decodes a record as a reader would. Nothing can be taken out of the log again.
func checkReadable(record Record) error {
	var stored Record
	if err := stored.UnmarshalJSON(record.Raw); err != nil {
		return fmt.Errorf("%w: %w", ErrUnreadable, err)
	}
	if stored.Session != record.Session {
		return fmt.Errorf("%w: it belongs to session %s", ErrUnreadable, stored.Session)
	}
	return nil
}
