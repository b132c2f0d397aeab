// SPDX-License-Identifier: MIT
#include "python/live/census.h"

#include "python/live/anatomy.h"
#include "python/live/frames.h"
#include "python/live/holders.h"

#define GRAIN	    16 /* no two blocks start within so many bytes */
#define LARGE_BLOCK 1024
#define MAX_LOCALS  1024

struct visit {
	u64 object;
	const struct py_type *type;
	u64 container; /* whose item it is, or is part of */
	u32 holder;
	bool settled; /* what lies beyond it has the same holder */
};

/* Breadth first, so that each object is found by the shortest way. */
struct walk {
	struct anatomist anatomist;
	struct census *census;
	bool in_frames;
	VEC(struct visit) next;
	struct visit at;

	/* Only for a comparison. */
	const struct census *before;
	struct novelties *novelties;
	struct intern holders;
	struct hashmap groups; /* by holder and type; from 1 */
};

static u64 bit_of(u64 address)
{
	return UINT64_C(1) << address / GRAIN % 64;
}

static bool has(const struct hashmap *bitmap, u64 address)
{
	return hashmap__value(bitmap, address / GRAIN / 64) & bit_of(address);
}

static bool is_marked(const struct walk *walk, const struct census *census, u64 address)
{
	return has(&census->global, address) || (walk->in_frames && has(&census->local, address));
}

static void mark(struct walk *walk, u64 address)
{
	struct hashmap *bitmap = walk->in_frames ? &walk->census->local : &walk->census->global;

	hashmap__slot(bitmap, address / GRAIN / 64)->value |= bit_of(address);
}

/* The temporaries of the first census are soon gone, and their places are taken by what stays. */
static bool is_old(const struct walk *walk, u64 address)
{
	return walk->before && is_marked(walk, walk->before, address);
}

static struct census_group *group_of(struct walk *walk, u32 *number)
{
	struct remote *remote = walk->anatomist.types.remote;
	struct hashmap_entry *entry =
		hashmap__slot(&walk->groups, walk->at.type->address ^ (u64)walk->at.holder << 40);
	struct strbuf holder = {}, type = {};

	if (!entry->value) {
		holders__put(&walk->holders, remote, walk->at.holder, &holder);
		type__put_name(remote, walk->at.type->address, &type);
		vec__push(&walk->novelties->groups,
			  (struct census_group){ walk->at.holder, strbuf__detach(&holder),
						 .type = strbuf__detach(&type) });
		entry->value = walk->novelties->groups.len;
	}
	*number = entry->value - 1;
	return &walk->novelties->groups.items[*number];
}

static void on_block(struct anatomist *anatomist, u64 address, u32 size_before, u64 size)
{
	struct walk *walk = container_of(anatomist, struct walk, anatomist);
	struct new_block block = { address - size_before, address + size, .content = address };
	const struct region *region = regions__find(&anatomist->types.regions, address, 0);
	bool is_object = address == walk->at.object, was_there = is_old(walk, address);
	struct remote *remote = anatomist->types.remote;
	struct census_group *group;

	mark(walk, address);
	if (!walk->before && size >= LARGE_BLOCK)
		hashmap__slot(&walk->census->sizes, address)->value = size;
	if (!walk->before || !region->anonymous)
		return;
	if (was_there) {
		block.start = block.content =
			address + hashmap__value(&walk->before->sizes, address);
		if (size < LARGE_BLOCK || block.start >= block.end)
			return;
	} else if (is_object && walk->at.type->flags & TYPE_IS_GC) {
		/* Its neighbours write to its links, and a free list keeps its type. */
		block.content += remote->offsets->object_size;
	}
	group = group_of(walk, &block.group);
	group->bytes += block.end - block.start;
	group->count += is_object && !was_there;
	if (walk->at.container)
		group->length_at = walk->at.container + remote->offsets->object_size;
	if (walk->novelties->found)
		walk->novelties->found(walk->novelties, remote, &block);
}

static bool claim(struct anatomist *anatomist, u64 address)
{
	struct walk *walk = container_of(anatomist, struct walk, anatomist);
	bool is_free = !is_marked(walk, walk->census, address);

	mark(walk, address);
	return is_free;
}

static void visit(struct walk *walk, struct visit what)
{
	struct visit outer = walk->at;

	walk->at = what;
	anatomist__dissect(&walk->anatomist, what.object, what.type);
	walk->at = outer;
}

static void reach(struct walk *walk, struct visit what)
{
	mark(walk, what.object);
	if (what.type->is_leaf)
		visit(walk, what);
	else
		vec__push(&walk->next, what);
}

static const struct py_type *if_unvisited(struct walk *walk, u64 object)
{
	return is_marked(walk, walk->census, object) ? NULL
						     : py_types__of(&walk->anatomist.types, object);
}

/* A holder's name ends with the container that has new items, or where a linked list begins. */
static void on_reference(struct anatomist *anatomist, u64 to, struct step step)
{
	struct walk *walk = container_of(anatomist, struct walk, anatomist);
	struct visit next = walk->at;

	next.object = to;
	next.type = if_unvisited(walk, to);
	if (!next.type)
		return;
	if (!next.settled && !is_old(walk, to)) {
		next.settled = step.kind == STEP_ITEM ||
			       (next.type == walk->at.type && !is_old(walk, walk->at.object));
		next.container = step.kind == STEP_ITEM ? walk->at.object : 0;
	}
	if (walk->before && !next.settled)
		next.holder = holders__extend(&walk->holders, next.holder, step);
	reach(walk, next);
}

static void reach_root(struct walk *walk, u64 object, u32 holder)
{
	const struct py_type *type = if_unvisited(walk, object);

	if (type)
		reach(walk, (struct visit){ object, type, .holder = holder });
}

static void spread(struct walk *walk)
{
	while (walk->next.len) {
		scoped(vec__release) typeof(walk->next) level = walk->next;

		walk->next = (typeof(walk->next)){};
		vec__for_each(&level, each)
			visit(walk, *each);
	}
}

static void reach_modules(struct walk *walk, struct remote *remote, u64 interp)
{
	u64 modules = remote__word(remote, interp, remote->offsets->interp_modules);

	for (struct dict_cursor cursor = dict__open(remote, modules); dict__next(remote, &cursor);)
		reach_root(walk, cursor.value, holders__module(&walk->holders, cursor.key));
}

static void reach_locals(struct walk *walk, struct remote *remote, const struct raw_frame *frame)
{
	u64 names = remote__word(remote, frame->code, remote->offsets->code_local_names);
	u64 count = tuple__length(remote, names) +
		    tuple__length(remote, remote__word(remote, frame->code,
						       remote->offsets->code_cell_names));

	for (u64 i = 0; i < MIN(count, MAX_LOCALS); i++)
		reach_root(
			walk,
			remote__item(remote, frame->address, remote->layout->frame_locals, i) &
				~SLOT_TAG_BITS,
			holders__local(&walk->holders, frame->code, tuple__item(remote, names, i)));
}

/* Its frames have moved on while the modules were gone through. */
static void reach_thread(struct walk *walk, struct remote *remote, u64 tstate)
{
	scoped(vec__release) raw_frame_list frames = {};

	reach_root(walk, remote__word(remote, tstate, remote->offsets->tstate_dict),
		   holders__thread(&walk->holders));
	frames__walk(remote, tstate, &frames);
	while (frames.len)
		reach_locals(walk, remote, &frames.items[--frames.len]);
}

static int run(const struct py_process *process, struct walk *walk)
{
	scoped(remote__close) struct remote remote = remote__open_for_all(process);
	scoped(vec__release) py_thread_list threads = {};
	int err;

	walk->anatomist =
		(struct anatomist){ { .remote = &remote }, on_block, on_reference, claim };
	err = remote__check(&remote) ?: regions__read(remote.tid, &walk->anatomist.types.regions) ?: threads__list(&remote, &threads);
	vec__for_each(&threads, thread)
		if (thread == threads.items || thread[-1].interp != thread->interp)
			reach_modules(walk, &remote, thread->interp);
	spread(walk);

	walk->in_frames = true;
	remote__refresh(&remote);
	vec__for_each(&threads, thread)
		reach_thread(walk, &remote, thread->tstate);
	spread(walk);

	py_types__free(&walk->anatomist.types);
	intern__free(&walk->holders);
	hashmap__drop(&walk->groups);
	return err ?: remote__check(&remote);
}

int census__take(const struct py_process *process, struct census *census)
{
	return run(process, &(struct walk){ .census = census });
}

int census__compare(const struct py_process *process, const struct census *before,
		    struct novelties *novelties)
{
	scoped(census__free) struct census now = {};

	return run(process,
		   &(struct walk){ .census = &now, .before = before, .novelties = novelties });
}

void census__free(struct census *census)
{
	hashmap__drop(&census->global);
	hashmap__drop(&census->local);
	hashmap__drop(&census->sizes);
}

void novelties__free(struct novelties *novelties)
{
	vec__for_each(&novelties->groups, group) {
		free(group->holder);
		free(group->type);
	}
	vec__free(&novelties->groups);
}
