package dashboard

import (
	"io"
	"mime/multipart"
	"net/http"
	"os"

	"mvdan.cc/sh/v3/syntax"

	"github.com/lacuna-critic/lacuna/api"
	"github.com/lacuna-critic/lacuna/internal/store"
	"github.com/lacuna-critic/lacuna/queue"
)

type startView struct {
	frame
	// Server is the address by which the browser came.
	Server string
	First  bool
	// TokenFile is quoted for a shell. It is set only for the holder of the token that the file has.
	TokenFile string
}

func (d *Dashboard) start(v *visit) (view, error) { return d.newStartView(v, "Post a run"), nil }

// firstUse stands in for an empty list of runs, until the first one arrives.
func (d *Dashboard) firstUse(v *visit) view {
	p := d.newStartView(v, "Runs")
	p.First, p.Here, p.Live = true, "/", liveAll
	return p
}

func (d *Dashboard) newStartView(v *visit, title string) *startView {
	p := &startView{frame: frame{template: "start", Title: title, Section: "runs"}, Server: v.scheme() + "://" + v.Host}
	if _, err := os.Stat(d.config.TokenFile); err == nil && v.token.ID == store.FirstTokenID {
		p.TokenFile, _ = syntax.Quote(d.config.TokenFile, syntax.LangPOSIX) // Without it, the command takes LACUNA_TOKEN.
	}
	return p
}

func (d *Dashboard) upload(v *visit) (outcome, error) {
	if v.MultipartForm == nil || len(v.MultipartForm.File["file"]) == 0 {
		return outcome{}, refuse(http.StatusBadRequest, "choose a file first")
	}
	var files []api.File
	how := queue.Submission{By: v.token.Name}
	for _, header := range v.MultipartForm.File["file"] {
		data, err := contents(header)
		if err != nil {
			return outcome{}, err
		}
		files = append(files, api.File{Name: store.Text(header.Filename, 255), Data: data})
		how.Files = append(how.Files, d.config.Redact(header.Filename))
	}
	record, err := d.api.ReadRecord(v.ctx, files...)
	if err != nil {
		return outcome{}, err
	}
	run, err := d.loop.Submit(v.ctx, v.project, record, how)
	if err != nil {
		return outcome{}, err
	}
	return outcome{Location: runPath(run.ID)}, nil
}

func contents(header *multipart.FileHeader) ([]byte, error) {
	file, err := header.Open()
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(file)
}
