// SPDX-License-Identifier: MIT
/* Folded stacks: "outer;inner WEIGHT", one line for each stack that has weight of its own. */
#include <inttypes.h>

#include "base/text.h"
#include "export/formats.h"

/* The format has no escapes, so its separators are spelt out as control characters are. */
static void put_frame(struct strbuf *path, const char *name)
{
	scoped(strbuf__free) struct strbuf printable = {};

	text__put_printable(&printable, *name ? name : "?");
	if (path->len)
		strbuf__putc(path, ';');
	for (const char *c = strbuf__str(&printable); *c; c++)
		if (*c == ';')
			strbuf__puts(path, "\\x3b");
		else
			strbuf__putc(path, *c);
}

static void put_tree(const struct profile *profile, node_ref top, bool in_samples,
		     struct strbuf *path, struct spool *spool)
{
	scoped(vec__release) VEC(size_t) ends = {}; /* of the path, at each depth */
	u32 depth = 0;

	vec__push(&ends, path->len);
	for (node_ref ref = top;
	     !spool__drain(spool) && (ref = profile__next(profile, top, ref, &depth));) {
		struct node_stats self = profile__self(profile, ref);
		u64 weight = in_samples ? self.samples : self.total_ns;

		strbuf__truncate(path, ends.items[depth - 1]);
		put_frame(path, profile__function(profile, ref)->name);
		*vec__slot(&ends, depth) = path->len;
		if (weight)
			strbuf__printf(&spool->buf, "%s %" PRIu64 "\n", path->data, weight);
	}
}

int folded__export(const struct aggregate *aggregate, struct spool *spool)
{
	const struct profile *profile = aggregate->profile;
	bool in_samples = aggregate__counts_samples(aggregate);
	size_t processes = 0;

	vec__for_each(&profile->roots, root)
		processes += profile__node(profile, root->node)->first_child != 0;
	vec__for_each(&profile->roots, root) {
		scoped(strbuf__free) struct strbuf label = {};
		scoped(strbuf__free) struct strbuf path = {};

		if (processes > 1) {
			aggregate__put_root(&label, root);
			put_frame(&path, strbuf__str(&label));
		}
		put_tree(profile, root->node, in_samples, &path, spool);
	}
	return spool->err;
}
