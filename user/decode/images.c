// SPDX-License-Identifier: MIT
#include "decode/images.h"

#include "base/alloc.h"
#include "decode/functions.h"
#include "kernel/maps.h"

struct known_image *images__add(struct stream *stream, u32 number, u32 pid)
{
	struct known_image *image = images__find(stream, number);

	if (image)
		return image;
	image = xnew(struct known_image);
	image->number = number;
	image->python.pid = pid;
	hashmap__slot(&stream->images, number)->pointer = image;
	return image;
}

static void image__free(struct known_image *image)
{
	functions__free(image);
	hashmap__free_all(&image->names);
	hashmap__free_all(&image->pages);
	py_process__release(&image->python);
	free(image->announcement);
	free(image->command);
	free(image);
}

void images__retire(struct stream *stream, u32 number, u64 when)
{
	struct known_image *image = images__find(stream, number);

	if (!image || image->gone_ns)
		return;
	image->gone_ns = when;
	vec__push(&stream->gone, number);
}

static bool is_gone(struct stream *stream, u32 number)
{
	struct known_image *image = images__find(stream, number);

	return image && image->gone_ns;
}

static bool is_dead_frame(void *stream, const void *key, const void *value)
{
	return is_gone(stream, ((const struct spill_key *)key)->image);
}

static bool is_dead_call_stack(void *stream, const void *key, const void *value)
{
	return is_gone(stream, ((const struct call_stack_key *)key)->image);
}

int images__sweep(struct stream *stream)
{
	struct tracer_bpf *bpf = stream->programs->bpf;
	int err = 0;

	/* A thread frees its own call stack as it exits, but not those of suspended greenlets. */
	if (stream->gone.len && bpf->bss->call_stacks_suspended)
		err = bpf_map__visit(bpf->maps.spilled, is_dead_frame, stream)
			      ?: bpf_map__visit(bpf->maps.suspended, is_dead_call_stack, stream);

	vec__for_each(&stream->gone, number) {
		struct known_image *image = hashmap__remove(&stream->images, *number);

		vec__for_each(&image->functions, function) {
			struct code_key key = { function->code, *number };

			if (function->code)
				bpf_map_delete_elem(bpf_map__fd(bpf->maps.codes), &key);
		}
		image__free(image);
	}
	stream->gone.len = 0;
	stream->last = NULL;
	return err;
}

void images__free(struct stream *stream)
{
	hashmap__for_each(&stream->images, entry)
		image__free(entry->pointer);
	hashmap__drop(&stream->images);
	vec__free(&stream->gone);
	stream->last = NULL;
}
