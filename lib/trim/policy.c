#include "trim/policy.h"

#include <inttypes.h>

#include "base/number.h"
#include "base/time.h"
#include "catalog/scuba.h"

/* It is stored as "v1 MAX_AGE MAX_BYTES AGE:ONE_IN...". */
#define FORMAT "v1"

int policy_add_tier(struct policy *policy, struct str text, struct error *err)
{
	struct str rest = text, age;
	size_t at = policy->ntiers;
	struct tier tier;
	int64_t ms;

	if (!str_split(&rest, ':', &age) || !parse_duration(str_trim(age), &ms) || ms < 0 ||
	    !parse_u64(str_trim(rest), &tier.one_in) || tier.one_in < 2 ||
	    tier.one_in > POLICY_MAX_ONE_IN) {
		error_set(err, ST_USAGE, "\"%.*s\" is not an age and a number from 2 to %d",
			  STR_ARG(text), POLICY_MAX_ONE_IN);
		return error_hint(err, "\"7d:100\" keeps 1 in 100 of the rows older than 7 days.");
	}
	if (at == POLICY_MAX_TIERS)
		return error_set(err, ST_USAGE, "a policy can subsample in at most %d steps",
				 POLICY_MAX_TIERS);
	tier.age = (uint64_t)ms / 1000;
	for (; at && policy->tiers[at - 1].age < tier.age; at--)
		policy->tiers[at] = policy->tiers[at - 1];
	policy->tiers[at] = tier;
	policy->ntiers++;
	return 0;
}

static void add_age(struct buf *out, uint64_t seconds)
{
	buf_adds(out, " after ");
	time_add_duration(out, (int64_t)seconds);
}

void policy_describe(struct buf *out, const struct policy *policy)
{
	const char *comma = "";

	buf_adds(out, policy_is_empty(policy) ? "keep everything" : "keep ");
	for (size_t i = policy->ntiers; i--; comma = ", ") {
		buf_printf(out, "%s1 in %" PRIu64, comma, policy->tiers[i].one_in);
		add_age(out, policy->tiers[i].age);
	}
	if (policy->max_age) {
		buf_printf(out, "%snothing", comma);
		add_age(out, policy->max_age);
		comma = ", ";
	}
	if (policy->max_bytes) {
		buf_printf(out, "%sat most ", comma);
		buf_add_size(out, policy->max_bytes);
	}
}

static bool parse(struct str rest, struct policy *policy)
{
	struct error ignored;
	struct str word;

	if (!str_split(&rest, ' ', &word) || !str_is(word, FORMAT) ||
	    !str_split(&rest, ' ', &word) || !parse_u64(word, &policy->max_age) ||
	    !str_split(&rest, ' ', &word) || !parse_u64(word, &policy->max_bytes))
		return false;
	while (str_split(&rest, ' ', &word))
		if (policy_add_tier(policy, word, &ignored) < 0)
			return false;
	return true;
}

int policy_load(struct state *state, const char *table, struct policy *policy, struct error *err)
{
	struct arena arena = ARENA_INIT;
	const char *text;
	int found = state_get(state, SCUBA_POLICIES, table, &arena, &text, err);

	*policy = (struct policy){ 0 };
	if (found > 0 && !parse(str_from(text), policy))
		found = error_set(
			err, ST_SERVICE,
			"the policy of table \"%s\" is in a form that this release cannot read",
			table);
	arena_release(&arena);
	return found < 0 ? -1 : 0;
}

int policy_save(struct state *state, const char *table, const struct policy *policy,
		struct error *err)
{
	struct buf text = BUF_INIT;
	int result;

	if (policy_is_empty(policy))
		return state_delete(state, SCUBA_POLICIES, table, err);
	buf_printf(&text, FORMAT " %" PRIu64 " %" PRIu64, policy->max_age, policy->max_bytes);
	for (size_t i = 0; i < policy->ntiers; i++)
		buf_printf(&text, " %" PRIu64 ":%" PRIu64, policy->tiers[i].age,
			   policy->tiers[i].one_in);
	result = buf_check(&text, err) < 0
			 ? -1
			 : state_put(state, SCUBA_POLICIES, table, buf_cstr(&text), err);
	buf_release(&text);
	return result;
}
