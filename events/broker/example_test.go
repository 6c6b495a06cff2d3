package broker_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/ponder/ponder/events/broker"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// Two connections share a data directory. When the one that runs the server closes, the other takes over.
func Example() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "ponder")
	check(err)
	defer os.RemoveAll(dir)
	first, err := broker.Connect(ctx, broker.Options{DataDir: dir})
	check(err)
	second, err := broker.Connect(ctx, broker.Options{DataDir: dir})
	check(err)
	defer second.Close()

	first.Close()
	fmt.Println(second.Do(ctx, "check the streams", second.Healthy)) // Do retries during the takeover
	// Output: <nil>
}
