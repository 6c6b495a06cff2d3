package service

import (
	"context"

	"github.com/ponder/ponder/actors/worker"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/secret"
)

// Mask masks the secrets in all the texts that a pointer leads to, unless the user has chosen to keep them.
// It returns the kinds that it found. Every command goes through it before the log or a model sees it.
func (s *Service) Mask(pointer any) []string {
	if s.config.KeepSecrets {
		return nil
	}
	return secret.MaskAll(pointer)
}

// A maskedWorkspace masks what a role looks up.
type maskedWorkspace struct {
	worker.Workspace
	service *Service
}

func (w maskedWorkspace) Lookup(ctx context.Context, lookup events.Lookup) (events.Excerpt, error) {
	excerpt, err := w.Workspace.Lookup(ctx, lookup)
	w.service.Mask(&excerpt)
	return excerpt, err
}
