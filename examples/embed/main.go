// Embed refines an answer inside a Go program, and then replays the session from the log.
//
//	PONDER_MODEL=ollama/qwen3 go run ./examples/embed ./data "Should retries use jitter?"
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/ponder/ponder"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: embed DATA_DIR QUESTION")
	}
	if err := ask(context.Background(), os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func ask(ctx context.Context, dir, question string) error {
	engine, err := ponder.Open(ctx, ponder.Options{DataDir: dir, Model: os.Getenv("PONDER_MODEL")})
	if err != nil {
		return err
	}
	defer engine.Close()

	status, err := engine.Run(ctx, ponder.Request{Protocol: ponder.Socratic, Input: question, MaxRounds: new(1)})
	if err != nil {
		return err
	}
	fmt.Println(status.Report)

	session, err := engine.Replay(ctx, status.Session, 0)
	if err != nil {
		return err
	}
	for _, event := range session.Events {
		fmt.Println(event.Sequence, event.Source, event.Data.EventType())
	}
	return nil
}
