package crd

import "bytes"

// withoutDescriptions empties the lines of a block-style CRD that hold descriptions, which are
// two thirds of its bytes and have no bearing on a verdict. Every other line keeps its number.
func withoutDescriptions(text []byte) []byte {
	kept := make([]byte, 0, len(text)/2)
	// The indentation of the key whose value is being dropped, or kept whatever it holds; else -1.
	dropping, keeping := -1, -1
	for line := range bytes.Lines(text) {
		content := bytes.TrimLeft(line, " ")
		indent, isBlank := len(line)-len(content), len(bytes.TrimSpace(content)) == 0
		switch {
		case isBlank, dropping >= 0 && indent > dropping, keeping >= 0 && indent > keeping:
		case keeping == indent && content[0] == '-':
		case describes(content):
			dropping, keeping = indent, -1
		case holdsData(content):
			dropping, keeping = -1, indent
		default:
			dropping, keeping = -1, -1
		}
		if dropping >= 0 {
			line = []byte("\n")
		}
		kept = append(kept, line...)
	}
	return kept
}

// describes tells a description from a property of that name, whose value is a mapping.
func describes(line []byte) bool {
	value, found := bytes.CutPrefix(line, []byte("description: "))
	value = bytes.TrimSpace(value)
	return found && len(value) > 0 && !bytes.ContainsAny(value[:1], "{#&*!")
}

// holdsData reports whether a line opens a value that is not a schema, and in which "description" is a key like any other.
func holdsData(line []byte) bool {
	line = bytes.TrimLeft(line, "- ")
	return bytes.HasPrefix(line, []byte("default:")) || bytes.HasPrefix(line, []byte("enum:"))
}
