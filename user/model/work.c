// SPDX-License-Identifier: MIT
#include "model/work.h"

#include "base/alloc.h"
#include "model/modules.h"

/* Inside a library, a wait for another thread is one for a connection or a result, not for work. */
static bool hands_out_work(const struct function *function, const struct function *caller)
{
	static const char *const loops[] = {
		"asyncio",	"billiard", "execnet", "gunicorn", "multiprocessing",
		"socketserver", "trio",	    "twisted", "waitress",
	};
	static const char *const threads[] = { "concurrent", "queue", "threading" };

	return module__is_in(function->module, loops, ARRAY_SIZE(loops)) ||
	       (caller->origin == ORIGIN_OWN &&
		module__is_in(function->module, threads, ARRAY_SIZE(threads)));
}

static const struct function *function_at(const struct profile *profile, node_ref ref)
{
	return catalog__function(profile->catalog, profile__node(profile, ref)->function);
}

/* For each node, the own function that it is or works for; 0 if there is none. */
static function_ref *find_owners(const struct profile *profile)
{
	function_ref *owners = xcalloc(profile->nodes.len, sizeof(*owners));

	for (node_ref ref = 1; ref < profile->nodes.len; ref++) {
		const struct node *node = profile__node(profile, ref);

		if (node->parent && function_at(profile, ref)->origin == ORIGIN_OWN)
			owners[ref] = node->function;
		else if (owners[node->parent] &&
			 !hands_out_work(function_at(profile, ref),
					 function_at(profile, node->parent)))
			owners[ref] = owners[node->parent];
	}
	return owners;
}

static struct function_work work_of(const struct profile *profile, node_ref ref, function_ref owner)
{
	struct node_stats self = profile__self(profile, ref);
	u64 parked_ns = owner ? 0 : MIN(self.off_cpu_ns, self.total_ns);

	return (struct function_work){ self.total_ns - parked_ns, parked_ns };
}

struct work work__by_function(const struct profile *profile)
{
	cleanup(free) function_ref *owners = find_owners(profile);
	struct work work = { .functions = xcalloc(catalog__function_count(profile->catalog),
						  sizeof(*work.functions)) };

	for (node_ref ref = 1; ref < profile->nodes.len; ref++) {
		const struct node *node = profile__node(profile, ref);
		struct function_work part;

		if (!node->parent)
			continue;
		part = work_of(profile, ref, owners[ref]);
		work.total_ns += part.work_ns;
		work.functions[node->function].work_ns += part.work_ns;
		work.functions[node->function].parked_ns += part.parked_ns;
		if (owners[ref] && owners[ref] != node->function && !profile->unfolded)
			work.functions[owners[ref]].work_ns += part.work_ns;
	}
	return work;
}

u64 *work__by_node(const struct profile *profile)
{
	cleanup(free) function_ref *owners = find_owners(profile);
	u64 *work = xcalloc(profile->nodes.len, sizeof(*work));

	for (node_ref ref = profile->nodes.len; ref-- > 1;) {
		work[ref] += work_of(profile, ref, owners[ref]).work_ns;
		work[profile__node(profile, ref)->parent] += work[ref];
	}
	return work;
}
