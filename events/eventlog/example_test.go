package eventlog_test

import (
	"context"
	"fmt"
	"os"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/broker"
	"github.com/ponder/ponder/events/eventlog"
)

func Example() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "ponder")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	conn, err := broker.Connect(ctx, broker.Options{DataDir: dir})
	if err != nil {
		panic(err)
	}
	defer conn.Close()
	log := eventlog.New(conn)

	first := events.Event{ID: "a", Session: "abc", Sequence: 1, Source: events.User, Data: &events.RunCancelled{}}
	fmt.Println(log.Append(ctx, first, 0))
	fmt.Println(log.Append(ctx, first, 0)) // the session is no longer empty
	// Output:
	// 1 <nil>
	// 0 append to the log: the session has moved on
}
