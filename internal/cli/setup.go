package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/helm-affinity/helm-affinity/internal/plugin"
)

const setupHazard = `Helm 4 runs a post-renderer only if it is a plugin of a new type. While such a plugin is in the plugins
folder, a Helm 3 that shares the folder loads NO plugin at all. If you use both, leave it out: ` + "`%[1]s install`" + `,
upgrade and template need no setup.`

type setupFlags struct {
	yes, remove bool
	binDir      string
}

func (j *job) setupCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "setup [flags]",
		Short: "Make the plain `--post-renderer helm-affinity` work with your Helm",
		Long: "Make the plain `--post-renderer helm-affinity` work. For Helm 3 this links the program into a folder on PATH.\n\n" +
			setupHazard,
		Example: "%[1]s setup\n%[1]s setup --remove",
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				return usageError(cmd, fmt.Errorf("unexpected argument %q", args[0]))
			}
			return j.setup(cmd.Context())
		},
	}
	set := cmd.Flags()
	set.BoolVarP(&j.flags.setup.yes, "yes", "y", false, "do not ask; nothing is asked without a terminal either")
	set.BoolVar(&j.flags.setup.remove, "remove", false, "undo the setup")
	set.StringVar(&j.flags.setup.binDir, "bin-dir", "", "`FOLDER` for Helm 3's link (default: ~/.local/bin, ~/bin or /usr/local/bin, if on PATH)")
	return cmd
}

func (j *job) setup(ctx context.Context) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	helm3, err := isHelm3(ctx)
	if err != nil {
		return err
	}
	if helm3 {
		return j.setupHelm3(j.tree.Real(self))
	}
	folders, err := helmPlugins(ctx)
	if err != nil {
		return err
	}
	first, _, _ := strings.Cut(folders, string(os.PathListSeparator))
	return j.setupHelm4(j.tree.Real(self), filepath.Join(first, rendererPlugin+"-postrenderer"))
}

func (j *job) setupHelm3(self string) error {
	folder, err := j.flags.setup.linkFolder()
	if err != nil {
		return err
	}
	link := filepath.Join(folder, executableName())
	info, err := os.Lstat(link)
	// On Windows the link is a hard one, which looks like any other file.
	isOurs := err == nil && (info.Mode()&fs.ModeSymlink != 0 || runtime.GOOS == "windows" && j.tree.Real(link) != self)
	onPath, _ := exec.LookPath(rendererPlugin)
	switch {
	case j.flags.setup.remove:
		return j.undoSetup(link, isOurs)
	case onPath != "" && j.tree.Real(onPath) == self:
		return j.say("`--post-renderer helm-affinity` works already: %s is on PATH.", onPath)
	case err == nil && !isOurs:
		return fmt.Errorf("%s exists and is not a link: remove it, or choose another --bin-dir", link)
	}
	if err := linkProgram(self, link); err != nil {
		return err
	}
	if !isOnPath(folder) {
		return j.say("Linked %s. Add %s to PATH, and `--post-renderer helm-affinity` works.", link, folder)
	}
	return j.say("Linked %s. `--post-renderer helm-affinity` now works.", link)
}

func (f *setupFlags) linkFolder() (string, error) {
	if f.binDir != "" {
		return filepath.Abs(f.binDir)
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("name a folder with --bin-dir: %w", err)
	}
	folders := []string{filepath.Join(home, ".local", "bin"), filepath.Join(home, "bin")}
	if os.Geteuid() == 0 {
		folders = append(folders, "/usr/local/bin")
	}
	return folders[max(0, slices.IndexFunc(folders, isOnPath))], nil
}

func (j *job) setupHelm4(self, folder string) error {
	if j.flags.setup.remove {
		_, err := os.Lstat(folder)
		return j.undoSetup(folder, err == nil)
	}
	if err := j.say(setupHazard+"\n", programName()); err != nil {
		return err
	}
	if !j.flags.setup.yes && isTerminal(j.stdin) && !j.confirm("Add the plugin to "+filepath.Dir(folder)+"?") {
		return errors.New("nothing was changed")
	}
	if err := j.installRenderer(self, folder); err != nil {
		return fmt.Errorf("cannot add the post-renderer plugin: %w", err)
	}
	return j.say("Added %s. `--post-renderer helm-affinity` now works.\nTo undo that, run `%s setup --remove` with Helm 4, or delete that path.",
		folder, programName())
}

// installRenderer prefers a link to the manifest that comes with the plugin,
// because that link goes dead, and so harmless to Helm 3, when the plugin is uninstalled.
func (j *job) installRenderer(self, folder string) error {
	if err := errors.Join(os.RemoveAll(folder), os.MkdirAll(filepath.Dir(folder), 0o755)); err != nil {
		return err
	}
	shipped := filepath.Join(filepath.Dir(self), "..", "postrenderer", "helm4")
	if runtime.GOOS != "windows" && j.tree.IsFile(filepath.Join(shipped, plugin.ManifestFile)) {
		return os.Symlink(shipped, folder)
	}
	if err := linkProgram(self, filepath.Join(folder, executableName())); err != nil {
		return err
	}
	return plugin.WriteRenderer(folder, rendererPlugin, version, "${HELM_PLUGIN_DIR}/"+executableName())
}

// linkProgram falls back on a hard link, since Windows reserves symbolic ones for administrators.
func linkProgram(self, link string) error {
	if err := os.MkdirAll(filepath.Dir(link), 0o755); err != nil {
		return err
	}
	if err := os.Remove(link); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if os.Symlink(self, link) == nil {
		return nil
	}
	return os.Link(self, link)
}

func (j *job) undoSetup(path string, exists bool) error {
	if !exists {
		return j.say("Nothing to remove: setup has left nothing at %s.", path)
	}
	if err := os.RemoveAll(path); err != nil {
		return err
	}
	return j.say("Removed %s.", path)
}

func (j *job) confirm(question string) bool {
	fmt.Fprintf(j.stderr, "%s [y/N] ", question)
	answer, _ := bufio.NewReader(j.stdin).ReadString('\n')
	return strings.HasPrefix(strings.ToLower(strings.TrimSpace(answer)), "y")
}

func (j *job) say(format string, args ...any) error {
	return j.print(fmt.Appendf(nil, format+"\n", args...))
}

func isOnPath(folder string) bool {
	return slices.ContainsFunc(filepath.SplitList(os.Getenv("PATH")), func(entry string) bool { return filepath.Clean(entry) == folder })
}

func executableName() string {
	if runtime.GOOS == "windows" {
		return rendererPlugin + ".exe"
	}
	return rendererPlugin
}
