package cli

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/helm-affinity/helm-affinity/internal/report"
)

// colorMode is the value of --color.
type colorMode string

const (
	colorAuto   colorMode = "auto"
	colorAlways colorMode = "always"
	colorNever  colorMode = "never"
)

func (m *colorMode) Set(value string) error {
	switch *m = colorMode(value); *m {
	case colorAuto, colorAlways, colorNever:
		return nil
	default:
		return errors.New("use auto, always or never")
	}
}

func (m *colorMode) String() string { return string(*m) }
func (*colorMode) Type() string     { return "WHEN" }

// allows reports whether text written to the file is coloured.
func (m *colorMode) allows(file *os.File) bool {
	if *m == colorAlways || *m == colorNever {
		return *m == colorAlways
	}
	return os.Getenv("NO_COLOR") == "" && understandsEscapes(file)
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

func understandsEscapes(file *os.File) bool {
	return isTerminal(file) && os.Getenv("TERM") != "dumb" && enableEscapes(file)
}

// progress is a status line on a terminal. A run that ends quickly never shows it.
type progress struct {
	// terminal is nil when there is none.
	terminal *os.File

	mu      sync.Mutex
	nextAt  time.Time
	visible bool
}

const (
	progressDelay    = 300 * time.Millisecond
	progressInterval = 100 * time.Millisecond
	eraseLine        = "\r\x1b[K"
)

func newProgress(file *os.File) *progress {
	if !understandsEscapes(file) {
		return &progress{}
	}
	return &progress{terminal: file, nextAt: time.Now().Add(progressDelay)}
}

// update shows how far a step has come. Any goroutine may call it.
func (p *progress) update(label string, done, total int) {
	if p.terminal == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if now := time.Now(); now.After(p.nextAt) {
		fmt.Fprintf(p.terminal, "%s%s %d/%d", eraseLine, report.Escape(label), done, total)
		p.nextAt, p.visible = now.Add(progressInterval), true
	}
}

func (p *progress) clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.visible {
		fmt.Fprint(p.terminal, eraseLine)
		p.visible = false
	}
}
