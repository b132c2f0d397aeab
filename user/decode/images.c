// SPDX-License-Identifier: MIT
#include "decode/images.h"

#include "base/alloc.h"
#include "decode/texts.h"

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

static void known_function__free(struct known_function *function)
{
	hashmap__drop(&function->lines);
	free(function->line_table);
	free(function);
}

static void image__free(struct known_image *image)
{
	hashmap__free_with(&image->texts, texts__free);
	hashmap__free_with(&image->functions, known_function__free);
	py_process__release(&image->python);
	free(image->announcement);
	free(image->command);
	free(image);
}

void images__age(struct stream *stream)
{
	stream->ageing = true;
	hashmap__for_each(&stream->images, image)
		hashmap__for_each(&((struct known_image *)image->pointer)->functions, entry)
			((struct known_function *)entry->pointer)->age++;
}

static void free_dead_functions(struct known_image *image)
{
	scoped(vec__release) VEC(u64) dead = {};

	hashmap__for_each(&image->functions, entry)
		if (((struct known_function *)entry->pointer)->age >= AGE_DEAD)
			vec__push(&dead, entry->key);
	vec__for_each(&dead, number)
		known_function__free(hashmap__remove(&image->functions, *number));
}

void images__sweep(struct stream *stream)
{
	vec__for_each(&stream->gone, number)
		image__free(hashmap__remove(&stream->images, *number));
	stream->gone.len = 0;
	stream->last = NULL;

	stream->functions = 0;
	hashmap__for_each(&stream->images, entry) {
		struct known_image *image = entry->pointer;

		if (stream->ageing)
			free_dead_functions(image);
		stream->functions += image->functions.len;
	}
	if (stream->ageing || stream->functions < stream->survivors)
		stream->survivors = stream->functions;
	stream->ageing = false;
}

void images__free(struct stream *stream)
{
	hashmap__free_with(&stream->images, image__free);
	vec__free(&stream->gone);
	stream->last = NULL;
}
