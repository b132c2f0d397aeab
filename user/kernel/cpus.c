// SPDX-License-Identifier: MIT
#include "kernel/cpus.h"

#include <bpf/libbpf.h>
#include <sys/stat.h>

#include "base/alloc.h"

/* The kernel makes the topology's folder anew each time, and sysfs uses no inode number twice. */
static u64 cpu__stay(int cpu)
{
	cleanup(free) char *path = xasprintf("/sys/devices/system/cpu/cpu%d/topology", cpu);
	struct stat folder;

	return stat(path, &folder) ? 0 : folder.st_ino;
}

u64 cpus__stays(void)
{
	/* The folder comes a moment before the CPU is online. */
	u64 all = sysconf(_SC_NPROCESSORS_ONLN);

	for (int cpu = 0; cpu < libbpf_num_possible_cpus(); cpu++)
		all = all * 31 + cpu__stay(cpu);
	return all;
}
