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

// An exitCode is an error that only sets the program's exit code.
// A command returns one after it has printed its own message, so nothing more is printed.
type exitCode int

const (
	exitFailed      exitCode = 1
	exitUsage       exitCode = 2
	exitWaiting     exitCode = 3
	exitHalted      exitCode = 4
	exitDoesNotFit  exitCode = 5
	exitInterrupted exitCode = 130
)

func (exitCode) Error() string { return "exit" }

// runMain runs the command line and returns the exit code. It is separate from main so that deferred calls run.
func runMain() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the process at once

	a := &app{stdin: os.Stdin, stdout: terminal.Open(os.Stdout), stderr: terminal.Open(os.Stderr)}
	command, err := a.root().ExecuteContextC(ctx)
	var code exitCode
	switch {
	case err == nil:
	case errors.As(err, &code): // this sets code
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
