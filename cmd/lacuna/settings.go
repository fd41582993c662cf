package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/lacuna-critic/lacuna/api/dashboard"
	"github.com/lacuna-critic/lacuna/internal/store"
)

const (
	defaultAddr = "127.0.0.1:8080"
	// tokenFile, in the data folder, holds the admin token that the first start made.
	tokenFile = "admin-token"
)

// dataDir returns the folder for Lacuna's own files. It may not exist yet.
func dataDir() (string, error) {
	if dir := os.Getenv("LACUNA_DATA"); dir != "" {
		return dir, nil
	}
	if dir := os.Getenv("XDG_DATA_HOME"); dir != "" {
		return filepath.Join(dir, "lacuna"), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("no data folder: set LACUNA_DATA (%w)", err)
	}
	return filepath.Join(home, ".local", "share", "lacuna"), nil
}

// secretSetting returns the variable called name, or else what the file named
// by name_FILE holds.
func secretSetting(name string) (string, error) {
	value, path := os.Getenv(name), os.Getenv(name+"_FILE")
	if value != "" || path == "" {
		return strings.TrimSpace(value), nil
	}
	secret, err := readSecret(path)
	if err != nil {
		return "", fmt.Errorf("%s_FILE: %w", name, err)
	}
	return secret, nil
}

func readSecret(path string) (string, error) {
	data, err := os.ReadFile(path)
	return strings.TrimSpace(strings.TrimPrefix(string(data), "\ufeff")), err
}

// serverURL returns LACUNA_URL, or else where `lacuna serve` listens on this machine.
func serverURL() string {
	if named := os.Getenv("LACUNA_URL"); named != "" {
		return strings.TrimRight(named, "/")
	}
	return localURL(cmp.Or(os.Getenv("LACUNA_ADDR"), defaultAddr))
}

// localURL returns the URL at which this machine reaches a listener on addr.
func localURL(addr string) string {
	host, port, err := net.SplitHostPort(addr)
	if err == nil && (host == "" || net.ParseIP(host).IsUnspecified()) {
		addr = net.JoinHostPort("127.0.0.1", port)
	}
	return "http://" + addr
}

// serverToken returns LACUNA_TOKEN, or else the token that the first start left
// in the data folder. That one is never sent to another machine.
func serverToken() (string, error) {
	if token, err := secretSetting("LACUNA_TOKEN"); token != "" || err != nil {
		return token, err
	}
	if named := os.Getenv("LACUNA_URL"); named != "" && !isLoopback(named) {
		return "", errors.New("no token for the server at LACUNA_URL: set LACUNA_TOKEN")
	}
	dir, err := dataDir()
	if err != nil {
		return "", err
	}
	token, err := readSecret(filepath.Join(dir, tokenFile))
	if errors.Is(err, fs.ErrNotExist) {
		return "", errors.New("no token: set LACUNA_TOKEN, which `lacuna token create` or the first `lacuna serve` makes")
	}
	return token, err
}

func isLoopback(address string) bool {
	parsed, err := url.Parse(address)
	return err == nil && dashboard.IsLoopback(parsed.Host)
}

func setting(name string) string { return strings.TrimSpace(os.Getenv(name)) }

func readCount(name string, count *int) error {
	value := setting(name)
	if value == "" {
		return nil
	}
	var err error
	if *count, err = strconv.Atoi(value); err != nil || *count < 1 {
		return fmt.Errorf("%s is %q; it must be a whole number above 0", name, value)
	}
	return nil
}

// keptSecret returns the secret at path, making one first if there is none.
func keptSecret(path string) (string, error) {
	if secret, err := readSecret(path); err == nil {
		return secret, nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), tokenFile)
	if err != nil {
		return "", err
	}
	defer func() { _ = os.Remove(draft.Name()) }()
	_, err = draft.WriteString(store.NewSecret() + "\n")
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return "", err
	}
	// Unlike a rename, a link loses to a replica that got there first.
	if err := os.Link(draft.Name(), path); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", err
	}
	return readSecret(path)
}
