// SPDX-License-Identifier: MIT
#include "native/merge.h"

/* Frames are gathered innermost first, and turned round at the end. */
struct merger {
	const struct merge *merge;
	frame_vec *frames;
	size_t next_run;
	size_t python_left;
	bool skip_eval_loop;
};

static void add_python(struct merger *merger, size_t first)
{
	while (merger->python_left > first)
		vec__push(merger->frames, merger->merge->python.frames[--merger->python_left]);
}

static void add_native(struct merger *merger, const struct native_frame *frame)
{
	static const struct function nameless = { .name = "<unknown code>",
						  .kind = FRAME_NATIVE,
						  .origin = ORIGIN_LIBRARY };
	const struct merge *merge = merger->merge;
	function_ref function =
		frame->objfile ? objfile__function(frame->objfile, frame->address, merge->precise,
						   merge->files, merge->catalog)
			       : catalog__add_function(merge->catalog, &nameless);

	vec__push(merger->frames, (struct frame){ .function = function });
}

static bool holds_next_run(struct merger *merger, const struct native_frame *frame)
{
	const struct merge *merge = merger->merge;
	u64 anchor;

	if (merger->next_run == merge->nr_runs)
		return false;
	anchor = merge->runs[merger->next_run].anchor;
	if (anchor && frame != vec__last(&merge->native->frames))
		return frame->role >= CODE_INTERPRETER && anchor >= frame->stack_pointer &&
		       anchor < frame[1].stack_pointer;
	if (frame->role != CODE_EVAL_LOOP)
		return false;
	if (!merger->skip_eval_loop)
		return true;
	merger->skip_eval_loop = false;
	return false;
}

/* The loop's frame is there a moment before its first Python frame is, and after its last. */
static bool has_idle_eval_loop(const struct merge *merge)
{
	size_t loops = 0;

	vec__for_each(&merge->native->frames, frame)
		loops += frame->role == CODE_EVAL_LOOP;
	return merge->native->complete && loops == merge->nr_runs + 1 &&
	       merge->native->frames.items[0].role == CODE_EVAL_LOOP;
}

static bool is_shown(const struct merge *merge, const struct native_frame *frame)
{
	return frame->role < CODE_GLUE || (merge->precise && frame == merge->native->frames.items);
}

/* Leaves out the entry point and libc's frames around main() or a thread's first function. */
static size_t count_without_start(const struct native_stack *native)
{
	size_t count = native->frames.len;

	if (!native->complete || count < 2)
		return count;
	for (count--; count && native->frames.items[count - 1].role == CODE_LIBC;)
		count--;
	return count ?: native->frames.len;
}

void merge__run(const struct merge *merge, frame_vec *frames)
{
	struct merger merger = { .merge = merge,
				 .frames = frames,
				 .python_left = merge->python.len,
				 .skip_eval_loop = has_idle_eval_loop(merge) };
	size_t start = frames->len, count = count_without_start(merge->native);
	bool python_is_cut = merge->python.len &&
			     merge->python.frames[0].function == catalog__cut_mark(merge->catalog);

	for (size_t i = 0; i < count; i++) {
		const struct native_frame *frame = &merge->native->frames.items[i];

		if (is_shown(merge, frame))
			add_native(&merger, frame);
		if (holds_next_run(&merger, frame))
			add_python(&merger, merge->runs[merger.next_run++].first);
		if (python_is_cut && merger.next_run == merge->nr_runs && merge->nr_runs)
			break;
	}
	if (!merge->native->complete && (!python_is_cut || merger.python_left > 1))
		vec__push(frames, (struct frame){ .function = catalog__cut_mark(merge->catalog) });
	add_python(&merger, 0);
	if (frames->len > start)
		frames__reverse(frames->items + start, frames->len - start);
}
