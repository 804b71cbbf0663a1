/* CSV, for spreadsheets, and TSV, for programs.  Each has a line of names, then a line a row. */
#include "base/number.h"
#include "base/utf8.h"
#include "render/format.h"

static bool is_one_of(char c, const char *set)
{
	return c && strchr(set, c);
}

/* Whether a spreadsheet might run the text.  Some of them skip leading white space. */
static bool is_formula(struct str text)
{
	struct str trimmed = str_trim(text);
	double number;

	return trimmed.len && is_one_of(*trimmed.p, "=+-@") && !parse_double(text, &number);
}

/* Semicolons and tabs count too, since a spreadsheet may be set to split at them. */
static bool needs_quotes(struct str text)
{
	static const bool special[256] = {
		[','] = 1, ['"'] = 1, [';'] = 1, ['\t'] = 1, ['\n'] = 1, ['\r'] = 1
	};

	for (size_t i = 0; i < text.len; i++)
		if (special[(unsigned char)text.p[i]])
			return true;
	return !text.len;
}

static void add_csv_text(struct render *r, struct str text)
{
	bool formula = is_formula(text), quoted;
	const char *quote;

	if (r->options.width) {
		r->text.len = 0;
		utf8_add_printable(&r->text, text);
		text = buf_str(&r->text);
	}
	quoted = needs_quotes(text);
	if (quoted)
		buf_addc(&r->out, '"');
	if (formula)
		buf_addc(&r->out, '\'');
	while (quoted && (quote = memchr(text.p, '"', text.len))) {
		size_t len = (size_t)(quote - text.p) + 1;

		buf_add(&r->out, text.p, len);
		buf_addc(&r->out, '"');
		text = str_after(text, len);
	}
	buf_add_str(&r->out, text);
	if (quoted)
		buf_addc(&r->out, '"');
}

static void add_tsv_text(struct render *r, struct str text)
{
	const char *backslash;

	while ((backslash = memchr(text.p, '\\', text.len))) {
		size_t len = (size_t)(backslash - text.p) + 1;

		utf8_add_printable(&r->out, (struct str){ text.p, len });
		buf_addc(&r->out, '\\');
		text = str_after(text, len);
	}
	utf8_add_printable(&r->out, text);
}

static void add_field(struct render *r, size_t i, struct str text, bool literal)
{
	bool csv = r->options.format == FORMAT_CSV;

	if (i)
		buf_addc(&r->out, csv ? ',' : '\t');
	if (literal)
		buf_add_str(&r->out, text);
	else if (csv)
		add_csv_text(r, text);
	else
		add_tsv_text(r, text);
	if (i + 1 == r->ncolumns)
		buf_addc(&r->out, '\n');
}

static int add_names(struct render *r, struct error *err)
{
	(void)err;
	for (size_t i = 0; i < r->ncolumns; i++)
		add_field(r, i, r->columns[i].name, false);
	return 0;
}

static int add_row(struct render *r, const struct str *cells, struct error *err)
{
	/* Readers of CSV skip an empty line, which a lone null would be. */
	struct str null = r->options.format == FORMAT_TSV ? STR("\\N")
			  : r->ncolumns == 1		  ? STR("\"\"")
							  : STR("");

	(void)err;
	for (size_t i = 0; i < r->ncolumns; i++) {
		enum cell_kind kind = r->columns[i].kind;
		struct str text = cell_text(cells[i], &r->scratch);

		if (kind == CELL_DATE && text.len > DATE_LENGTH)
			text.len = DATE_LENGTH;
		if (cell_is_null(cells[i]))
			add_field(r, i, null, true);
		else
			add_field(r, i, text, kind != CELL_OTHER);
	}
	return 0;
}

const struct format_ops delimited_ops = { 0, add_names, add_row, add_row };
