package schema

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestValidateBlock(t *testing.T) {
	for _, c := range []struct {
		role          Role
		text, problem string
	}{
		{Affinity, `null`, ""},
		{Affinity, `{"nodeAffinity": null, "podAffinity": {}}`, ""},
		{Affinity, `"podAffinity: {}"`, "Invalid type"},
		{Affinity, `{"affinity": {}}`, "Additional property affinity"},
		{NodeAffinity, `{"` + PreferredKey + `": [{"weight": 100}]}`, ""},
		{NodeAffinity, `{"` + PreferredKey + `": [{"weight": 101}]}`, "weight"},
		{NodeAffinity, `{"` + PreferredKey + `": [{"weight": null}]}`, "weight"},
		{NodeAffinity, `{"` + RequiredKey + `": {"nodeSelectorTerms": []}}`, "nodeSelectorTerms"},
		{PodAffinity, `{"` + RequiredKey + `": [{"topologyKey": ""}]}`, "topologyKey"},
		{PodAffinity, `{"` + RequiredKey + `": [null]}`, "Invalid type"},
		{NodeSelector, `{"a": null, "b": "c"}`, ""},
		{NodeSelector, `{"a": true}`, "Invalid type"},
		{Tolerations, `[{"key": "a", "operator": "", "effect": null}]`, ""},
		{Tolerations, `[{"operator": "exists"}]`, "operator"},
		{Spread, `[{"maxSkew": 0, "topologyKey": "a", "whenUnsatisfiable": "DoNotSchedule"}]`, "maxSkew"},
		{PodSpec, `{}`, "not a scheduling block"},
	} {
		err := ValidateBlock(c.role, json.RawMessage(c.text))
		if (err == nil) != (c.problem == "") || err != nil && !strings.Contains(err.Error(), c.problem) {
			t.Errorf("%s: got %v, want %q", c.text, err, c.problem)
		}
	}
}
