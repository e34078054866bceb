package manifest

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// respellJSONEscapes rewrites the two JSON escapes that the YAML parser refuses, \/ and surrogate pairs.
// Spaces after the string make up for the shorter spelling, so that columns hold.
func respellJSONEscapes(text []byte) []byte {
	out := make([]byte, 0, len(text))
	for at := 0; at < len(text); at++ {
		switch c := text[at]; {
		case c == '"':
			out = append(out, c)
			out = append(out, strings.Repeat(" ", at+1-len(out))...)
		case c != '\\':
			out = append(out, c)
		case text[at+1] == '/':
			out = append(out, '/')
			at++
		default:
			if r := surrogatePair(text[at:]); r != utf8.RuneError {
				out = fmt.Appendf(out, `\U%08X`, r)
				at += len(`\ud83d\ude00`) - 1
			} else {
				out = append(out, c, text[at+1])
				at++
			}
		}
	}
	return out
}

func surrogatePair(text []byte) rune {
	if len(text) < 12 || text[1] != 'u' || text[6] != '\\' || text[7] != 'u' {
		return utf8.RuneError
	}
	high, _ := strconv.ParseInt(string(text[2:6]), 16, 32)
	low, _ := strconv.ParseInt(string(text[8:12]), 16, 32)
	return utf16.DecodeRune(rune(high), rune(low))
}
