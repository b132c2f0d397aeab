/* SPDX-License-Identifier: MIT */
/*
 * What the follower has to say to the thread that drains events. A message is stamped as it is
 * posted, and takes its place in the stream by that time.
 */
#pragma once

#include <pthread.h>

#include "model/event.h"
#include "python/live/interpreters.h"

enum message_kind {
	MESSAGE_EXAMINED, /* the image has `python`, or none so far; `event` announces it */
	MESSAGE_GONE,	  /* no more records of the image will come */
	MESSAGE_LIFTED,	  /* a gap opens */
	MESSAGE_RESUMED,
	MESSAGE_EVENT,
};

/* The time in which a process last spent more than it earned under a budget. */
struct burst {
	u64 start_ns;
	double cost_ns;
};

struct message {
	enum message_kind kind;
	u32 image;
	struct py_process python; /* its pid is always set */
	struct event *event;	  /* or NULL */
	const char *cause;	  /* of a gap that opens; a constant */
	struct burst burst;	  /* that led to it */
	u64 found_ns;		  /* as in struct image */
	u64 ts;
};

struct mailbox {
	pthread_mutex_t lock;
	VEC(struct message) messages;
	size_t taken;
};

void mailbox__free(struct mailbox *mailbox);

/* Copies the event, and takes a reference of its own to the interpreter. */
void mailbox__post(struct mailbox *mailbox, struct message message);

/* The time of the next message, or UINT64_MAX. */
u64 mailbox__next_ts(struct mailbox *mailbox);

/* There must be one. The caller releases it. */
struct message mailbox__take(struct mailbox *mailbox);
void message__release(struct message *message);
