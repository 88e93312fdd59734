package httpclient

import "github.com/landrail/landrail/internal/base/netaddr"

// Check has moved to package netaddr. This file goes once no caller uses it.
var Check = netaddr.CheckSecureURL
