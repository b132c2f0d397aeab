// SPDX-License-Identifier: MIT
/* The ticks and waits beside exact calls, from which their times without the tracer are estimated.
 */
#include "base/error.h"
#include "kernel/features.h"
#include "records/overhead.h"
#include "sources/source.h"

/* The fastest that costs under 3%. */
#define TICK_HZ 999

/* The residue was fitted to the workloads of `make bench`. */
static const struct pricing price_of_uprobes = { .call_ns = 3000, .residue_permille = 95 };
static const struct pricing price_of_stubs = { .call_ns = 60 };

static int decode(struct source_state *self, const struct record *record, size_t size)
{
	const struct evidence *evidence = &((const struct evidence_record *)record)->evidence;
	struct event event = event_for(EVENT_EVIDENCE, record);

	event.evidence = (struct evidence_event){ record->detail, evidence->ticks.own_ns,
						  evidence->ticks.probe_ns, evidence->wait_ns };
	return stream__push(self->stream, &event);
}

static bool choose(struct source_state *self, struct programs *programs)
{
	if (self->opts->call_mode != CALLS_EXACT || !self->opts->estimates)
		return false;
	if (features__sampling()) {
		if (!self->opts->quiet)
			notify("%s; times will include the tracer's cost", error__message());
		return false;
	}
	programs->config.estimates = true;
	programs->tick_hz = TICK_HZ;
	if (programs->switches) {
		programs__pick(programs, on_waking);
		programs__pick(programs, on_softirq_raise);
		programs__pick(programs, on_timer_expiry);
	}
	self->stream->pricing = programs->config.batches ? price_of_stubs : price_of_uprobes;
	self->stream->pricing.tick_hz = TICK_HZ;
	return true;
}

const struct source evidence_source = {
	.choose = choose,
	.decode = { [RECORD_EVIDENCE] = decode },
};
