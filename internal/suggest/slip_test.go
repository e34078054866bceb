package suggest

import "testing"

func TestIsOneSlip(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"limts", "limits"}: true, {"limitts", "limits"}: true, {"limets", "limits"}: true, {"limist", "limits"}: true, {"CPU", "cpu"}: true,
		{"limits", "limits"}: false, {"lmts", "limits"}: false, {"gpu", "cpu"}: false, {"", "limits"}: false,
		{"worker2", "worker1"}: false, {"worker2", "worker"}: false, {"zone-b", "zone-a"}: false, {"zoneB", "zoneA"}: false,
	} {
		if got := IsOneSlip(pair[0], pair[1]); got != want {
			t.Errorf("IsOneSlip(%q, %q) = %t", pair[0], pair[1], got)
		}
	}
}
