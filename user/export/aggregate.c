// SPDX-License-Identifier: MIT
#include "export/aggregate.h"

#include "base/alloc.h"
#include "base/error.h"
#include "base/units.h"
#include "model/estimate.h"
#include "model/ledger.h"

struct aggregator {
	struct sink sink;
	struct profile *profile;
	struct sink *builder;
	struct summary *summary;
	struct ledger ledger;
	bool by_line;
	aggregate_writer *write;
	FILE *out;
};

int aggregate__check_mode(const struct start_event *start)
{
	const char *reader = start_event__reader(start);

	if (start->call_mode != CALLS_NONE)
		return 0;
	error__set("this format shows calls or samples, and the recording has neither");
	if (reader)
		error__remedy("export it as perfetto or chrome, or read it with %s -i", reader);
	else
		error__remedy("export it as perfetto or chrome, or record without --no-calls");
	return -EINVAL;
}

static int aggregator__push(struct sink *sink, const struct event *event)
{
	struct aggregator *aggregator = container_of(sink, struct aggregator, sink);
	int err = sink__push(&aggregator->summary->sink, event);
	struct aggregate aggregate = { aggregator->profile, aggregator->summary,
				       aggregator->summary->start.extra_events & EXTRA_MEMORY };
	scoped(spool__free) struct spool spool = { .file = aggregator->out };
	cleanup(profile__free) struct profile *peak = NULL;

	if (!err && event->kind == EVENT_START && !aggregate.in_bytes)
		return aggregate__check_mode(&event->start);
	ledger__add(&aggregator->ledger, aggregator->profile->catalog, event);
	if (err || event->kind != EVENT_END)
		return err;
	if (aggregate.in_bytes)
		aggregate.profile = peak = ledger__profile(
			&aggregator->ledger, aggregator->profile->catalog, aggregator->by_line);
	profile__prefer_net(aggregator->profile);
	return aggregator->write(&aggregate, &spool) ?: spool__flush(&spool);
}

static void aggregator__free(struct sink *sink)
{
	struct aggregator *aggregator = container_of(sink, struct aggregator, sink);

	summary__free(aggregator->summary);
	sink__free(aggregator->builder);
	profile__free(aggregator->profile);
	ledger__free(&aggregator->ledger);
	free(aggregator);
}

struct sink *aggregate__open(struct catalog *catalog, FILE *out, aggregate_writer *write,
			     bool by_line)
{
	struct builder_opts opts = { .by_line = by_line, .no_latency = true };
	struct aggregator *aggregator = xnew(struct aggregator);

	aggregator->sink = (struct sink){ aggregator__push, .free = aggregator__free };
	aggregator->profile = profile__new(catalog);
	aggregator->builder = builder__new(aggregator->profile, &opts);
	aggregator->summary = summary__new(aggregator->builder, false);
	aggregator->by_line = by_line;
	aggregator->write = write;
	aggregator->out = out;
	return &aggregator->sink;
}

bool aggregate__counts_samples(const struct aggregate *aggregate)
{
	vec__for_each(&aggregate->profile->nodes, node)
		if (node->stats.off_cpu_ns)
			return false;
	return aggregate->profile->mode == CALLS_SAMPLED;
}

char *aggregate__describe(const struct aggregate *aggregate)
{
	const struct summary *summary = aggregate->summary;
	struct strbuf text = {};
	u64 gaps_ns = 0;

	if (aggregate->in_bytes)
		strbuf__puts(&text, "Memory at the peak");
	else if (aggregate->profile->mode == CALLS_SAMPLED)
		strbuf__printf(&text, "Sampled at %u Hz, %s", summary->start.sample_hz,
			       aggregate__counts_samples(aggregate) ? "on the CPU"
								    : "with time off the CPU");
	else if (aggregate->profile->times == TIMES_NET)
		strbuf__puts(&text, "Wall time of traced calls, estimated without the tracer");
	else
		strbuf__puts(&text, "Wall time of traced calls");
	if (summary->lost)
		strbuf__printf(&text, "; %s events were lost", units__count(summary->lost).text);
	vec__for_each(&summary->gaps, gap)
		gaps_ns += gap->duration_ns;
	if (gaps_ns)
		strbuf__printf(&text, "; %s went unseen", units__short_time(gaps_ns).text);
	return strbuf__detach(&text);
}

void aggregate__put_root(struct strbuf *out, const struct profile_root *root)
{
	if (root->pid)
		strbuf__printf(out, "%u", root->pid);
	if (root->label && *root->label)
		strbuf__printf(out, "%s%s", root->pid ? " " : "", root->label);
}
