package api

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"net/http"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/internal/store"
)

const maxFiles = 1000

// record reads the body, or the files of a multipart one, as one record.
func (s *Server) record(r *request) (*critic.Record, error) {
	if err := r.check(); err != nil {
		return nil, err
	}
	files, err := filesOf(r)
	if err != nil {
		return nil, problemf(http.StatusBadRequest, "the multipart body cannot be read: %v", err)
	}
	return s.ReadRecord(files...)
}

// ReadRecord reads files as one record. Its error is a Problem.
func (s *Server) ReadRecord(files ...File) (*critic.Record, error) {
	record, err := s.config.Read(files...)
	if _, explained := errors.AsType[*Problem](err); err != nil && !explained {
		return nil, problemf(http.StatusUnprocessableEntity, "%v", err)
	}
	return record, err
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
		files = append(files, File{Name: store.Text(cmp.Or(part.FileName(), part.FormName()), 255), Data: data})
	}
}
