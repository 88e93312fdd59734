package sandbox

import (
	"fmt"
	"strings"
	"testing"
)

const tcpTable = `  sl  local_address rem_address   st tx_queue rx_queue tr tm->when retrnsmt   uid  timeout inode
   0: 0100007F:1F90 00000000:0000 0A 00000000:00000000 00:00000000 00000000  1000        0 11 1
   1: 00000000000000000000000001000000:1435 00000000000000000000000000000000:0000 0A 0:0 00:0 0 1000 0 12 1
   2: 0000000000000000FFFF00000100007F:0050 00000000000000000000000000000000:0000 0A 0:0 00:0 0 1000 0 13 1
   3: 0100007F:A000 0100007F:1F90 01 00000000:00000000 00:00000000 00000000  1000        0 14 1
`

func TestListeningAddressesAreRead(t *testing.T) {
	var got []string
	for _, socket := range readListening(strings.NewReader(tcpTable)) {
		got = append(got, socket.address.String()+" "+socket.inode)
	}
	if want := "127.0.0.1:8080 11, [::1]:5173 12, 127.0.0.1:80 13"; strings.Join(got, ", ") != want {
		t.Errorf("from /proc: %q, want %s", got, want)
	}
	listed := fmt.Sprint(listeningFromLsof("p12\nf4\nn*:3000\nf5\nn[::1]:5173\nn127.0.0.1:80\n"))
	if want := "[[::]:3000 [::1]:5173 127.0.0.1:80]"; listed != want {
		t.Errorf("from lsof: %s, want %s", listed, want)
	}
}

func FuzzListeningAddresses(f *testing.F) {
	f.Add(tcpTable)
	f.Fuzz(func(t *testing.T, table string) {
		for _, socket := range readListening(strings.NewReader(table)) {
			if !socket.address.IsValid() {
				t.Errorf("%v is no address", socket.address)
			}
		}
	})
}
