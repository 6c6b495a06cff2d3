package text_test

import (
	"fmt"

	"github.com/ponder/ponder/projections/text"
)

func Example() {
	fmt.Println(text.Cell("a | b\n\x1b[2J <b>snake_case</b> `x < y`"))
	// Output: a \| b ␛[2J \<b>snake_case\</b> `x < y`
}
