package main

import (
	"os"
	"strings"
	"testing"

	"github.com/ponder/ponder/internal/dev/testkit"
	"github.com/ponder/ponder/internal/service"
)

func TestACommandsHelpShowsOnlyItsOwnFlags(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	help := string(u.run(0, "verify", "--help"))
	if !strings.Contains(help, "--base") || !strings.Contains(help, "ponder --help") ||
		strings.Contains(help, "--nats") {
		t.Error(help)
	}
	if help := string(u.run(0, "--help")); !strings.Contains(help, "--nats") {
		t.Error(help)
	}
}

func TestEveryProtocolIsOfferedToUsersAndAgents(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	h, _ := u.mcp()
	texts := map[string]string{
		"the server's instructions": h.InitializeResult().Instructions,
		"the README":                string(testkit.Must(os.ReadFile("../../README.md"))),
	}
	for tool, err := range h.Tools(t.Context(), nil) {
		if testkit.Must(tool, err).Name == "start" {
			texts["the description of start"] = tool.Description
		}
	}
	for _, name := range service.Startable("").Values() {
		u.run(0, name, "--help")
		for place, text := range texts {
			if !strings.Contains(text, name) {
				t.Errorf("%s is not named in %s", name, place)
			}
		}
	}
}
