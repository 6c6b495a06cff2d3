// Package secret masks well-known kinds of key, token and password, so that they reach neither the log nor a model.
package secret

import (
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/internal/lazy"
)

// patterns are compiled when they are first needed, so that they cost nothing at start-up.
var patterns sync.Map

func (k kind) compiled() *regexp.Regexp {
	if pattern, found := patterns.Load(k.pattern); found {
		return pattern.(*regexp.Regexp)
	}
	pattern := regexp.MustCompile(k.pattern)
	patterns.Store(k.pattern, pattern)
	return pattern
}

// Mask replaces each secret in a text with its kind in brackets, and returns the kinds that it found.
// The replacement has no quotation mark or backslash, so JSON stays JSON.
func Mask(text string) (masked string, found []string) {
	lower := strings.ToLower(text)
	for _, k := range kinds {
		if !slices.ContainsFunc(k.hints, func(hint string) bool { return strings.Contains(lower, hint) }) {
			continue
		}
		var out strings.Builder
		done := 0
		for _, match := range k.compiled().FindAllStringSubmatchIndex(text, -1) {
			out.WriteString(text[done:match[2]] + "[masked " + k.name + "]")
			done = match[3]
		}
		if done > 0 {
			text = out.String() + text[done:]
			found = Merge(found, []string{k.name})
		}
	}
	return text, found
}

// MaskAll masks every text that can be reached from a pointer through exported fields and slices.
// A field that is added later is therefore covered too.
func MaskAll(pointer any) (found []string) {
	var walk func(reflect.Value)
	walk = func(v reflect.Value) {
		switch v.Kind() {
		case reflect.String:
			if masked, kinds := Mask(v.String()); len(kinds) > 0 && v.CanSet() {
				v.SetString(masked)
				found = Merge(found, kinds)
			}
		case reflect.Pointer:
			walk(v.Elem())
		case reflect.Interface: // What an interface holds cannot be changed in place, so it is replaced with a copy.
			if !v.IsNil() && v.CanSet() {
				held := reflect.New(v.Elem().Type()).Elem()
				held.Set(v.Elem())
				walk(held)
				v.Set(held)
			}
		case reflect.Struct:
			for i := range v.NumField() {
				walk(v.Field(i))
			}
		case reflect.Slice:
			for i := range v.Len() {
				walk(v.Index(i))
			}
		}
	}
	walk(reflect.ValueOf(pointer))
	return found
}

// Merge returns the kinds that are in either list, each once.
func Merge(some, more []string) []string {
	for _, name := range more {
		if !slices.Contains(some, name) {
			some = append(some, name)
		}
	}
	return some
}

// keyBody matches a line's worth of a private key.
var keyBody = lazy.Regexp(`[A-Za-z0-9+/]{40,}=*|AGE-SECRET-KEY-1\w+`)

// MaskKeys masks the private keys in a whole file, and keeps its lines where they are. A diff of the result can show
// the middle of a key, which has nothing left by which to tell it.
func MaskKeys(text string) string {
	if !actors.HoldsKey(text) {
		return text
	}
	return keyBody().ReplaceAllStringFunc(text, func(run string) string {
		if !strings.ContainsAny(run, "0123456789") { // It is a long name.
			return run
		}
		sign := run[:len(run)-len(strings.TrimPrefix(run, "+"))] // In a diff, this marks a line that is added.
		return sign + "[masked private key]"
	})
}
