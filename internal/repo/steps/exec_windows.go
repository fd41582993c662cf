package steps

import "os"

var caughtSignals = []os.Signal{os.Interrupt}

// forward has nothing to do, since the console interrupts every process attached to it.
func forward(os.Signal, *os.Process) {}

func resultOf(state *os.ProcessState) Result { return Result{ExitCode: state.ExitCode()} }

// Exit ends this process as the command ended.
func (r Result) Exit() { os.Exit(r.ExitCode) }
