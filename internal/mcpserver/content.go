package mcpserver

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/deploy/skills"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/projections/sessions"
)

// addPrompts gives hosts their slash commands.
func (s *server) addPrompts() {
	for _, skill := range skills.All() {
		prompt := &mcp.Prompt{Name: skill.Name, Description: skill.Description, Arguments: []*mcp.PromptArgument{
			{Name: "input", Description: "Leave it out to use what is pending in the conversation."},
		}}
		s.mcp.AddPrompt(prompt, func(_ context.Context, request *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
			words := skill.Body
			if input := strings.TrimSpace(request.Params.Arguments["input"]); input != "" {
				words += "\n\nThe input:\n" + input
			}
			return &mcp.GetPromptResult{Messages: []*mcp.PromptMessage{{Role: "user", Content: &mcp.TextContent{Text: words}}}}, nil
		})
	}
}

func (s *server) addResources() {
	const prefix = "ponder://sessions"
	handler := func(mime string, read func(context.Context, *service.Service, string) (string, error)) mcp.ResourceHandler {
		return func(ctx context.Context, request *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
			opened, err := s.Service(ctx)
			if err != nil {
				return nil, err
			}
			session, _, _ := strings.Cut(strings.TrimPrefix(request.Params.URI, prefix+"/"), "/")
			content, err := read(ctx, opened, session)
			if errors.Is(err, actors.ErrNotFound) {
				err = mcp.ResourceNotFoundError(request.Params.URI)
			}
			return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{URI: request.Params.URI, MIMEType: mime, Text: content}}}, err
		}
	}
	s.mcp.AddResource(&mcp.Resource{URI: prefix, Name: "sessions", Description: "The latest sessions.", MIMEType: "application/json"},
		handler("application/json", func(ctx context.Context, opened *service.Service, _ string) (string, error) {
			return encoded(opened.Sessions(ctx, sessions.Filter{Limit: pageSize}))
		}))
	s.mcp.AddResourceTemplate(&mcp.ResourceTemplate{URITemplate: prefix + "/{session}/report", Name: "report", Description: "A session's reports.", MIMEType: "text/markdown"},
		handler("text/markdown", func(ctx context.Context, opened *service.Service, session string) (string, error) {
			shown, err := opened.Show(ctx, session, 0)
			return shown.Report, err
		}))
	s.mcp.AddResourceTemplate(&mcp.ResourceTemplate{URITemplate: prefix + "/{session}/graph", Name: "graph", Description: "A session's whole thought graph.", MIMEType: "application/json"},
		handler("application/json", func(ctx context.Context, opened *service.Service, session string) (string, error) {
			state, err := opened.At(ctx, session, 0)
			if err != nil {
				return "", err
			}
			return encoded(state.Graph.Document(), nil)
		}))
}

func encoded(v any, err error) (string, error) {
	if err != nil {
		return "", err
	}
	text, err := json.Marshal(v)
	return string(text), err
}
