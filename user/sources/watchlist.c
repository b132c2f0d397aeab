// SPDX-License-Identifier: MIT
#include "sources/watchlist.h"

#include "arch/arch.h"
#include "attach/follower.h"
#include "base/alloc.h"
#include "base/clock.h"
#include "base/error.h"
#include "decode/functions.h"
#include "kernel/watchpoints.h"
#include "records/watch.h"

/* A process is searched again after an eighth of its age, within these bounds. */
#define MIN_PAUSE_NS	 (2 * NS_PER_MS)
#define MAX_PAUSE_NS	 (250 * NS_PER_MS)
#define SETTLED_PAUSE_NS (5 * NS_PER_SEC) /* once every pattern has matched */

/* Or after so many times what the search took, if that is longer. */
#define YOUNG_REST 3
#define OLD_REST   50
#define YOUTH_NS   (10 * NS_PER_SEC)

/* A forked child has its watchpoints only as long as the parent's stay open. */
struct shared_links {
	link_list links;
	size_t users;
};

bool watchlist__starts_probed(struct source_state *self, const struct plan *plan)
{
	return self->opts->watch->exact || self->opts->target.command ||
	       definitions__obstacle(&plan->version);
}

static void release(struct watched *watched)
{
	struct shared_links *shared = take(watched->links);

	if (!shared || --shared->users)
		return;
	vec__for_each(&shared->links, link)
		link__close(link);
	vec__free(&shared->links);
	free(shared);
}

static void disarm(struct watchlist *list)
{
	vec__for_each(&list->functions, watched)
		release(watched);
}

void watchlist__release(void *state)
{
	struct watchlist *list = state;

	disarm(list);
	vec__free(&list->functions);
	hashmap__drop(&list->matched);
}

static struct watchlist *new_list(struct source_state *self, struct known_image *image)
{
	struct watchlist *list = source__image(self, image->number);

	watchlist__release(list);
	*list = (struct watchlist){ image, .born_ns = clock__now() };
	return list;
}

void watchlist__add(struct source_state *self, struct known_image *image)
{
	const struct plan *plan = image->python.interpreter->plan;
	const char *obstacle = definitions__obstacle(&plan->version);
	struct watchlist *list;

	list = new_list(self, image);
	list->probed = watchlist__starts_probed(self, plan);
	list->probes_only = self->opts->watch->exact;
	if (obstacle && !list->probes_only)
		watchlist__fall_back(self, list, obstacle);
}

void watchlist__inherit(struct source_state *self, const struct known_image *parent,
			struct known_image *child)
{
	const struct watchlist *from = hashmap__get(&self->images, parent->number);
	struct watchlist *list;

	if (!from)
		return;
	list = new_list(self, child);
	list->probed = from->probed;
	list->probes_only = from->probes_only;
	list->armed_ns = from->armed_ns;
	list->looked_ns = from->looked_ns;
	/* The follower may have known of the fork before it knew of a request, or the other way
	 * round.
	 */
	follower__probe_calls(self->all->follower, child->number, list->probed);
	hashmap__for_each(&from->matched, entry)
		hashmap__slot(&list->matched, entry->key);
	/* One that was armed after the fork is not the child's. */
	if (from->armed_ns > self->stream->now) {
		hashmap__drop(&list->matched);
		return;
	}
	list->born_ns = from->born_ns;
	list->look_due_ns = from->look_due_ns;
	vec__for_each(&from->functions, watched) {
		if (watched->links)
			watched->links->users++;
		vec__push(&list->functions, *watched);
	}
}

void watchlist__fall_back(struct source_state *self, struct watchlist *list, const char *why)
{
	disarm(list);
	list->functions.len = 0;
	list->probed = list->probes_only = true;
	follower__probe_calls(self->all->follower, list->image->number, true);
	notify("pid %u: using exact probes, which slow every call, because %s",
	       list->image->python.pid, why);
}

void watchlist__forget(struct watchlist *list, struct watched *watched)
{
	release(watched);
	*watched = list->functions.items[--list->functions.len];
	hashmap__drop(&list->matched);
	list->look_due_ns = 0;
}

struct search {
	const pattern_list *patterns;
	struct hashmap *matched;
};

static bool is_wanted(void *context, const char *name, const char *module)
{
	const struct function function = { name, module, .file = "" };
	const struct search *search = context;
	bool wanted = false;

	for (size_t i = 0; i < search->patterns->len; i++) {
		struct filter one = { .only = { &search->patterns->items[i], 1, 1 } };

		if (filter__verdict(&one, &function) & VERDICT_ONLY) {
			hashmap__slot(search->matched, i);
			wanted = true;
		}
	}
	return wanted;
}

/* What came between the last search and now was missed, unless call probes saw it. */
static int push_gap(struct source_state *self, const struct watchlist *list)
{
	u32 pid = list->image->python.pid;
	struct event event = { EVENT_GAP, pid, pid, .ts = self->stream->now };

	if (list->probed || (!list->looked_ns && list->image->number >= FIRST_ADOPTED_IMAGE))
		return 0;
	event.gap = (struct gap_event){ clock__now() - (list->looked_ns ?: list->born_ns),
					"a function may have been called before it was found" };
	return stream__push(self->stream, &event);
}

static void arm(struct source_state *self, struct watchlist *list, struct remote *remote,
		const struct definition *definition)
{
	struct known_function known = functions__fetch(self->stream, remote, definition->code,
						       definition->globals, definition->class);
	const char *name = catalog__function(self->stream->catalog, known.ref)->name;
	struct watched watched = { *definition, known.ref, .links = xnew(struct shared_links) };
	cleanup(free) char *why = NULL;

	free(known.line_table);
	watched.links->users = 1;
	if (definition->obstacle)
		why = xasprintf("of %s: %s", name, definition->obstacle);
	else if (watchpoint__set(self->programs->bpf->progs.on_watchpoint, remote->pid,
				 definition->counter, self->programs->config.follow,
				 &watched.links->links))
		why = xasprintf("of %s: %s", name, error__message());
	if (why && !remote->denied)
		watchlist__fall_back(self, list, why);
	if (why) {
		release(&watched);
		return;
	}
	remote__refresh(remote);
	watched.references = remote__u32(remote, definition->counter, 0);
	list->armed_ns = watched.counted_ns = clock__now();
	vec__push(&list->functions, watched);
	notify("pid %u: watching %s with a watchpoint", remote->pid, name);
}

static bool is_listed(const struct watchlist *list, u64 code)
{
	vec__for_each(&list->functions, watched)
		if (watched->definition.code == code)
			return true;
	return false;
}

static int look(struct source_state *self, struct watchlist *list)
{
	scoped(remote__close) struct remote remote = remote__open(&list->image->python);
	struct search search = { &self->opts->filter->only, &list->matched };
	scoped(vec__release) definition_list found = {};
	size_t new = 0;
	int err;

	if (!definitions__find(&remote, is_wanted, &search, &found) && !list->emitted_partial) {
		notify("pid %u: some of its modules are too big to search for functions; "
		       "--exact finds all",
		       remote.pid);
		list->emitted_partial = true;
	}
	if (remote.denied == -EPERM)
		watchlist__fall_back(self, list, "its memory may not be read");
	vec__for_each(&found, definition)
		if (!is_listed(list, definition->code))
			found.items[new ++] = *definition;
	if (!new)
		return 0;
	err = push_gap(self, list);
	if (list->functions.len + new > MIN(ARCH_WATCHPOINTS, MAX_WATCHPOINTS))
		watchlist__fall_back(self, list,
				     "more functions match than the processor has watchpoints");
	for (size_t i = 0; i < new && !list->probes_only; i++)
		arm(self, list, &remote, &found.items[i]);
	return err;
}

static bool is_settled(const struct source_state *self, const struct watchlist *list)
{
	return list->matched.len == self->opts->filter->only.len;
}

static int look_if_due(struct source_state *self, struct watchlist *list)
{
	u64 start = clock__now(), age = start - list->born_ns, pause, rest;
	int err;

	if (start < list->look_due_ns)
		return 0;
	err = look(self, list);
	pause = MIN(MAX(age / 8, MIN_PAUSE_NS), MAX_PAUSE_NS);
	rest = (clock__now() - start) * (age < YOUTH_NS ? YOUNG_REST : OLD_REST);
	/* A program that is still importing may well define more that match. */
	if (is_settled(self, list) &&
	    (age >= YOUTH_NS || list->image->number >= FIRST_ADOPTED_IMAGE)) {
		pause = SETTLED_PAUSE_NS;
		rest = (clock__now() - start) * 4 * OLD_REST;
	}
	list->looked_ns = start;
	list->look_due_ns = clock__now() + MAX(pause, rest * MAX(self->images.len / 4, 1));
	return err;
}

int watchlist__tend(struct source_state *self, u64 now)
{
	int err = 0;

	hashmap__for_each(&self->images, entry) {
		struct watchlist *list = entry->pointer;

		if (!err && !list->probes_only)
			err = look_if_due(self, list);
		if (list->probed && !list->probes_only && is_settled(self, list) &&
		    !list->open_calls && now > list->armed_ns) {
			list->probed = false;
			follower__probe_calls(self->all->follower, list->image->number, false);
		}
	}
	follower__say_ready(self->all->follower, now);
	return err;
}

int watchlist__disarm(struct source_state *self)
{
	hashmap__for_each(&self->images, entry)
		disarm(entry->pointer);
	return 0;
}
