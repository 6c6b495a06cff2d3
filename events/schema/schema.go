// Package schema derives JSON Schemas from Ponder's Go types, and reads JSON
// that a model wrote against them.
//
// This package is not promised to other programs, and may change in any release. Use package ponder.
package schema

import (
	"encoding/json"
	"errors"
	"reflect"
	"sync"

	"github.com/invopop/jsonschema"

	"github.com/ponder/ponder/events"
)

// An enum is a string type with a closed set of values.
type enum interface{ Values() []string }

var reflector = jsonschema.Reflector{
	Anonymous:                 true,
	DoNotReference:            true, // not every provider follows $ref
	AllowAdditionalProperties: true, // fields get added; readers must not mind
	Mapper: func(t reflect.Type) *jsonschema.Schema {
		switch value := reflect.Zero(t).Interface().(type) {
		case events.Score:
			return &jsonschema.Schema{Type: "number", Minimum: "0", Maximum: "1"}
		case json.RawMessage:
			return &jsonschema.Schema{Type: "object"}
		case enum:
			s := &jsonschema.Schema{Type: "string"}
			for _, v := range value.Values() {
				s.Enum = append(s.Enum, v)
			}
			return s
		}
		return nil
	},
}

type derived struct {
	tree *jsonschema.Schema
	text json.RawMessage
}

var cache sync.Map // reflect.Type → derived

func derive(v any) derived {
	t := reflect.TypeOf(v)
	if d, ok := cache.Load(t); ok {
		return d.(derived)
	}
	tree := reflector.ReflectFromType(t)
	tree.Version = ""
	d := derived{tree, marshal(tree)}
	cache.Store(t, d)
	return d
}

// Of returns the JSON Schema of the struct that v points to. Properties keep
// the order of the fields, and a field is required unless it is omitempty.
func Of(v any) json.RawMessage { return derive(v).text }

// Join returns the schema of an object that has the properties of both, those of first first.
func Join(first, second json.RawMessage) json.RawMessage {
	var a, b jsonschema.Schema
	err := errors.Join(json.Unmarshal(first, &a), json.Unmarshal(second, &b))
	if err != nil || a.Properties == nil || b.Properties == nil {
		return second
	}
	for name, property := range b.Properties.FromOldest() {
		a.Properties.Set(name, property)
	}
	a.Required = append(a.Required, b.Required...)
	return marshal(&a)
}

func marshal(s *jsonschema.Schema) json.RawMessage {
	text, err := json.Marshal(s)
	if err != nil {
		panic(err) // only a malformed struct tag can do this
	}
	return text
}
