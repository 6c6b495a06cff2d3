package diff_test

import (
	"fmt"

	"github.com/ponder/ponder/internal/dev/testkit"
	"github.com/ponder/ponder/internal/diff"
	"github.com/ponder/ponder/projections"
)

func Example() {
	all := testkit.Recorded("../../internal/demo/recording.jsonl")
	session, _ := projections.Fold("demo", all[:9])
	later, _ := projections.Fold("later", all[:10])
	fmt.Printf("%+v\n", diff.Of(session, later).Differences[0])
	// Output:
	// {What:Which style should a duration have? A:(open) B:Compact, like "1h 5m"}
}

func Example_verification() {
	all := testkit.Recorded("../../internal/demo/recording.jsonl")
	whole, _ := projections.Fold("demo", all)
	end := whole.Runs[1].CompletedAt
	before, _ := projections.Fold("before", all[:end-1])
	after, _ := projections.Fold("after", all[:end])
	for _, difference := range diff.Of(before, after).Differences[1:4] {
		fmt.Println(difference.What, difference.B)
	}
	// Output:
	// run 2: fits false
	// run 2: clause D1 met
	// run 2: clause D2 broken
}
