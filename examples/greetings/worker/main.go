// Command worker closes one gap of the greetings release. It reads the gap from
// standard input, does the work, and prints what it did. From the repository's root:
//
//	go run ./cmd/lacuna gate examples/greetings/run.json --exec "go run ./examples/greetings/worker"
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/client"
	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/examples/greetings"
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("  ")
	var gap client.Dispatch
	if err := json.NewDecoder(os.Stdin).Decode(&gap); err != nil {
		log.Fatal(err)
	}
	stage, err := work(gap.Expects)
	if err != nil {
		log.Fatal(err)
	}
	// Without a key of its own, a stage is a retry that replaces the earlier one's coverage.
	stage.Key = gap.ID
	if err := json.NewEncoder(os.Stdout).Encode(client.Record{Stages: client.Stages{stage}}); err != nil {
		log.Fatal(err)
	}
}

// work chooses by what the gap expects. It never runs text from the record.
func work(expects critic.Expects) (client.Stage, error) {
	switch {
	case expects.Kind == critic.KindStage && slices.Equal(expects.Targets, []string{"vet"}):
		return runGo("vet")
	case expects.Kind == critic.KindTest:
		return runGo("test", "-count=1")
	case expects.Kind == critic.KindBuild:
		return runGo("build")
	case expects.Kind == critic.KindRead:
		return read(expects.Targets)
	case expects.Kind == critic.KindCover && expects.Dimension == "locale":
		return render(expects.Targets)
	default:
		return client.Stage{}, fmt.Errorf("this worker cannot do: %s %q", expects.Kind, expects.Targets)
	}
}

func runGo(args ...string) (client.Stage, error) {
	stage := client.Stage{Name: args[0]}
	cmd := exec.Command("go", append(args, "./examples/greetings")...)
	log.Println("$", strings.Join(cmd.Args, " "))
	err := stage.Run(cmd)
	return stage, err
}

func read(paths []string) (client.Stage, error) {
	stage := client.Stage{Name: "research"}
	for _, path := range paths {
		// OpenInRoot keeps a path from the record inside the checkout.
		file, err := os.OpenInRoot(".", path)
		if err != nil {
			return stage, err
		}
		text, err := io.ReadAll(file)
		if err := errors.Join(err, file.Close()); err != nil {
			return stage, err
		}
		log.Printf("%s", text)
		stage.Read = append(stage.Read, path)
	}
	return stage, nil
}

func render(locales []string) (client.Stage, error) {
	stage := client.Stage{Name: "render"}
	for _, locale := range locales {
		greeting, err := greetings.Greet(locale, "world")
		if err != nil {
			return stage, err
		}
		log.Printf("%s: %s", locale, greeting)
		stage.Cover("locale", locale)
	}
	return stage, nil
}
