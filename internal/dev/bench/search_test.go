package bench_test

import (
	"testing"

	"github.com/ponder/ponder/internal/admin"
	"github.com/ponder/ponder/internal/dev/testkit"
	"github.com/ponder/ponder/projections/sessions"
)

// BenchmarkSearch compares searches with a plain list of the latest 50 sessions, in a store of 30,000.
func BenchmarkSearch(b *testing.B) {
	ctx := b.Context()
	s := open(b, fill(b, 30_000), nil, 1)
	defer s.Close()
	list := func(words string, want int) func() {
		return func() {
			if got := testkit.Must(s.Sessions(ctx, sessions.Filter{Search: words, Limit: 50})); len(got) != want {
				b.Fatalf("%q lists %d sessions", words, len(got))
			}
		}
	}
	recall := func(words string, want int) func() {
		return func() {
			if got := testkit.Must(s.Recall(ctx, words, 10)); len(got) != want {
				b.Fatalf("%q recalls %d findings", words, len(got))
			}
		}
	}
	b.ReportMetric(median(1, list("nowhere", 0)).Seconds(), "first-search-s")
	figures := tally{}
	for range rounds {
		plain := milliseconds(median(3, list("", 50)))
		figures.add("plain-ms", plain)
		for name, search := range map[string]func(){
			"sessions-none": list("nowhere", 0),
			"sessions-all":  list("insight", 50),
			"recall-none":   recall("주문에서는", 0),
			"recall-all":    recall("insight", 10),
		} {
			took := milliseconds(median(3, search))
			figures.add(name+"-ms", took)
			figures.add(name+"-×plain", took/plain)
		}
	}
	figures.report(b)
	b.ReportMetric(median(1, func() { testkit.Must(admin.Of(s.Store).Rebuild(ctx)) }).Seconds(), "rebuild-s")
}
