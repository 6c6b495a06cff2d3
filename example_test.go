package ponder_test

import (
	"context"
	"fmt"
	"log"

	"github.com/ponder/ponder"
)

// Vet a request, and take the recommended option at each question but a Gate.
func Example() {
	ctx := context.Background()
	engine, err := ponder.Open(ctx, ponder.Options{DataDir: "ponder-data", Model: "ollama/qwen3"})
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close()

	status, err := engine.Run(ctx, ponder.Request{Protocol: ponder.Think, Input: "Make checkout faster"})
	for err == nil && status.Question != nil && !status.Question.Kind.Guards() {
		answer := ponder.Answer{Question: status.Question.ID, Option: status.Question.Options[0].ID}
		status, err = engine.Answer(ctx, status.Session, answer)
	}
	fmt.Println(status.State, status.Report, err)
}

// Print the result of every run that completes, in any process that shares the log.
func ExampleEngine_Subscribe() {
	ctx := context.Background()
	engine, err := ponder.Open(ctx, ponder.Options{DataDir: "ponder-data"})
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close()

	records, err := engine.Subscribe(ctx, ponder.Subscription{Type: "run.completed", Durable: "printer"})
	if err != nil {
		fmt.Println(err)
		return
	}
	for record, err := range records {
		fmt.Println(record.Session, string(record.Raw), err)
	}
}
