/* SPDX-License-Identifier: MIT */
/*
 * Posts bodies in order, on a thread of its own. A server that is slow or down costs a bounded
 * queue, from which the oldest are dropped, and never makes the caller wait.
 */
#pragma once

#include "http/client.h"

enum upload_result {
	UPLOAD_SENT,
	UPLOAD_RETRIED,
	UPLOAD_REFUSED, /* by the server, for good */
	UPLOAD_DROPPED, /* for lack of room or of time */
	NR_UPLOAD_RESULTS,
};

/* What an answer means: one of the first three. Unless it was sent, it sets the error. */
typedef enum upload_result upload_judge(const struct http_answer *answer);

struct upload_stats {
	u64 results[NR_UPLOAD_RESULTS];
	u64 queued_bytes;
};

struct uploader;

/* The endpoint must outlive it. The thread starts with the first body. */
int uploader__open(const struct http_endpoint *endpoint, upload_judge *judge,
		   struct uploader **uploader);

/* Takes the body. */
int uploader__add(struct uploader *uploader, struct strbuf *body);

struct upload_stats uploader__stats(struct uploader *uploader);

/* What is queued gets one more try, until that time. uploader__free() waits for it. */
void uploader__close(struct uploader *uploader, u64 deadline_ns);

/* Says on stderr how many never arrived. */
void uploader__free(struct uploader *uploader);
