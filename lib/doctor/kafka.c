/* The checks of Kafka: the topics that "snuba-consume --all" uses, and its groups' offsets. */
#include <inttypes.h>

#include "base/map.h"
#include "base/time.h"
#include "consume/tasks.h"
#include "doctor/exam.h"
#include "stream/lag.h"

#define REPLACERS_GROUP "snuba-replacers"

static int list_tasks(struct exam *exam, struct task_list *tasks, struct error *err)
{
	return tasks_for_kafka(exam->arena, exam->patient->catalog, &(struct task_wishes){ 0 },
			       tasks, err);
}

struct census {
	struct map seen;
	struct buf missing; /* their names, each after ", " */
};

static int look_up(struct exam *exam, struct census *census, const char *topic, bool commit_log,
		   struct error *err)
{
	static const struct remedy remake = {
		SEVERITY_ERROR,
		"Its readers need it in order.  Delete the topic with Kafka's tools, and make it anew.",
		"snuba-migrate topics"
	};
	int partitions;

	if (!topic || map_get(&census->seen, str_from(topic)))
		return 0;
	map_put(&census->seen, exam->arena, str_from(topic), topic);
	partitions = kafka_partitions(exam->patient->kafka, topic, err);
	if (!partitions)
		buf_printf(&census->missing, ", %s", topic);
	if (commit_log && partitions > 1)
		exam_find(exam, topic, remake, "a commit log must have one partition, not %d",
			  partitions);
	return partitions < 0 ? -1 : 0;
}

static int look_up_all(struct exam *exam, struct census *census, struct task_list tasks,
		       struct error *err)
{
	for (const struct consume_task *t = tasks.items; t < tasks.items + tasks.count; t++)
		if (look_up(exam, census, t->source.topic, false, err) < 0 ||
		    look_up(exam, census, t->commit_log_topic, true, err) < 0 ||
		    look_up(exam, census, t->replacement_topic, false, err) < 0 ||
		    look_up(exam, census, t->dead_letter_topic, false, err) < 0)
			return -1;
	return 0;
}

int check_topics(struct exam *exam, struct error *err)
{
	static const struct remedy reach = {
		SEVERITY_ERROR, "Start it, or correct DEFAULT_BROKERS and the KAFKA_ settings.",
		"systemctl start kafka"
	};
	static const struct remedy create = { SEVERITY_ERROR, "Create them.",
					      "snuba-migrate topics" };
	struct census census = { 0 };
	struct task_list tasks;

	if (list_tasks(exam, &tasks, err) < 0)
		return -1;
	if (look_up_all(exam, &census, tasks, err) < 0) {
		exam->down |= NEEDS_KAFKA;
		exam_find(exam, "Kafka", reach, "%s", err->message);
	} else if (census.missing.len) {
		exam_find(exam, "Kafka", create, "missing topics: %s",
			  buf_cstr(&census.missing) + strlen(", "));
	}
	exam->arena->failed |= census.missing.failed;
	buf_release(&census.missing);
	return 0;
}

/* Messages, summed over a topic's partitions. */
struct standing {
	int64_t expired, beyond, unread, late;
	bool has_committed;
};

static struct standing standing_of(const struct lag *lags, int count)
{
	struct standing s = { 0 };

	for (const struct lag *p = lags; p < lags + count; p++) {
		int64_t next = p->committed > p->oldest ? p->committed : p->oldest;

		s.has_committed |= p->committed >= 0;
		s.expired += p->committed >= 0 ? next - p->committed : 0;
		s.beyond += next > p->end ? next - p->end : 0;
		s.unread += next < p->end ? p->end - next : 0;
		s.late += next < p->recent ? p->recent - next : 0;
	}
	return s;
}

static void judge(struct exam *exam, const char *subject, struct standing s, const char *command)
{
	struct remedy remedy = { SEVERITY_ERROR, .command = command };
	struct buf limit = BUF_INIT;

	remedy.advice = "They are lost.  The consumer goes on from the oldest that remains.";
	if (s.expired)
		exam_find(exam, subject, remedy, "messages that expired unread: %" PRId64,
			  s.expired);
	remedy.advice = "The topic was cut or made anew.  The consumer then starts where "
			"--auto-offset-reset says.";
	if (s.beyond)
		exam_find(exam, subject, remedy, "the offsets are %" PRId64 " past the end",
			  s.beyond);
	remedy.advice = s.has_committed
				? "Start the consumer, or one more if it cannot keep up."
				: "The group has never read this topic.  Start its consumer.";
	remedy.severity = s.has_committed ? SEVERITY_ERROR : SEVERITY_WARNING;
	time_add_duration(&limit, exam->options->max_lag_ms / 1000);
	if (s.late)
		exam_find(exam, subject, remedy,
			  "unread messages: %" PRId64 ", of which %" PRId64 " have waited over %s",
			  s.unread, s.late, buf_cstr(&limit));
	buf_release(&limit);
}

static int weigh(struct exam *exam, const char *topic, const char *group, const char *command,
		 struct error *err)
{
	struct lag *lags = NULL;
	int count = kafka_lag(exam->patient->kafka, topic, group,
			      time_now_ms() - exam->options->max_lag_ms, exam->arena, &lags, err);

	if (count > 0)
		judge(exam, arena_printf(exam->arena, "%s in group %s", topic, group),
		      standing_of(lags, count), command);
	return count < 0 ? -1 : 0;
}

int check_offsets(struct exam *exam, struct error *err)
{
	struct task_list tasks;

	if (list_tasks(exam, &tasks, err) < 0)
		return -1;
	for (const struct consume_task *t = tasks.items; t < tasks.items + tasks.count; t++) {
		if (weigh(exam, t->source.topic, t->source.group, "snuba-consume --all", err) < 0 ||
		    (t->replacement_topic &&
		     weigh(exam, t->replacement_topic, REPLACERS_GROUP,
			   "snuba-replace --consumer-group " REPLACERS_GROUP, err) < 0))
			return -1;
	}
	return 0;
}
