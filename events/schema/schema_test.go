package schema_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/schema"
)

type colour string

func (colour) Values() []string { return []string{"red", "green"} }

type sample struct {
	Name     string       `json:"name" jsonschema:"minLength=1"`
	Weight   events.Score `json:"weight,omitempty"`
	Count    int          `json:"count,omitempty"`
	Sure     bool         `json:"sure,omitempty"`
	Colour   colour       `json:"colour,omitempty"`
	ParentID string       `json:"parentId,omitempty"`
	Parts    []struct {
		Size int `json:"size"`
	} `json:"parts,omitempty" jsonschema:"maxItems=2"`
}

func ExampleDecode() {
	var a events.Assessment
	reply := `{"critique":"thin","depth":8,"coherence":"0.8","completeness":1,"practicality":1,
		"follow_up_question":"Why?"}`
	fmt.Println(schema.Decode([]byte(reply), &a))
	// Output: depth must be a number from 0 to 1, not "8"; humility is missing
}

func TestDecode(t *testing.T) {
	for input, want := range map[string]string{
		`"weight":"0.8","count":"3","sure":"True"`: "Weight:0.80 Count:3 Sure:true",
		`"colour":" RED ","parent_id":"t1"`:        "Colour:red ParentID:t1",
		`"parts":"[{\"size\":1}]"`:                 "Parts:[{Size:1}]",
		`"parentId":"{\"a\":1}","extra":1`:         `ParentID:{"a":1}`,
		`"weight":null`:                            "Weight:0.00",
		`"weight":"NaN"`:                           `weight must be a number from 0 to 1, not "NaN"`,
		`"weight":-0.1`:                            "weight must be a number from 0 to 1",
		`"count":1.5`:                              "count must be a whole number",
		`"sure":"perhaps"`:                         "sure must be true or false",
		`"colour":"blue"`:                          `colour must be one of red, green, not "blue"`,
		`"parts":[{}]`:                             "parts[0].size is missing",
		`"parts":[{},{},{}]`:                       "parts must have at most 2 items",
		`"parts":"null"`:                           "parts must be an array",
		`"name":" "`:                               "name must not be empty",
		`"name":7`:                                 "name must be a string",
	} {
		var s sample
		err := schema.Decode([]byte(`{"Name":"n",`+input+`}`), &s)
		got := fmt.Sprintf("%+v", s)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", input, got, want)
		}
	}
}

func TestTwoSpellingsOfOneField(t *testing.T) {
	for range 20 { // The order of a map changes from one try to the next.
		var s sample
		err := schema.Decode([]byte(`{"name":"n","parent_id":"a","PARENTID":"b"}`), &s)
		if err == nil || !strings.Contains(err.Error(), "parentId is given twice") {
			t.Fatalf("%+v, %v", s, err)
		}
	}
}
