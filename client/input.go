package client

import (
	"bytes"
	"encoding/json"
	"mime/multipart"
)

// Input is an account of work: a [Record], a [Stage], [Stages], a [File] or [Files].
type Input interface {
	encode() (body, error)
}

type body struct {
	mediaType string
	data      []byte
}

// File is a record in any format that Lacuna reads: a transcript, a JUnit report, YAML.
type File struct {
	// Name labels the file's places where a run has several.
	Name string
	Data []byte
}

// Files is named files that make one record.
type Files []File

// Stages is work to add to a run.
type Stages []Stage

// document is any other JSON request.
type document struct{ value any }

func (d document) encode() (body, error) {
	data, err := json.Marshal(d.value)
	return body{"application/json", data}, err
}

func (r Record) encode() (body, error) { return document{r}.encode() }
func (s Stages) encode() (body, error) { return Record{Stages: s}.encode() }
func (s Stage) encode() (body, error)  { return Stages{s}.encode() }
func (f File) encode() (body, error)   { return body{"application/octet-stream", f.Data}, nil }

func (f Files) encode() (body, error) {
	var data bytes.Buffer
	form := multipart.NewWriter(&data)
	for _, file := range f {
		part, err := form.CreateFormFile("file", file.Name)
		if err != nil {
			return body{}, err
		}
		if _, err := part.Write(file.Data); err != nil {
			return body{}, err
		}
	}
	err := form.Close()
	return body{form.FormDataContentType(), data.Bytes()}, err
}
