// SPDX-License-Identifier: MIT
/* A profile as pprof's gzipped profile.proto. */
#include "base/clock.h"
#include "export/formats.h"
#include "export/gzip.h"
#include "export/pprof_writer.h"

#define PIECE_SIZE (64 << 10)

static struct pprof_writer begin(const struct aggregate *aggregate)
{
	const struct summary *summary = aggregate->summary;
	bool sampled = aggregate->profile->mode == CALLS_SAMPLED;
	cleanup(free) char *comment = aggregate__describe(aggregate);
	struct pprof_header header = { comment, summary->start.unix_time_ns,
				       summary->last_ts - summary->start_ts,
				       .amount = { "inuse_space", "bytes" } };

	if (!aggregate->in_bytes) {
		header.count = (struct pprof_type){ sampled ? "samples" : "calls", "count" };
		header.amount =
			(struct pprof_type){ aggregate__counts_samples(aggregate) ? "cpu" : "wall",
					     "nanoseconds" };
		header.period = sampled ? NS_PER_SEC / MAX(summary->start.sample_hz, 1) : 1;
	}
	return pprof_writer__begin(aggregate->profile->catalog, &header);
}

static void put_tree(struct pprof_writer *writer, const struct aggregate *aggregate,
		     const struct profile_root *root, struct gzip *gzip, struct spool *spool)
{
	const struct profile *profile = aggregate->profile;
	scoped(strbuf__free) struct strbuf process = {};
	scoped(vec__release) VEC(u64) path = {};
	struct pprof_label label = { .key = "process" };
	node_ref ref = root->node;
	u32 depth = 0;

	aggregate__put_root(&process, root);
	label.text = strbuf__str(&process);
	while (!spool__drain(spool) && (ref = profile__next(profile, root->node, ref, &depth))) {
		const struct node *node = profile__node(profile, ref);
		struct node_stats self = profile__self(profile, ref);
		u64 count = profile->mode == CALLS_SAMPLED ? self.samples : self.calls;
		u64 amount = aggregate->in_bytes ? count : self.total_ns;

		path.len = MIN(path.len, depth - 1);
		vec__push(&path, pprof_writer__location(
					 writer, (struct frame){ node->function, node->line }));
		if (count || amount)
			pprof_writer__sample(writer,
					     &(struct pprof_sample){ path.items, path.len, count,
								     amount, &label, 1 });
		if (writer->out.len >= PIECE_SIZE)
			gzip__add(gzip, &writer->out, &spool->buf);
	}
}

int pprof__export(const struct aggregate *aggregate, struct spool *spool)
{
	scoped(pprof_writer__free) struct pprof_writer writer = begin(aggregate);
	cleanup(gzip__free) struct gzip *gzip = gzip__new();

	vec__for_each(&aggregate->profile->roots, root)
		put_tree(&writer, aggregate, root, gzip, spool);
	pprof_writer__end(&writer);
	gzip__finish(gzip, &writer.out, &spool->buf);
	return spool__drain(spool);
}
