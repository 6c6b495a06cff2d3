// Ponder is a reasoning engine for developers and their coding agents.
// Run `ponder help` for its commands.
package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/internal/terminal"
)

func main() { os.Exit(runMain()) }

// An exit ends the program with a code, when everything has been said.
type exit int

const (
	exitFailed      exit = 1
	exitUsage       exit = 2
	exitWaiting     exit = 3
	exitHalted      exit = 4
	exitInterrupted exit = 130
)

func (exit) Error() string { return "exit" }

func runMain() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the process at once

	a := &app{stdin: os.Stdin, stdout: terminal.Open(os.Stdout), stderr: terminal.Open(os.Stderr)}
	command, err := a.root().ExecuteContextC(ctx)
	var code exit
	switch {
	case err == nil, errors.As(err, &code):
	case ctx.Err() != nil:
		code = exitInterrupted
	case !a.parsed:
		a.stderr.Complain("ponder", err.Error()+"\nSee `"+command.CommandPath()+" --help`.")
		code = exitUsage
	default:
		a.stderr.Complain("ponder", err.Error())
		code = exitFailed
		if errors.Is(err, actors.ErrRefused) {
			code = exitUsage
		}
	}
	return int(code)
}
