/* SPDX-License-Identifier: MIT */
/* What the stream knows of each image: its process, its interpreter, and its functions by number.
 */
#pragma once

#include "decode/stream.h"
#include "python/live/interpreters.h"
#include "state.h"

/* Functions age each time that there are so many more. A program of usual size never pays. */
#define GENERATION 16384

#define AGE_DEAD 2

struct known_function {
	function_ref ref;
	u32 first_line;
	u32 age;	      /* in generations, since it last had code or a frame */
	u64 namesakes;	      /* its key among those of the stream, or 0 */
	struct hashmap lines; /* by offset */
	void *line_table;
	size_t line_table_size;
};

struct known_image {
	u32 number;
	struct py_process python;   /* the interpreter is NULL unless it is Python */
	struct event *announcement; /* its EVENT_PROCESS, once there was one */
	char *command;
	u32 parent_pid;

	bool examined, exited;
	u64 found_ns; /* as in struct image */
	u64 gone_ns;  /* since when no more records of it come; it is kept until the next sweep */
	u64 gap_start_ns; /* of the last gap, which ended the calls that were running */
	const char *gap_cause;
	u64 gap_unemitted_ns; /* while that is open: how far it has been pushed */

	struct hashmap functions; /* number -> struct known_function */
	struct hashmap texts;	  /* function -> struct texts, until they are complete */
};

/* Adds it if it is new. */
struct known_image *images__add(struct stream *stream, u32 number, u32 pid);

static inline struct known_image *images__find(struct stream *stream, u32 number)
{
	if (!stream->last || stream->last->number != number)
		stream->last = hashmap__get(&stream->images, number);
	return stream->last;
}

/* NULL for a number that has no name. */
static inline struct known_function *image__function(const struct known_image *image, u32 number)
{
	return image ? hashmap__get(&image->functions, number) : NULL;
}

static inline function_ref image__function_ref(struct stream *stream,
					       const struct known_image *image, u32 number)
{
	const struct known_function *function = image__function(image, number);

	if (number >= FIRST_NATIVE)
		return natives__function(&stream->natives, stream->catalog, number);
	return function ? function->ref : 0;
}

/* As stream__note(), of the whole process. */
static inline int image__note(struct stream *stream, const struct known_image *image,
			      const char *cause)
{
	u32 pid = image->python.pid;

	return stream__note(stream, &(struct who){ pid, pid, image->number }, cause);
}

static inline bool images__is_gone(struct stream *stream, u32 number)
{
	struct known_image *image = images__find(stream, number);

	return image && image->gone_ns;
}

/* Not while records with the numbers that were last evicted may still be to come. */
static inline bool images__are_to_age(const struct stream *stream, u64 now)
{
	return stream->functions >= MAX(stream->survivors, GENERATION) + GENERATION &&
	       now >= stream->aged_ns;
}

/* Makes every function older, ahead of a sweep. */
void images__age(struct stream *stream);

/* Frees the retired images, and the dead functions. */
void images__sweep(struct stream *stream);

void images__free(struct stream *stream);
