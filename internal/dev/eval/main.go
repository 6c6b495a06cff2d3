// Eval measures whether Ponder's protocols help, on a model of your choice. See docs/evaluation.md.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"time"

	"github.com/ponder/ponder/internal/provider"
)

type options struct {
	data, out, sets      string
	rows, rounds, atOnce int
	limit                time.Duration
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	var err error
	if len(os.Args) > 1 && os.Args[1] == "host" {
		err = hostMain(ctx, os.Args[2:], os.Stdout)
	} else {
		err = modelMain(ctx)
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "eval:", err)
		os.Exit(1)
	}
}

// modelMain runs the evaluation on a model that it calls itself.
func modelMain(ctx context.Context) error {
	var o options
	flag.StringVar(&o.data, "data", "", "the folder with the data sets")
	flag.StringVar(&o.out, "out", "eval-results",
		"the folder for the results and the sessions; a later run goes on from it")
	flag.StringVar(&o.sets, "sets", "gsm8k,dmath_ko,in3,mcp_risk", "the data sets")
	flag.IntVar(&o.rows, "rows", 100, "the most rows of each")
	flag.IntVar(&o.rounds, "max-rounds", 10, "the most Socratic refinements")
	flag.IntVar(&o.atOnce, "at-once", 1, "how many rows of each set to work on at once")
	flag.DurationVar(&o.limit, "for", 40*time.Minute, "how long to go on starting rows; 0 only reports what is done")
	deep := flag.String("model", os.Getenv("PONDER_MODEL"),
		"PROVIDER/NAME; it plays every role, and makes the plain calls")
	flag.Parse()
	models, err := provider.Resolve(*deep, *deep, os.Getenv)
	if err == nil && (models.Deep == nil || o.data == "" || o.atOnce < 1) {
		err = errors.New("give -data, a model other than host, and an -at-once of 1 or more")
	}
	var report string
	if err == nil {
		models.Standard = models.Deep
		report, err = evaluate(ctx, o, models)
	}
	fmt.Print(report)
	return err
}
