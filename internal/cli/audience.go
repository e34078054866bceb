package cli

import (
	"os"
	"strings"
)

const (
	// relayVariable names the file from which `helm affinity install` copies messages to its own stderr.
	relayVariable = "HELM_AFFINITY_RELAY"
	// rendererPlugin is the name of the post-renderer as a Helm 4 plugin.
	rendererPlugin = "helm-affinity"
)

// audience gives the file in which the user will see a message, and a function that closes it.
// That is stderr, unless Helm runs this program as its post-renderer:
// Helm 3 shows a post-renderer's stderr only when it fails, and Helm 4 never does.
func (j *job) audience(failing bool) (file *os.File, done func()) {
	var err error
	switch relay := os.Getenv(relayVariable); {
	case !j.filtering:
		return j.stderr, func() {}
	case relay != "":
		file, err = os.OpenFile(relay, os.O_WRONLY|os.O_APPEND, 0)
	case underHelm4() || !failing && j.underHelm3():
		file, err = openParentLog()
	}
	if file == nil || err != nil {
		return j.stderr, func() {}
	}
	return file, func() { _ = file.Close() }
}

// tell shows the user a message. If that fails, nothing is left to report it to.
func (j *job) tell(message []byte, failing bool) {
	j.progress.clear()
	file, done := j.audience(failing)
	defer done()
	_, _ = file.Write(message)
}

func underHelm4() bool {
	return strings.HasPrefix(os.Getenv("HELM_PLUGIN_NAME"), rendererPlugin)
}

// underHelm3 has to infer it, since Helm 3 sets no variable: the parent is Helm, and it reads stderr through a pipe.
func (j *job) underHelm3() bool {
	stderr, err := j.stderr.Stat()
	return err == nil && stderr.Mode()&os.ModeNamedPipe != 0 && strings.HasPrefix(parentName(), "helm")
}
