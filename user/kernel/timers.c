// SPDX-License-Identifier: MIT
#include "kernel/timers.h"

#include <bpf/libbpf.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>

#include "base/clock.h"
#include "base/error.h"

int timer__open(int cpu, u32 hz)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.sample_period = NS_PER_SEC / hz,
		.disabled = true,
		.exclude_idle = true,
	};
	int fd = (int)syscall(SYS_perf_event_open, &attr, -1, cpu, -1, PERF_FLAG_FD_CLOEXEC);

	if (fd < 0) {
		fd = fail_errno("cannot open a perf timer on CPU %d", cpu);
		error__remedy("run with sudo; with kernel.perf_event_paranoid above 2, "
			      "CAP_PERFMON may not be enough");
	}
	return fd;
}

int timers__start(struct bpf_program *program, u32 hz, link_list *links)
{
	for (int cpu = 0; cpu < libbpf_num_possible_cpus(); cpu++) {
		cleanup(close) int timer = timer__open(cpu, hz);
		struct bpf_link *link;

		if (timer == -ENODEV)
			continue;
		if (timer < 0)
			return timer;
		link = bpf_program__attach_perf_event(program, timer);
		if (!link)
			return fail_errno("cannot attach to the perf timer on CPU %d", cpu);
		take_fd(&timer);
		vec__push(links, (struct link){ .fd = -1, .link = link });
	}
	return 0;
}
