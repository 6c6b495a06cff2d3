package contract

import (
	"fmt"

	"github.com/ponder/ponder/actors"
)

// ErrProse is the kind of bad input that has no clauses which code can read. A model may still draw some out of it.
var ErrProse = fmt.Errorf("%w: prose", actors.ErrInvalid)

// readForeign reads a document that has no heading for clauses. record has what is known of it already.
func (d *document) readForeign(record Record) (Record, error) {
	if record.Session != "" { // Ponder wrote it, so someone has taken the heading away.
		return Record{}, invalid("the record has no clauses: it has no heading %q or %q to list them under",
			clausesHeading.english, clausesHeading.korean)
	}
	return record, actors.Refuse(ErrProse, "it has no clauses that code can read: it has no heading %q or %q",
		clausesHeading.english, clausesHeading.korean)
}
