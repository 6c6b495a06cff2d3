package guard

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
)

// A Rule describes one kind of command that cannot be undone.
type Rule struct {
	// ID names the rule, in lower-case letters, digits and hyphens.
	ID string `json:"id"`
	// Commands are patterns, such as "git clean -f|--force !-n". The rule catches a command that matches one.
	//
	// A pattern is a program and then terms, with spaces between. A plain word is the next subcommand or operand,
	// and "..." passes over any number of those. A flag may be anywhere. A term that starts with "!" must be nowhere.
	// In any term, "|" separates alternatives and "*" stands for any text. The program "sql" is a statement of SQL.
	Commands []string `json:"commands"`
	// Paths says that the remaining operands are paths. The command passes if all are temporary or made by a build.
	Paths bool `json:"paths,omitempty"`
	// Reason says what would be lost.
	Reason string `json:"reason"`
	// ReasonKo is Reason in Korean. It is optional.
	ReasonKo string `json:"reason_ko,omitempty"`
	// Catches are examples that the rule must catch.
	Catches []string `json:"catches,omitempty"`
	// Passes are examples that the rule must not catch.
	Passes []string `json:"passes,omitempty"`
}

// Validate says what is wrong with a rule, or returns nil. It also tries the rule on its examples, as text.
func (r Rule) Validate() error {
	if err := r.validate(); err != nil {
		return fmt.Errorf("rule %q: %w", r.ID, err)
	}
	return nil
}

func (r Rule) validate() error {
	switch {
	case r.ID == "" || strings.Trim(r.ID, "abcdefghijklmnopqrstuvwxyz0123456789-") != "":
		return errors.New(`"id" must be made of lower-case letters, digits and hyphens`)
	case len(r.Commands) == 0:
		return errors.New(`"commands" needs a pattern, such as "make deploy"`)
	case strings.TrimSpace(r.Reason) == "":
		return errors.New(`"reason" must say what would be lost`)
	}
	for _, text := range r.Commands {
		if _, err := compile(text, &r); err != nil {
			return fmt.Errorf("the pattern %q %w", text, err)
		}
	}
	for _, example := range r.Catches {
		if !r.catches(example) {
			return fmt.Errorf(`it does not catch %q, which is in "catches"`, example)
		}
	}
	for _, example := range r.Passes {
		if r.catches(example) {
			return fmt.Errorf(`it catches %q, which is in "passes"`, example)
		}
	}
	return nil
}

func (r Rule) catches(command string) bool {
	c := newChecker([]Rule{r}, Options{})
	c.script(command, newScope())
	return len(c.findings) > 0
}

//go:embed rules.json
var rulesJSON []byte

// builtIn returns the built-in rules. They are decoded at the first use, and callers must not change them.
var builtIn = sync.OnceValue(func() []Rule {
	var rules []Rule
	if err := json.Unmarshal(rulesJSON, &rules); err != nil {
		panic("guard: the embedded rules are malformed: " + err.Error())
	}
	return rules
})
