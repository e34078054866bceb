package manifest

// The limits on input. The largest public chart renders to 5 MB, and its largest document to 1.4 MB.
const (
	MaxFileBytes     = 256 << 20
	MaxDocumentBytes = 32 << 20
	MaxDepth         = 200

	// Aliases may expand a document to aliasFactor times its size, and always to aliasAllowance bytes.
	aliasFactor    = 50
	aliasAllowance = 256 << 10
)
