package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/lacuna-critic/lacuna/client"
	"github.com/lacuna-critic/lacuna/critic/formats"
	"github.com/lacuna-critic/lacuna/internal/repo"
)

// runAndHandler returns the files to post, and what to do with each of their gaps.
func (f *gateFlags) runAndHandler(cmd *cobra.Command, paths []string) (client.Files, client.Handler, error) {
	if !f.repo.given(cmd) {
		inputs, err := loadInputs(cmd.InOrStdin(), withSubagentFiles(paths))
		return filesOf(inputs), f.worker.handle, err
	}
	expansion, err := f.repo.expand(cmd, paths)
	if err != nil {
		return nil, nil, err
	}
	inputs, err := expansion.Inputs()
	return filesOf(inputs), func(ctx context.Context, gap client.Dispatch) (client.Input, error) {
		return f.worker.handleInCheckout(ctx, gap, expansion)
	}, err
}

// handleInCheckout answers a gap with what the command printed, recorded and left on the disk.
func (w *execWorker) handleInCheckout(ctx context.Context, gap client.Dispatch, expansion *repo.Expansion) (client.Input, error) {
	work, err := expansion.BeginWork()
	if err != nil {
		return nil, err
	}
	defer work.Close()
	printed, err := w.run(ctx, gap, "LACUNA_RECORD="+work.Record)
	if err != nil {
		return nil, err
	}
	evidence, err := work.Evidence(printed)
	if err == nil && len(evidence) == 0 {
		err = errors.New("the command left no evidence; it must use `lacuna run`, write a test report or an artifact, or print a record")
	}
	return filesOf(evidence), err
}

func filesOf(inputs []formats.Input) (files client.Files) {
	for _, input := range inputs {
		files = append(files, client.File(input))
	}
	return files
}
