package diff_test

import (
	"fmt"

	"github.com/ponder/ponder/internal/diff"
	"github.com/ponder/ponder/internal/testkit"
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
