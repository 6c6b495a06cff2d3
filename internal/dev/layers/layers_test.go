// Package layers_test holds the architecture's rules about imports.
package layers_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/ponder/ponder/"

// layers are in the order in which they may import each other: a later one never imports an earlier.
var layers = []string{"examples", "cmd", ".", "internal", "actors", "projections", "events", "deploy"}

// effectful are the only packages under actors, projections and events that may do I/O. The others are pure.
var effectful = []string{
	"events/broker", "events/eventlog", "events/internal/journal",
	"actors/orchestrator", "actors/worker", "actors/internal/queue", "actors/internal/supervisor",
}

// plumbing knows nothing of Ponder, so any layer may import it. Only lazy is pure.
var plumbing = []string{"internal/lazy", "internal/atomicfile"}

// effects are the imports, with their subpackages, that a pure package must not have.
var effects = []string{
	"time", "os", "net", "syscall", "log", "context", "math/rand", "crypto/rand",
	"github.com/nats-io", "github.com/asynkron",
}

// violation says which rule is broken if pkg has this import, or returns "" if none is.
func violation(pkg, imported string) string {
	own, isOwn := strings.CutPrefix(imported, module)
	if imported+"/" == module {
		own = "."
		isOwn = true
	}
	layer := func(pkg string) int { return slices.Index(layers, strings.Split(pkg, "/")[0]) }
	pure := layer(pkg) >= layer("actors") && !slices.Contains(effectful, pkg)
	isEffect := slices.ContainsFunc(effects, func(e string) bool {
		return imported == e || strings.HasPrefix(imported, e+"/")
	})
	switch {
	case slices.Contains(plumbing, pkg) && isOwn:
		return "is plumbing, but imports Ponder's own code"
	case own == "internal/lazy", slices.Contains(plumbing, own) && !pure:
	case strings.HasPrefix(own, "internal/dev/") && !strings.HasPrefix(pkg, "internal/dev/"):
		return "imports what only developers run"
	case layer(pkg) < 0:
		return "is in no layer"
	case isOwn && layer(own) < layer(pkg):
		return "imports outward"
	case isOwn && pkg == "events":
		return "imports a sibling"
	case own == "internal/dev/testkit":
		return "imports the scripted models"
	case pkg == "events" && imported == "time": // for the type of Event.Time
	case pure && (slices.Contains(effectful, own) || isEffect):
		return "is pure, but imports an effect"
	}
	return ""
}

func TestImportsPointInward(t *testing.T) {
	root := os.DirFS("../../..")
	imports := 0
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && name != "." && (entry.Name()[0] == '.' || entry.Name() == "node_modules") {
			return fs.SkipDir
		}
		if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), "../../../"+name, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range file.Imports {
			imports++
			if problem := violation(path.Dir(name), strings.Trim(spec.Path.Value, `"`)); problem != "" {
				t.Errorf("%s %s: %s", name, problem, spec.Path.Value)
			}
		}
		return nil
	})
	if err != nil || imports == 0 {
		t.Fatalf("read %d imports: %v", imports, err)
	}
}

func TestTheRulesCatchViolations(t *testing.T) {
	for _, bad := range [][2]string{
		{"projections/socratic", module + "actors"},
		{"actors/worker", module + "internal/provider"},
		{"internal/service", strings.TrimSuffix(module, "/")},
		{"events", module + "events/schema"},
		{"actors/socratic", "time"},
		{"actors/think", "math/rand/v2"},
		{"actors/verify", module + "internal/atomicfile"},
		{"internal/lazy", module + "events"},
		{"internal/service", module + "internal/dev/eval"},
		{"projections", module + "events/eventlog"},
		{"projections", "github.com/nats-io/nats.go"},
		{"cmd/ponder", module + "internal/dev/testkit"},
	} {
		if violation(bad[0], bad[1]) == "" {
			t.Errorf("%s may import %s", bad[0], bad[1])
		}
	}
}

// A reader copies an example into a module of their own, where no internal package can be imported.
func TestPublicExamplesImportNothingInternal(t *testing.T) {
	examples := 0
	err := fs.WalkDir(os.DirFS("../../.."), ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(name, "_test.go") || strings.Contains(name, "internal/") {
			return err
		}
		source, err := os.ReadFile("../../../" + name)
		if strings.Contains(string(source), "\nfunc Example") {
			examples++
			if strings.Contains(string(source), "/internal/") {
				t.Errorf("%s has an example, and uses something internal", name)
			}
		}
		return err
	})
	if err != nil || examples == 0 {
		t.Fatalf("read %d examples: %v", examples, err)
	}
}
