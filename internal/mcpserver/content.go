package mcpserver

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/deploy/skills"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/projections/sessions"
)

// addPrompts offers each skill as an MCP prompt. Hosts show prompts as slash commands.
func (s *server) addPrompts() {
	s.mcp.AddReceivingMiddleware(requireInputOfGemini)
	for _, skill := range skills.All() {
		prompt := &mcp.Prompt{Name: skill.Name, Description: skill.Description, Arguments: []*mcp.PromptArgument{
			{Name: "input", Description: "Leave it out to use what is pending in the conversation."},
		}}
		s.mcp.AddPrompt(prompt, func(_ context.Context, request *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
			input := strings.TrimSpace(request.Params.Arguments["input"])
			if len(input) > events.MaxTextBytes {
				return nil, service.TooLong("the input")
			}
			words := skill.Body + describeInput(input)
			message := &mcp.PromptMessage{Role: "user", Content: &mcp.TextContent{Text: words}}
			return &mcp.GetPromptResult{Messages: []*mcp.PromptMessage{message}}, nil
		})
	}
}

// requireInputOfGemini tells Gemini CLI that a prompt's argument is required. That host drops the words after a
// command unless there is one required argument to take them, and it still accepts a command with no words.
// Other hosts would refuse such a command, so for them the argument stays optional.
func requireInputOfGemini(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		result, err := next(ctx, method, request)
		listing, isListing := request.(*mcp.ListPromptsRequest)
		if err != nil || !isListing {
			return result, err
		}
		if client := listing.ClientInfo(); client == nil || !strings.HasPrefix(client.Name, "gemini-cli") {
			return result, nil
		}
		prompts := result.(*mcp.ListPromptsResult).Prompts
		for i, shared := range prompts {
			// Every client is given the same prompts, so they are copied before the change.
			prompt := *shared
			input := *shared.Arguments[0]
			input.Required = true
			prompt.Arguments = []*mcp.PromptArgument{&input}
			prompts[i] = &prompt
		}
		return result, nil
	}
}

// describeInput returns the end of a prompt, which says what the input is.
//
// Claude Code gives each argument of a prompt one word, and drops the words that are left over. It does show its
// model the whole command, so a single word is never presented as the whole input.
func describeInput(input string) string {
	switch len(strings.Fields(input)) {
	case 0:
		return ""
	case 1:
		return "\n\nThe input is everything that the user typed after this command, word for word. " +
			"Take it from their message, because only its first word may have been passed on here:\n" + input
	}
	return "\n\nThe input:\n" + input
}

const sessionsURI = "ponder://sessions"

// addResources offers the list of sessions, and each session's report and graph, as MCP resources.
func (s *server) addResources() {
	s.mcp.AddResource(&mcp.Resource{
		URI:         sessionsURI,
		Name:        "sessions",
		Description: "The latest sessions.",
		MIMEType:    "application/json",
	}, s.resourceHandler("application/json", readSessionList))
	s.mcp.AddResourceTemplate(&mcp.ResourceTemplate{
		URITemplate: sessionsURI + "/{session}/report",
		Name:        "report",
		Description: "A session's reports.",
		MIMEType:    "text/markdown",
	}, s.resourceHandler("text/markdown", readReport))
	s.mcp.AddResourceTemplate(&mcp.ResourceTemplate{
		URITemplate: sessionsURI + "/{session}/graph",
		Name:        "graph",
		Description: "A session's whole thought graph.",
		MIMEType:    "application/json",
	}, s.resourceHandler("application/json", readGraph))
}

// A resourceReader returns the text of a resource. session is the part of the URI that names a session.
type resourceReader func(ctx context.Context, opened *service.Service, session string) (string, error)

// resourceHandler serves what read returns. An unknown session becomes MCP's "resource not found" error.
func (s *server) resourceHandler(mime string, read resourceReader) mcp.ResourceHandler {
	return func(ctx context.Context, request *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		opened, err := s.Service(ctx)
		if err != nil {
			return nil, err
		}
		uri := request.Params.URI
		session, _, _ := strings.Cut(strings.TrimPrefix(uri, sessionsURI+"/"), "/")
		content, err := read(ctx, opened, session)
		if errors.Is(err, actors.ErrNotFound) {
			err = mcp.ResourceNotFoundError(uri)
		}
		contents := []*mcp.ResourceContents{{URI: uri, MIMEType: mime, Text: content}}
		return &mcp.ReadResourceResult{Contents: contents}, err
	}
}

func readSessionList(ctx context.Context, opened *service.Service, _ string) (string, error) {
	entries, err := opened.Sessions(ctx, sessions.Filter{Limit: pageSize})
	if err != nil {
		return "", err
	}
	return toJSON(entries)
}

func readReport(ctx context.Context, opened *service.Service, session string) (string, error) {
	shown, err := opened.Show(ctx, session, 0)
	return shown.Report, err
}

func readGraph(ctx context.Context, opened *service.Service, session string) (string, error) {
	state, err := opened.At(ctx, session, 0)
	if err != nil {
		return "", err
	}
	return toJSON(state.Graph.Document())
}

func toJSON(v any) (string, error) {
	text, err := json.Marshal(v)
	return string(text), err
}
