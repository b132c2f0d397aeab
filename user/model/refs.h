/* SPDX-License-Identifier: MIT */
/* The functions and stacks that an event refers to, whatever its kind. */
#pragma once

#include "model/event.h"

/* `type` is FIELD_FUNCTION or FIELD_STACK. It may change the number. */
typedef void (*ref_visitor)(void *context, enum field_type type, u32 *ref);

/* The numbers in a list are visited where they lie, so to change those, pass an event__copy(). */
void event__visit_refs(struct event *event, ref_visitor visit, void *context);

bool event_type__has_refs_in_lists(const struct event_type *type);

/* For catalog__rotate(). */
void event__keep(struct event *event, struct catalog *catalog);
