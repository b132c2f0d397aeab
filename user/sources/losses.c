// SPDX-License-Identifier: MIT
/* What the BPF programs had to give up: events that found no room, and all that they count. */
#include "base/clock.h"
#include "sources/source.h"

#define PERIOD_NS (500 * NS_PER_MS)

struct losses {
	u64 pushed[NR_COUNTERS];
	u64 due_ns;
};

static int decode(struct source_state *self, const struct record *record, size_t size)
{
	struct event event = event_for(EVENT_LOST, record);
	struct losses *losses = self->own;

	event.loss =
		(struct loss_event){ ((const struct lost_record *)record)->count, RING_FULL_CAUSE };
	losses->pushed[COUNT_RING_FULL] += event.loss.count;
	return stream__push(self->stream, &event) ?: sources__call(self->all, lost, record);
}

/* The kernel skips a program that is under way on the same CPU, as one that it has preempted is. */
static u64 skipped_runs(const struct programs *programs)
{
	const struct bpf_object_skeleton *skeleton = programs->bpf->skeleton;
	u64 skipped = 0;

	for (int i = 0; i < skeleton->prog_cnt; i++) {
		const struct bpf_program *program = *skeleton->progs[i].prog;
		struct bpf_prog_info info = {};
		u32 size = sizeof(info);

		/* The programs for pages tell the skips that matter from those that do not. */
		if (bpf_program__autoload(program) &&
		    !strstr(bpf_program__section_name(program), "/mm_page_") &&
		    !bpf_obj_get_info_by_fd(bpf_program__fd(program), &info, &size))
			skipped += info.recursion_misses;
	}
	return skipped;
}

/* Lost events are reported by their thread, where they went missing, until the end. */
static int push_counters(struct source_state *self, bool ending)
{
#define COUNTER_TEXT(name, text) text,
	static const char *const causes[] = { FOR_EACH_COUNTER(COUNTER_TEXT) };
	struct losses *losses = self->own;
	int err = 0;

	self->programs->bpf->bss->counters[COUNT_RUN_SKIPPED] = skipped_runs(self->programs);
	for (int i = 0; !err && i < NR_COUNTERS; i++) {
		u64 count = self->programs->bpf->bss->counters[i];
		struct event event = { .kind = i == COUNT_RING_FULL ? EVENT_LOST : EVENT_NOTE };

		if (count <= losses->pushed[i] || (i == COUNT_RING_FULL && !ending))
			continue;
		event.loss = (struct loss_event){ count - losses->pushed[i], causes[i] };
		losses->pushed[i] = count;
		err = stream__push(self->stream, &event);
	}
	return err;
}

static int tend(struct source_state *self, u64 now)
{
	struct losses *losses = self->own;

	if (now < losses->due_ns)
		return 0;
	losses->due_ns = now + PERIOD_NS;
	return push_counters(self, false);
}

static int finish(struct source_state *self, u64 now)
{
	return push_counters(self, true);
}

const struct source losses_source = {
	.decode = { [RECORD_LOST] = decode },
	.tend = tend,
	.finish = finish,
	.own = { sizeof(struct losses) },
};
