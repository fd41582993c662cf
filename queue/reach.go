package queue

import (
	"cmp"
	"context"
	"net"
	"net/url"
)

// Reach opens a connection to an endpoint as a webhook would, and sends nothing.
func Reach(ctx context.Context, endpointURL string) error {
	address, err := url.Parse(endpointURL)
	if err != nil {
		return err
	}
	// A scheme is also the name of its port.
	conn, err := (&net.Dialer{Control: guardDial}).DialContext(ctx, "tcp", net.JoinHostPort(address.Hostname(), cmp.Or(address.Port(), address.Scheme)))
	if err != nil {
		return err
	}
	return conn.Close()
}
