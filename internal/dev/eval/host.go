package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io"
	"path/filepath"

	"golang.org/x/sync/errgroup"
)

// hostOptions are the flags of the host mode.
type hostOptions struct {
	ponder, out, bbeh, think, half, verify string
	rows, maxLength, rounds                int
	seed                                   uint64
	confirm                                bool
}

// A hostCase is one run to play. The binary is given args and context, and never the labels.
type hostCase struct {
	id      string
	args    []string
	context string
	// batch keeps the variants of one request in different folders, since one would give the other away. 0 is none.
	batch int

	target  string // the right answer to a BBEH question
	gap     bool   // whether a think case calls for a question
	settled bool   // whether a think case has vague words that its example settles
	half    string // tune or test, for a think case; empty for any other

	variant *variant // the change of a verify case; nil for any other
}

// key names a case's folder. It hides the id, which may give the label away, and an edited case gets a new one.
func (c hostCase) key() string {
	identity := fmt.Appendf(nil, "%q %q %q", c.id, c.args, c.context)
	if c.variant != nil {
		identity = fmt.Appendf(identity, " %v", *c.variant)
	}
	sum := sha256.Sum256(identity)
	return fmt.Sprintf("%x", sum[:6])
}

// hostMain runs the host mode, in which any agent or person plays the roles through files.
func hostMain(ctx context.Context, args []string, stdout io.Writer) error {
	var o hostOptions
	flags := flag.NewFlagSet("eval host", flag.ExitOnError)
	flags.StringVar(&o.ponder, "ponder", "ponder", "the binary to evaluate")
	flags.StringVar(&o.out, "out", "eval-results", "the folder for the steps, the replies and the sessions")
	flags.StringVar(&o.bbeh, "bbeh", "", "a file of BBEH questions, for the Socratic loop")
	flags.IntVar(&o.rows, "rows", 30, "how many of those questions to sample")
	flags.Uint64Var(&o.seed, "seed", 1, "the seed of the sample")
	flags.IntVar(&o.maxLength, "max-length", 0, "sample only questions under this many characters; 0 is no limit")
	flags.IntVar(&o.rounds, "max-rounds", 10, "the most Socratic refinements")
	flags.StringVar(&o.think, "think", "", "a file of think cases")
	flags.StringVar(&o.half, "half", "", "play only this half of the think cases: tune or test")
	flags.StringVar(&o.verify, "verify", "", "a file of verify cases")
	flags.BoolVar(&o.confirm, "confirm", false, "play nothing, and check the verify cases with their modules' tests")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if flags.NArg() > 0 {
		return fmt.Errorf("%q is not a flag", flags.Arg(0))
	}
	cases, err := readCases(o)
	if err != nil {
		return err
	}
	if o.confirm {
		return confirmAll(ctx, cases, stdout)
	}
	if o.out, err = filepath.Abs(o.out); err != nil {
		return err
	}
	plays, err := advanceAll(ctx, o, cases)
	if err != nil {
		return err
	}
	open, err := writeSteps(o.out, plays, stdout)
	if err != nil || open > 0 {
		return err
	}
	_, err = fmt.Fprint(stdout, "\n", hostReport(plays))
	return errors.Join(err, writeOutcomes(filepath.Join(o.out, "outcomes.jsonl"), plays))
}

// advanceAll starts the cases that are new, and submits the replies that have appeared.
func advanceAll(ctx context.Context, o hostOptions, cases []hostCase) ([]*play, error) {
	plays := make([]*play, len(cases))
	var group errgroup.Group
	group.SetLimit(4) // The binary spends most of its time waiting for the disk.
	for i, c := range cases {
		group.Go(func() (err error) {
			if plays[i], err = openPlay(o, c); err == nil {
				err = plays[i].advance(ctx)
			}
			if err != nil {
				return fmt.Errorf("case %s: %w", c.id, err)
			}
			return nil
		})
	}
	return plays, group.Wait()
}
