package rules

// Severity says how much a finding matters.
type Severity string

// The severities, gravest first.
const (
	// Error: the API server rejects it, a scheduling rule is lost, or pods stay Pending on every cluster.
	Error Severity = "error"
	// Warning: very likely a mistake, but it could be meant.
	Warning Severity = "warning"
	// Note: worth knowing; never a failure.
	Note Severity = "note"
)

// Finding is one fault in the user's input.
type Finding struct {
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	// Message says what is wrong, on one line.
	Message string `json:"message"`
	// Effect says what Kubernetes will do about it.
	Effect string `json:"effect,omitempty"`
	// Advice says what to write instead.
	Advice string `json:"advice,omitempty"`

	// File, Line and Column are the place to edit. They count from 1, columns in code points; 0 is unknown.
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
	// Path leads to that place from the root of its document, or of the values.
	Path string `json:"path"`
	// Excerpt is the source around Line. It is empty where that could show a secret.
	Excerpt []SourceLine `json:"excerpt,omitempty"`

	Object Object `json:"object,omitzero"`
	// Template is the chart file that rendered Object, where Helm says so.
	Template string `json:"template,omitempty"`

	Fix *Fix `json:"fix,omitempty"`
}

// Fixed reports whether the finding's fix was applied, so that it no longer counts.
func (f Finding) Fixed() bool { return f.Fix != nil && f.Fix.Applied }

// SourceLine is one numbered line of a file.
type SourceLine struct {
	Line int    `json:"line"`
	Text string `json:"text"`
}

// Object names a Kubernetes object.
type Object struct {
	APIVersion string `json:"apiVersion,omitempty"`
	Kind       string `json:"kind,omitempty"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name,omitempty"`
}

// String gives the kind and name, such as "Deployment web".
func (o Object) String() string {
	if o.Name == "" {
		return o.Kind
	}
	return o.Kind + " " + o.Name
}

// Safety says when a fix is applied.
type Safety string

// The tiers of repair.
const (
	// Safe fixes change only the shape of a scheduling field that has one reading.
	Safe Safety = "safe"
	// Unsafe fixes have one reading, but interpret what was meant.
	Unsafe Safety = "unsafe"
	// Suggestion is shown and never applied.
	Suggestion Safety = "suggestion"
)

// Fix is the repair for a finding. Findings in one block share the block's repair.
type Fix struct {
	Safety      Safety `json:"safety"`
	Description string `json:"description"`
	Applied     bool   `json:"applied"`
	// Candidates holds what to write, as YAML: the one reading of a fix, or each reading of a suggestion.
	Candidates []string `json:"candidates,omitempty"`
	// Edits make the repair in the finding's file as it was read. They are left out where they could show a secret.
	Edits []Edit `json:"edits,omitempty"`
}

// Edit replaces the text from a position up to, and not including, an end position.
type Edit struct {
	Line      int    `json:"line"`
	Column    int    `json:"column"`
	EndLine   int    `json:"endLine"`
	EndColumn int    `json:"endColumn"`
	Text      string `json:"text"`
}
