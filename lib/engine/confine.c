/* ClickHouse's function file() ignores grants, so the kernel has to keep it from other files. */
#include <errno.h>
#include <fcntl.h>
#include <linux/landlock.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "engine/prepare.h"

#define READ (LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR)
#define ACCESS_TRUNCATE (1ULL << 14) /* newer than some kernel headers */

static const char *const readable[] = {
	"../engine.d",
	"/lib",
	"/lib64",
	"/usr/lib",
	"/usr/lib64",
	"/usr/share/zoneinfo",
	"/etc/ld.so.cache",
	"/etc/localtime",
	"/etc/hosts",
	"/etc/nsswitch.conf",
	"/etc/resolv.conf",
	"/proc",
	"/sys",
	"/dev/null",
	"/dev/urandom",
};

/* A path that does not exist needs no rule. */
static int allow(int ruleset, const char *path, uint64_t access, struct error *err)
{
	struct landlock_path_beneath_attr rule = { access, open(path, O_PATH | O_CLOEXEC) };
	struct stat st;
	int result = 0;

	if (rule.parent_fd < 0)
		return 0;
	if (fstat(rule.parent_fd, &st) == 0 && !S_ISDIR(st.st_mode))
		rule.allowed_access &= LANDLOCK_ACCESS_FS_READ_FILE;
	if (syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0) < 0)
		result = error_errno(err, "cannot grant the engine access to %s", path);
	close(rule.parent_fd);
	return result;
}

int engine_confine(const char *library, struct error *err)
{
	long abi = syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
	struct landlock_ruleset_attr all = { (LANDLOCK_ACCESS_FS_REFER << 1) - 1 };
	int ruleset, result;

	/* Version 1 forbids moving a file between directories, which ClickHouse must do. */
	if (abi < 2)
		return 0;
	if (abi >= 3)
		all.handled_access_fs |= ACCESS_TRUNCATE;
	ruleset = (int)syscall(SYS_landlock_create_ruleset, &all, sizeof(all), 0);
	if (ruleset < 0)
		return error_errno(err, "cannot confine the engine");

	result = allow(ruleset, ".", all.handled_access_fs & ~LANDLOCK_ACCESS_FS_EXECUTE, err);
	if (!result)
		result = allow(ruleset, library, READ, err);
	for (size_t i = 0; !result && i < ARRAY_SIZE(readable); i++)
		result = allow(ruleset, readable[i], READ, err);
	if (!result && (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0 ||
			syscall(SYS_landlock_restrict_self, ruleset, 0) < 0))
		result = error_errno(err, "cannot confine the engine");
	close(ruleset);
	return result < 0 ? -1 : 1;
}
