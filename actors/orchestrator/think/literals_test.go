package think_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/internal/testkit"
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
