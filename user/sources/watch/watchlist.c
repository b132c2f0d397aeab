// SPDX-License-Identifier: MIT
#include "sources/watch/watchlist.h"

#include "arch/arch.h"
#include "attach/follower.h"
#include "base/alloc.h"
#include "base/clock.h"
#include "base/error.h"
#include "decode/functions.h"
#include "python/live/definitions.h"
#include "python/live/live.h"

#define NR_REGISTERS_TO_WATCH MIN(ARCH_WATCHPOINTS, MAX_WATCHPOINTS)

/* A process is searched again after a pause, or so many times what the search took if that is more.
 */
#define PAUSE_NS	 (250 * NS_PER_MS)
#define REST		 50
#define SETTLED_PAUSE_NS (5 * NS_PER_SEC) /* once it has a function for each pattern */
#define SETTLED_REST	 400

/* So long a program may take to import the module of its own that a plain name was meant for. */
#define YOUTH_NS (10 * NS_PER_SEC)

#define LEFT_OUT "more library functions matched than there are watchpoints; name the module"

bool watchlist__starts_probed(struct source_state *self, const struct plan *plan)
{
	return self->opts->watch->exact || code_sites__obstacle(plan);
}

static const struct plan *plan_of(const struct watchlist *list)
{
	return list->image->python.interpreter->plan;
}

static void disarm(struct source_state *self, struct armed_code *armed)
{
	if (armed->set)
		watchpoints__remove(&self->programs->watchpoints, take(armed->set));
}

static void put(struct armed_code *armed)
{
	if (--armed->users)
		return;
	code_shape__release(&armed->shape);
	free(armed);
}

void watchlist__forget(struct source_state *self, struct watchlist *list, struct watched *watched)
{
	if (watched->armed->users == 1)
		disarm(self, watched->armed);
	put(watched->armed);
	*watched = list->functions.items[--list->functions.len];
}

static void forget_all(struct source_state *self, struct watchlist *list)
{
	while (list->functions.len)
		watchlist__forget(self, list, list->functions.items);
}

void watchlist__release(void *state)
{
	struct watchlist *list = state;

	vec__for_each(&list->functions, watched)
		put(watched->armed);
	vec__free(&list->functions);
	hashmap__free_all(&list->tallies);
	hashmap__drop(&list->waiting);
}

static struct watchlist *new_list(struct source_state *self, struct known_image *image, u32 family)
{
	struct watchlist *list = source__image(self, image->number);

	forget_all(self, list);
	watchlist__release(list);
	*list = (struct watchlist){ image, family, .born_ns = clock__now() };
	if (image->number < FIRST_ADOPTED_IMAGE)
		list->look_due_ns = list->born_ns + PAUSE_NS;
	watchpoints__join(&self->programs->watchpoints, image->number, family);
	return list;
}

int watchlist__add(struct source_state *self, struct known_image *image)
{
	struct watchlist *list = new_list(self, image, image->number);
	const char *obstacle = ARCH_WATCHPOINTS
				       ? code_sites__obstacle(plan_of(list))
				       : "this processor's watchpoints cannot be used from BPF";

	list->probed = self->opts->watch->exact;
	if (obstacle)
		watchlist__fall_back(self, list, obstacle);
	return 0;
}

int watchlist__inherit(struct source_state *self, struct known_image *child,
		       const struct known_image *parent)
{
	const struct watchlist *from = hashmap__get(&self->images, parent->number);
	struct watchlist *list;

	if (!from)
		return 0;
	list = new_list(self, child, from->functions.len ? from->family : child->number);
	list->probed = from->probed;
	list->pauses = from->functions.len ? from->pauses : 0;
	list->paused_ns = self->stream->now;
	list->looked_ns = from->looked_ns;
	list->look_due_ns = MAX(list->look_due_ns, from->look_due_ns);
	/* The follower may have known of the fork before it knew of the request. */
	if (list->probed)
		follower__probe_calls(self->all->follower, child->number);
	hashmap__for_each(&from->waiting, entry)
		hashmap__slot(&list->waiting, entry->key)->value = entry->value;
	vec__for_each(&from->functions, watched) {
		/* One that was armed after the fork is not the child's. */
		if (watched->armed->armed_ns > self->stream->now) {
			list->look_due_ns = 0;
			continue;
		}
		watched->armed->users++;
		vec__push(&list->functions, *watched);
	}
	return 0;
}

void watchlist__fall_back(struct source_state *self, struct watchlist *list, const char *why)
{
	if (list->probed)
		return;
	list->switched = list->functions.len;
	list->probed = true;
	forget_all(self, list);
	follower__probe_calls(self->all->follower, list->image->number);
	notify("pid %u: using exact probes, which slow every call, because %s",
	       list->image->python.pid, why);
}

static bool matches(const struct source_state *self, size_t pattern,
		    const struct function *function)
{
	struct filter one = { .only = { &self->opts->filter->only.items[pattern], 1, 1 } };

	return filter__verdict(&one, function) & VERDICT_ONLY;
}

static bool is_meant(struct source_state *self, const struct function *function)
{
	struct watch_state *state = self->own;
	bool meant = false, matched = false;

	for (size_t i = 0; i < self->opts->filter->only.len; i++) {
		if (!matches(self, i, function))
			continue;
		if (function->origin == ORIGIN_OWN)
			hashmap__slot(&state->own, i);
		meant |= function->origin == ORIGIN_OWN || !hashmap__find(&state->own, i);
		matched = true;
	}
	if (matched && !meant && !state->told_of_libraries++)
		notify("leaving out %s and any other library function that matches as your own code "
		       "does; name the module to watch one",
		       function->name);
	return meant;
}

static int withdraw(struct source_state *self, function_ref function)
{
	hashmap__for_each(&self->images, entry) {
		struct watchlist *list = entry->pointer;

		for (size_t i = list->functions.len; i--;)
			if (list->functions.items[i].function == function)
				watchlist__forget(self, list, &list->functions.items[i]);
	}
	return stream__push(self->stream,
			    &(struct event){ EVENT_UNTIMED_CALLS,
					     .untimed_calls = { function, .withdrawn = true } });
}

int watchlist__choose(struct source_state *self, function_ref ref)
{
	struct watch_state *state = self->own;
	const struct hashmap_entry *known = hashmap__find(&state->choices, ref);
	const struct catalog *catalog = self->stream->catalog;
	size_t own = state->own.len;
	bool meant;
	int err = 0;

	if (known)
		return (int)known->value;
	meant = is_meant(self, catalog__function(catalog, ref));
	hashmap__slot(&state->choices, ref)->value = meant;
	if (own == state->own.len)
		return meant;
	hashmap__for_each(&state->choices, choice) {
		if (err || !choice->value ||
		    is_meant(self, catalog__function(catalog, choice->key)))
			continue;
		choice->value = false;
		err = withdraw(self, choice->key);
	}
	return err ?: meant;
}

struct watched *watchlist__find(const struct watchlist *list, u64 code)
{
	vec__for_each(&list->functions, watched)
		if (watched->armed->shape.code == code)
			return watched;
	return NULL;
}

/* Sets its watchpoints, or moves those that it has. */
static int place(struct source_state *self, const struct watchlist *list, struct armed_code *armed,
		 size_t room)
{
	struct watchpoints *all = &self->programs->watchpoints;
	struct watchpoint points[MAX_WATCHPOINTS];
	int err;

	armed->sites = code_sites__choose(plan_of(list), &armed->shape, room);
	for (size_t i = 0; i < armed->sites.len; i++) {
		const struct code_site *site = &armed->sites.items[i];

		points[i] = (struct watchpoint){ site->address, site->size, site->reads,
						 .cookie = armed->shape.code | site->role };
	}
	err = armed->set ? watchpoints__move(all, armed->set, points, armed->sites.len)
			 : watchpoints__set(all, list->image->python.pid, list->family, points,
					    armed->sites.len, &armed->set);
	armed->moved_ns = clock__now();
	return err;
}

void watchlist__rearm(struct source_state *self, struct watchlist *list, struct watched *watched)
{
	if (watched->armed->set && place(self, list, watched->armed, watched->armed->sites.len))
		watchlist__fall_back(self, list, error__message());
}

/* Takes from the other functions what they can spare. Returns how many are free then. */
static int make_room(struct source_state *self, const struct watchlist *list, size_t wanted)
{
	size_t unused = NR_REGISTERS_TO_WATCH, needed = wanted;

	vec__for_each(&list->functions, watched) {
		unused -= watched->armed->sites.len;
		needed += code_sites__needed(plan_of(list), &watched->armed->shape);
	}
	if (needed > NR_REGISTERS_TO_WATCH)
		return fail(-ENOSPC, "more functions match than the processor has watchpoints for");
	vec__for_each(&list->functions, watched) {
		struct armed_code *armed = watched->armed;
		size_t had = armed->sites.len;
		size_t spare = had - code_sites__needed(plan_of(list), &armed->shape);
		int err = 0;

		if (unused < wanted && spare)
			err = place(self, list, armed, had - MIN(spare, wanted - unused));
		if (err)
			return err;
		unused += had - armed->sites.len;
	}
	return (int)unused;
}

static int arm(struct source_state *self, struct watchlist *list, struct remote *remote,
	       const struct definition *definition, function_ref function)
{
	const char *name = catalog__function(self->stream->catalog, function)->name;
	struct armed_code *armed = xnew(struct armed_code);
	struct watched watched = { armed, function, .references = UNKNOWN_REFERENCES };
	int room, err;

	armed->users = 1;
	code_shape__read(remote, definition->code, py_process__jit_enabled(&list->image->python),
			 &armed->shape);
	armed->shape.function = definition->function;
	armed->shape.wants_arguments = self->opts->filter->values.wants.len;
	room = armed->shape.obstacle
		       ? fail(-ENOTSUP, "%s", armed->shape.obstacle)
		       : make_room(self, list, code_sites__needed(remote->plan, &armed->shape));
	err = room < 0 ? room : place(self, list, armed, room);
	if (err) {
		put(armed);
		return fail_within(err, "%s cannot have watchpoints", name);
	}
	remote__refresh(remote);
	watched.references = code_shape__references(remote, &armed->shape);
	armed->armed_ns = watched.counted_ns = clock__now();
	vec__push(&list->functions, watched);
	notify("pid %u: watching %s with a watchpoint", remote->pid, name);
	return 0;
}

/* A program that is starting has many a library's `run` or `get` before it has its own. */
static bool may_wait(const struct source_state *self, const struct watchlist *list,
		     function_ref ref)
{
	const struct function *function = catalog__function(self->stream->catalog, ref);
	const pattern_list *patterns = &self->opts->filter->only;

	for (size_t i = 0; i < patterns->len; i++)
		if (strpbrk(patterns->items[i], ".*?[") && matches(self, i, function))
			return false;
	return function->origin != ORIGIN_OWN && list->image->number < FIRST_ADOPTED_IMAGE &&
	       clock__now() - list->born_ns < YOUTH_NS;
}

static bool has_waiting(const struct source_state *self, const struct watchlist *list)
{
	const struct watch_state *state = self->own;

	hashmap__for_each(&list->waiting, entry)
		if (hashmap__find(&state->choices, entry->value)->value)
			return !list->probed;
	return false;
}

/* Returns how many are new and meant. The last come first, as they replace those of their name. */
static int take_in(struct source_state *self, struct watchlist *list, struct remote *remote,
		   const definition_list *found)
{
	scoped(vec__release) VEC(function_ref) refs = {};
	int fresh = 0, err = 0;

	vec__for_each(found, definition) {
		struct known_function known =
			functions__fetch(self->stream, remote, definition->code,
					 definition->globals, definition->class);

		free(known.line_table);
		vec__push(&refs, known.ref);
		err = err ?: MIN(watchlist__choose(self, known.ref), 0);
	}
	for (size_t i = refs.len; !err && !list->probed && i--;) {
		const struct definition *definition = &found->items[i];
		struct watched *same = watchlist__find(list, definition->code);
		function_ref ref = refs.items[i];

		if (same && same->function != ref)
			watchlist__forget(self, list, take(same));
		if (same || !watchlist__choose(self, ref) ||
		    hashmap__find(&list->waiting, definition->code))
			continue;
		fresh++;
		if (!arm(self, list, remote, definition, ref) || remote->denied)
			continue;
		if (may_wait(self, list, ref))
			hashmap__slot(&list->waiting, definition->code)->value = ref;
		else
			watchlist__fall_back(self, list, error__message());
	}
	if (remote->denied == -EPERM)
		watchlist__fall_back(self, list, "its memory may not be read");
	return err ?: fresh;
}

static bool is_wanted(void *context, const char *name, const char *module)
{
	const struct function function = { name, module, .file = "" };

	return filter__verdict(context, &function) & VERDICT_ONLY;
}

static int look_at_module(struct source_state *self, struct watchlist *list,
			  const struct watch_module_record *module)
{
	scoped(remote__close) struct remote remote = remote__open(&list->image->python);
	scoped(vec__release) definition_list found = {};

	definitions__in_code(&remote, module->code, module->globals, is_wanted,
			     (void *)self->opts->filter, &found);
	/* Not all code is seen to be freed. */
	vec__for_each(&found, definition) {
		struct watched *old = watchlist__find(list, definition->code);

		if (old && !code_shape__still_holds(&remote, &old->armed->shape))
			watchlist__forget(self, list, old);
	}
	return MIN(take_in(self, list, &remote, &found), 0);
}

int watchlist__decode_module(struct source_state *self, const struct record *record, size_t size)
{
	struct watchlist *list = hashmap__get(&self->images, record->who.image);
	const struct watch_module_record *module = (const void *)record;
	int err = list && !list->probed ? look_at_module(self, list, module) : 0;

	follower__release(self->all->follower, module->ticket);
	return err;
}

/* The process runs on during a search. As it ends it clears its modules, which renames them all. */
static void drop_watched(const struct watchlist *list, struct remote *remote,
			 definition_list *found)
{
	size_t kept = 0;

	vec__for_each(found, definition) {
		const struct watched *old = watchlist__find(list, definition->code);

		if (!old || !code_shape__still_holds(remote, &old->armed->shape))
			found->items[kept++] = *definition;
	}
	found->len = kept;
}

static int look(struct source_state *self, struct watchlist *list)
{
	scoped(remote__close) struct remote remote = remote__open(&list->image->python);
	struct event gap = { EVENT_GAP, remote.pid, remote.pid, .ts = self->stream->now };
	scoped(vec__release) definition_list found = {};
	int fresh;

	if (!definitions__find(&remote, is_wanted, (void *)self->opts->filter, &found) &&
	    !remote.denied && !list->partial_searches++)
		notify("pid %u: not all of it could be searched for functions; --exact finds all",
		       remote.pid);
	drop_watched(list, &remote, &found);
	fresh = take_in(self, list, &remote, &found);
	if (fresh <= 0 || (!list->looked_ns && list->image->number >= FIRST_ADOPTED_IMAGE))
		return MIN(fresh, 0);
	gap.gap = (struct gap_event){ clock__now() - (list->looked_ns ?: list->born_ns),
				      "a function may have been called before it was found" };
	return stream__push(self->stream, &gap);
}

static int look_if_due(struct source_state *self, struct watchlist *list)
{
	u64 start = clock__now(), took;
	bool settled;
	int err;

	if (start < list->look_due_ns || list->probed)
		return 0;
	err = look(self, list);
	took = (clock__now() - start) * MAX(self->images.len / 4, 1);
	settled = list->functions.len >= self->opts->filter->only.len;
	list->looked_ns = start;
	list->look_due_ns = clock__now() + (settled ? MAX(SETTLED_PAUSE_NS, took * SETTLED_REST)
						    : MAX(PAUSE_NS, took * REST));
	return err;
}

int watchlist__tend(struct source_state *self, u64 now)
{
	int err = 0;

	hashmap__for_each(&self->images, entry) {
		struct watchlist *list = entry->pointer;

		err = err ?: look_if_due(self, list);
		if (!err && now > list->born_ns + YOUTH_NS && has_waiting(self, list)) {
			err = image__note(self->stream, list->image, LEFT_OUT);
			watchlist__fall_back(self, list, LEFT_OUT);
		}
	}
	follower__say_ready(self->all->follower, now);
	return err;
}

int watchlist__end(struct source_state *self, struct watchlist *list)
{
	forget_all(self, list);
	watchpoints__leave(&self->programs->watchpoints, list->image->number);
	return has_waiting(self, list) ? image__note(self->stream, list->image, LEFT_OUT) : 0;
}

void watchlist__disarm(struct source_state *self)
{
	hashmap__for_each(&self->images, entry)
		vec__for_each(&((struct watchlist *)entry->pointer)->functions, watched)
			disarm(self, watched->armed);
}
