package web

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/projections/run"
	"github.com/ponder/ponder/projections/text"
)

// ownWords is the value of the choice "in my own words". No option has that id.
const ownWords = "words"

// answer records the form of a round, or of a Gate. Its refusals are in the reader's language, and name no id.
func (s Site) answer(w http.ResponseWriter, r *http.Request) error {
	if err := r.ParseForm(); err != nil {
		return actors.Refuse(actors.ErrInvalid, "the form was not taken: %v", err)
	}
	v := s.frame(r, "").Voice
	// A server with no model would hand the run to the host, and nobody here is one.
	batch := service.Batch{LeaveRun: s.NoModel}
	var err error
	if batch.Answers, err = readAnswers(r.PostForm, v); err != nil {
		return err
	}
	checkpoint, rejected, err := s.Service.SubmitBatch(r.Context(), r.PathValue("id"), batch)
	if err != nil {
		return err
	}
	if len(rejected) == 0 {
		http.Redirect(w, r, "/sessions/"+checkpoint.Session, http.StatusSeeOther)
		return nil
	}
	state, err := s.Service.At(r.Context(), checkpoint.Session, 0)
	if err != nil {
		return err
	}
	var reasons []string
	for _, rejection := range rejected {
		reason := rejection.Error
		if _, q := state.Question(rejection.Question); q != nil && q.Answer != nil {
			reason = answeredElsewhere(q, v)
		}
		for _, answer := range batch.Answers {
			if answer.Question == rejection.Question && answer.Text != "" {
				reason += "\n" + v.Say("Not stored, of what you typed: %s", "입력했지만 저장되지 않은 내용: %s", answer.Text)
			}
		}
		reasons = append(reasons, reason)
	}
	return actors.Refuse(actors.ErrConflict, "%s", strings.Join(reasons, "\n"))
}

func answeredElsewhere(q *run.Question, v text.Voice) string {
	return v.Say("“%s” was answered elsewhere first. The answer that stands: %s.",
		"“%s”에는 다른 곳에서 먼저 답했습니다. 기록된 답: %s.", text.Clip(q.Text, 80), text.Clip(q.Said(), 200))
}

// readAnswers returns the answers in a form. Words count only if their own choice was picked, so half a sentence is
// never stored beside an option.
func readAnswers(form url.Values, v text.Voice) ([]rules.Answer, error) {
	var answers []rules.Answer
	for _, id := range form["question"] {
		answer := rules.Answer{Question: id, Option: form.Get("option-" + id), Channel: events.ViaPage}
		if answer.Option == ownWords || answer.Option == events.OptionModify {
			if answer.Text = strings.TrimSpace(form.Get("text-" + id)); answer.Text == "" {
				return nil, actors.Refuse(actors.ErrInvalid, "%s", v.Say("Type your answer first.", "먼저 답을 입력하세요."))
			}
		}
		switch {
		case answer.Option == "":
			continue
		case answer.Option == ownWords:
			answer.Option = ""
		case answer.Option == events.OptionApprove && form.Get("read-"+id) == "":
			return nil, actors.Refuse(actors.ErrInvalid, "%s",
				v.Say("To approve, first tick that you have read it.", "승인하려면 먼저 내용을 읽었다고 표시하세요."))
		}
		answers = append(answers, answer)
	}
	if len(answers) == 0 {
		return nil, actors.Refuse(actors.ErrInvalid, "%s",
			v.Say("Pick an option, or type your own answer.", "선택지를 고르거나 직접 답을 입력하세요."))
	}
	return answers, nil
}
