package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/lacuna-critic/lacuna/internal/testenv"
)

const (
	serviceToken   = "the-benchmark-token"
	serviceClients = 64
)

// withPostgres runs work on an empty schema, which is dropped afterwards.
func withPostgres(ctx context.Context, work func(url string) error) error {
	server := os.Getenv("LACUNA_TEST_DATABASE_URL")
	if server == "" {
		return fmt.Errorf("%w: set LACUNA_TEST_DATABASE_URL to a Postgres server", errSkipped)
	}
	url, drop, err := testenv.NewSchema(ctx, server)
	if err != nil {
		return err
	}
	return errors.Join(work(url), drop())
}

// service calls a server on loopback.
type service struct {
	url  string
	http *http.Client
}

func serviceAt(url string) service {
	return service{url, &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: serviceClients, WriteBufferSize: 32 << 10}}}
}

// withService runs work on the built binary: on Postgres, or on SQLite in dir if database is empty.
func (b *bench) withService(ctx context.Context, database, dir string, work func(service) error) error {
	serve := exec.CommandContext(ctx, b.lacuna, "serve")
	serve.Dir = b.scratch
	serve.Env = []string{
		"DATABASE_URL=" + database, "LACUNA_DATA=" + dir, "LACUNA_ADDR=127.0.0.1:0", "LACUNA_TOKEN=" + serviceToken, "LACUNA_RATE=1000000",
	}
	log, err := serve.StderrPipe()
	if err != nil {
		return err
	}
	if err := serve.Start(); err != nil {
		return err
	}
	defer func() {
		_ = serve.Process.Signal(os.Interrupt)
		_ = serve.Wait()
		b.lastServer = serve.ProcessState
	}()
	listening, lines, last := regexp.MustCompile(`listening url=(\S+)`), bufio.NewScanner(log), ""
	for lines.Scan() {
		if match := listening.FindStringSubmatch(lines.Text()); match != nil {
			go func() { _, _ = io.Copy(io.Discard, log) }()
			s := serviceAt(match[1])
			defer s.http.CloseIdleConnections()
			return work(s)
		}
		last = lines.Text()
	}
	return fmt.Errorf("the server did not start: %s", last)
}

// call fails unless the answer is a success that holds want, so that a refusal is never timed as work.
func (s service) call(ctx context.Context, method, path string, body []byte, want string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, s.url+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+serviceToken)
	response, err := s.http.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err == nil && (response.StatusCode/100 != 2 || !bytes.Contains(answer, []byte(want))) {
		err = fmt.Errorf("%s %s: %s without %s: %.500s", method, path, response.Status, want, answer)
	}
	return answer, err
}

// perSecond has 64 clients share count calls.
func perSecond(ctx context.Context, count int, call func(ctx context.Context, i int) error) (float64, error) {
	var next atomic.Int64
	clients, ctx := errgroup.WithContext(ctx)
	started := time.Now()
	for range serviceClients {
		clients.Go(func() (err error) {
			for i := int(next.Add(1)); i <= count && err == nil; i = int(next.Add(1)) {
				err = call(ctx, i-1)
			}
			return err
		})
	}
	err := clients.Wait()
	return float64(count) / time.Since(started).Seconds(), err
}

// latencies is latenciesInTurn for one call.
func latencies(count int, call func() error) ([]float64, error) {
	times, err := latenciesInTurn(count, call)
	if err != nil {
		return nil, err
	}
	return times[0], nil
}

// latenciesInTurn has one client make each call in turn, count times after a few that
// warm up, and returns each call's milliseconds in order of size.
func latenciesInTurn(count int, calls ...func() error) ([][]float64, error) {
	const warmUp = 10
	times := make([][]float64, len(calls))
	for round := range warmUp + count {
		for i, call := range calls {
			started := time.Now()
			if err := call(); err != nil {
				return nil, err
			}
			if round >= warmUp {
				times[i] = append(times[i], time.Since(started).Seconds()*1000)
			}
		}
	}
	for _, each := range times {
		slices.Sort(each)
	}
	return times, nil
}

func percentile(sorted []float64, p int) float64 { return sorted[(len(sorted)*p+99)/100-1] }
