/* snuba-subscribe list and why. */
#include "base/json_write.h"
#include "base/time.h"
#include "render/render.h"
#include "subscribe.h"
#include "subscribe/registry.h"
#include "subscribe/review.h"

static struct review_options how;
static struct cli_list entities;
static int64_t grace_ms = 2 * 60 * 1000;
static int format = FORMAT_TABLE;
static bool check;

static const struct cli_option review_options[] = {
	{ "grace", .arg = "TIME", .duration_ms = &grace_ms,
	  .help = "how late a period may be before it is overdue (2m)" },
	{ "consumer-group", .arg = "GROUP", .text = &how.group,
	  .help = "go by this scheduler, and not by the one seen last" },
	{ 0 },
};

static const struct result_column columns[] = {
	{ STR("id"), STR("String") },
	{ STR("entity"), STR("String") },
	{ STR("project_id"), STR("Nullable(UInt64)"), CELL_NUMBER },
	{ STR("time_window"), STR("UInt32"), CELL_NUMBER },
	{ STR("resolution"), STR("UInt32"), CELL_NUMBER },
	{ STR("state"), STR("String") },
	{ STR("last"), STR("Nullable(DateTime)"), CELL_TIME },
	{ STR("when"), STR("String") },
	{ STR("query"), STR("String") },
};

/* Append the cells, each ending in a newline. */
static void add_cells(struct buf *out, const struct review *r)
{
	const struct subscription *sub = r->sub;

	buf_printf(out, "\"%s\"\n", sub->id);
	json_put_cstr(out, sub->entity);
	buf_addc(out, '\n');
	if (sub->has_project)
		buf_add_u64(out, sub->project);
	buf_printf(out, "%s\n%d\n%d\n\"%s\"\n", sub->has_project ? "" : "null", (int)sub->window,
		   (int)sub->resolution, review_states[r->state]);
	if (r->progress.last) {
		buf_addc(out, '"');
		time_add(out, r->progress.last, 'T');
	}
	buf_adds(out, r->progress.last ? "+00:00\"\n" : "null\n");
	json_put_str(out, sub->when);
	buf_addc(out, '\n');
	json_put_str(out, sub->query);
}

static int write_output(void *arg, struct str bytes, struct error *err)
{
	(void)arg;
	return cli_write(bytes, err);
}

static int print_row(struct result_sink *sink, struct buf *text, const struct review *r,
		     struct error *err)
{
	struct str cells[ARRAY_SIZE(columns)], rest;

	buf_reset(text);
	add_cells(text, r);
	rest = buf_str(text);
	for (size_t i = 0; i < ARRAY_SIZE(cells); i++)
		str_split(&rest, '\n', &cells[i]);
	return buf_check(text, err) < 0 ? -1 : sink->row(sink, cells, err);
}

static int print_reviews(struct arena *arena, struct reviews reviews, struct error *err)
{
	static const struct result_header header = { columns, ARRAY_SIZE(columns), STR("[]") };
	struct result_sink *sink =
		render_open(arena, &(struct render_options){ format, .write = write_output }, err);
	int result = sink ? sink->header(sink, &header, err) : -1;
	struct buf text = BUF_INIT;

	for (size_t i = 0; result == 0 && i < reviews.count; i++)
		result = print_row(sink, &text, &reviews.items[i], err);
	if (result == 0)
		result = render_finish(sink, err);
	render_release(sink);
	buf_release(&text);
	return result;
}

static int review_all(const struct services *services, struct arena *arena, struct reviews *reviews,
		      struct error *err)
{
	struct words names = { entities.items, entities.count };
	struct state *state = services->runner.state;
	struct subscriptions subs;
	struct subject subject;

	if (!entities.count && registry_entities(state, arena, &names, err) < 0)
		return -1;
	for (size_t i = 0; i < names.count; i++)
		if ((entities.count && subject_load(services, names.items[i], &subject, err) < 0) ||
		    registry_list(state, names.items[i], arena, &subs, err) < 0 ||
		    review_add(state, &how, subs.items, subs.count, arena, reviews, err) < 0)
			return -1;
	return 0;
}

static void list(struct cli_list operands, struct arena *arena, struct error *err)
{
	const struct services *services;
	struct reviews reviews = { 0 };
	size_t all, ailing = 0;

	if (operands.count)
		cli_usage("unexpected operand \"%s\"", operands.items[0]);
	if (format == FORMAT_JSON || format == FORMAT_CHART)
		cli_usage("list prints a table, csv, tsv or jsonl");
	how.grace = grace_ms / 1000;
	services = subscribe_services(false, err);
	if (!services || review_all(services, arena, &reviews, err) < 0)
		return;
	all = reviews.count;
	for (size_t i = 0; check && i < all; i++)
		if (reviews.items[i].state >= REVIEW_NEVER_RUN)
			reviews.items[ailing++] = reviews.items[i];
	if (check)
		reviews.count = ailing;
	if ((reviews.count && print_reviews(arena, reviews, err) < 0) || !ailing)
		return;
	error_set(err, ST_REJECTED, "overdue, failing or never run: %zu of %zu subscriptions",
		  ailing, all);
	error_hint(err, "Run \"snuba-subscribe why %s\".", reviews.items->sub->id);
}

const struct subscribe_command list_command = {
	"list",
	{ .name = "snuba-subscribe",
	  .usage = "list [options]",
	  .summary = "Show the subscriptions, and how they are doing.",
	  .example = "snuba-subscribe list --check",
	  .options =
		  (const struct cli_option[]){
			  { "entity", .arg = "NAME", .list = &entities,
			    .help = "only this entity's" },
			  { "check", .flag = &check,
			    .help = "only those overdue, failing or never run; exit with 1 if any" },
			  { "output", 'o', "FORMAT", "table (the default), csv, tsv or jsonl",
			    .choice = &format, .choices = format_names },
			  { .more = review_options },
			  { 0 },
		  } },
	list,
};

static void why(struct cli_list ids, struct arena *arena, struct error *err)
{
	const struct services *services;
	struct reviews reviews = { 0 };
	struct buf out = BUF_INIT;
	struct subscription sub;

	if (ids.count != 1)
		cli_usage("give the id of one subscription");
	how.grace = grace_ms / 1000;
	if (!(services = subscribe_services(false, err)) ||
	    registry_find(services->runner.state, ids.items[0], arena, &sub, err) < 0 ||
	    review_add(services->runner.state, &how, &sub, 1, arena, &reviews, err) < 0)
		return;
	review_explain(&out, reviews.items);
	cli_write_buf(&out, err);
	buf_release(&out);
}

const struct subscribe_command why_command = {
	"why",
	{ .name = "snuba-subscribe",
	  .usage = "why [options] ID",
	  .summary =
		  "Say when a subscription last ran, with what result, and what it is waiting for.",
	  .example = "snuba-subscribe why 0/6f1c2a9eb0a511f1a3c5e1d2c3b4a596",
	  .options = review_options },
	why,
};
