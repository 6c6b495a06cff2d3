package schema

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/invopop/jsonschema"
	"github.com/tidwall/gjson"
)

// Decode reads JSON into the struct that v points to, and checks it against
// that struct's schema. The error names every fault by its field, in words
// that a model can act on.
//
// It forgives what has one meaning: a number, boolean, array or object sent as
// a string; one string for a list of them; the letter case of an enum; snake_case
// for camelCase; null for an optional field; unknown fields. A maxLength guides the model and is not enforced.
func Decode(raw []byte, v any) error { return new(reader).decode(raw, v) }

// DecodeArguments is [Decode] for what a caller asks. There an unknown field is
// a fault, since a misspelt one would otherwise change the request unseen.
// The fields that agent hosts add to every call are ignored, and an optional
// field that is blank, such as "" or an object of empty strings, is absent.
func DecodeArguments(raw []byte, v any) error { return (&reader{strict: true}).decode(raw, v) }

func (r *reader) decode(raw []byte, v any) error {
	if !json.Valid(raw) {
		return errors.New("it is not valid JSON")
	}
	clean := r.value(derive(v).tree, raw, "")
	if len(r.problems) > 0 {
		return errors.New(strings.Join(r.problems[:min(len(r.problems), 8)], "; "))
	}
	return json.Unmarshal(clean, v)
}

// A reader rewrites JSON into the form that its schema asks for, and collects what it cannot.
type reader struct {
	strict   bool
	problems []string
}

func (r *reader) reject(path, format string, args ...any) json.RawMessage {
	if path == "" {
		path = "it"
	}
	r.problems = append(r.problems, path+" "+fmt.Sprintf(format, args...))
	return json.RawMessage("null")
}

func (r *reader) value(s *jsonschema.Schema, raw json.RawMessage, path string) json.RawMessage {
	var text string
	isText := len(raw) > 0 && raw[0] == '"' && json.Unmarshal(raw, &text) == nil
	if s.Type == "string" {
		if !isText {
			return r.reject(path, "must be a string")
		}
		return r.text(s, text, raw, path)
	}
	if isText && s.Type == "object" && s.Properties == nil {
		return raw // its reader knows best what to make of it
	}
	if isText && s.Type == "array" && s.Items.Type == "string" && !strings.HasPrefix(strings.TrimSpace(text), "[") {
		return r.array(s, slices.Concat([]byte("["), raw, []byte("]")), path)
	}
	if isText {
		raw = json.RawMessage(strings.TrimSpace(text))
	}
	switch s.Type {
	case "object":
		return r.object(s, raw, path)
	case "array":
		return r.array(s, raw, path)
	case "boolean":
		if word := strings.ToLower(string(raw)); word == "true" || word == "false" {
			return json.RawMessage(word)
		}
		return r.reject(path, "must be true or false")
	default:
		return r.number(s, string(raw), path)
	}
}

func (r *reader) text(s *jsonschema.Schema, text string, raw json.RawMessage, path string) json.RawMessage {
	text = strings.TrimSpace(text)
	if s.MinLength != nil && text == "" {
		return r.reject(path, "must not be empty")
	}
	if s.Enum == nil {
		return raw
	}
	values := make([]string, len(s.Enum))
	for i, v := range s.Enum {
		if values[i] = fmt.Sprint(v); strings.EqualFold(values[i], text) {
			return strconv.AppendQuote(nil, values[i])
		}
	}
	return r.reject(path, "must be one of %s, not %.40q", strings.Join(values, ", "), text)
}

func (r *reader) number(s *jsonschema.Schema, text, path string) json.RawMessage {
	f, err := strconv.ParseFloat(text, 64)
	valid := err == nil && !math.IsNaN(f) && !math.IsInf(f, 0)
	want := "a number"
	if s.Type == "integer" {
		want = "a whole number"
		valid = valid && f == math.Trunc(f) && math.Abs(f) < 1<<53
	}
	if low, err := s.Minimum.Float64(); err == nil {
		want += " from " + s.Minimum.String()
		valid = valid && f >= low
	}
	if high, err := s.Maximum.Float64(); err == nil {
		want += " to " + s.Maximum.String()
		valid = valid && f <= high
	}
	if !valid {
		return r.reject(path, "must be %s, not %.40q", want, text)
	}
	return strconv.AppendFloat(nil, f, 'f', -1, 64)
}

func (r *reader) array(s *jsonschema.Schema, raw json.RawMessage, path string) json.RawMessage {
	var items []json.RawMessage
	switch {
	case json.Unmarshal(raw, &items) != nil || items == nil:
		return r.reject(path, "must be an array")
	case s.MinItems != nil && uint64(len(items)) < *s.MinItems:
		return r.reject(path, "must have at least %d items, not %d", *s.MinItems, len(items))
	case s.MaxItems != nil && uint64(len(items)) > *s.MaxItems:
		return r.reject(path, "must have at most %d items, not %d", *s.MaxItems, len(items))
	}
	out := []byte{'['}
	for i, item := range items {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(out, r.value(s.Items, item, path+"["+strconv.Itoa(i)+"]")...)
	}
	return append(out, ']')
}

func (r *reader) object(s *jsonschema.Schema, raw json.RawMessage, path string) json.RawMessage {
	if !gjson.ValidBytes(raw) || !gjson.ParseBytes(raw).IsObject() {
		return r.reject(path, "must be a JSON object")
	}
	if s.Properties == nil {
		return raw
	}
	if path != "" {
		path += "."
	}
	fields := map[string]json.RawMessage{}
	for key, value := range gjson.ParseBytes(raw).ForEach {
		if earlier, twice := fields[key.Str]; twice && string(earlier) != value.Raw {
			r.reject(path+key.Str, "is given twice")
		}
		fields[key.Str] = json.RawMessage(value.Raw)
	}
	out := []byte{'{'}
	for name, property := range s.Properties.FromOldest() {
		field := r.take(fields, name, path)
		if field == nil || string(field) == "null" {
			if slices.Contains(s.Required, name) {
				r.reject(path+name, "is missing%s", choices(property))
			}
			continue
		}
		if r.strict && !slices.Contains(s.Required, name) && blank(property, gjson.ParseBytes(field)) {
			continue
		}
		if len(out) > 1 {
			out = append(out, ',')
		}
		out = append(strconv.AppendQuote(out, name), ':')
		out = append(out, r.value(property, field, path+name)...)
	}
	if r.strict && path == "" {
		dropHostFields(fields)
	}
	if r.strict && len(fields) > 0 {
		r.reject(fmt.Sprintf("%s%.40q", path, slices.Min(slices.Collect(maps.Keys(fields)))),
			"is unknown (the fields are: %s)",
			cmp.Or(strings.Join(slices.Collect(s.Properties.KeysFromOldest()), ", "), "none"))
	}
	return append(out, '}')
}

// blank reports whether a value says nothing. Some models fill in every field of a schema, and use "" for those
// that they do not mean. An object with a field that its schema lacks is not blank, so that the field is reported.
func blank(s *jsonschema.Schema, value gjson.Result) bool {
	switch {
	case value.Type == gjson.Null:
		return true
	case value.Type == gjson.String:
		text := strings.TrimSpace(value.Str)
		holdsJSON := s.Type != "string" && gjson.Valid(text) && gjson.Parse(text).Type == gjson.JSON
		return text == "" || (holdsJSON && blank(s, gjson.Parse(text)))
	case value.IsArray() && s.Type == "array":
		return !slices.ContainsFunc(value.Array(), func(item gjson.Result) bool { return !blank(s.Items, item) })
	case value.IsObject() && s.Properties != nil:
		for key, field := range value.ForEach {
			if property, known := s.Properties.Get(key.Str); !known || !blank(property, field) {
				return false
			}
		}
		return true
	}
	return false
}

// dropHostFields removes the fields that a host adds to a call for its own use. They are listed by name, because
// ignoring any other field, such as a dry_run that the tool lacks, would do what the caller did not ask for.
func dropHostFields(fields map[string]json.RawMessage) {
	names := []string{"waitforprevious", "toolcallid", "chatinput"}
	if fields["toolCallId"] != nil || fields["chatInput"] != nil {
		// n8n also passes on these fields of its chat trigger. From anyone else they are mistakes.
		names = append(names, "sessionid", "action")
	}
	maps.DeleteFunc(fields, func(key string, _ json.RawMessage) bool {
		return key == "_meta" || slices.Contains(names, strings.ToLower(strings.ReplaceAll(key, "_", "")))
	})
}

func choices(s *jsonschema.Schema) string {
	if s.Enum == nil {
		return ""
	}
	return fmt.Sprintf(" (one of %v)", s.Enum)
}

// take removes a field from fields, and returns it. If no field has exactly that name, it takes one that is spelt
// with other capitals or underscores. Two such spellings with different values are a fault, since either may be meant.
func (r *reader) take(fields map[string]json.RawMessage, name, path string) json.RawMessage {
	if value, found := fields[name]; found {
		delete(fields, name)
		return value
	}
	var taken json.RawMessage
	for key, value := range fields {
		if !strings.EqualFold(strings.ReplaceAll(key, "_", ""), strings.ReplaceAll(name, "_", "")) {
			continue
		}
		delete(fields, key)
		if taken != nil && !bytes.Equal(taken, value) {
			return r.reject(path+name, "is given twice, in different spellings")
		}
		taken = value
	}
	return taken
}
