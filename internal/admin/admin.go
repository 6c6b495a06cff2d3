// Package admin looks after a log as a whole: audit, export, import, forget, repair and doctor. It starts no run, and
// spends no tokens unless doctor is asked to try the models.
package admin

import "github.com/ponder/ponder/internal/store"

// maxListed bounds each list in a report.
const maxListed = 100

// An Admin looks after one log.
type Admin struct{ *store.Store }

// Of returns the administrator of a store, which the caller keeps open.
func Of(s *store.Store) Admin { return Admin{s} }
