package queue

import (
	"net"
	"net/http"
	"testing"
	"time"
)

// The guard is called as a function: nothing here opens a connection.
func TestAddressGuard(t *testing.T) {
	for host, allowed := range map[string]bool{
		"127.0.0.1": true, "::1": true, "10.0.0.8": true, "192.168.1.1": true, "fd12::1": true, "203.0.113.7": true, "64:ff9b::203.0.113.7": true,
		"169.254.169.254": false, "169.254.0.1": false, "::ffff:169.254.169.254": false, "64:ff9b::a9fe:a9fe": false,
		"fe80::1": false, "fe80::1%eth0": false, "fd00:ec2::254": false, "fd00:ec2::254%eth0": false, "100.100.100.200": false,
		"0.0.0.0": false, "::": false, "224.0.0.1": false, "255.255.255.255": false,
	} {
		if err := guardDial("tcp", net.JoinHostPort(host, "80"), nil); (err == nil) != allowed {
			t.Errorf("%s: %v", host, err)
		}
	}
	for url, allowed := range map[string]bool{
		"https://ci.example/hook?key=1": true, "HTTP://127.0.0.1:9000": true,
		"http://169.254.169.254/latest": false, "http://[fe80::1%25eth0]/": false, "file:///etc/passwd": false, "ci.example": false, "http://": false,
	} {
		if err := checkURL(url); (err == nil) != allowed {
			t.Errorf("%s: %v", url, err)
		}
	}
}

func TestRetryAfter(t *testing.T) {
	inAnHour := time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)
	for header, want := range map[string]time.Duration{"120": 2 * time.Minute, inAnHour: time.Hour, "": 0, "-1": 0, "soon": 0} {
		if got := parseRetryAfter(header).Round(time.Minute); got != want {
			t.Errorf("%q is %s, want %s", header, got, want)
		}
	}
}

func TestAQuietProjectGoesAheadOfABusyOne(t *testing.T) {
	var d demand
	now := time.Now()
	for range 5000 {
		d.priority("busy", now)
	}
	if busy, quiet := d.priority("busy", now), d.priority("quiet", now); busy != 4 || quiet != 1 {
		t.Errorf("priorities %d and %d", busy, quiet)
	}
	if later := d.priority("busy", now.Add(10*time.Minute)); later != 1 {
		t.Errorf("ten minutes on, its priority is %d", later)
	}
}
