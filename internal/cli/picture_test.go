package cli

import (
	"fmt"
	"html"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"
)

// keepPicturesTrue draws the output of the command in each "<!-- picture: ... -->" into the image that follows it.
func keepPicturesTrue(t *testing.T, page, text string) {
	t.Helper()
	for _, match := range regexp.MustCompile(`<!-- picture: (.*) -->\n!\[.*\]\((.*)\)`).FindAllStringSubmatch(text, -1) {
		shell := exec.Command("sh", "-c", match[1]+" --color always")
		shell.Dir, shell.Env = newUser(t)
		output, _ := shell.Output() // A finding is as good a picture as any.
		keepTrue(t, filepath.Join(filepath.Dir(page), match[2]), func(string) string { return terminalPicture("$ " + match[1] + "\n" + string(output)) })
	}
}

// terminalPicture gives an SVG image. Each run of text is placed by its column, so a table stays aligned in any font.
func terminalPicture(text string) string {
	const (
		margin, lineHeight = 16, 20
		columnWidth        = 8.4
	)
	styles := map[string]string{
		"": `fill="#d8dee9"`, "1": `fill="#ffffff" font-weight="bold"`, "2": `fill="#8b949e"`, "1;31": `fill="#ff7b72" font-weight="bold"`,
		"32": `fill="#7ee787"`, "1;33": `fill="#e3b341" font-weight="bold"`, "36": `fill="#79c0ff"`,
	}
	run := regexp.MustCompile(`\x1b\[([0-9;]+)m(.*?)\x1b\[0m|([^\x1b ]+(?: [^\x1b ]+)*)| `)
	var body strings.Builder
	rows, columns := 0, 0
	for line := range strings.Lines(text) {
		rows++
		column := 0
		for _, part := range run.FindAllStringSubmatch(strings.TrimSuffix(line, "\n"), -1) {
			words := part[2] + part[3]
			if words != "" {
				fmt.Fprintf(&body, `<text x="%.1f" y="%d" %s>%s</text>`+"\n", margin+columnWidth*float64(column), margin/2+rows*lineHeight, styles[part[1]], html.EscapeString(words))
			}
			column += max(utf8.RuneCountInString(words), 1)
		}
		columns = max(columns, column)
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%.0f" height="%d" font-family="ui-monospace, Menlo, Consolas, monospace" font-size="14" xml:space="preserve">
<rect width="100%%" height="100%%" rx="6" fill="#161b22"/>
%s</svg>
`, 2*margin+columnWidth*float64(columns), 3*margin/2+rows*lineHeight, &body)
}
