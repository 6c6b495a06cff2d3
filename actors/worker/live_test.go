package worker_test

import (
	"context"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/ponder/ponder/actors/internal/registry"
	"github.com/ponder/ponder/actors/internal/reply"
	"github.com/ponder/ponder/actors/worker"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/provider"
)

// TestLiveProviders sends every task's schema to each hosted provider's default models. It costs money, so it needs
// PONDER_TEST_LIVE=1 as well as the key. Unlike other tests, it skips even under PONDER_TEST_ALL.
func TestLiveProviders(t *testing.T) {
	for _, name := range []string{"ANTHROPIC", "OPENAI", "GEMINI"} {
		t.Run(strings.ToLower(name), func(t *testing.T) {
			keyVariable := name + "_API_KEY"
			if os.Getenv("PONDER_TEST_LIVE") != "1" || os.Getenv(keyVariable) == "" {
				t.Skip("calls a paid API; needs PONDER_TEST_LIVE=1 and " + keyVariable)
			}
			models, err := provider.Resolve("", "", func(variable string) string {
				if !strings.HasPrefix(variable, name+"_") {
					return ""
				}
				return os.Getenv(variable)
			})
			if err != nil {
				t.Fatal(err)
			}
			for _, task := range registry.TaskNames() {
				t.Run(string(task), func(t *testing.T) {
					askFor(t, models.Standard, task, reply.Schema(task))
					if reply.MayLook(task) {
						askFor(t, models.Standard, task, reply.LookupSchema(task))
					}
				})
			}
			t.Run("deep", func(t *testing.T) {
				askFor(t, models.Deep, events.TaskAnalyse, reply.Schema(events.TaskAnalyse))
			})
		})
	}
}

// askFor checks that a reply has every field of a schema. The prompt does not show the schema, so the check fails if
// the provider refused the schema and the call went on without it.
func askFor(t *testing.T, model worker.Model, task events.Task, schema []byte) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	completion, err := model.Complete(ctx, worker.Request{
		Task:      task,
		Turns:     []string{"Write a very short sample JSON object about whether a web service should cache prices."},
		Schema:    schema,
		MaxTokens: 8000,
	})
	if err != nil {
		t.Fatal(err)
	}
	object, err := reply.Extract(completion.Text)
	if err != nil {
		t.Fatalf("%s: %v: %s", model.Name(), err, completion.Text)
	}
	for field := range gjson.GetBytes(schema, "properties").Map() {
		if !gjson.GetBytes(object, field).Exists() {
			t.Errorf("%s left out %s: %s", model.Name(), field, object)
		}
	}
	if completion.InputTokens == 0 || completion.OutputTokens == 0 {
		t.Errorf("%s counted %d tokens in and %d out", model.Name(), completion.InputTokens, completion.OutputTokens)
	}
}
