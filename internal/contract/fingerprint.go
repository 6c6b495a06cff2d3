package contract

import (
	"crypto/sha256"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/ponder/ponder/events"
)

// A record can be edited before it is first committed, and then git never has the clauses that were agreed. So its
// front matter keeps a short hash of each. A clone with no log cannot tell what a clause said, but can tell that it
// has been edited.

// fingerprint returns the hashes of some clauses, each after its id.
func fingerprint(clauses []events.Clause) []string {
	var marks []string
	for _, clause := range masked(clauses) {
		// A path has a hash of its own, since adding one is no weakening.
		demands := append([]string{clause.Text + " " + clause.Check}, clause.Paths...)
		for _, demand := range demands {
			words := strings.Join(strings.Fields(norm.NFC.String(demand)), " ")
			mark := fmt.Sprintf("%s=%.3x", url.QueryEscape(clause.ID), sha256.Sum256([]byte(words)))
			if !slices.Contains(marks, mark) {
				marks = append(marks, mark)
			}
		}
	}
	return marks
}

func fingerprintLine(clauses []events.Clause) string {
	if len(clauses) == 0 {
		return ""
	}
	return "agreed: " + strings.Join(fingerprint(clauses), " ") + "\n"
}

// asAgreed returns the record's clauses, with a stand-in for each whose hashes have changed since the agreement.
func (r Record) asAgreed() []events.Clause {
	clauses := masked(r.Clauses)
	present := fingerprint(r.Clauses)
	for _, mark := range r.Fingerprint {
		if slices.Contains(present, mark) {
			continue
		}
		escaped, _, _ := strings.Cut(mark, "=")
		id, _ := url.QueryUnescape(escaped)
		clauses = slices.DeleteFunc(clauses, func(clause events.Clause) bool { return clause.ID == id })
		clauses = append(clauses, events.Clause{ID: id, Text: "(words that were never committed)"})
	}
	return clauses
}
