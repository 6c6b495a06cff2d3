//go:build unix

package main

import (
	"os"
	"os/signal"
	"syscall"

	"github.com/ponder/ponder/internal/service"
)

// releaseOnSuspend makes Ctrl-Z release the data directory before the process stops, so that other processes can
// still use it. The returned function removes the signal handler.
func releaseOnSuspend(s *service.Service) (stop func()) {
	suspended := make(chan os.Signal, 1)
	continued := make(chan os.Signal, 1)
	signal.Notify(suspended, syscall.SIGTSTP)
	go func() {
		for range suspended {
			s.Suspend(func() {
				// This thread may keep running for a moment after SIGSTOP is sent, so wait for SIGCONT.
				signal.Notify(continued, syscall.SIGCONT)
				defer signal.Stop(continued)
				if syscall.Kill(os.Getpid(), syscall.SIGSTOP) == nil {
					<-continued
				}
			})
		}
	}()
	return func() {
		signal.Stop(suspended)
		close(suspended)
	}
}
