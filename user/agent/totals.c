// SPDX-License-Identifier: MIT
#include "agent/totals.h"

#include <string.h>

#include "base/clock.h"

#define DECADE(unit) (unit), (unit)*5 / 2, (unit)*5

const u64 bucket_bounds[NR_BOUNDS] = {
	DECADE(100 * NS_PER_US), DECADE(NS_PER_MS), DECADE(10 * NS_PER_MS), DECADE(100 * NS_PER_MS),
	DECADE(NS_PER_SEC),	 10 * NS_PER_SEC,   30 * NS_PER_SEC,	    60 * NS_PER_SEC,
};

static void buckets__add(struct buckets *buckets, u64 ns)
{
	size_t index = 0;

	while (index < NR_BOUNDS && ns > bucket_bounds[index])
		index++;
	buckets->counts[index]++;
	buckets->sum_ns += ns;
}

static struct call_totals *calls_of(struct totals *totals, const struct catalog *catalog,
				    function_ref function, s64 *room)
{
	const char *name = catalog__function(catalog, function)->name;
	u32 index;

	if (*room <= 0 && !intern__has(&totals->functions, name, strlen(name)))
		name = "other";
	index = intern__add(&totals->functions, name, strlen(name));
	*room -= index == totals->calls.len;
	return vec__slot(&totals->calls, index);
}

static void add_sample(struct totals *totals, const struct sample_event *sample)
{
	*(sample->idle ? &totals->wait_ns[sample->reason] : &totals->cpu_ns) += sample->weight_ns;
	totals->collecting_ns += sample->collecting ? sample->weight_ns : 0;
}

static void add_call(struct call_totals *calls, const struct timed_call_event *call)
{
	if (call->how != HOW_UNKNOWN)
		buckets__add(&calls->durations, call->duration_ns);
	calls->exceptions += call->how == HOW_EXCEPTION;
}

void totals__add(struct totals *totals, const struct catalog *catalog, const struct event *event,
		 s64 *room)
{
	switch (event->kind) {
	case EVENT_SAMPLE:
		return add_sample(totals, &event->sample);
	case EVENT_GC:
		return buckets__add(&totals->collections, event->gc.duration_ns);
	case EVENT_STALL:
		return buckets__add(&totals->stalls, event->stall.duration_ns);
	case EVENT_TIMED_CALL:
		return add_call(calls_of(totals, catalog, event->timed_call.function, room),
				&event->timed_call);
	case EVENT_UNTIMED_CALLS:
		if (event->untimed_calls.count)
			calls_of(totals, catalog, event->untimed_calls.function, room)->untimed +=
				event->untimed_calls.count;
		break;
	default:
		totals->crashes += event->kind == EVENT_CRASH;
	}
}

void totals__free(struct totals *totals)
{
	intern__free(&totals->functions);
	vec__free(&totals->calls);
}
