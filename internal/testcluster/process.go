package testcluster

import (
	"net"
	"os"
	"os/exec"
	"testing"
)

// Program gives the path of a program on PATH, or fails the test.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		t.Fatalf("%v; `make test-cluster` installs it", err)
	}
	return path
}

// Helm gives the path of Helm 3 or Helm 4, from $HELM3 or $HELM4, or fails the test.
func Helm(t testing.TB, major string) string {
	t.Helper()
	path := os.Getenv("HELM" + major)
	if path == "" {
		t.Fatalf("$HELM%s is not set; `make test-cluster` sets it", major)
	}
	return Program(t, path)
}

type process struct {
	name   string
	log    string
	exited chan struct{}
}

// spawn runs a program in the cluster's folder until the test ends.
func (c *Cluster) spawn(t testing.TB, name string, args ...string) {
	t.Helper()
	p := &process{name: name, log: c.LogFile(name), exited: make(chan struct{})}
	log, err := os.Create(p.log)
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), Program(t, name), args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = c.dir, log, log
	dieWithParent(cmd)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		_ = cmd.Wait() // Await reports an early exit; a late one is our own kill.
		_ = log.Close()
		close(p.exited)
	}()
	t.Cleanup(func() { <-p.exited })
	c.processes = append(c.processes, p)
}

func (p *process) hasExited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

func (p *process) logTail() string {
	log, err := os.ReadFile(p.log)
	if err != nil {
		return err.Error()
	}
	return string(log[max(0, len(log)-4000):])
}

// freePorts holds all the ports open until it has them all, so that they differ.
func freePorts(t testing.TB, count int) []int {
	t.Helper()
	ports := make([]int, count)
	for i := range ports {
		listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = listener.Close() }()
		ports[i] = listener.Addr().(*net.TCPAddr).Port
	}
	return ports
}
