package mcpserver

import (
	"cmp"
	"context"

	"github.com/ponder/ponder/internal/index"
	"github.com/ponder/ponder/projections/text"
)

type recallArguments struct {
	Words string `json:"words"`
	Limit int    `json:"limit,omitempty" jsonschema:"minimum=1,maximum=50"`
}

type recallReply struct {
	Findings []index.Finding `json:"findings"`
	pageNote
}

func (s *server) addRecall() {
	addTool(s, "recall", reads, recall, "Find past decisions and conclusions by a few keywords.")
}

func recall(ctx context.Context, c call, a recallArguments) (any, error) {
	const maxText = 1000
	limit := cmp.Or(a.Limit, 5)
	findings, err := c.service.Recall(ctx, a.Words, limit+1)
	reply := recallReply{Findings: findings}
	if len(findings) > limit {
		reply.Findings = findings[:limit]
		reply.More = "More match; add a word or raise limit."
	}
	for i := range reply.Findings {
		f := &reply.Findings[i]
		f.Text = text.Clip(f.Text, maxText)
		f.Question = "" // The text has it already.
	}
	return reply, err
}
