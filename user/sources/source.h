/* SPDX-License-Identifier: MIT */
/*
 * A source makes one kind of event. It picks the BPF programs and the probes that it needs, decodes
 * their records, and keeps its own state. capture/dispatch.c lists them all.
 */
#pragma once

#include "attach/binary.h"
#include "attach/mailbox.h"
#include "attach/options.h"
#include "decode/images.h"
#include "kernel/programs.h"
#include "model/profile.h"

struct source_state;

typedef int (*decode_fn)(struct source_state *self, const struct record *record, size_t size);

/* All is optional. A negative result ends the capture. */
struct source {
	/* Whether the options ask for it; if so it picks its programs. The default is yes. */
	bool (*choose)(struct source_state *self, struct programs *programs);
	decode_fn decode[NR_RECORD_KINDS];
	/* From the follower. It may take over the message's interpreter. */
	int (*receive)(struct source_state *self, struct message *message);

	/* As in struct probe_finder, and so on the follower's thread. */
	bool (*wants_library)(struct source_state *self, const char *path);
	bool (*wants_calls)(struct source_state *self, const struct plan *plan);
	void (*add_probes)(struct source_state *self, struct binary *binary,
			   const struct plan *plan);

	/* An image has turned out to have an interpreter; or has begun as a copy of one that has.
	 */
	int (*found)(struct source_state *self, struct known_image *image);
	int (*forked)(struct source_state *self, struct known_image *child,
		      const struct known_image *parent);
	int (*thread_began)(struct source_state *self, struct known_image *image);
	int (*thread_ended)(struct source_state *self, const struct record *record);
	int (*image_ended)(struct source_state *self, struct known_image *image, u64 now);
	/* Its probes go off, after that burst; or with NULL they are back. */
	int (*lifted)(struct source_state *self, struct known_image *image,
		      const struct burst *burst, u64 now);
	/* Events of the record's thread are missing before it. */
	int (*lost)(struct source_state *self, const struct record *record);

	/* After each poll, when the stream has come up to `now`. */
	int (*tend)(struct source_state *self, u64 now);
	/* Ahead of an EVENT_REQUEST. */
	int (*requested)(struct source_state *self, u64 now);
	/* Before the images that are gone are freed, and before a snapshot. */
	int (*sweep)(struct source_state *self, u64 now);
	/* Takes out what it has put into the targets. After that come the last records, and
	 * `finish`. */
	void (*detach)(struct source_state *self);
	int (*finish)(struct source_state *self, u64 now);

	/* As capture__keep(), capture__snapshot() and capture__overhead(). */
	void (*keep)(struct source_state *self);
	int (*snapshot)(struct source_state *self, struct profile *profile);
	void (*overhead)(struct source_state *self, double *percent);

	/* Of its state for the capture, for a thread and for an image. Each is released, then
	 * freed. */
	struct source_part {
		size_t size;
		void (*release)(void *state);
	} own, thread, image;
};

/* The sources of one capture. */
struct sources {
	VEC(struct source_state *) chosen;
	struct follower *follower;
};

struct source_state {
	const struct source *source;
	const struct capture_opts *opts;
	struct programs *programs;
	struct stream *stream;
	struct sources *all;

	void *own;
	struct hashmap threads, images; /* by tid and by number, each until that ends */
};

/* Calls a callback of each source that has it, up to the first failure. */
#define sources__call(sources, callback, ...)                                                \
	({                                                                                   \
		int result_ = 0;                                                             \
		vec__for_each(&(sources)->chosen, each_)                                     \
			if (!result_ && (*each_)->source->callback)                          \
				result_ = (*each_)->source->callback(*each_, ##__VA_ARGS__); \
		result_;                                                                     \
	})

/* The same for a callback that cannot fail. */
#define sources__tell(sources, callback, ...)    \
	vec__for_each(&(sources)->chosen, each_) \
		if ((*each_)->source->callback)  \
	(*each_)->source->callback(*each_, ##__VA_ARGS__)

/* These call the callback, and then free what the sources kept for the thread or the image. */
int sources__end_thread(struct sources *sources, const struct record *record);
int sources__end_image(struct sources *sources, struct known_image *image, u64 now);

/* A source's state for a thread or an image, zeroed at first. */
void *source__thread(struct source_state *self, u32 tid);
void *source__image(struct source_state *self, u32 number);
void source__forget_thread(struct source_state *self, u32 tid);

/* For the callback `lost`, where what is kept for a thread is no good after a loss. */
int source__forget_lost(struct source_state *self, const struct record *record);

void source__free(struct source_state *self);
