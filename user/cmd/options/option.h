/* SPDX-License-Identifier: MIT */
/*
 * Options as tables. One row says how an option is spelt, where its value goes and what it goes
 * with; parsing, help and shell completion all read that row, and the docs are made from help.
 */
#pragma once

#include "base/base.h"

struct option;

/* What a shell should offer as a value, unless the option has choices. */
enum option_hint {
	HINT_NONE,
	HINT_FILE,
	HINT_PID,
	HINT_USER,
	HINT_COMMAND,
};

struct option_type {
	/* Stores the value, or fails with a sentence about it. */
	int (*parse)(const struct option *option, const char *text, void *field);
	void (*release)(void *field); /* optional */
	bool repeatable;
	enum option_hint hint;
	/* Optional: whether a following word is more of the value, as in -d 0.2 s. */
	bool (*goes_on)(const char *word);
};

/* Beside each is the type of its field, which stays zero unless the option is given. */
extern const struct option_type option_flag;	/* bool */
extern const struct option_type option_preset;	/* an enum: gets the option's `preset` */
extern const struct option_type option_text;	/* const char * */
extern const struct option_type option_path;	/* const char * */
extern const struct option_type option_user;	/* const char * */
extern const struct option_type option_words;	/* VEC(const char *) */
extern const struct option_type option_count;	/* u32, above 0 */
extern const struct option_type option_ids;	/* VEC(u32), from a list */
extern const struct option_type option_time;	/* u64 nanoseconds, above 0 */
extern const struct option_type option_size;	/* u64 bytes, above 0 */
extern const struct option_type option_choice;	/* an enum: `preset` + the index in `choices` */
extern const struct option_type option_command; /* char **: an operand and all that follows it */

/* Where options name one another, they do so by long name, with spaces between. */
struct option {
	const char *name;
	char letter;	   /* 0 if it has none */
	const char *value; /* as help shows it, "TIME"; NULL if it takes none */
	const struct option_type *type;
	size_t offset; /* of its field, in the group's struct */
	const char *help;

	const char *const *choices; /* ended by NULL */
	size_t choice_stride;	    /* if they are a column of a table: the size of its rows */
	u32 preset;
	const char *implied; /* makes the value optional, as in --sample[=HZ] */
	bool operand;	     /* a plain word that is not introduced by its name */
	/* Lets the name be left out. Beside a command to launch, only for words that this knows. */
	bool (*recognises)(const char *word);
	const char *precedes; /* without its name, it is ambiguous after any of these */
	const char *excludes; /* none of these may be given with it */
	const char *needs;    /* one of these must be, unless the command has none of them */
};

/* The start of a row: `{ OPTION("depth", 'D', "N", count, struct filter, max_depth), .help = ` */
#define OPTION(name_, letter_, value_, type_, owner, field)                               \
	.name = (name_), .letter = (letter_), .value = (value_), .type = &option_##type_, \
	.offset = offsetof(owner, field)

/* A table of options, as one command uses it. */
struct option_group {
	const char *title;	      /* NULL to go on under the previous one */
	const struct option *options; /* ended by an empty row */
	size_t offset;		      /* of the group's struct, in the command's arguments */
	const char *only, *except;    /* to take part of the table */
	const char *required;	      /* one of these must be given */
	const char *needs, *excludes; /* as in an option, for each of the group */
};

/* Walks the options of a list of groups, which is ended by an empty one. */
struct option_cursor {
	const struct option_group *group;
	const struct option *option;
};

/* `for (struct option_cursor at = { .group = groups }; option_cursor__next(&at);)` */
bool option_cursor__next(struct option_cursor *at);

static inline void *option_cursor__field(const struct option_cursor *at, void *args)
{
	return (char *)args + at->group->offset + at->option->offset;
}

/* Whether `name` is among the space-separated `names`, which may be NULL. */
bool option__listed(const char *names, const char *name);

/* Whether the word is made of ids, as in 412 or 412,413. */
bool option__is_ids(const char *word);

/* The index of `text` among the choices; else -EINVAL, with a sentence that lists them. */
int option__choose(const struct option *option, const char *text);

/* NULL after the last. */
const char *option__choice(const struct option *option, size_t index);

/* Keeps the candidate that a mistyped word most likely meant. Set `typed`, then offer each. */
struct suggestion {
	const char *typed;
	const char *best; /* NULL while none is close */
	size_t distance;
};

void suggestion__offer(struct suggestion *suggestion, const char *candidate);
