package api

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"net/http"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/internal/store"
)

const (
	maxFiles = 1000
	// largeRecord is the size from which records take turns to be parsed.
	largeRecord = 256 << 10
)

// record reads the body, or the files of a multipart one, as one record.
func (s *Server) record(r *request) (*critic.Record, error) {
	if err := r.check(); err != nil {
		return nil, err
	}
	files, err := filesOf(r)
	if err != nil {
		return nil, problemf(http.StatusBadRequest, "the multipart body cannot be read: %v", err)
	}
	for _, file := range files {
		if file.Name != "" {
			r.fileNames = append(r.fileNames, s.config.Redact(file.Name))
		}
	}
	return s.ReadRecord(r.ctx, files...)
}

// ReadRecord reads an admitted caller's files as one record. Its error is for ProblemOf.
func (s *Server) ReadRecord(ctx context.Context, files ...File) (*critic.Record, error) {
	// The readers would expand a compressed file too, but to their own, higher limit.
	expanded := &body{quota: s.bodies, project: Caller(ctx).Project}
	defer expanded.release()
	room := s.config.MaxBody
	for i := range files {
		data, err := s.expand(expanded, files[i].Data, room)
		if err != nil {
			return nil, err
		}
		if files[i].Data, room = data, room-int64(len(data)); room < 0 {
			return nil, s.errTooLarge()
		}
	}
	if s.config.MaxBody-room > largeRecord {
		select {
		case s.reading <- struct{}{}:
			defer func() { <-s.reading }()
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	return s.read(files...)
}

func (s *Server) read(files ...File) (*critic.Record, error) {
	record, err := s.config.Read(files...)
	if err != nil && !isProblem(err) {
		return nil, problemf(http.StatusUnprocessableEntity, "%v", err)
	}
	return record, err
}

// expand undoes gzip or zstd, and returns anything else as it is.
func (s *Server) expand(b *body, data []byte, limit int64) ([]byte, error) {
	// The second time round only checks that nothing compressed is left.
	for range 2 {
		var source io.Reader
		switch {
		case bytes.HasPrefix(data, []byte("\x1f\x8b")):
			reader, err := gzip.NewReader(bytes.NewReader(data))
			if err != nil {
				return nil, problemf(http.StatusBadRequest, "a file is not gzip: %v", err)
			}
			source = reader
		case bytes.HasPrefix(data, []byte("\x28\xb5\x2f\xfd")):
			window := uint64(max(s.config.MaxBody, 8<<20))
			reader, err := zstd.NewReader(bytes.NewReader(data), zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(window))
			if err != nil {
				return nil, problemf(http.StatusBadRequest, "a file is not zstd: %v", err)
			}
			defer reader.Close()
			source = reader
		default:
			return data, nil
		}
		var err error
		if data, err = s.readCounted(b, source, 0, limit); err != nil {
			return nil, err
		}
	}
	return nil, problemf(http.StatusBadRequest, "a file is compressed more than once")
}

func boundaryOf(r *http.Request) string {
	mediaType, parameters, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	if mediaType != "multipart/form-data" {
		return ""
	}
	return parameters["boundary"]
}

func filesOf(r *request) (files []File, err error) {
	boundary := boundaryOf(r.Request)
	if boundary == "" {
		return []File{{Data: r.body.data}}, nil
	}
	parts := multipart.NewReader(bytes.NewReader(r.body.data), boundary)
	for {
		part, err := parts.NextPart()
		if err == io.EOF { //nolint:errorlint // A wrapped EOF means that the body was cut short.
			return files, nil
		} else if err != nil {
			return nil, err
		}
		if len(files) == maxFiles {
			return nil, errors.New("it has over 1,000 files")
		}
		data, err := io.ReadAll(part)
		if err != nil {
			return nil, err
		}
		// FileName drops the folders, which are what tells a/junit.xml from b/junit.xml. The name is never opened.
		_, disposition, _ := mime.ParseMediaType(part.Header.Get("Content-Disposition"))
		files = append(files, File{Name: store.Text(cmp.Or(disposition["filename"], part.FormName()), 255), Data: data})
	}
}
