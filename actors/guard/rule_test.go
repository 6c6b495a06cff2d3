package guard

import "testing"

func TestTheExamplesOfEveryRuleHold(t *testing.T) {
	ids := map[string]bool{unreadable().ID: true}
	for _, rule := range builtIn() {
		if err := rule.Validate(); err != nil {
			t.Error(err)
		}
		if ids[rule.ID] || rule.ReasonKo == "" || len(rule.Catches) == 0 || len(rule.Passes) == 0 {
			t.Errorf("%s needs an id of its own, a Korean reason and both kinds of example", rule.ID)
		}
		ids[rule.ID] = true
		for _, example := range rule.Passes {
			if found := Check(example, Options{}); found != nil {
				t.Errorf("%s: %v", example, found)
			}
		}
	}
}
