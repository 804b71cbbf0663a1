#include "catalog/type.h"

#include "base/number.h"
#include "base/suggest.h"

enum { MAX_DEPTH = 32, MANY = 1000 };

/* A type's first word.  `most` counts what may stand between its parentheses. */
static const struct family {
	const char *name;
	enum type_kind kind;
	size_t size, least, most;
} families[] = {
	{ "String", TYPE_STRING },
	{ "Nullable", TYPE_NULLABLE, 0, 1, 1 },
	{ "Array", TYPE_ARRAY, 0, 1, 1 },
	{ "LowCardinality", TYPE_LOW_CARDINALITY, 0, 1, 1 },
	{ "UInt64", TYPE_UINT, 8 },
	{ "UInt8", TYPE_UINT, 1 },
	{ "UInt16", TYPE_UINT, 2 },
	{ "UInt32", TYPE_UINT, 4 },
	{ "UInt128", TYPE_UINT, 16 },
	{ "Int64", TYPE_INT, 8 },
	{ "Int8", TYPE_INT, 1 },
	{ "Int16", TYPE_INT, 2 },
	{ "Int32", TYPE_INT, 4 },
	{ "Int128", TYPE_INT, 16 },
	{ "Float64", TYPE_FLOAT, 8 },
	{ "Float32", TYPE_FLOAT, 4 },
	{ "Bool", TYPE_BOOL, 1 },
	{ "FixedString", TYPE_FIXED_STRING, 0, 1, 1 },
	{ "UUID", TYPE_UUID, 16 },
	{ "IPv4", TYPE_IPV4, 4 },
	{ "IPv6", TYPE_IPV6, 16 },
	{ "Date", TYPE_DATE, 2 },
	{ "Date32", TYPE_DATE, 4 },
	{ "DateTime", TYPE_DATETIME, 4, 0, 1 },
	{ "DateTime64", TYPE_DATETIME64, 8, 1, 2 },
	{ "Enum8", TYPE_ENUM, 1, 1, MANY },
	{ "Enum16", TYPE_ENUM, 2, 1, MANY },
	{ "JSON", TYPE_JSON, 0, 0, MANY },
	{ "Map", TYPE_MAP, 0, 2, 2 },
	{ "Tuple", TYPE_TUPLE, 0, 0, MANY },
	{ "Nested", TYPE_NESTED, 0, 1, MANY },
	{ "AggregateFunction", TYPE_AGGREGATE, 0, 1, MANY },
	{ "SimpleAggregateFunction", TYPE_SIMPLE_AGGREGATE, 0, 2, 2 },
	{ "Decimal", TYPE_OTHER, 0, 2, 2 },
	{ "UInt256", TYPE_OTHER },
	{ "Int256", TYPE_OTHER },
	{ "Dynamic", TYPE_OTHER, 0, 0, 1 },
	{ "Variant", TYPE_OTHER, 0, 1, MANY },
	{ "Nothing", TYPE_OTHER },
};

struct parser {
	struct arena *arena;
	struct error *err;
	struct buf name; /* the canonical spelling of all that has been read */
};

/* Take the text up to the first stop byte that is outside quotes and parentheses. */
static bool take_until(struct str *rest, const char *stops, struct str *part)
{
	size_t i, depth = 0;
	char quote = 0;

	for (i = 0; i < rest->len && (quote || depth || !strchr(stops, rest->p[i])); i++) {
		char c = rest->p[i];

		if (quote && c == '\\' && i + 1 < rest->len)
			i++;
		else if (quote ? c == quote : c == '\'' || c == '`')
			quote ^= c;
		else if (!quote && c == '(')
			depth++;
		else if (!quote && c == ')' && !depth--)
			return false;
	}
	*part = str_trim((struct str){ rest->p, i });
	*rest = str_trim(str_after(*rest, i));
	return !quote && !depth;
}

static int malformed(struct parser *p, struct str text, const char *wanted)
{
	return error_set(p->err, ST_REJECTED, "expected %s in a type, not \"%.*s\"", wanted,
			 STR_ARG(text));
}

/* 'label' = 1 */
static int parse_label(struct parser *p, struct type *type, struct str text)
{
	int64_t value, most = type->size == 1 ? INT8_MAX : INT16_MAX;
	struct str rest = text, quoted;
	struct type_label *label;
	char *name;

	if (!take_until(&rest, "=", &quoted) || quoted.len < 2 || !str_starts(quoted, "'") ||
	    !str_ends(quoted, "'") || !rest.len ||
	    !parse_i64(str_trim(str_after(rest, 1)), &value) || value > most || value < -most - 1)
		return malformed(p, text, "'label' = number");
	label = ARENA_PUSH(p->arena, type->labels, type->nlabels);
	name = arena_alloc(p->arena, quoted.len, 1);
	if (!label || !name)
		return error_oom(p->err);
	*label = (struct type_label){ name, (int)value };
	for (size_t i = 1; i + 1 < quoted.len; i++) {
		i += quoted.p[i] == '\\';
		*name++ = quoted.p[i];
	}
	buf_printf(&p->name, "%.*s = %d", STR_ARG(quoted), label->value);
	return 0;
}

static struct type *parse_type(struct parser *p, struct str text, int depth);

/* A type, which a member's name may precede. */
static int parse_inner(struct parser *p, struct type *type, struct str text, int depth)
{
	struct str rest = text, member = { 0 };
	const struct type **slot;
	struct type *inner;

	if ((type->kind == TYPE_TUPLE || type->kind == TYPE_NESTED) &&
	    take_until(&rest, " (", &member) && rest.len && *rest.p != '(')
		buf_printf(&p->name, "%.*s ", STR_ARG(member));
	else if (type->kind == TYPE_NESTED)
		return malformed(p, text, "a name and a type");
	else
		rest = text;
	inner = parse_type(p, rest, depth + 1);
	if (!inner)
		return -1;
	if (rest.p != text.p) {
		if (member.len > 2 && *member.p == '`')
			member = (struct str){ member.p + 1, member.len - 2 };
		inner->member = arena_cstr(p->arena, member);
	}
	slot = ARENA_PUSH(p->arena, type->args, type->nargs);
	if (!slot)
		return error_oom(p->err);
	*slot = inner;
	return 0;
}

static int parse_argument(struct parser *p, struct type *type, struct str text, size_t index,
			  int depth)
{
	uint64_t number = 0;

	switch (type->kind) {
	case TYPE_ENUM:
		return parse_label(p, type, text);
	case TYPE_FIXED_STRING:
		if (!parse_u64(text, &number) || !number || number > 1 << 20)
			return malformed(p, text, "a length");
		type->size = number;
		break;
	case TYPE_DATETIME64:
		if (!index && (!parse_u64(text, &number) || number > 9))
			return malformed(p, text, "a precision from 0 to 9");
		type->precision += (unsigned)number;
		break;
	case TYPE_AGGREGATE:
	case TYPE_SIMPLE_AGGREGATE:
		if (index)
			return parse_inner(p, type, text, depth);
		type->function = arena_cstr(p->arena, text);
		break;
	case TYPE_DATETIME:
	case TYPE_JSON:
	case TYPE_OTHER:
		break;
	default:
		return parse_inner(p, type, text, depth);
	}
	buf_add_str(&p->name, text);
	return 0;
}

static const struct family *find_family(struct str word, struct error *err)
{
	struct suggest near = { .word = word };

	for (size_t i = 0; i < ARRAY_SIZE(families); i++)
		if (str_is_nocase(word, families[i].name))
			return &families[i];
	for (size_t i = 0; i < ARRAY_SIZE(families); i++)
		suggest_offer(&near, str_from(families[i].name));
	error_set(err, ST_REJECTED, "unknown type \"%.*s\"", STR_ARG(word));
	suggest_hint(&near, err);
	return NULL;
}

/* What follows the family's name: nothing, or arguments in parentheses. */
static int parse_arguments(struct parser *p, const struct family *family, struct type *type,
			   struct str text, int depth)
{
	struct str rest = text, argument;
	size_t count = 0;

	if (text.len) {
		if (!str_ends(text, ")"))
			return malformed(p, text, "matching parentheses");
		rest = str_trim((struct str){ text.p + 1, text.len - 2 });
		buf_addc(&p->name, '(');
	}
	for (; rest.len && count < family->most; count++) {
		if (!take_until(&rest, ",", &argument))
			return malformed(p, text, "matching parentheses and quotes");
		buf_adds(&p->name, count ? ", " : "");
		if (parse_argument(p, type, argument, count, depth) < 0)
			return -1;
		rest = str_after(rest, rest.len > 0);
	}
	if (rest.len || count < family->least)
		return error_set(p->err, ST_REJECTED, "the type %s has too %s arguments",
				 family->name, rest.len ? "many" : "few");
	buf_adds(&p->name, text.len ? ")" : "");
	return 0;
}

static struct type *parse_type(struct parser *p, struct str text, int depth)
{
	size_t start = p->name.len;
	const struct family *family;
	struct str word = text;
	struct type *type;

	if (depth > MAX_DEPTH) {
		error_set(p->err, ST_REJECTED, "a type is nested more than %d deep", MAX_DEPTH);
		return NULL;
	}
	take_until(&text, "(", &word);
	family = find_family(word, p->err);
	if (!family)
		return NULL;
	type = ARENA_NEW(p->arena, struct type);
	if (type) {
		*type = (struct type){ family->kind, family->name, family->size };
		buf_adds(&p->name, family->name);
		if (parse_arguments(p, family, type, text, depth) < 0)
			return NULL;
		if (text.len)
			type->name = arena_cstr(p->arena, str_after(buf_str(&p->name), start));
	}
	if (p->arena->failed || p->name.failed) {
		error_oom(p->err);
		return NULL;
	}
	return type;
}

const struct type *type_parse(struct arena *arena, struct str text, struct error *err)
{
	struct parser p = { arena, err, BUF_INIT };
	const struct type *type = parse_type(&p, str_trim(text), 0);

	buf_release(&p.name);
	return type;
}

static bool is_wrapper(const struct type *type)
{
	return type->kind == TYPE_NULLABLE || type->kind == TYPE_LOW_CARDINALITY ||
	       type->kind == TYPE_SIMPLE_AGGREGATE;
}

const struct type *type_base(const struct type *type)
{
	return is_wrapper(type) ? type_base(type->args[0]) : type;
}

bool type_is_nullable(const struct type *type)
{
	return type->kind == TYPE_NULLABLE || (is_wrapper(type) && type_is_nullable(type->args[0]));
}
