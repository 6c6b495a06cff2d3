package main

import (
	"context"
	"errors"
	"slices"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/text"
)

// askRound asks a run's open questions and records the answers. If one of the questions is closed elsewhere
// meanwhile, it stops asking, says why and records nothing. The caller then asks those that are still open.
func (a *app) askRound(ctx context.Context, s *service.Service, status service.Status) error {
	asking, stopAsking := context.WithCancel(ctx)
	watched := make(chan struct{})
	go func() {
		defer close(watched)
		_, err := s.Watch(asking, status.Session, service.Watching{
			Pending: func(service.Status) bool { return true },
			Enough: func(now service.Status) bool {
				return !slices.EqualFunc(now.Questions, status.Questions, sameID)
			},
		})
		// If the log cannot be watched, the person can still answer. An answer that comes too late is refused.
		if err == nil {
			stopAsking()
		}
	}()
	answers, err := a.ask(asking, status.Questions, text.Voice(status.Language))
	stopAsking()
	<-watched
	if errors.Is(err, context.Canceled) && ctx.Err() == nil {
		return a.reportClosed(ctx, s, status)
	}
	if err != nil {
		return err
	}
	_, rejected, err := s.SubmitBatch(ctx, status.Session, service.Batch{Answers: answers})
	for _, rejection := range rejected {
		a.stderr.Complain("ponder", rejection.Error)
	}
	return err
}

func sameID(a, b *events.QuestionAsked) bool { return a.ID == b.ID }

// reportClosed says what has become of the questions that were open in a status, and no longer are.
func (a *app) reportClosed(ctx context.Context, s *service.Service, status service.Status) error {
	v := text.Voice(status.Language)
	var notices []string
	err := s.View(ctx, status.Session, func(state *projections.Session) {
		for _, asked := range status.Questions {
			r, q := state.Question(asked.ID)
			switch {
			case q.Answer != nil:
				notices = append(notices, v.Say("%s was answered elsewhere: %s", "%s 에는 다른 곳에서 답했습니다: %s",
					q.ID, text.Clip(q.Said(), 200)))
			case r.Ended():
				notices = append(notices, v.Say("The run was cancelled elsewhere.", "다른 곳에서 실행을 취소했습니다."))
				return
			}
		}
	})
	for _, notice := range notices {
		a.stderr.Hang(v.Say("[Closed] ", "[닫힘] "), notice)
	}
	return err
}
