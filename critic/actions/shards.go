package actions

import (
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/lacuna-critic/lacuna/critic"
)

// shardFlags finds the number of a run's share of the tests, and of the shares. They are those of Jest, Vitest
// and Playwright (--shard=1/4), cargo-nextest (--partition count:1/4), pytest-split and pytest-shard.
var shardFlags = sync.OnceValues(func() (share, shares *regexp.Regexp) {
	return regexp.MustCompile(`--(shard|partition|group|shard-id)[= ]["']?(?:[a-z]+:)?([0-9]+)`),
		regexp.MustCompile(`--(?:(?:shard|partition)[= ][^ /]+/|(?:splits|num-shards)[= ])([0-9]+)`)
})

// mostShards is more than any CI system runs. A larger number is not taken for one of shards.
const mostShards = 1000

// readShard returns which of how many shares a command takes, counting from 1, or zeros.
func readShard(command string) (shard, shards int) {
	if !containsAny(command, "shard", "--partition", "--splits") {
		return 0, 0
	}
	share, shares := shardFlags()
	one, all := share.FindStringSubmatch(command), shares.FindStringSubmatch(command)
	if one == nil || all == nil {
		return 0, 0
	}
	shard, _ = strconv.Atoi(one[2]) // a number that is too large fails below
	shards, _ = strconv.Atoi(all[1])
	if shard += firstShardOffset(one[1]); shard < 1 || shard > shards || shards > mostShards {
		return 0, 0
	}
	return shard, shards
}

// firstShardOffset is 1 for the flag that counts from 0.
func firstShardOffset(flag string) int {
	if flag == "shard-id" {
		return 1
	}
	return 0
}

// WithShard returns the command for another share of the same tests.
func WithShard(command string, shard int) string {
	share, _ := shardFlags()
	at := share.FindStringSubmatchIndex(command)
	if at == nil {
		return command
	}
	return command[:at[4]] + strconv.Itoa(shard-firstShardOffset(command[at[2]:at[3]])) + command[at[5]:]
}

// Task returns a run's program and the words before its first flag.
func Task(run *critic.Action) string {
	task, _, _ := strings.Cut(run.Command, " -")
	return task
}
