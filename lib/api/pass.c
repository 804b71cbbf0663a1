#include "api/pass.h"

#include <openssl/crypto.h>
#include <openssl/hmac.h>

#include "base/number.h"
#include "base/time.h"

enum { SIGNATURE_BYTES = 16 };

static const struct {
	const char *name;
	int64_t seconds;
} kinds[] = {
	[PASS_LINK] = { "link", 3600 },
	[PASS_SESSION] = { "session", 7 * (int64_t)SECONDS_A_DAY },
};

static void add_signed(struct buf *out, enum pass_kind kind, uint64_t expiry, struct str secret)
{
	unsigned char signature[EVP_MAX_MD_SIZE] = { 0 };
	struct buf claim = BUF_INIT;

	buf_printf(&claim, "%s until ", kinds[kind].name);
	buf_add_u64(&claim, expiry);
	if (claim.failed || !HMAC(EVP_sha256(), secret.p, (int)secret.len,
				  (const unsigned char *)claim.data, claim.len, signature, NULL))
		out->failed = true;
	buf_add_u64(out, expiry);
	buf_addc(out, '.');
	buf_add_hex(out, signature, SIGNATURE_BYTES);
	buf_release(&claim);
}

void pass_add(struct buf *out, enum pass_kind kind, struct str secret)
{
	add_signed(out, kind, (uint64_t)(time_now() + kinds[kind].seconds), secret);
}

bool pass_is_valid(struct str pass, enum pass_kind kind, struct str secret)
{
	struct str rest = pass, digits;
	struct buf right = BUF_INIT;
	uint64_t expiry;
	bool valid;

	if (!str_split(&rest, '.', &digits) || !parse_u64(digits, &expiry) ||
	    expiry <= (uint64_t)time_now())
		return false;
	add_signed(&right, kind, expiry, secret);
	valid = !right.failed && right.len == pass.len &&
		!CRYPTO_memcmp(right.data, pass.p, pass.len);
	buf_release(&right);
	return valid;
}
