/* SPDX-License-Identifier: MIT */
/*
 * What the follower has to say to the thread that drains events. A letter is stamped as it is
 * posted, and takes its place in the stream by that time.
 */
#pragma once

#include <pthread.h>

#include "model/event.h"
#include "python/interpreters.h"

#define REASON_NOT_PYTHON "not a Python process"

enum letter_kind {
	LETTER_EXAMINED, /* the image has `python`, or none so far; `event` announces it */
	LETTER_GONE,	 /* no more records of the image will come */
	LETTER_LIFTED,	 /* a gap opens */
	LETTER_RESUMED,
	LETTER_EVENT,
};

struct letter {
	enum letter_kind kind;
	u32 image;
	struct py_process python; /* its pid is always set */
	struct event *event;	  /* or NULL */
	u64 ts;
};

struct mailbox {
	pthread_mutex_t lock;
	VEC(struct letter) letters;
	size_t taken;
};

void mailbox__init(struct mailbox *mailbox);
void mailbox__free(struct mailbox *mailbox);

/* Copies the event, and takes a reference of its own to the interpreter. */
void mailbox__post(struct mailbox *mailbox, struct letter letter);

/* The time of the next letter, or UINT64_MAX. */
u64 mailbox__next_ts(struct mailbox *mailbox);

/* There must be one. The caller releases it. */
struct letter mailbox__take(struct mailbox *mailbox);
void letter__release(struct letter *letter);
