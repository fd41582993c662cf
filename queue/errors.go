package queue

import (
	"errors"
	"fmt"
)

// The ways in which the loop refuses a change. The error that wraps one is fit to show the caller.
var (
	ErrInvalid  = errors.New("invalid")
	ErrConflict = errors.New("wrong state")
	ErrTooLarge = errors.New("too large")
)

type refusal struct {
	kind    error
	message string
}

func (r *refusal) Error() string { return r.message }
func (r *refusal) Unwrap() error { return r.kind }

func refuse(kind error, format string, args ...any) error {
	return &refusal{kind, fmt.Sprintf(format, args...)}
}

func isRefusal(err error) bool {
	_, refused := errors.AsType[*refusal](err)
	return refused
}
