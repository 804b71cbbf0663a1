/*
 * A key of a Scuba table as an expression.  This is the rule that reconciles its types, which
 * snuba-tables(7) states: a key has one plain form, and every other is made from that.
 */
#ifndef PLAN_KEYS_H
#define PLAN_KEYS_H

#include "catalog/scuba.h"
#include "query/expr.h"

/* What an expression yields, or what its place in the query calls for. */
enum form {
	FORM_ANY,
	FORM_NUMBER,
	FORM_INTEGER, /* exact, however large */
	FORM_SECONDS, /* a number, which for a date is its Unix time */
	FORM_TEXT,
	FORM_TIME,
	FORM_ARRAY,
};

/* FORM_NUMBER, FORM_TEXT or FORM_ARRAY; FORM_ANY for booleans. */
enum form key_form(const struct scuba_key *key);

/* The key's value in this form, and NULL where it has none or that cannot be made of it. */
struct expr *key_value(struct arena *arena, const struct scuba_key *key, enum form form);

/* The same, given the value in the key's own form. */
struct expr *key_convert(struct arena *arena, const struct scuba_key *key, struct expr *plain,
			 enum form form);

/* The value with the type that it has in each row.  It can only be shown, or tested for NULL. */
struct expr *key_as_stored(struct arena *arena, const struct scuba_key *key);

/* The number that a string spells, or NULL. */
struct expr *text_to_number(struct arena *arena, struct expr *text);

#endif
