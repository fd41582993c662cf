package critic_test

import (
	"testing"

	"github.com/lacuna-critic/lacuna/critic/internal/casetest"
)

func TestCases(t *testing.T) { casetest.Run(t) }
