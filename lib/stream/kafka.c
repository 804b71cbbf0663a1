/* Settings, and the handles that are shared. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <syslog.h>

#include "base/settings.h"
#include "stream/client.h"
#include "stream/writer.h"

/* What self-hosted Sentry allows its brokers. */
enum { MESSAGE_MAX = 50000000 };

enum { TIMER_SLACK_NS = 3000000 };

static const struct {
	const char *setting, *property;
} from_settings[] = {
	{ "KAFKA_SECURITY_PROTOCOL", "security.protocol" },
	{ "KAFKA_SSL_CA_PATH", "ssl.ca.location" },
	{ "KAFKA_SSL_CERT_PATH", "ssl.certificate.location" },
	{ "KAFKA_SSL_KEY_PATH", "ssl.key.location" },
	{ "KAFKA_SASL_MECHANISM", "sasl.mechanism" },
	{ "KAFKA_SASL_USERNAME", "sasl.username" },
	{ "KAFKA_SASL_PASSWORD", "sasl.password" },
};

int kafka_set(rd_kafka_conf_t *conf, const char *name, const char *value, struct error *err)
{
	char why[512];

	if (rd_kafka_conf_set(conf, name, value, why, sizeof(why)) != RD_KAFKA_CONF_OK)
		return error_set(err, ST_USAGE, "%s", why);
	return 0;
}

/* A word without "=" gives an empty name. */
static bool next_option(struct str *rest, struct str *name, struct str *value)
{
	*name = STR("");
	while (str_split(rest, ' ', value))
		if (value->len)
			return !memchr(value->p, '=', value->len) || str_split(value, '=', name);
	return false;
}

int kafka_suggest(rd_kafka_conf_t *conf, const char *name, int64_t value, struct error *err)
{
	struct str rest = str_from(setting("SNUBA_KAFKA_OPTIONS", "")), given, ignored;
	char text[24];

	while (next_option(&rest, &given, &ignored))
		if (str_is(given, name))
			return 0;
	snprintf(text, sizeof(text), "%" PRId64, value);
	return kafka_set(conf, name, text, err);
}

static int set_options(rd_kafka_conf_t *conf, struct error *err)
{
	struct str rest = str_from(setting("SNUBA_KAFKA_OPTIONS", "")), name, value;
	struct buf pair = BUF_INIT;
	int result = 0;

	while (!result && next_option(&rest, &name, &value)) {
		/* The word is not shown, since it may be the rest of a password. */
		if (!name.len) {
			result = error_set(err, ST_USAGE,
					   "SNUBA_KAFKA_OPTIONS has a word that is not NAME=VALUE");
			error_hint(err, "A password with a space goes in KAFKA_SASL_PASSWORD.");
			break;
		}
		buf_reset(&pair);
		buf_printf(&pair, "%.*s%c%.*s", STR_ARG(name), 0, STR_ARG(value));
		if (buf_check(&pair, err) < 0 ||
		    kafka_set(conf, buf_cstr(&pair), pair.data + name.len + 1, err) < 0)
			result = error_prefix(err, "SNUBA_KAFKA_OPTIONS");
	}
	buf_release(&pair);
	return result;
}

/* Failures reach us as events, and are put in our own words.  Only "debug=..." is let through. */
static void on_log(const rd_kafka_t *handle, int level, const char *facility, const char *text)
{
	const struct kafka *kafka = rd_kafka_opaque(handle);

	if (level == LOG_DEBUG)
		report(&kafka->reporter, "%s: %s: %s", rd_kafka_name(handle), facility, text);
}

static int configure(struct kafka *kafka, struct error *err)
{
	rd_kafka_conf_t *conf = kafka->conf;

	rd_kafka_conf_set_opaque(conf, kafka);
	rd_kafka_conf_set_log_cb(conf, on_log);
	if (kafka_set(conf, "bootstrap.servers", kafka->brokers, err) < 0 ||
	    kafka_set(conf, "client.id", "snuba", err) < 0 ||
	    kafka_set(conf, "log.connection.close", "false", err) < 0 ||
	    kafka_set(conf, "socket.keepalive.enable", "true", err) < 0 ||
	    kafka_set(conf, "socket.nagle.disable", "true", err) < 0 ||
	    kafka_set(conf, "reconnect.backoff.max.ms", "2000", err) < 0)
		return -1;
	for (size_t i = 0; i < ARRAY_SIZE(from_settings); i++) {
		const char *value = setting(from_settings[i].setting, NULL);

		if (value && kafka_set(conf, from_settings[i].property, value, err) < 0)
			return error_prefix(err, "%s", from_settings[i].setting);
	}
	return set_options(conf, err);
}

struct kafka *kafka_open(const char *brokers, struct reporter reporter, struct error *err)
{
	struct kafka *kafka = calloc(1, sizeof(*kafka));

	if (!kafka) {
		error_oom(err);
		return NULL;
	}
	pthread_mutex_init(&kafka->lock, NULL);
	pthread_cond_init(&kafka->delivered, NULL);
	kafka->reporter = reporter;
	kafka->conf = rd_kafka_conf_new();
	kafka->brokers = strdup(brokers ? brokers : setting("DEFAULT_BROKERS", "127.0.0.1:9092"));
	if ((kafka->brokers ? configure(kafka, err) : error_oom(err)) < 0) {
		kafka_close(kafka);
		return NULL;
	}
	return kafka;
}

void kafka_close(struct kafka *kafka)
{
	if (!kafka)
		return;
	if (kafka->producer)
		rd_kafka_destroy(kafka->producer);
	if (kafka->admin)
		rd_kafka_destroy(kafka->admin);
	rd_kafka_conf_destroy(kafka->conf);
	pthread_cond_destroy(&kafka->delivered);
	pthread_mutex_destroy(&kafka->lock);
	free(kafka->brokers);
	free(kafka);
}

rd_kafka_t *kafka_new(rd_kafka_type_t type, rd_kafka_conf_t *conf, struct error *err)
{
	int slack = prctl(PR_GET_TIMERSLACK);
	rd_kafka_t *handle;
	char why[512];

	/*
	 * librdkafka rounds each wait for a timer down to a millisecond, and spins through the
	 * rest. Its threads inherit this slack, and so wake just late instead.
	 */
	prctl(PR_SET_TIMERSLACK, (unsigned long)TIMER_SLACK_NS);
	handle = rd_kafka_new(type, conf, why, sizeof(why));
	prctl(PR_SET_TIMERSLACK, (unsigned long)slack);
	if (!handle) {
		rd_kafka_conf_destroy(conf);
		error_set(err, ST_USAGE, "the Kafka settings: %s", why);
	}
	return handle;
}

/* Runs in librdkafka's background thread, so that no writer has to poll for another. */
static void on_event(rd_kafka_t *handle, rd_kafka_event_t *event, void *arg)
{
	const rd_kafka_message_t *message;
	struct kafka *kafka = arg;

	(void)handle;
	pthread_mutex_lock(&kafka->lock);
	if (rd_kafka_event_type(event) == RD_KAFKA_EVENT_DR) {
		while ((message = rd_kafka_event_message_next(event))) {
			struct deliveries *deliveries = message->_private;

			deliveries->pending--;
			if (!deliveries->failure)
				deliveries->failure = message->err;
			if (!message->err)
				kafka->last_error[0] = '\0';
		}
		pthread_cond_broadcast(&kafka->delivered);
	} else if (rd_kafka_event_type(event) == RD_KAFKA_EVENT_ERROR &&
		   rd_kafka_event_error(event) != RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN) {
		snprintf(kafka->last_error, sizeof(kafka->last_error), "%s",
			 rd_kafka_event_error_string(event));
	}
	pthread_mutex_unlock(&kafka->lock);
	rd_kafka_event_destroy(event);
}

static rd_kafka_t *new_producer(struct kafka *kafka, bool may_create_topics, struct error *err)
{
	rd_kafka_conf_t *conf = rd_kafka_conf_dup(kafka->conf);
	rd_kafka_queue_t *main_queue, *background;
	rd_kafka_t *handle;

	rd_kafka_conf_set_events(conf, RD_KAFKA_EVENT_DR | RD_KAFKA_EVENT_ERROR);
	rd_kafka_conf_set_background_event_cb(conf, on_event);
	/* One request at a time keeps messages in order through retries. */
	if (kafka_set(conf, "max.in.flight", "1", err) < 0 ||
	    kafka_set(conf, "acks", "all", err) < 0 ||
	    (!may_create_topics && kafka_set(conf, "allow.auto.create.topics", "false", err) < 0) ||
	    kafka_suggest(conf, "linger.ms", 1, err) < 0 ||
	    kafka_suggest(conf, "message.max.bytes", MESSAGE_MAX, err) < 0 ||
	    kafka_suggest(conf, "message.timeout.ms", WRITER_TIMEOUT_MS, err) < 0 ||
	    kafka_suggest(conf, "topic.metadata.refresh.interval.ms", 10000, err) < 0 ||
	    kafka_suggest(conf, "topic.metadata.propagation.max.ms", 2000, err) < 0) {
		rd_kafka_conf_destroy(conf);
		return NULL;
	}
	handle = kafka_new(RD_KAFKA_PRODUCER, conf, err);
	if (!handle)
		return NULL;
	main_queue = rd_kafka_queue_get_main(handle);
	background = rd_kafka_queue_get_background(handle);
	rd_kafka_queue_forward(main_queue, background);
	rd_kafka_queue_destroy(background);
	rd_kafka_queue_destroy(main_queue);
	return handle;
}

static rd_kafka_t *on_first_use(struct kafka *kafka, rd_kafka_t **slot, struct error *err)
{
	rd_kafka_t *handle;

	pthread_mutex_lock(&kafka->lock);
	if (!*slot)
		*slot = new_producer(kafka, slot == &kafka->producer, err);
	handle = *slot;
	pthread_mutex_unlock(&kafka->lock);
	return handle;
}

rd_kafka_t *kafka_producer(struct kafka *kafka, struct error *err)
{
	return on_first_use(kafka, &kafka->producer, err);
}

rd_kafka_t *kafka_admin(struct kafka *kafka, struct error *err)
{
	return on_first_use(kafka, &kafka->admin, err);
}

int kafka_fail(struct kafka *kafka, rd_kafka_resp_err_t code, struct error *err, const char *format,
	       ...)
{
	bool unreachable = code == RD_KAFKA_RESP_ERR__TRANSPORT ||
			   code == RD_KAFKA_RESP_ERR__TIMED_OUT ||
			   code == RD_KAFKA_RESP_ERR__MSG_TIMED_OUT;
	char what[512];
	va_list args;

	va_start(args, format);
	vsnprintf(what, sizeof(what), format, args);
	va_end(args);
	pthread_mutex_lock(&kafka->lock);
	error_set(err, ST_SERVICE, "%s: %s", what,
		  unreachable && *kafka->last_error ? kafka->last_error : rd_kafka_err2str(code));
	pthread_mutex_unlock(&kafka->lock);
	err->code = code;
	return -1;
}
