package dashboard

import (
	"io"
	"mime/multipart"
	"net/http"

	"github.com/lacuna-critic/lacuna/api"
	"github.com/lacuna-critic/lacuna/internal/store"
	"github.com/lacuna-critic/lacuna/queue"
)

type startView struct {
	frame
	// Server is the address by which the browser came.
	Server string
	First  bool
}

func (d *Dashboard) start(v *visit) (view, error) { return newStartView(v, "Post a run"), nil }

// firstUse stands in for an empty list of runs, until the first one arrives.
func (d *Dashboard) firstUse(v *visit) view {
	p := newStartView(v, "Runs")
	p.First, p.Here, p.Live = true, "/", liveAll
	return p
}

func newStartView(v *visit, title string) *startView {
	return &startView{frame: frame{template: "start", Title: title, Section: "runs"}, Server: v.scheme() + "://" + v.Host}
}

func (d *Dashboard) upload(v *visit) (outcome, error) {
	if v.MultipartForm == nil || len(v.MultipartForm.File["file"]) == 0 {
		return outcome{}, refuse(http.StatusBadRequest, "choose a file first")
	}
	var files []api.File
	for _, header := range v.MultipartForm.File["file"] {
		data, err := contents(header)
		if err != nil {
			return outcome{}, err
		}
		files = append(files, api.File{Name: store.Text(header.Filename, 255), Data: data})
	}
	record, err := d.api.ReadRecord(v.ctx, files...)
	if err != nil {
		return outcome{}, err
	}
	run, err := d.loop.Submit(v.ctx, v.project, record, queue.Submission{By: v.token.Name})
	if err != nil {
		return outcome{}, err
	}
	return outcome{location: runPath(run.ID)}, nil
}

func contents(header *multipart.FileHeader) ([]byte, error) {
	file, err := header.Open()
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(file)
}
