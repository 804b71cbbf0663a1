/* snuba-settings: show and change the settings that the daemons follow while they run. */
#include <inttypes.h>

#include "backend.h"
#include "cli.h"
#include "state/runtime.h"

enum command { LIST, GET, SET, UNSET };
static const char *const commands[] = { "list", "get", "set", "unset", NULL };
static const char *const operands_of[] = { "nothing more", "a name", "a name and a value",
					   "a name" };
static const size_t noperands[] = { 0, 1, 2, 1 };

static bool json;

static const struct cli_tool tool = {
	.name = "snuba-settings",
	.usage = "[--json] [list]\nget NAME\nset NAME VALUE\nunset NAME",
	.summary = "Show or change the settings that every daemon follows, with no restart.",
	.example = "snuba-settings set api.cache_ms 5000",
	.options =
		(const struct cli_option[]){
			{ "json", .flag = &json, .help = "print the list as JSON" },
			{ 0 },
		},
};

static void add_table(struct buf *out, const struct runtime_settings *settings)
{
	buf_printf(out, "%-25s %8s %8s  %s\n", "name", "value", "default", "meaning");
	for (int key = 0; key < RUNTIME_KEYS; key++) {
		const struct runtime_setting *s = &settings->items[key];

		buf_printf(out, "%-25s %8" PRId64 " %8" PRId64 "  %s\n", s->name, s->value,
			   s->fallback, s->help);
	}
}

/* Print one setting's value, or with a negative key all of them. */
static void show(struct state *state, int key, struct error *err)
{
	struct runtime_settings settings;
	struct buf out = BUF_INIT;

	if (runtime_list(state, &settings, err) < 0)
		return;
	if (key >= 0) {
		buf_printf(&out, "%" PRId64 "\n", settings.items[key].value);
	} else if (json) {
		runtime_write_json(&out, &settings);
		buf_addc(&out, '\n');
	} else {
		add_table(&out, &settings);
	}
	cli_write_buf(&out, err);
	buf_release(&out);
}

int main(int argc, char **argv)
{
	struct cli_list words = cli_parse(&tool, argc, argv);
	enum command command = words.count ? cli_choose("command", words.items[0], commands) : LIST;
	struct error err = ERROR_INIT;
	struct clickhouse *db;
	struct state *state;
	int key = -1;

	if (words.count && words.count != 1 + noperands[command])
		cli_usage("%s takes %s", commands[command], operands_of[command]);
	if (command != LIST && (key = runtime_find(words.items[1], &err)) < 0)
		return cli_finish(&err);
	db = clickhouse_open(&(struct clickhouse_options){ .notice = backend_notice }, &err);
	state = db ? state_open(db, &err) : NULL;
	if (state && (command == LIST || command == GET))
		show(state, key, &err);
	else if (state)
		runtime_set(state, words.items[1], command == SET ? words.items[2] : NULL, &err);
	state_close(state);
	clickhouse_close(db);
	return cli_finish(&err);
}
