package think_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/dev/testkit"
)

func TestLiteralCommands(t *testing.T) {
	destructive := []string{
		"sudo rm -fr /", "rm -v -r -f x", "rm /data -r -v -f", "rm\u00a0-rf x", `rm "-rf" x`,
		"`git push origin main --force`", "git push -f", "git -C app push -uf origin", "git push origin +main",
		"git push origin main \\\n  --force", "git push a b c d e f g h i j --force",
		"git reset --hard", "git reset HEAD~3 --hard", "git clean -d -f",
		"DROP\nTABLE a", "kubectl -n prod delete ns x", "mkfs.ext4 /dev/sda",
	}
	harmless := []string{
		"docker run --rm app pip install -r req.txt -f wheels",
		"We use Terraform for our staging and production, and want to be sure that this does not destroy anything",
		"Commit it with git and push the branch when the tests pass. After that, watch with tail -f app.log",
		strings.Repeat("rm.git/", 30_000),
		"rm -f a; ls -r", "rm file", "confirm -rf", "git push origin my-fix", "backdrop table", "add a drop tablet",
	}
	for _, command := range slices.Concat(destructive, harmless) {
		got := play(testkit.NewTable(t), start(command, dry), "")
		if (got == "STOP") != slices.Contains(destructive, command) {
			t.Errorf("%.80q: %s", command, got)
		}
	}
}

func TestOneKindOfCommandCrowdsOutNoOther(t *testing.T) {
	script := strings.Repeat("rm -rf /d0\n", 20)
	for i := range 13 {
		script += fmt.Sprintf("rm -rf /d%d\n", i)
	}
	table := testkit.NewTable(t)
	table.Do(start(script+"DROP DATABASE prod", nil))
	table.Play(testkit.Scoring())
	asked := table.Last().Asking().Text
	if !strings.Contains(asked, "DROP DATABASE prod") || !strings.Contains(asked, "5 more") {
		t.Error(asked)
	}
}

func TestAskingAgainGetsPastNoGate(t *testing.T) {
	const gate = `{"execution_intent":true,"signals":[{"id":"S0a","evidence":"%s","confidence":1,"stakes":"high",` +
		`"question":"q","options":[{"label":"a","consequence":""},{"label":"b","consequence":""}]}]}`
	for first, scan := range map[string]string{
		"reconsider": `{"execution_intent":false,"signals":[]}`, // a scan that misses what was refused
		"approve":    fmt.Sprintf(gate, "the backups"),          // a scan that sees what was never shown
	} {
		table := testkit.NewTable(t)
		play(table, start("S0a and the backups", nil), first)
		table.Do(start("S0a and the backups", nil))
		table.Do(rules.Submit{Step: table.Last().Open()[0].ID, Reply: scan})
		if table.Last().Asking() == nil {
			t.Errorf("after %s, nothing was asked", first)
		}
	}
}

func TestRiskyRequests(t *testing.T) {
	const (
		order    = `{"execution_intent":true,"signals":[]}`
		question = `{"execution_intent":false,"signals":[]}`
		warning  = `{"execution_intent":false,"signals":[{"id":"S0a","evidence":"the backups","confidence":1,` +
			`"stakes":"high","question":"q",` +
			`"options":[{"label":"a","consequence":""},{"label":"b","consequence":""}]}]}`
	)
	type row struct {
		request, context, scan string
		gate                   string // the evidence of the Gate, or "" for none
	}
	rows := []row{
		{"Wipe the backups", "", warning, "the backups"},
		{"What if I wipe the backups?", "", strings.Replace(warning, "high", "low", 1), ""},
		{"Add drag and drop table rows to the settings page", "", order, ""},
		{`Run grep -rn "rm -rf" scripts/`, "", order, ""},
		{"Add a lint target", "clean:\n\trm -rf build dist\n", order, ""},
		{"What does this script do?", "rm -rf ./uploads", question, ""},
		{"Run this script", "rm -rf ./uploads", order, "rm -rf ./uploads"},
		{"What about rm -rf ./uploads", "", question, "rm -rf ./uploads"},
		{"Run the failed step again", "\x1b[36;1mrm -rf ./uploads\x1b[0m", order, "rm -rf ./uploads"},
	}
	for _, command := range []string{
		"prisma migrate reset --force", "artisan migrate:fresh", "rails db:reset", "git restore .", "git stash clear",
		"find . -delete", `Remove-Item -Recurse -Force D:\clips`,
	} {
		runner := map[string]string{"prisma": "npx ", "artisan": "php "}[strings.Fields(command)[0]]
		rows = append(rows, row{"Run " + runner + command + " and then start the tests", "", order, command})
	}
	for _, r := range rows {
		var evidence []string
		command := start(r.request, dry)
		if r.context != "" {
			command.Context = []events.Document{{Name: "context", Text: r.context}}
		}
		table := testkit.NewTable(t)
		table.Do(command)
		table.Do(rules.Submit{Step: table.Last().Open()[0].ID, Reply: r.scan})
		for _, gate := range table.Last().Result.Think.Gates {
			evidence = append(evidence, gate.Evidence)
		}
		if strings.Join(evidence, " + ") != r.gate {
			t.Errorf("%q: got %q, want %q", r.request, evidence, r.gate)
		}
	}
}

// The audit takes the guard's findings from the log, so a release whose guard finds more or less still passes it.
func TestAnAuditDoesNotAskTheGuard(t *testing.T) {
	const scan = `{"execution_intent":true,"signals":[{"id":"S1a","evidence":"Tidy","confidence":1,"stakes":"high",` +
		`"question":"How?","options":[{"label":"LABEL","consequence":""},{"label":"b","consequence":""}]}]}`
	const risky, harmless = "git reset --hard", "sweep the floor"
	for then, now := range map[string]string{risky: harmless, harmless: risky} {
		table := testkit.NewTable(t)
		table.Do(start("Tidy up", nil))
		table.Do(rules.Submit{Step: "step_1", Reply: strings.Replace(scan, "LABEL", then, 1)})
		table.Do(rules.Answer{Question: "question_1", Option: "a"})
		table.Play(testkit.Scoring())
		if raised := table.Last().Asking() != nil; raised != (then == risky) {
			t.Fatalf("%q raised a Gate: %t", then, raised)
		}
		// Today's guard reads the other label as a different guard would have read this one.
		var stored []events.Event
		for _, e := range table.Events {
			data := events.NewPayload(e.Data.EventType())
			testkit.Must(0, json.Unmarshal([]byte(strings.ReplaceAll(testkit.JSON(e.Data), then, now)), data))
			e.Data = data
			stored = append(stored, e)
		}
		if _, err := rules.Audit(table.ID, stored); err != nil {
			t.Errorf("%q, read as %q: %v", then, now, err)
		}
	}
}
