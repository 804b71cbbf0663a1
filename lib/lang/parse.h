/*
 * The expression parser under SnQL and SQL.  It has one grammar, the one for people.  Strict SnQL
 * is a part of that, so it is read the same way, and refused with a reason where it strays.
 */
#ifndef LANG_PARSE_H
#define LANG_PARSE_H

#include "lang/scan.h"

#define PARSE_MAX_PARAMS 64 /* of all the lambdas around one place */

/* How an expression was written, which limits where strict SnQL takes it. */
enum form {
	FORM_LITERAL,
	FORM_CALL,
	FORM_COLUMN,
	FORM_SUBSCRIPT,
	FORM_PARENTHESES, /* around a value */
	FORM_ARITHMETIC,
	FORM_CONDITION, /* in parentheses or not */
};

struct parser {
	struct scanner s;
	enum form form; /* of the expression last parsed */
	struct expr *aliased; /* the last call that took an AS */
	const char *alias_end;
	bool sql; /* the terms of sql_term.h are allowed, and only SELECT gives names */
	struct str word; /* the one that started the term of SQL last met */
	bool templates; /* "$name" is a column */
	bool slash_in_names; /* "a/b" is one name, not a division */
	bool saw_slash_alias; /* an alias has a slash, so the text may need slash_in_names */
	unsigned nparams;
	struct {
		struct str name;
		bool bare; /* declared without backticks, so it needs none */
	} params[PARSE_MAX_PARAMS];
};

void parser_init(struct parser *p, struct arena *arena, struct str text, bool strict,
		 struct error *err);

/* Each returns NULL after an error.  When strict, a value and a condition exclude each other. */
struct expr *parse_value(struct parser *p);
struct expr *parse_condition(struct parser *p);

/* A function's argument: a value with its own AS, or a lambda. */
struct expr *parse_argument(struct parser *p);

/* Take "AS name" if it is next, and return the name; else an empty string. */
struct str parse_alias(struct parser *p);

/* Append the arguments between the opening bracket that is next and its partner, close. */
void parse_list(struct parser *p, char close, struct exprs *list);

/* As snql_build(), but count the terms that the template adds. */
struct expr *parse_template(struct scanner *s, const char *template, struct exprs values);

/* For parse_term.c: any expression, and what has no operator outside its brackets. */
struct expr *parse_expression(struct parser *p);
struct expr *parse_term(struct parser *p);

#endif
