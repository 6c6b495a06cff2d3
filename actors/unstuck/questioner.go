package unstuck

import (
	"github.com/ponder/ponder/actors/internal/protocol"
	"github.com/ponder/ponder/events"
)

// questionerTasks are to say whether someone is stuck, and which persona suits them.
var questionerTasks = protocol.Tasks{
	events.TaskRoute:      protocol.Define(prompts, "route.tmpl", acceptPick),
	events.TaskJudgeStuck: protocol.Define(prompts, "judge_stuck.tmpl", acceptJudgement),
}

func acceptPick(p events.Pick, _ events.Checks) (events.Reply, error) {
	return &events.PersonaRouted{Pick: p}, nil
}

func acceptJudgement(j events.Judgement, _ events.Checks) (events.Reply, error) {
	return &events.AttemptsJudged{Judgement: j}, nil
}
