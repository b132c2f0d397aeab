// SPDX-License-Identifier: MIT
/*
 * A profile as cProfile saves it: the marshal form of
 *
 *	{ (file, line, name): (primitive, calls, self, total, callers) }
 *	callers = { (file, line, name): (calls, primitive, self, total) }
 *
 * A call is primitive unless the same function, or for a caller's figures the same pair of
 * functions, is further out on the stack. Only primitive calls add to the total.
 */
#include "base/clock.h"
#include "export/formats.h"

struct figures {
	u64 calls, primitive, self_ns, total_ns;
	u32 open; /* how often it is on the path being walked */
};

struct caller {
	u32 entry;
	u32 next; /* of the same callee, as an index + 1 */
	struct figures figures;
};

struct entry {
	struct figures figures;
	u32 first_caller; /* an index + 1 */
};

/* One level of the path being walked. */
struct step {
	u32 entry;
	u32 caller; /* an index + 1; 0 at the top */
};

struct pstats {
	const struct profile *profile;
	/* The marshalled keys number the entries, so functions with equal keys are merged. */
	struct intern keys;
	VEC(struct entry) entries;
	VEC(struct caller) callers;
	struct hashmap callers_by_pair;
	VEC(struct step) path;
};

static void marshal_head(struct strbuf *out, char type, u32 number)
{
	strbuf__putc(out, type);
	strbuf__put(out, &number, sizeof(number));
}

static void marshal_text(struct strbuf *out, const char *text)
{
	marshal_head(out, 'u', strlen(text));
	strbuf__puts(out, text);
}

/* As a long, in digits of 15 bits: counts can pass 2^31. */
static void marshal_count(struct strbuf *out, u64 count)
{
	u16 digits[5];
	u32 len = 0;

	for (; count; count >>= 15)
		digits[len++] = count & 0x7fff;
	marshal_head(out, 'l', len);
	strbuf__put(out, digits, len * sizeof(digits[0]));
}

static void marshal_seconds(struct strbuf *out, u64 ns)
{
	double seconds = (double)ns / NS_PER_SEC;

	strbuf__putc(out, 'g');
	strbuf__put(out, &seconds, sizeof(seconds));
}

static u32 entry_of(struct pstats *pstats, const struct function *function)
{
	scoped(strbuf__free) struct strbuf key = {};

	marshal_head(&key, '(', 3);
	marshal_text(&key, *function->file ? function->file : "~");
	marshal_count(&key, function->line);
	marshal_text(&key, function->name);
	return intern__add(&pstats->keys, key.data, key.len);
}

static u32 caller_of(struct pstats *pstats, u32 from, u32 to)
{
	u64 *caller = &hashmap__slot(&pstats->callers_by_pair, hashmap__pair(from, to))->value;
	struct entry *callee = &pstats->entries.items[to];

	if (!*caller) {
		vec__push(&pstats->callers,
			  (struct caller){ .entry = from, .next = callee->first_caller });
		*caller = callee->first_caller = pstats->callers.len;
	}
	return *caller;
}

static void figures__enter(struct figures *figures, const struct profile *profile, node_ref ref)
{
	const struct node_stats *stats = &profile__node(profile, ref)->stats;
	u64 calls = profile->mode == CALLS_SAMPLED ? stats->samples : stats->calls + stats->resumes;

	figures->calls += calls;
	figures->self_ns += profile__self_ns(profile, ref);
	if (figures->open++)
		return;
	figures->primitive += calls;
	figures->total_ns += stats->total_ns;
}

static void enter(struct pstats *pstats, node_ref ref)
{
	const struct profile *profile = pstats->profile;
	struct step step = { .entry = entry_of(pstats, profile__function(profile, ref)) };

	figures__enter(&vec__slot(&pstats->entries, step.entry)->figures, profile, ref);
	if (pstats->path.len) {
		step.caller = caller_of(pstats, vec__last(&pstats->path)->entry, step.entry);
		figures__enter(&pstats->callers.items[step.caller - 1].figures, profile, ref);
	}
	vec__push(&pstats->path, step);
}

static void leave_to(struct pstats *pstats, u32 depth)
{
	while (pstats->path.len > depth) {
		struct step step = pstats->path.items[--pstats->path.len];

		pstats->entries.items[step.entry].figures.open--;
		if (step.caller)
			pstats->callers.items[step.caller - 1].figures.open--;
	}
}

static void add_tree(struct pstats *pstats, node_ref top)
{
	u32 depth = 0;

	for (node_ref ref = top; (ref = profile__next(pstats->profile, top, ref, &depth));) {
		leave_to(pstats, depth - 1);
		enter(pstats, ref);
	}
	leave_to(pstats, 0);
}

/* A key and the start of its tuple. A caller's tuple has its two counts the other way round. */
static void put_item(struct strbuf *out, const struct interned *key, const struct figures *figures,
		     bool is_caller)
{
	strbuf__put(out, key->data, key->size);
	marshal_head(out, '(', is_caller ? 4 : 5);
	marshal_count(out, is_caller ? figures->calls : figures->primitive);
	marshal_count(out, is_caller ? figures->primitive : figures->calls);
	marshal_seconds(out, figures->self_ns);
	marshal_seconds(out, figures->total_ns);
}

static void put_entry(struct strbuf *out, const struct pstats *pstats, const struct entry *entry)
{
	const struct interned *keys = pstats->keys.all.items;

	put_item(out, &keys[entry - pstats->entries.items], &entry->figures, false);
	strbuf__putc(out, '{');
	for (u32 next = entry->first_caller; next;) {
		const struct caller *caller = &pstats->callers.items[next - 1];

		put_item(out, &keys[caller->entry], &caller->figures, true);
		next = caller->next;
	}
	strbuf__putc(out, '0');
}

static void pstats__free(struct pstats *pstats)
{
	intern__free(&pstats->keys);
	vec__free(&pstats->entries);
	vec__free(&pstats->callers);
	hashmap__drop(&pstats->callers_by_pair);
	vec__free(&pstats->path);
}

int pstats__export(const struct aggregate *aggregate, struct spool *spool)
{
	scoped(pstats__free) struct pstats pstats = { .profile = aggregate->profile };

	if (aggregate->in_bytes)
		return aggregate__check_mode(&aggregate->summary->start);
	vec__for_each(&pstats.profile->roots, root)
		add_tree(&pstats, root->node);
	strbuf__putc(&spool->buf, '{');
	for (size_t i = 0; i < pstats.entries.len && !spool__drain(spool); i++)
		put_entry(&spool->buf, &pstats, &pstats.entries.items[i]);
	strbuf__putc(&spool->buf, '0');
	return spool->err;
}
