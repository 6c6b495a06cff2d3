package mcpserver

import (
	"context"

	"github.com/ponder/ponder/internal/service"
)

// leaveForgotten makes a new session the current one if the user has forgotten the current one. It is called after a
// call has failed, so the caller is told once that the session is gone, and other calls cost no read of the log.
func (s *server) leaveForgotten(ctx context.Context, opened *service.Service) {
	s.mu.Lock()
	current := s.current
	s.mu.Unlock()
	if current == "" || !opened.WasForgotten(ctx, current) {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current == current {
		s.current = service.NewID()
	}
}
