package egress

import (
	"net/netip"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestAddressClasses(t *testing.T) {
	t.Parallel()
	for want, addresses := range map[class]string{
		public:  "203.0.113.7 172.32.0.1 100.128.0.1 2001:db8::1 64:ff9b::cb00:7107",
		private: "10.1.2.3 172.16.0.1 192.168.1.1 100.64.0.1 fd12::1 fec0::1",
		reserved: "127.0.0.1 127.9.9.9 0.0.0.0 0.1.2.3 169.254.169.254 100.100.100.200 224.0.0.1 255.255.255.255 " +
			":: ::1 ::127.0.0.1 fe80::1 fe80::1%eth0 ff02::1 fd00:ec2::254",
	} {
		for addr := range strings.FieldsSeq(addresses) {
			if got := classify(netip.MustParseAddr(addr)); got != want {
				t.Errorf("classify(%s) = %d, want %d", addr, got, want)
			}
		}
	}
}

func TestIPv6SpellingsKeepAnAddressClass(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		v4 := [4]byte(rapid.SliceOfN(rapid.Byte(), 4, 4).Draw(t, "address"))
		v4[0] = rapid.SampledFrom([]byte{0, 10, 100, 127, 169, 172, 192, 224, v4[0]}).Draw(t, "first")
		want := classify(netip.AddrFrom4(v4))
		for _, raw := range [][16]byte{
			{10: 0xff, 0xff, v4[0], v4[1], v4[2], v4[3]},
			{1: 0x64, 0xff, 0x9b, 12: v4[0], v4[1], v4[2], v4[3]},
			{0x20, 0x02, v4[0], v4[1], v4[2], v4[3], 15: 1},
		} {
			if addr := netip.AddrFrom16(raw); classify(addr) != want {
				t.Fatalf("%s is not in the class of %v", addr, v4)
			}
		}
	})
}
