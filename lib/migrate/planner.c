#include "migrate/planner.h"

#include "base/sql.h"

const char *text_from(struct planner *p, struct buf *buf)
{
	const char *copy = arena_cstr(p->arena, buf_str(buf));

	p->arena->failed |= buf->failed;
	buf_release(buf);
	return copy ? copy : "";
}

const char *text(struct planner *p, const char *format, ...)
{
	const char *made;
	va_list args;

	va_start(args, format);
	made = arena_vprintf(p->arena, format, args);
	va_end(args);
	return cstr_or(made, "");
}

const char *quoted_name(struct planner *p, const char *name)
{
	struct buf out = BUF_INIT;

	sql_add_tidy_name(&out, name, strlen(name));
	return text_from(p, &out);
}

const char *quoted_string(struct planner *p, struct str string)
{
	struct buf out = BUF_INIT;

	sql_add_bytes(&out, string.p, string.len);
	return text_from(p, &out);
}

struct change *add_change(struct planner *p, enum change_phase phase, const char *object,
			  const char *what, const char *sql)
{
	struct migration *m = p->all->migration;
	struct change *change = ARENA_PUSH(p->arena, m->changes, m->nchanges);

	if (!change)
		change = &p->all->spare;
	*change = (struct change){ p->site, p->table, phase, RISK_NONE, object, what, { sql } };
	return change;
}

void add_obstacle(struct planner *p, const char *object, const char *what)
{
	add_change(p, PHASE_TABLES, object, what, NULL)->risk = RISK_BLOCKED;
}

struct change *add_alter(struct planner *p, const char *what, const char *sql)
{
	const struct shape *found = found_shape(p, p->table->local_name);
	struct change *change = add_change(p, PHASE_TABLES, p->table->local_name, what, sql);

	change->replicates = found && found->replicated;
	return change;
}
