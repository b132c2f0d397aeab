// SPDX-License-Identifier: MIT
#include "model/work.h"

#include "base/alloc.h"
#include "base/text.h"
#include "model/modules.h"

/* What a node's self time is for. */
struct purpose {
	function_ref owner; /* the own function that it is or works for; 0 if there is none */
	bool parks;
};

static const char *const loops[] = {
	"asyncio",	"billiard", "execnet", "gunicorn", "multiprocessing",
	"socketserver", "trio",	    "twisted", "waitress",
};
static const char *const threads[] = { "concurrent", "queue", "threading" };

static bool is_top_level(const struct function *function)
{
	return text__ends_with(function->name, "<module>");
}

static bool is_in(const struct function *function, const char *const *packages, size_t count)
{
	return module__is_in(function->module, packages, count) && !is_top_level(function);
}

/* Inside a library, a wait for another thread is one for a connection or a result, not for work. */
static bool hands_out_work(const struct function *function, const struct function *caller)
{
	return is_in(function, loops, ARRAY_SIZE(loops)) ||
	       (caller->origin == ORIGIN_OWN && is_in(function, threads, ARRAY_SIZE(threads)));
}

static bool is_known_to_park(const struct function *function)
{
	return is_in(function, loops, ARRAY_SIZE(loops)) ||
	       is_in(function, threads, ARRAY_SIZE(threads)) ||
	       !strcmp(function->module, "selectors");
}

/* If not, the application is among the libraries, and its waits must not be taken for parking. */
static bool has_own_functions(const struct profile *profile)
{
	for (node_ref ref = 1; ref < profile->nodes.len; ref++)
		if (profile__node(profile, ref)->parent &&
		    profile__function(profile, ref)->origin == ORIGIN_OWN &&
		    !is_top_level(profile__function(profile, ref)))
			return true;
	return false;
}

/* One for each node. */
static struct purpose *find_purposes(const struct profile *profile)
{
	struct purpose *purposes = xcalloc(profile->nodes.len, sizeof(*purposes));
	bool has_own = !profile->focused && has_own_functions(profile);

	for (node_ref ref = 1; ref < profile->nodes.len; ref++) {
		const struct node *node = profile__node(profile, ref);
		struct purpose above = purposes[node->parent];
		const struct function *function;

		if (!node->parent)
			continue;
		function = profile__function(profile, ref);
		if (function->origin == ORIGIN_OWN)
			purposes[ref].owner = node->function;
		else if (above.owner &&
			 !hands_out_work(function, profile__function(profile, node->parent)))
			purposes[ref].owner = above.owner;
		else if (function->kind == FRAME_PYTHON)
			purposes[ref].parks = has_own || is_known_to_park(function);
		else
			purposes[ref].parks = has_own || above.parks;
	}
	return purposes;
}

static struct function_work work_of(const struct profile *profile, node_ref ref, bool parks)
{
	struct node_stats self = profile__self(profile, ref);
	u64 parked_ns = parks ? MIN(self.off_cpu_ns, self.total_ns) : 0;

	self.net.total_ns -= parks ? MIN(self.net.off_cpu_ns, self.net.total_ns) : 0;
	return (struct function_work){ self.total_ns - parked_ns, parked_ns, self.net };
}

static void credit(struct function_work *sum, const struct function_work *part)
{
	sum->work_ns += part->work_ns;
	net_time__add(&sum->net, part->net);
}

struct work work__by_function(const struct profile *profile)
{
	cleanup(free) struct purpose *purposes = find_purposes(profile);
	struct work work = { .functions = xcalloc(catalog__function_count(profile->catalog),
						  sizeof(*work.functions)) };

	for (node_ref ref = 1; ref < profile->nodes.len; ref++) {
		const struct node *node = profile__node(profile, ref);
		function_ref owner = purposes[ref].owner;
		struct function_work part;

		if (!node->parent)
			continue;
		part = work_of(profile, ref, purposes[ref].parks);
		work.total_ns += part.work_ns;
		credit(&work.functions[node->function], &part);
		work.functions[node->function].parked_ns += part.parked_ns;
		if (owner && owner != node->function && !profile->unfolded)
			credit(&work.functions[owner], &part);
	}
	return work;
}

u64 *work__by_node(const struct profile *profile)
{
	cleanup(free) struct purpose *purposes = find_purposes(profile);
	u64 *work = xcalloc(profile->nodes.len, sizeof(*work));

	for (node_ref ref = profile->nodes.len; ref-- > 1;) {
		work[ref] += work_of(profile, ref, purposes[ref].parks).work_ns;
		work[profile__node(profile, ref)->parent] += work[ref];
	}
	return work;
}
