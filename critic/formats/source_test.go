package formats

import (
	"strings"
	"testing"
	"testing/iotest"
)

func TestAStreamReadsAsItsBytesDo(t *testing.T) {
	const turn = `{"type":"user","message":{"role":"user","content":"Fix it."}}` + "\r\n"
	for _, text := range []string{"\ufeffstages: [{name: build}]\n", strings.Repeat(turn, 3*chunkSize/len(turn))} {
		streamed, err := ReadStream("stdin", iotest.HalfReader(strings.NewReader(text)))
		if err != nil || outline(streamed) != outline(mustRead(t, Input{Name: "stdin", Data: []byte(text)})) {
			t.Errorf("%.40q: %v", text, err)
		}
	}
}
