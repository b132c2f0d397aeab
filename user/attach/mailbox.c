// SPDX-License-Identifier: MIT
#include "attach/mailbox.h"

#include <string.h>

#include "base/clock.h"

void mailbox__init(struct mailbox *mailbox)
{
	*mailbox = (struct mailbox){};
	pthread_mutex_init(&mailbox->lock, NULL);
}

void mailbox__free(struct mailbox *mailbox)
{
	for (size_t i = mailbox->taken; i < mailbox->messages.len; i++)
		message__release(&mailbox->messages.items[i]);
	vec__free(&mailbox->messages);
}

void mailbox__post(struct mailbox *mailbox, struct message message)
{
	if (message.event)
		message.event = event__copy(message.event);
	if (message.python.interpreter)
		interpreter__get(message.python.interpreter);

	pthread_mutex_lock(&mailbox->lock);
	message.ts = clock__now();
	vec__push(&mailbox->messages, message);
	pthread_mutex_unlock(&mailbox->lock);
}

u64 mailbox__next_ts(struct mailbox *mailbox)
{
	u64 ts = UINT64_MAX;

	pthread_mutex_lock(&mailbox->lock);
	if (mailbox->taken < mailbox->messages.len)
		ts = mailbox->messages.items[mailbox->taken].ts;
	pthread_mutex_unlock(&mailbox->lock);
	return ts;
}

struct message mailbox__take(struct mailbox *mailbox)
{
	struct message *messages, message;

	pthread_mutex_lock(&mailbox->lock);
	messages = mailbox->messages.items;
	message = messages[mailbox->taken++];
	if (2 * mailbox->taken >= mailbox->messages.len) {
		mailbox->messages.len -= mailbox->taken;
		memmove(messages, messages + mailbox->taken,
			mailbox->messages.len * sizeof(message));
		mailbox->taken = 0;
	}
	pthread_mutex_unlock(&mailbox->lock);
	return message;
}

void message__release(struct message *message)
{
	py_process__release(&message->python);
	free(message->event);
}
