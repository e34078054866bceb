package compat

import (
	"slices"
	"strings"
	"testing"
)

// flag is one spelling of a flag. A switch has no value.
type flag struct{ name, value string }

func releasedCommands(t *testing.T) map[string][]flag {
	t.Helper()
	commands := map[string][]flag{}
	var group []string
	for _, line := range readList(t, "commands.txt") {
		var flags []flag
		if strings.HasPrefix(line, " ") {
			flags = spellings(strings.Fields(line))
		} else {
			group = strings.Fields(line)
		}
		for _, name := range group {
			commands[name] = append(commands[name], flags...)
		}
	}
	return commands
}

func spellings(words []string) []flag {
	var value string
	if last := len(words) - 1; !strings.HasPrefix(words[last], "-") {
		words, value = words[:last], words[last]
	}
	var flags []flag
	for _, name := range words {
		flags = append(flags, flag{name, value})
	}
	return flags
}

// TestCommands ends its command lines with --help, so that the flags are parsed and nothing is run.
func TestCommands(t *testing.T) {
	for name, flags := range releasedCommands(t) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			folder, command := t.TempDir(), strings.Fields(strings.TrimPrefix(name, "(none)"))
			call := func(args ...string) outcome { return run(t, folder, slices.Concat(command, args)...) }

			var all []string
			for _, f := range flags {
				all = append(all, strings.Fields(f.name+" "+f.value)...)
			}
			help := call(append(all, "--help")...)
			if help.code != 0 || help.stdout == "" {
				t.Fatalf("no help after the released flags: exit code %d\n%s", help.code, help.stderr)
			}
			if call("-h") != help {
				t.Error("-h differs from --help")
			}
			// An unknown word before --help gets the help of the program.
			if len(command) > 0 && help == run(t, folder, "--help") {
				t.Fatal("the command is gone")
			}

			// The commands that wrap Helm accept any flag, but find fault only with their own.
			for _, f := range flags {
				if f.value == "" {
					if got := call(f.name+"=neither", "--help"); got.code != 2 {
						t.Errorf("%s is no longer a switch: exit code %d for a value", f.name, got.code)
					}
				} else if got := call(f.name); got.code != 2 || !strings.Contains(got.stderr, "needs an argument") {
					t.Errorf("%s no longer asks for a value: exit code %d\n%s", f.name, got.code, got.stderr)
				}
			}
		})
	}
}

func TestRuleIDs(t *testing.T) {
	ids, folder := readList(t, "rules.txt"), t.TempDir()
	listed := strings.Fields(run(t, folder, "rules").stdout)
	for _, id := range ids {
		if !slices.Contains(listed, id) {
			t.Errorf("the rules command does not list %s", id)
		}
	}
	if got := run(t, folder, "--ignore", strings.Join(ids, ",")); got.code != 0 {
		t.Errorf("--ignore refuses a released rule: %s", got.stderr)
	}
	if got := run(t, folder, "--ignore", "never-a-rule"); got.code != 2 {
		t.Errorf("--ignore takes any word (exit code %d), so it proves nothing", got.code)
	}
}
