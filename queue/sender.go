package queue

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"syscall"
	"time"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/lacuna-critic/lacuna/internal/store"
)

const sendTimeout = 15 * time.Second

// newSender returns a client that follows no redirect and uses no proxy, so
// that the address it connects to is always the one that was checked.
func newSender() *http.Client {
	dialer := &net.Dialer{Control: guardDial}
	return &http.Client{
		Timeout:       sendTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			DialContext: dialer.DialContext, ForceAttemptHTTP2: true, DisableCompression: true,
			MaxIdleConnsPerHost: endpointSlots, IdleConnTimeout: time.Minute, MaxResponseHeaderBytes: 64 << 10,
		},
	}
}

// guardDial runs after a name has been resolved and before each connection.
func guardDial(_, address string, _ syscall.RawConn) error {
	target, err := netip.ParseAddrPort(address)
	if err != nil {
		return err
	}
	return checkAddress(target.Addr())
}

// checkAddress allows private addresses, since only an admin names a URL, but
// not those where a cloud hands out its credentials.
func checkAddress(address netip.Addr) error {
	plain := address.Unmap().WithZone("")
	if raw := plain.As16(); netip.MustParsePrefix("64:ff9b::/96").Contains(plain) {
		plain = netip.AddrFrom4([4]byte(raw[12:])) // NAT64 carries an IPv4 address.
	}
	switch plain.String() {
	case "fd00:ec2::254", "fd20:ce::254", "100.100.100.200": // AWS, Google Cloud, Alibaba Cloud
		return fmt.Errorf("%s is a cloud's metadata address", address)
	}
	if !plain.IsGlobalUnicast() && !plain.IsLoopback() {
		return fmt.Errorf("%s is a link-local, multicast or unspecified address", address)
	}
	return nil
}

func checkURL(raw string) error {
	parsed, err := url.Parse(raw)
	if err != nil || len(raw) > 2000 || parsed.Hostname() == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return errors.New("it must be an http or https URL of at most 2,000 bytes")
	}
	if address, err := netip.ParseAddr(parsed.Hostname()); err == nil {
		return checkAddress(address)
	}
	return nil
}

// post makes one try, and returns the pause that the receiver asked for. The
// answer's body is never kept, so an endpoint cannot be used to read from a network.
func (l *Loop) post(ctx context.Context, endpoint *store.Endpoint, delivery *store.Delivery) (try store.Try, retryAfter time.Duration) {
	try.At = store.Now()
	defer func() { try.DurationMS = time.Since(try.At).Milliseconds() }()
	request, err := signedRequest(ctx, endpoint, delivery, try.At)
	var response *http.Response
	if err == nil {
		response, err = l.sender.Do(request)
	}
	if err != nil {
		// The URL may hold a secret of the receiver's.
		if withURL, ok := errors.AsType[*url.Error](err); ok {
			err = withURL.Err
		}
		try.Error = store.Text(err.Error(), 300)
		return try, 0
	}
	defer response.Body.Close()
	// Reading to the end lets the connection be used again.
	_, _ = io.CopyN(io.Discard, response.Body, 64<<10)
	try.Status = response.StatusCode
	return try, parseRetryAfter(response.Header.Get("Retry-After"))
}

func signedRequest(ctx context.Context, endpoint *store.Endpoint, delivery *store.Delivery, now time.Time) (*http.Request, error) {
	secrets := []string{endpoint.Secret}
	if now.Before(endpoint.OldSecretUntil) {
		secrets = append(secrets, endpoint.OldSecret)
	}
	signatures := make([]string, len(secrets))
	for i, secret := range secrets {
		signer, err := webhooks.NewWebhook(secret)
		if err != nil {
			return nil, err
		}
		if signatures[i], err = signer.Sign(delivery.ID, now, delivery.Payload); err != nil {
			return nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, endpoint.URL, bytes.NewReader(delivery.Payload))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "Lacuna")
	request.Header.Set(webhooks.HeaderWebhookID, delivery.ID)
	request.Header.Set(webhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	request.Header.Set(webhooks.HeaderWebhookSignature, strings.Join(signatures, " "))
	return request, nil
}

func parseRetryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 31); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(header); err == nil {
		return time.Until(at)
	}
	return 0
}

// Reach opens a connection to an endpoint as a webhook would, and sends nothing.
func Reach(ctx context.Context, endpointURL string) error {
	address, err := url.Parse(endpointURL)
	if err != nil {
		return err
	}
	// A scheme is also the name of its port.
	port := cmp.Or(address.Port(), address.Scheme)
	conn, err := (&net.Dialer{Control: guardDial}).DialContext(ctx, "tcp", net.JoinHostPort(address.Hostname(), port))
	if err != nil {
		return err
	}
	return conn.Close()
}
