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

static void image__free(struct known_image *image)
{
	hashmap__for_each(&image->texts, entry)
		texts__free(entry->pointer);
	hashmap__drop(&image->texts);
	hashmap__drop(&image->lines);
	vec__for_each(&image->functions, function)
		free(function->line_table);
	vec__free(&image->functions);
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

void images__sweep(struct stream *stream)
{
	vec__for_each(&stream->gone, number)
		image__free(hashmap__remove(&stream->images, *number));
	stream->gone.len = 0;
	stream->last = NULL;
}

void images__free(struct stream *stream)
{
	hashmap__for_each(&stream->images, entry)
		image__free(entry->pointer);
	hashmap__drop(&stream->images);
	vec__free(&stream->gone);
	stream->last = NULL;
}
