// SPDX-License-Identifier: MIT
#include "attach/mailbox.h"

#include "base/clock.h"
#include "base/threading.h"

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

	guard(&mailbox->lock);
	message.ts = clock__now();
	vec__push(&mailbox->messages, message);
}

u64 mailbox__next_ts(struct mailbox *mailbox)
{
	guard(&mailbox->lock);
	return mailbox->taken < mailbox->messages.len ? mailbox->messages.items[mailbox->taken].ts
						      : UINT64_MAX;
}

struct message mailbox__take(struct mailbox *mailbox)
{
	guard(&mailbox->lock);
	struct message *messages = mailbox->messages.items;
	struct message message = messages[mailbox->taken++];

	if (2 * mailbox->taken >= mailbox->messages.len) {
		mailbox->messages.len -= mailbox->taken;
		memmove(messages, messages + mailbox->taken,
			mailbox->messages.len * sizeof(message));
		mailbox->taken = 0;
	}
	return message;
}

void message__release(struct message *message)
{
	py_process__release(&message->python);
	free(message->event);
}
