// Package prompts holds what the model critic is told.
package prompts

import _ "embed" // for go:embed

// Version names the prompt in every verdict's usage. Change it with the text.
const Version = "critic-v2"

// Critic is the system prompt. It is the same in every request, so that a
// provider can cache it.
//
//go:embed critic-v2.md
var Critic string
