#include "consume/rejects.h"

#include <stdio.h>

#include "base/time.h"
#include "clickhouse/quarantine.h"
#include "consume/notices.h"

enum { REPORTS_A_MINUTE = 100 };

/* Where rejects are kept, a flood of them is not repeated in the log. */
static void report_reject(struct delivery *d, const struct kept *kept)
{
	const struct consume_options *options = d->options;
	const char *kept_in = options->rejects_path ? options->rejects_path
			      : options->db	    ? "the quarantine"
						    : NULL;
	struct buf place = BUF_INIT;

	if (monotonic_ms() - d->minute_ms >= 60000 || !d->minute_ms) {
		d->minute_ms = monotonic_ms();
		d->reported = 0;
	}
	if (kept_in && d->reported++ >= REPORTS_A_MINUTE) {
		if (d->reported == REPORTS_A_MINUTE + 1)
			report(&options->reporter, "more messages are being rejected; see %s",
			       kept_in);
		return;
	}
	reading_add_place(&place, &kept->reading);
	report(&options->reporter, "%s: %s", buf_cstr(&place), kept->cause);
	buf_release(&place);
}

static enum outcome keep_rejects(struct delivery *d, struct parcel *parcel, struct error *err)
{
	char base[TOKEN_SIZE], token[TOKEN_SIZE + 48];
	struct ch_reply reply = { 0 };

	buf_reset(&d->body);
	for (size_t i = parcel->rejects_sent; i < parcel->rejects.count; i++) {
		const struct kept *kept = &parcel->rejects.items[i];
		struct str storage = kept->reading.storage;

		quarantine_add(&d->body, &kept->reading.message,
			       storage.len ? storage : str_from(parcel->route->name), kept->cause,
			       parcel->intent.clock);
	}
	if (buf_check(&d->body, err) < 0)
		return OUTCOME_FAILED;
	if (d->rejects)
		return writer_append(d->rejects, buf_str(&d->body), err) < 0 ? OUTCOME_FAILED
									     : OUTCOME_DELIVERED;
	token_format(parcel->intent.token, base);
	snprintf(token, sizeof(token), "%s-%zu-%zu", base, parcel->rejects_sent,
		 parcel->rejects.count);
	if (quarantine_store(d->options->catalog, d->options->db, buf_str(&d->body), token, &reply,
			     err) < 0)
		return after_failure(&reply);
	return OUTCOME_DELIVERED;
}

/* They are only copies of what is kept already, so nothing waits for a topic that fails. */
static void send_dead_letters(struct delivery *d, const struct parcel *parcel)
{
	struct error err = ERROR_INIT;

	for (size_t i = parcel->rejects_sent; i < parcel->rejects.count; i++)
		put_dead_letter(d->dead_letters, &parcel->rejects.items[i].reading.message, &err);
	if (writer_flush(d->dead_letters, &err) < 0 || err.status)
		trouble_report(&d->dead_letter_trouble, 0, &d->options->reporter,
			       "%s: going on without dead letters: %s", parcel->route->name,
			       err.message);
	else
		trouble_over(&d->dead_letter_trouble, &d->options->reporter,
			     d->task->dead_letter_topic);
}

enum outcome send_rejects(struct delivery *d, struct parcel *parcel, struct error *err)
{
	enum outcome outcome;

	if (parcel->rejects_sent == parcel->rejects.count)
		return OUTCOME_DELIVERED;
	if ((d->rejects || d->options->db) &&
	    (outcome = keep_rejects(d, parcel, err)) != OUTCOME_DELIVERED)
		return outcome;
	if (d->dead_letters)
		send_dead_letters(d, parcel);
	while (parcel->rejects_sent < parcel->rejects.count)
		report_reject(d, &parcel->rejects.items[parcel->rejects_sent++]);
	return OUTCOME_DELIVERED;
}
