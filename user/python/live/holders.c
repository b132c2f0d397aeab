// SPDX-License-Identifier: MIT
#include "python/live/holders.h"

#define MAX_STEPS 8

enum {
	FROM_MODULE = STEP_MEMBER + 1,
	FROM_FUNCTION,
	FROM_THREAD
};

/* It has no padding, since its bytes are the key. */
struct holder {
	u64 name;
	u32 parent;
	u16 kind, depth;
};

static u32 add(struct intern *holders, struct holder holder)
{
	return intern__add(holders, &holder, sizeof(holder));
}

static const struct holder *holder_at(const struct intern *holders, u32 number)
{
	return (const void *)holders->all.items[number].data;
}

u32 holders__module(struct intern *holders, u64 name)
{
	return add(holders, (struct holder){ name, .kind = FROM_MODULE });
}

u32 holders__local(struct intern *holders, u64 code, u64 name)
{
	return holders__extend(holders,
			       add(holders, (struct holder){ code, .kind = FROM_FUNCTION }),
			       (struct step){ name ? STEP_ATTRIBUTE : STEP_UNNAMED, name });
}

u32 holders__thread(struct intern *holders)
{
	return add(holders, (struct holder){ .kind = FROM_THREAD });
}

u32 holders__extend(struct intern *holders, u32 holder, struct step step)
{
	u16 depth = holder_at(holders, holder)->depth;

	if (step.kind == STEP_UNNAMED || depth == MAX_STEPS)
		return holder;
	return add(holders, (struct holder){ step.name, holder, step.kind, depth + 1 });
}

static void put_step(struct remote *remote, const struct holder *holder, struct strbuf *out)
{
	switch (holder->kind) {
	case FROM_MODULE:
		string__put(remote, holder->name, out);
		break;
	case FROM_FUNCTION:
		string__put(remote, remote__word(remote, holder->name, remote->layout->code_name),
			    out);
		strbuf__puts(out, ".<locals>");
		break;
	case FROM_THREAD:
		strbuf__puts(out, "<thread-local>");
		break;
	case STEP_ITEM:
		strbuf__puts(out, "[...]");
		break;
	default:
		strbuf__putc(out, '.');
		(holder->kind == STEP_MEMBER ? c_name__put : string__put)(remote, holder->name,
									  out);
	}
}

void holders__put(const struct intern *holders, struct remote *remote, u32 holder,
		  struct strbuf *out)
{
	const struct holder *way[MAX_STEPS + 1], *step = holder_at(holders, holder);
	size_t length = step->depth + 1;

	for (size_t i = length; i--; step = holder_at(holders, step->parent))
		way[i] = step;
	for (size_t i = 0; i < length; i++)
		put_step(remote, way[i], out);
}
