package orchestrator_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/ponder/ponder/actors/orchestrator"
	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/actors/worker"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/broker"
	"github.com/ponder/ponder/events/eventlog"
)

// scripted stands in for your adapter to a model.
type scripted struct{}

func (scripted) Name() string { return "example/scripted" }

func (scripted) Complete(context.Context, worker.Request) (worker.Completion, error) {
	return worker.Completion{Text: `{"probe_answers": ["a", "b", "c"], "diagnosis": "It is a race.",
		"next_move": "Run it under the race detector.", "differs_because": "It looks before it changes."}`}, nil
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// Ponder inside your own program: an orchestrator and a worker that share a pool, and a subscriber.
func Example() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "ponder")
	check(err)
	defer os.RemoveAll(dir)
	conn, err := broker.Connect(ctx, broker.Options{DataDir: dir})
	check(err)
	defer conn.Close()

	o := orchestrator.New(conn, orchestrator.Options{})
	defer o.Close()
	check(o.Serve(orchestrator.Pool{Name: "mine", Private: true}))
	w, err := worker.Start(conn, worker.Options{Pool: "mine", Private: true, Models: worker.Models{Deep: scripted{}}})
	check(err)
	defer w.Close()

	check(o.Execute(ctx, "abc", rules.Start{RunStarted: events.RunStarted{
		Protocol: events.Unstuck, Input: "TestSync is flaky", Assignment: events.Assignment{Pool: "mine"},
		Unstuck: &events.UnstuckSettings{Solo: true, Persona: "researcher"},
	}}, nil))
	for record, err := range eventlog.New(conn).Follow(ctx, eventlog.Subscription{Session: "abc"}) {
		check(err)
		fmt.Println(record.Source, events.ShortName(record.Data.EventType()))
		if completed, ok := record.Data.(*events.RunCompleted); ok {
			fmt.Println(completed.Unstuck.Options[0].NextMove)
			break
		}
	}
	// Output:
	// user run.started
	// orchestrator steps.requested
	// researcher problem.reframed
	// orchestrator run.completed
	// Run it under the race detector.
}
