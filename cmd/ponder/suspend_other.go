//go:build !unix

package main

import "github.com/ponder/ponder/internal/service"

// releaseOnSuspend does nothing on systems that have no Ctrl-Z.
func releaseOnSuspend(*service.Service) (stop func()) { return func() {} }
