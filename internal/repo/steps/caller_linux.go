package steps

import (
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// tick is the unit of times in /proc, which is the same on every kernel.
const tick = 10 * time.Millisecond

// readProcess reads /proc, as proc_pid_stat(5) describes it.
func readProcess(pid int) (process, bool) {
	folder := "/proc/" + strconv.Itoa(pid)
	stat, _ := os.ReadFile(folder + "/stat")
	args, _ := os.ReadFile(folder + "/cmdline")
	// The fields from the third on follow the program's name, which may hold anything.
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	var sinceBoot unix.Timespec
	if len(fields) < 20 || unix.ClockGettime(unix.CLOCK_BOOTTIME, &sinceBoot) != nil {
		return process{}, false
	}
	p := process{pid: pid, ticks: fields[19], args: strings.Split(strings.TrimSuffix(string(args), "\x00"), "\x00")}
	p.parent, _ = strconv.Atoi(fields[1])
	ticks, _ := strconv.ParseInt(p.ticks, 10, 64)
	// One tick earlier, because the clock that stamps files lags by as much.
	p.started = time.Now().Add(time.Duration(ticks-1)*tick - time.Duration(sinceBoot.Nano()))
	return p, true
}
