/* From a record to columns, as the fields of its shape say. */
#include "ingest/put.h"

static bool allows(struct ingest *in, const struct rule *rule, struct value *v)
{
	if ((rule->types & OR_FALSY) == OR_FALSY && !value_is_truthy(v))
		return true;
	if (rule->empty_array_ok && v->type == VALUE_ARRAY && !value_is_truthy(v))
		return true;
	return expect(in, v, rule->types, rule->path);
}

static __attribute__((cold)) void reject_item(struct ingest *in, const struct rule *rule,
					      const struct value *item)
{
	const char *path = in->stopped ? "" : arena_printf(&in->reader.arena, "%s[]", rule->path);

	expect(in, item, rule->items, cstr_or(path, ""));
}

/* Check the elements, and add them to the array `to`, unless that is NULL. */
ALWAYS_INLINE void take_items(struct ingest *in, const struct rule *rule, struct vector *to,
			      struct value *v)
{
	EACH (item, in, v) {
		if (unlikely(!value_is(item, rule->items)))
			reject_item(in, rule, item);
		else if (to)
			put_value(in, to->items, item);
	}
	if (to)
		vector_put_default(to);
}

static __attribute__((noinline)) void apply(struct ingest *in, const struct rule *rule,
					    struct vector *to, struct value *v)
{
	if (unlikely(!value_is(v, rule->types)) && !allows(in, rule, v))
		return;
	if (unlikely(rule->items))
		take_items(in, rule, NULL, v);
	if (!rule->has_column)
		return;
	if (value_is(v, IS_NOTHING) && !rule->always) {
		if (!rule->fallback) {
			vector_put_default(to);
			return;
		}
		v = rule->fallback;
	}
	if (rule->put)
		rule->put(in, to, v);
	else
		put_value(in, to, v);
}

ALWAYS_INLINE void follow(struct ingest *in, const struct rule *rule, size_t count, char *record,
			  bool nested)
{
	char *out = (char *)in->out;

	for (; count; count--, rule++) {
		struct value *v = (struct value *)(record + rule->value_at);
		enum action action = rule->actions[v->type];
		struct vector *to = (struct vector *)(out + rule->vector_at);

		if (action == PASS)
			continue;
		if (nested)
			to = to->items;
		if (action == PUT_STRING)
			put_string(in, to, v->text);
		else if (action == PUT_UINT && likely(v->digits < to->limit))
			vector_put_word(to, v->digits);
		else if (action == CALL_PUT)
			rule->put(in, to, v);
		else if (action == PUT_DEFAULT)
			vector_put_default(to);
		else if (action == PUT_ITEMS)
			take_items(in, rule, to, v);
		else if (action == PUT_UUID)
			put_uuid_text(in, to, v);
		else
			apply(in, rule, to, v);
	}
}

bool put_fields(struct ingest *in, unsigned shape, unsigned variant, struct value *record)
{
	const struct layout *layout = &in->layouts[shape];
	int list = __builtin_ffs((int)variant);

	if (layout->shape->nested)
		follow(in, layout->rules[list], layout->nrules[list], (char *)record, true);
	else
		follow(in, layout->rules[list], layout->nrules[list], (char *)record, false);
	return !in->stopped;
}
