package schema

import (
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/helm-affinity/helm-affinity/internal/manifest"
)

// QuantityOf reads a scalar as the API server reads an amount such as 500m or 1Gi.
func QuantityOf(n *manifest.Node) (resource.Quantity, bool) {
	text := strings.TrimSpace(strings.Trim(string(manifest.JSON(n)), `"`))
	// The library writes a power of ten out in full, which for 1e-999999999 takes hours.
	const largestExponent = 9999
	if at := strings.IndexAny(text, "eE"); at >= 0 {
		if exponent, err := strconv.ParseInt(text[at+1:], 10, 64); err == nil && (exponent > largestExponent || exponent < -largestExponent) {
			return resource.Quantity{}, false
		}
	}
	quantity, err := resource.ParseQuantity(text)
	return quantity, err == nil
}
