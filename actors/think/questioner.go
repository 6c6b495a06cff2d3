package think

import (
	"fmt"

	"github.com/ponder/ponder/actors/internal/evidence"
	"github.com/ponder/ponder/actors/internal/protocol"
	"github.com/ponder/ponder/events"
)

// questionerTasks has one task: to find what a request lacks.
var questionerTasks = protocol.Tasks{
	events.TaskScan: protocol.Define(prompts, "scan.tmpl", acceptScan).WithLookups(),
}

// acceptScan refuses a scan unless the evidence of every signal and reading really is in the material.
func acceptScan(scan events.Scan, checks events.Checks) (events.Reply, error) {
	sources := evidence.In(checks.Quotable...)
	for i, signal := range scan.Signals {
		if !sources.Has(signal.Evidence) {
			return nil, misquoted("signals", i, signal.Evidence)
		}
	}
	for i, reading := range scan.Readings {
		if !sources.Has(reading.Evidence) {
			return nil, misquoted("readings", i, reading.Evidence)
		}
	}
	return &events.RequestScanned{Scan: scan}, nil
}

// misquoted returns the error for an item of a scan's list whose evidence is not in the material.
func misquoted(list string, index int, quotation string) error {
	return fmt.Errorf("%s[%d].evidence %.80q is not in the request, the context, the result, "+
		"an answer or an excerpt; copy a phrase exactly", list, index, quotation)
}
