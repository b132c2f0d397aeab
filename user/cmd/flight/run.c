// SPDX-License-Identifier: MIT
#include "cmd/flight/run.h"

#include "base/alloc.h"
#include "model/filter/judge.h"
#include "model/pairing.h"
#include "view/crash.h"

/* The catalog is rotated whenever it has grown by so much. */
#define GENERATION_SIZE (2U << 20)

/* In the order that events pass them. */
struct stages {
	struct sink sink;
	struct sink *crash_report, *pairing, *judge, *filter, *flight;
	struct output standard_error;
};

static int push(struct sink *sink, const struct event *event)
{
	return sink__push(container_of(sink, struct stages, sink)->crash_report, event);
}

static int flush(struct sink *sink, u64 now)
{
	return sink__flush(container_of(sink, struct stages, sink)->crash_report, now);
}

static void release(struct sink *sink)
{
	struct stages *stages = container_of(sink, struct stages, sink);

	sink__free(stages->crash_report);
	sink__free(stages->pairing);
	sink__free_guard(&stages->judge);
	sink__free(stages->filter);
	sink__free(stages->flight);
	output__free(&stages->standard_error);
	free(stages);
}

/* The report remembers the functions of the last calls, so each generation has its own. */
static void renew_crash_report(struct stages *stages, const struct catalog *catalog)
{
	sink__free_guard(&stages->crash_report);
	stages->crash_report = crash_report__new(catalog, &stages->standard_error, stages->pairing);
}

static struct stages *stages__new(struct run *run, struct sink *flight)
{
	static const struct sink_ops ops = { push, flush, release };
	struct stages *stages = xnew(struct stages);

	stages->sink.ops = &ops;
	stages->standard_error.file = stderr;
	stages->flight = flight;
	stages->filter = filter__new_stage(&run->opts->filter, run->catalog, flight);
	if (value_request__judges(&run->opts->filter.values))
		stages->judge = judge__new(&run->opts->filter, run->catalog, stages->filter);
	stages->pairing = pairing__new(stages->judge ?: stages->filter);
	renew_crash_report(stages, run->catalog);
	return stages;
}

static void rotate(struct run *run, struct stages *stages)
{
	capture__keep(run->capture);
	if (stages->judge)
		judge__keep(stages->judge);
	filter__keep(stages->filter);
	flight__keep(stages->flight);
	catalog__rotate(run->catalog);
	renew_crash_report(stages, run->catalog);
}

int flight__run(struct run *run, const struct flight_opts *opts)
{
	struct stages *stages;
	struct sink *flight;
	int result = flight__new(opts, run->catalog, &flight);

	if (result)
		return result;
	stages = stages__new(run, flight);
	run->unpaired = run->shows_crashes = true;
	result = run__start(run, &stages->sink);
	while (!result && (result = run__step(run)) > 0) {
		result = flight__tend(flight, run->capture);
		if (catalog__size(run->catalog) > GENERATION_SIZE)
			rotate(run, stages);
	}
	return result;
}
