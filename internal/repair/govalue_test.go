package repair

import (
	"fmt"
	"strings"
	"testing"

	"github.com/helm-affinity/helm-affinity/internal/manifest"
)

func TestReadGoValue(t *testing.T) {
	tests := map[string]string{
		"map[]":                            `{}`,
		"map[a:[x y] b:map[c:<nil>] d:]":   `{"a":["x","y"],"b":{"c":null},"d":""}`,
		"[map[key:a] map[key:b weight:1]]": `[{"key":"a"},{"key":"b","weight":"1"}]`,
		"map[a:two words]":                 "null",
		"map[b:x a:y]":                     "null",
		"map[a:[x  y]]":                    "null",
		"map[a:b":                          "null",
		"map[a:b] c":                       "null",
	}
	for text, want := range tests {
		if got := string(manifest.JSON(readGoValue(text))); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

// FuzzReadGoValue requires that whatever is read prints as the text it was read from.
func FuzzReadGoValue(f *testing.F) {
	f.Add("map[a:[x y] b:map[c:<nil>] d:]")
	f.Add("[map[key:a] []]")
	f.Fuzz(func(t *testing.T, text string) {
		if value := readGoValue(text); value != nil {
			if printed := fmt.Sprint(manifest.Value(value)); printed != text {
				t.Fatalf("read as %s", printed)
			}
		}
	})
}

func TestNearMissNeverTurnsTheMeaningAround(t *testing.T) {
	const during = "DuringSchedulingIgnoredDuringExecution"
	legal := strings.Fields("nodeAffinity podAffinity podAntiAffinity matchLabelKeys topologyKey In NotIn required" + during + " preferred" + during)
	tests := map[string]string{
		"nodeAfinity":       "nodeAffinity",
		"podAntiAfinity":    "podAntiAffinity",
		"topology_key":      "topologyKey",
		"peferred" + during: "preferred" + during,
		"required":          "required" + during,
		"not_in":            "NotIn",
		"nodeAntiAffinity":  "",
		"antiAffinity":      "",
		"podAntAffinity":    "podAntiAffinity",
		"nodAffinity":       "",
		"mismatchLabelKeys": "",
		"requiredDuringSchedulingRequiredDuringExecution": "",
	}
	for word, want := range tests {
		if got := nearMiss(word, legal); got != want {
			t.Errorf("%s: got %q, want %q", word, got, want)
		}
	}
}
