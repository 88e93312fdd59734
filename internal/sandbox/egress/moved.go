package egress

import "github.com/landrail/landrail/internal/base/netaddr"

// These names have moved to package netaddr. This file goes once no caller uses them.
const (
	ProxyPort  = netaddr.ProxyPort
	BridgePort = netaddr.BridgePort
)

var HostOf = netaddr.HostOf
