package mcpserver

import (
	"cmp"
	"context"
	"encoding/json"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ponder/ponder/internal/workspace"
)

const (
	// rootsKey names the request for roots in a round trip, and is also that round trip's state.
	rootsKey = "roots"
	// rootsTimeout and maxRootsRequests bound what a client costs that declares roots and never lists them.
	rootsTimeout     = 2 * time.Second
	maxRootsRequests = 3

	noProject = "Ponder found no project folder (the home folder is never one), so it can look up no files. " +
		"Tell the user to add --workspace FOLDER, or --workspace none, to `ponder mcp`."
)

// A Project finds the folder that the host is working in, which need not be the one where it started the server.
// The host's variables come first, then its MCP roots, and then the git work tree around the server.
// The answer is settled by the first tool call, and does not change.
type Project struct {
	// Warn is called once, if there turns out to be no folder.
	Warn func(notice string)

	mu       sync.Mutex
	settled  bool
	requests int // how many calls were answered with a request for roots
	folder   workspace.Workspace
	notice   string // what the agent has yet to be told
}

// Folder returns the project's folder, or "" if there is none or no tool has been called yet.
func (p *Project) Folder() workspace.Workspace {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.folder
}

// find settles the folder and returns nil, or else returns the result that asks the client to call again with its
// roots. A nil Project does nothing.
func (p *Project) find(ctx context.Context, request *mcp.CallToolRequest) *mcp.CallToolResult {
	if p == nil {
		return nil
	}
	params := request.Params
	repeated := params.RequestState != ""
	roots, _ := params.InputResponses[rootsKey].(*mcp.ListRootsResult)
	if params.RequestState == rootsKey {
		// The tool has not seen this call before, so it must not take it for the return of a form.
		params.RequestState = ""
		params.InputResponses = nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.settled {
		return nil
	}
	p.folder = cmp.Or(
		workspace.Named(os.Getenv("CLAUDE_PROJECT_DIR")),
		workspace.Named(strings.Split(os.Getenv("WORKSPACE_FOLDER_PATHS"), ",")...), // Cursor sets this one.
	)
	capabilities := request.ClientCapabilities()
	if p.folder == "" && !repeated && capabilities != nil && capabilities.RootsV2 != nil {
		if !(call{request: request}).usesRoundTrips() {
			ctx, cancel := context.WithTimeout(ctx, rootsTimeout)
			defer cancel()
			roots, _ = request.Session.ListRoots(ctx, nil) // A client that fails here has named no project.
		} else if p.requests < maxRootsRequests {
			p.requests++
			requests := mcp.InputRequestMap{rootsKey: &mcp.ListRootsParams{}}
			return &mcp.CallToolResult{InputRequests: requests, RequestState: rootsKey}
		}
	}
	p.settled = true
	p.folder = cmp.Or(p.folder, workspace.Named(rootFolders(roots)...), workspace.Current())
	if p.folder == "" {
		p.notice = noProject
		p.Warn(noProject)
	}
	return nil
}

// rootFolders returns the paths of the roots that are on this machine.
func rootFolders(listed *mcp.ListRootsResult) (folders []string) {
	if listed == nil {
		return nil
	}
	for _, root := range listed.Roots {
		if root == nil {
			continue
		}
		if filepath.IsAbs(root.URI) { // Some hosts send a path in place of a URI.
			folders = append(folders, root.URI)
			continue
		}
		uri, err := url.Parse(root.URI)
		if err != nil || uri.Scheme != "file" || (uri.Host != "" && uri.Host != "localhost") {
			continue
		}
		path := filepath.FromSlash(uri.Path)
		if len(path) > 1 && filepath.VolumeName(path[1:]) != "" {
			path = path[1:] // On Windows, file:///C:/work is C:\work.
		}
		folders = append(folders, path)
	}
	return folders
}

// tell adds the notice, if there is one to give, to a result that is a JSON object. It is a field of that object,
// because a client may keep only the text or only the structured content.
func (p *Project) tell(result *mcp.CallToolResult) {
	if p == nil || result == nil || result.IsError || len(result.Content) == 0 {
		return
	}
	content, ok := result.Content[0].(*mcp.TextContent)
	if !ok || !strings.HasPrefix(content.Text, `{"`) {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.notice == "" {
		return
	}
	content.Text = strings.TrimSuffix(content.Text, "}") + `,"notice":` + strconv.Quote(p.notice) + "}"
	if result.StructuredContent != nil {
		result.StructuredContent = json.RawMessage(content.Text)
	}
	p.notice = ""
}
