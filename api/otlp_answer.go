package api

import (
	"net/http"
	"strconv"

	"google.golang.org/protobuf/encoding/protowire"
)

const protobufType = "application/x-protobuf"

// otlpAnswer answers in the encoding of the request, as OTLP requires.
type otlpAnswer struct {
	w          http.ResponseWriter
	isProtobuf bool
}

// accept writes an ExportTraceServiceResponse.
func (a otlpAnswer) accept(rejected rejection) {
	if rejected.spans == 0 {
		a.write(http.StatusOK, nil, struct{}{})
		return
	}
	partial := protowire.AppendVarint(protowire.AppendTag(nil, 1, protowire.VarintType), uint64(rejected.spans))
	a.write(http.StatusOK, appendField(nil, 1, string(appendField(partial, 2, rejected.reason))),
		map[string]any{"partialSuccess": map[string]string{"rejectedSpans": strconv.Itoa(rejected.spans), "errorMessage": rejected.reason}})
}

// refuse writes a google.rpc.Status, whose code OTLP does not use.
func (a otlpAnswer) refuse(problem *Problem) {
	problem.SetRetryAfter(a.w)
	a.write(problem.Status, appendField(nil, 2, problem.Detail), map[string]string{"message": problem.Detail})
}

func (a otlpAnswer) write(status int, protobuf []byte, json any) {
	if !a.isProtobuf {
		writeJSON(a.w, status, "application/json", json)
		return
	}
	a.w.Header().Set("Content-Type", protobufType)
	a.w.WriteHeader(status)
	_, _ = a.w.Write(protobuf) // this fails only when the caller has gone
}

func appendField(message []byte, number protowire.Number, content string) []byte {
	return protowire.AppendString(protowire.AppendTag(message, number, protowire.BytesType), content)
}
