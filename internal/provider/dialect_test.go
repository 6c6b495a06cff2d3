package provider

import (
	"testing"

	"github.com/tidwall/gjson"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/schema"
)

func TestABoundedSchemaIsOneThatLlamaCppCanEnforce(t *testing.T) {
	bounded := strictSchema(schema.Of(new(events.Answer)), true)
	bounds := gjson.GetBytes(bounded, "properties.[analysis.maxLength,summary.maxLength]").Raw
	if bounds != "[1999,300]" {
		t.Errorf("the bounds are %s", bounds)
	}
}
