// SPDX-License-Identifier: MIT
#include "capture/mailbox.h"

#include <string.h>

#include "base/clock.h"

void mailbox__init(struct mailbox *mailbox)
{
	*mailbox = (struct mailbox){};
	pthread_mutex_init(&mailbox->lock, NULL);
}

void mailbox__free(struct mailbox *mailbox)
{
	for (size_t i = mailbox->taken; i < mailbox->letters.len; i++)
		letter__release(&mailbox->letters.items[i]);
	vec__free(&mailbox->letters);
}

void mailbox__post(struct mailbox *mailbox, struct letter letter)
{
	if (letter.event)
		letter.event = event__copy(letter.event);
	if (letter.python.interpreter)
		interpreter__get(letter.python.interpreter);

	pthread_mutex_lock(&mailbox->lock);
	letter.ts = clock__now();
	vec__push(&mailbox->letters, letter);
	pthread_mutex_unlock(&mailbox->lock);
}

u64 mailbox__next_ts(struct mailbox *mailbox)
{
	u64 ts = UINT64_MAX;

	pthread_mutex_lock(&mailbox->lock);
	if (mailbox->taken < mailbox->letters.len)
		ts = mailbox->letters.items[mailbox->taken].ts;
	pthread_mutex_unlock(&mailbox->lock);
	return ts;
}

struct letter mailbox__take(struct mailbox *mailbox)
{
	struct letter *letters, letter;

	pthread_mutex_lock(&mailbox->lock);
	letters = mailbox->letters.items;
	letter = letters[mailbox->taken++];
	if (2 * mailbox->taken >= mailbox->letters.len) {
		mailbox->letters.len -= mailbox->taken;
		memmove(letters, letters + mailbox->taken, mailbox->letters.len * sizeof(letter));
		mailbox->taken = 0;
	}
	pthread_mutex_unlock(&mailbox->lock);
	return letter;
}

void letter__release(struct letter *letter)
{
	py_process__release(&letter->python);
	free(letter->event);
}
