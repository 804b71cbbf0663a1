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

static void check_items(struct ingest *in, const struct rule *rule, struct value *v)
{
	EACH (item, in, v)
		if (unlikely(!value_is(item, rule->items)))
			expect(in, item, rule->items,
			       in->stopped ? "" : arena_printf(&in->reader.arena, "%s[]", rule->path) ?: "");
}

ALWAYS_INLINE void apply(struct ingest *in, const struct rule *rule, struct vector *to,
			 struct value *v)
{
	if (unlikely(!value_is(v, rule->types)) && !allows(in, rule, v))
		return;
	if (unlikely(rule->items))
		check_items(in, rule, v);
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

bool put_fields(struct ingest *in, unsigned shape, unsigned variant, struct value *record)
{
	const struct layout *layout = &in->layouts[shape];
	int list = __builtin_ffs((int)variant);
	const struct rule *rule = layout->rules[list];
	struct vector *out = in->out;
	bool nested = layout->shape->nested;

	for (size_t left = layout->nrules[list]; left; left--, rule++) {
		struct value *v = &record[rule->slot];
		enum action action = rule->actions[v->type];
		struct vector *to;

		if (action == PASS)
			continue;
		to = nested ? out[rule->column].items : &out[rule->column];
		if (action == PUT_STRING)
			put_string(in, to, v->text);
		else if (action == PUT_UINT && likely(v->digits < to->limit))
			vector_put_word(to, v->digits);
		else if (action == CALL_PUT)
			rule->put(in, to, v);
		else if (action == PUT_DEFAULT)
			vector_put_default(to);
		else
			apply(in, rule, to, v);
	}
	return !in->stopped;
}
