// SPDX-License-Identifier: MIT
#include "model/refs.h"

static bool is_ref(const struct field *field)
{
	return field->type == FIELD_FUNCTION || field->type == FIELD_STACK;
}

static void visit_fields(const struct field *fields, char *base, ref_visitor visit, void *context)
{
	fields__for_each(fields, field) {
		const struct list *list = &field__value(field, base, struct list);

		if (is_ref(field))
			visit(context, field->type, (u32 *)(base + field->offset));
		for (size_t i = 0; field->type == FIELD_LIST && i < list->len; i++)
			visit_fields(field->fields, (char *)list->items + i * field->item_size,
				     visit, context);
	}
}

void event__visit_refs(struct event *event, ref_visitor visit, void *context)
{
	if (event->stack)
		visit(context, FIELD_STACK, &event->stack);
	visit_fields(event_types[event->kind].fields, (char *)event, visit, context);
}

static bool has_refs(const struct field *fields, bool in_list)
{
	fields__for_each(fields, field)
		if (field->type == FIELD_LIST ? has_refs(field->fields, true)
					      : in_list && is_ref(field))
			return true;
	return false;
}

bool event_type__has_refs_in_lists(const struct event_type *type)
{
	return has_refs(type->fields, false);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): it is a ref_visitor */
static void keep(void *catalog, enum field_type type, u32 *ref)
{
	if (type == FIELD_STACK)
		catalog__keep_stack(catalog, *ref);
	else
		catalog__keep_function(catalog, *ref);
}

void event__keep(struct event *event, struct catalog *catalog)
{
	event__visit_refs(event, keep, catalog);
}
