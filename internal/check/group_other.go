//go:build !unix

package check

import (
	"os"
	"os/exec"
)

// stopWithChildren does nothing here, so only the command itself is killed.
func stopWithChildren(*exec.Cmd) {}

func exitCode(state *os.ProcessState) int { return state.ExitCode() }
