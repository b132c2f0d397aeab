// SPDX-License-Identifier: MIT
#include "native/space.h"

#include "native/cfi.h"

#define MAX_FRAMES  4096
#define MAX_REGIONS 16384

/* How much a function may have put on its stack after its prologue. */
#define MAX_FRAME_GROWTH 16384
/* Among more frames than these, one has saved the frame pointer. */
#define MAX_FRAMES_WITHOUT_SAVE 8

void space__map(struct space *space, struct region region)
{
	size_t kept = 0;

	/* Nothing tells when code is unmapped, so a region stays until another covers it. */
	vec__for_each(&space->regions, old) {
		if (old->start >= region.start && old->end <= region.end)
			objfile__release(old->objfile);
		else
			space->regions.items[kept++] = *old;
	}
	space->regions.len = kept;
	if (kept < MAX_REGIONS)
		vec__push(&space->regions, region);
	else
		objfile__release(region.objfile);
}

void space__copy(struct space *copy, const struct space *original)
{
	vec__for_each(&original->regions, region) {
		objfile__hold(region->objfile);
		vec__push(&copy->regions, *region);
	}
}

void space__free(struct space *space)
{
	vec__for_each(&space->regions, region)
		objfile__release(region->objfile);
	vec__free(&space->regions);
}

static const struct region *find_region(const struct space *space, u64 pc)
{
	for (size_t i = space->regions.len; i--;)
		if (pc >= space->regions.items[i].start && pc < space->regions.items[i].end)
			return &space->regions.items[i];
	return NULL;
}

/* Without rules this is a guess, taken only if it leads up the stack and into a file's code. */
static bool take_guess(const struct space *space, struct registers caller,
		       struct registers *registers)
{
	if (caller.value[REGISTER_STACK] < registers->value[REGISTER_STACK] ||
	    !find_region(space, caller.value[REGISTER_PC]))
		return false;
	*registers = caller;
	return true;
}

static enum step_result guess_step(const struct space *space, const struct snapshot *snapshot,
				   bool interrupted, struct registers *registers)
{
	u64 frame = registers->value[REGISTER_FRAME], top, words[2];

	/* After a call through a bad pointer, nothing has run. */
	if (interrupted && snapshot__read(snapshot, registers->value[REGISTER_STACK], &top) &&
	    take_guess(space, registers__before_call(*registers, top), registers))
		return STEP_DONE;
	if (snapshot__read(snapshot, frame, &words[0]) &&
	    snapshot__read(snapshot, frame + sizeof(u64), &words[1]) &&
	    take_guess(space, registers__by_frame(*registers, words), registers))
		return STEP_DONE;
	return STEP_FAILED;
}

/* Fills in where the frame is, and moves the registers on to its caller. */
static enum step_result step(const struct space *space, const struct snapshot *snapshot,
			     bool interrupted, struct native_frame *frame,
			     struct registers *registers)
{
	u64 pc = frame->pc - !interrupted; /* a call may be the last instruction of its function */
	const struct region *region = find_region(space, pc);
	const struct code_place *place;

	if (!region)
		return guess_step(space, snapshot, interrupted, registers);
	frame->objfile = region->objfile;
	frame->address = objfile__address(region->objfile, pc - region->start + region->offset);
	place = objfile__place(region->objfile, frame->address);
	frame->role = place->role;
	if (place->rules) {
		enum step_result result = cfi__step(place->rules, snapshot, registers);

		/* The kernel does not tell a sleeping thread's link register. */
		if (result != STEP_FAILED || registers->value[REGISTER_RETURN])
			return result;
	}
	return place->is_entry_point ? STEP_OUTERMOST
				     : guess_step(space, snapshot, interrupted, registers);
}

void space__unwind(const struct space *space, const struct snapshot *snapshot,
		   struct native_stack *stack)
{
	struct registers registers = snapshot->registers;
	enum step_result result = STEP_INTERRUPTED;

	stack->frames.len = 0;
	while (stack->frames.len < MAX_FRAMES && result != STEP_OUTERMOST &&
	       result != STEP_FAILED) {
		struct native_frame frame = { .pc = registers.value[REGISTER_PC],
					      .stack_pointer = registers.value[REGISTER_STACK] };
		bool interrupted = result == STEP_INTERRUPTED;

		result = step(space, snapshot, interrupted, &frame, &registers);
		vec__push(&stack->frames, frame);
		stack->ends_by_rule = result == STEP_OUTERMOST;
		if (result != STEP_DONE)
			continue;
		if (!registers.value[REGISTER_PC])
			result = STEP_OUTERMOST;
		else if (registers.value[REGISTER_STACK] < frame.stack_pointer + !interrupted)
			result = STEP_FAILED;
	}
	stack->complete = result == STEP_OUTERMOST;
}

/*
 * Unless a callee has saved it, a function with a frame pointer still has that in its register. It
 * is the first address above what the prologue reserves from which the whole stack unwinds.
 */
void space__unwind_sleeper(const struct space *space, const struct snapshot *snapshot,
			   struct native_stack *stack)
{
	struct snapshot guess = *snapshot;
	u64 *frame_pointer = &guess.registers.value[REGISTER_FRAME], first;
	const struct native_frame *last;

	space__unwind(space, snapshot, stack);
	last = vec__last(&stack->frames);
	if (stack->complete || !last->objfile || stack->frames.len > MAX_FRAMES_WITHOUT_SAVE)
		return;
	first = last->stack_pointer + objfile__frame_size(last->objfile, last->address);
	for (*frame_pointer = first; *frame_pointer - first < MAX_FRAME_GROWTH;
	     *frame_pointer += sizeof(u64)) {
		space__unwind(space, &guess, stack);
		if (stack->ends_by_rule)
			return;
	}
	space__unwind(space, snapshot, stack);
}
