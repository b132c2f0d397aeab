// SPDX-License-Identifier: MIT
#include "base/clock.h"

#include <pthread.h>
#include <sys/stat.h>

static u64 namespace_offset_ns;

/* The offsets in /proc are those for children, which an exec joins only on newer kernels. */
static bool in_namespace_of_children(void)
{
	struct stat own, children;

	return !stat("/proc/self/ns/time", &own) &&
	       !stat("/proc/self/ns/time_for_children", &children) && own.st_ino == children.st_ino;
}

static void read_offset(void)
{
	cleanup(fclose) FILE *offsets = fopen("/proc/self/timens_offsets", "re");
	char line[128], *rest;

	/* The first line is "monotonic SECONDS NANOSECONDS". */
	if (!offsets || !fgets(line, sizeof(line), offsets) || !in_namespace_of_children())
		return;
	namespace_offset_ns = strtoll(line + strcspn(line, " "), &rest, 10) * NS_PER_SEC;
	namespace_offset_ns += strtoull(rest, NULL, 10);
}

u64 clock__now(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, read_offset);
	return clock__read(CLOCK_MONOTONIC) - namespace_offset_ns;
}
