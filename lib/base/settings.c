#include "base/settings.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/io.h"
#include "base/map.h"
#include "base/number.h"
#include "base/time.h"

enum { FILE_MAX_BYTES = 1 << 20 };

static struct arena arena;
static struct map from_file;
static char home[PATH_MAX];

const char *setting(const char *name, const char *fallback)
{
	const char *value = getenv(name);

	if (!value)
		value = map_get(&from_file, str_from(name));
	return value && *value ? value : fallback;
}

int setting_int(const char *name, int64_t least, int64_t most, int64_t *value, struct error *err)
{
	const char *text = setting(name, NULL);
	int64_t number;

	if (!text)
		return 0;
	if (!parse_i64(str_from(text), &number) || number < least || number > most)
		return error_set(err, ST_USAGE,
				 "%s is \"%s\", not a whole number from %" PRId64 " to %" PRId64,
				 name, text, least, most);
	*value = number;
	return 0;
}

int setting_bool(const char *name, bool *value, struct error *err)
{
	const char *text = setting(name, NULL);

	if (text && !parse_bool(str_from(text), value))
		return error_set(err, ST_USAGE, "%s is \"%s\", not true or false", name, text);
	return 0;
}

/* Strip the quotes around a value, and a comment after it.  Nothing inside quotes is special. */
static bool unquote(struct str *value)
{
	struct str text = str_trim(*value), rest;
	const char *close;

	if (!str_starts(text, "'") && !str_starts(text, "\"")) {
		for (size_t i = 1; i < value->len; i++)
			if (value->p[i] == '#' &&
			    (value->p[i - 1] == ' ' || value->p[i - 1] == '\t'))
				value->len = i;
		*value = str_trim(*value);
		return true;
	}
	close = memchr(text.p + 1, text.p[0], text.len - 1);
	if (!close)
		return false;
	*value = (struct str){ text.p + 1, (size_t)(close - text.p) - 1 };
	rest = str_trim(str_after(text, value->len + 2));
	return !rest.len || *rest.p == '#';
}

/* An error never shows the line, which may hold a password. */
static int load_line(struct str line, struct error *err)
{
	struct str name;
	char *key, *value;

	if (!line.len || *line.p == '#')
		return 0;
	if (str_starts(line, "export "))
		line = str_after(line, strlen("export "));
	if (!memchr(line.p, '=', line.len) || !str_split(&line, '=', &name) ||
	    !str_is_name(str_trim(name)))
		return error_set(err, ST_USAGE, "expected KEY=value");
	if (!unquote(&line))
		return error_set(err, ST_USAGE, "the value's quotes do not enclose all of it");
	key = arena_cstr(&arena, str_trim(name));
	value = arena_cstr(&arena, line);
	if (!key || !value)
		return error_oom(err);
	for (char *c = key; *c; c++)
		if (*c >= 'a' && *c <= 'z')
			*c -= 'a' - 'A';
	return map_put(&from_file, &arena, str_from(key), value) ? 0 : error_oom(err);
}

static int load_file(struct error *err)
{
	const char *named = setting("SNUBA_CONFIG", NULL);
	const char *path = named ? named : SYSCONFDIR "/snuba.conf";
	struct buf bytes = BUF_INIT;
	int result = io_read_file(path, FILE_MAX_BYTES, &bytes, err);
	struct str rest = str_skip_bom(buf_str(&bytes)), line;

	if (result < 0 && !named && errno == ENOENT) {
		error_clear(err);
		result = 0;
	}
	for (size_t number = 1; !result && str_split(&rest, '\n', &line); number++)
		if (load_line(str_trim(line), err) < 0)
			result = error_prefix(err, "%s:%zu", path, number);
	buf_release(&bytes);
	return result;
}

static void find_home(void)
{
	const char *named = setting("SNUBA_HOME", NULL), *data = setting("XDG_DATA_HOME", NULL);
	const char *user = setting("HOME", NULL);

	if (named) {
		snprintf(home, sizeof(home), "%s", named);
	} else if (data) {
		snprintf(home, sizeof(home), "%s/snuba", data);
	} else {
		const struct passwd *account = user ? NULL : getpwuid(getuid());

		snprintf(home, sizeof(home), "%s/.local/share/snuba",
			 account ? account->pw_dir
			 : user	 ? user
				 : "");
	}
}

const char *settings_home(void)
{
	if (!home[0])
		find_home();
	return home;
}

int settings_load(struct error *err)
{
	int64_t now = -1;

	if (load_file(err) < 0 || setting_int("SNUBA_NOW", 0, UINT32_MAX, &now, err) < 0)
		return -1;
	time_pin(now);
	find_home();
	return 0;
}
