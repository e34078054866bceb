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

func TestMayBeOtherWord(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"https_2xx", "http_2xx"}: true, {"HTTP_PORT", "HTTPS_PORT"}: true, {"enableHTTPS", "enableHTTP"}: true, {"sftp", "ftp"}: true,
		{"main", "mail"}: true, {"minAge", "mixAge"}: true, {"HTTP_PROXY", "http_proxy"}: true,
		{"prot", "port"}: false, {"limit", "limits"}: false, {"limets", "limits"}: false, {"CPU", "cpu"}: false, {"loglevel", "logLevel"}: false,
	} {
		if got := MayBeOtherWord(pair[0], pair[1]); got != want {
			t.Errorf("MayBeOtherWord(%q, %q) = %t", pair[0], pair[1], got)
		}
	}
}
