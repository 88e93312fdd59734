package limit

import (
	"bufio"
	"fmt"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/landrail/landrail/internal/sandbox/launcher"
)

// memoryOf returns the memory that the processes hold and the system cannot drop: their own pages, in
// memory or in swap, and shared memory. The cache of files is not counted. Where a cheap figure that
// can only be too high is within the limit, it returns that.
func memoryOf(members map[int]process, limit int64) int64 {
	var private, mapped int64
	rough := make(map[int]resident, len(members))
	for pid, p := range members {
		rough[pid] = readResident(p)
		private += rough[pid].private
		mapped += rough[pid].shared
	}
	if shared, known := machineShared(); known && private+shared <= limit {
		return private + shared
	}
	files := findMemoryFiles(rough)
	if most := private + mapped + files.size; most <= limit {
		return most
	}
	total := files.size
	for pid, p := range members {
		if _, inside := members[p.parent]; !inside || !sharesMemory(pid, p.parent) {
			total += rough[pid].share(files)
		}
	}
	return total
}

// machineShared returns all the shared memory on the machine, which no sandbox's can exceed.
func machineShared() (size int64, known bool) {
	var system unix.Sysinfo_t
	err := unix.Sysinfo(&system)
	return int64(system.Sharedram) * int64(system.Unit), err == nil
}

// resident is one process's memory, with each page counted in full however many share it.
type resident struct {
	dir             string // in /proc
	private, shared int64
}

func readResident(p process) resident {
	dir := p.dir
	if p.zombie && p.threads > 1 { // only its first thread has ended, and that one shows no memory
		if threads := namesIn(dir + "/task"); len(threads) > 1 {
			dir += "/task/" + threads[len(threads)-1]
		}
	}
	status, _ := os.ReadFile(dir + "/status") // it may have ended
	text := string(status)
	return resident{
		dir:     dir,
		private: sizeIn(text, "RssAnon") + sizeIn(text, "VmSwap"),
		shared:  sizeIn(text, "RssShmem"),
	}
}

// share divides each page among the processes that have it, and leaves out the pages of files.
func (r resident) share(files memoryFiles) int64 {
	rollup, err := os.ReadFile(r.dir + "/smaps_rollup")
	text := string(rollup)
	if os.IsPermission(err) || err == nil && len(text) > 0 && !strings.Contains(text, "Pss_Anon:") {
		return r.private + r.shared // the kernel will not say more
	}
	shared := sizeIn(text, "Pss_Shmem")
	if shared > 0 && files.size > 0 {
		shared = max(0, shared-files.mappedBy(r.dir))
	}
	return sizeIn(text, "Pss_Anon") + sizeIn(text, "SwapPss") + shared
}

// sharesMemory reports whether two processes have one address space, as between vfork and exec.
func sharesMemory(a, b int) bool {
	const addressSpace = 1 // KCMP_VM
	order, _, errno := unix.Syscall6(unix.SYS_KCMP, uintptr(a), uintptr(b), addressSpace, 0, 0, 0)
	return errno == 0 && order == 0
}

// memoryFiles are files that take memory whether or not anyone has mapped them.
type memoryFiles struct {
	size int64
	// counted has the device of each file system, and the device and inode of each memfd, as smaps writes them.
	counted map[string]bool
}

// findMemoryFiles finds the sandbox's own /dev/shm, and each memfd that one of its processes holds open.
func findMemoryFiles(processes map[int]resident) memoryFiles {
	const blockSize = 512
	files := memoryFiles{counted: map[string]bool{}}
	var hosts unix.Stat_t
	_ = unix.Stat(launcher.SharedMemory, &hosts) // the host may have none
	for _, p := range processes {
		var stat unix.Stat_t
		var system unix.Statfs_t
		own := p.dir + "/root" + launcher.SharedMemory
		if unix.Stat(own, &stat) == nil && stat.Dev != hosts.Dev &&
			unix.Statfs(own, &system) == nil && system.Type == unix.TMPFS_MAGIC {
			files.add(deviceName(stat), int64(system.Blocks-system.Bfree)*system.Bsize)
		}
		for _, fd := range namesIn(p.dir + "/fd") {
			path := p.dir + "/fd/" + fd
			if target, _ := os.Readlink(path); strings.HasPrefix(target, "/memfd:") && unix.Stat(path, &stat) == nil {
				files.add(deviceName(stat)+" "+strconv.FormatUint(stat.Ino, 10), stat.Blocks*blockSize)
			}
		}
	}
	return files
}

func (f *memoryFiles) add(name string, size int64) {
	if !f.counted[name] {
		f.counted[name] = true
		f.size += size
	}
}

func deviceName(stat unix.Stat_t) string {
	return fmt.Sprintf("%02x:%02x", unix.Major(stat.Dev), unix.Minor(stat.Dev))
}

// mappedBy returns a process's share of the pages of these files.
func (f *memoryFiles) mappedBy(dir string) (size int64) {
	const device, inode = 3, 4 // the places in a mapping's first line
	smaps, err := os.Open(dir + "/smaps")
	if err != nil {
		return 0
	}
	defer smaps.Close()
	counted := false
	for lines := bufio.NewScanner(smaps); lines.Scan(); {
		switch fields := strings.Fields(lines.Text()); {
		case len(fields) > inode && !strings.HasSuffix(fields[0], ":"):
			counted = f.counted[fields[device]] || f.counted[fields[device]+" "+fields[inode]]
		case counted:
			size += sizeIn("\n"+lines.Text(), "Pss")
		}
	}
	return size
}

// sizeIn returns the bytes in a line such as "RssAnon: 12 kB", which is not the first. It is 0 if there is none.
func sizeIn(text, name string) int64 {
	_, rest, _ := strings.Cut(text, "\n"+name+":")
	number, _, _ := strings.Cut(rest, "kB")
	kibibytes, _ := strconv.ParseInt(strings.TrimSpace(number), 10, 64)
	return kibibytes << 10
}

// machineMemory is the machine's memory, or the container's if that is less.
func machineMemory() int64 {
	var system unix.Sysinfo_t
	if unix.Sysinfo(&system) != nil {
		return 0
	}
	total := int64(system.Totalram) * int64(system.Unit)
	for _, file := range []string{"/memory.max", ownCgroup() + "/memory.max", "/memory/memory.limit_in_bytes"} {
		if allowed, limited := readLimit(cgroupMount + file); limited {
			total = min(total, allowed)
		}
	}
	return total
}
