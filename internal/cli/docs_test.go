package cli

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"
)

// TestDocs runs each console block that follows "<!-- tested -->", in a copy of the examples with the plugin
// installed in Helm 3, and compares what it prints. With -update it writes that into the page.
func TestDocs(t *testing.T) {
	root := repositoryRoot(t)
	pages, err := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	if err != nil {
		t.Fatal(err)
	}
	block := regexp.MustCompile("(?s)(<!-- tested -->\n```console\n)(.*?\n)(```\n)")
	for _, page := range append(pages, filepath.Join(root, "README.md"), filepath.Join(root, "examples", "README.md")) {
		t.Run(filepath.Base(page), func(t *testing.T) {
			keepTrue(t, page, func(text string) string {
				keepPicturesTrue(t, page, text)
				return block.ReplaceAllStringFunc(text, func(match string) string {
					parts := block.FindStringSubmatch(match)
					return parts[1] + replay(t, parts[2]) + parts[3]
				})
			})
		})
	}
}

func TestDocsListEveryCommandAndFlag(t *testing.T) {
	t.Setenv("HELM_PLUGIN_NAME", "affinity")
	keepTrue(t, filepath.Join(repositoryRoot(t), "docs", "commands.md"), func(string) string {
		var page strings.Builder
		page.WriteString("# Commands\n\nThe `--help` of each command. Without Helm, write `helm-affinity` for `helm affinity`.\n" +
			"`upgrade` and `template` take the flags of `install`.\n")
		root := newJob().commands()
		root.SetOut(&page)
		for _, cmd := range append([]*cobra.Command{root}, root.Commands()...) {
			if cmd.Name() != "upgrade" && cmd.Name() != "template" {
				fmt.Fprintf(&page, "\n## %s\n\n```text\n", cmd.CommandPath())
				cmd.HelpFunc()(cmd, nil)
				page.WriteString("```\n")
			}
		}
		return page.String()
	})
}

func TestPluginManifestsCarryTheVersion(t *testing.T) {
	for _, name := range []string{"plugin.yaml", "postrenderer/helm4/plugin.yaml"} {
		text, err := os.ReadFile(filepath.Join(repositoryRoot(t), name))
		if !strings.Contains(string(text), "\nversion: "+version+"\n") {
			t.Errorf("%s lacks version %s (%v)", name, version, err)
		}
	}
}

func keepTrue(t *testing.T, page string, regenerate func(string) string) {
	t.Helper()
	text, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	fresh := regenerate(string(text))
	diff := cmp.Diff(string(text), fresh)
	switch {
	case diff == "":
	case !*update:
		t.Errorf("the page is stale; run `make docs`:\n%s", diff)
	default:
		if err := os.WriteFile(page, []byte(fresh), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

// replay runs the commands of a transcript and gives the transcript that results.
func replay(t *testing.T, transcript string) string {
	t.Helper()
	folder, env := newUser(t)
	var fresh strings.Builder
	for line := range strings.Lines(transcript) {
		command, ok := strings.CutPrefix(line, "$ ")
		if !ok {
			continue
		}
		shell := exec.Command("sh", "-c", command)
		shell.Dir, shell.Env = folder, env
		output, err := shell.CombinedOutput()
		if err != nil && shell.ProcessState.ExitCode() != 1 {
			t.Errorf("%s%v\n%s", line, err, output)
		}
		// Helm adds this line whenever a plugin fails.
		fresh.WriteString(line + strings.ReplaceAll(string(output), "Error: plugin \"affinity\" exited with error\n", ""))
	}
	return fresh.String()
}

// newUser gives a folder with the examples, and an environment in which `helm affinity` works.
func newUser(t *testing.T) (folder string, env []string) {
	t.Helper()
	root, home := repositoryRoot(t), t.TempDir()
	bin := filepath.Join(home, "plugins", "affinity", "bin")
	program, err := exec.LookPath("helm-affinity")
	if err := errors.Join(err,
		os.CopyFS(filepath.Join(home, "examples"), os.DirFS(filepath.Join(root, "examples"))),
		os.MkdirAll(bin, 0o755),
		os.Symlink(program, filepath.Join(bin, "helm-affinity")),
		os.Symlink(helmProgram(t, "3"), filepath.Join(bin, "helm")),
		os.Symlink(filepath.Join(root, "plugin.yaml"), filepath.Join(bin, "..", "plugin.yaml")),
	); err != nil {
		t.Fatal(err)
	}
	return home, []string{
		"HOME=" + home,
		"HELM_PLUGINS=" + filepath.Join(home, "plugins"),
		"KUBECONFIG=" + filepath.Join(root, "internal", "cli", "testdata", "kubeconfig"),
		"PATH=" + bin + string(os.PathListSeparator) + os.Getenv("PATH"),
	}
}
