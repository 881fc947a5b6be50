// SPDX-License-Identifier: GPL-2.0
#include <linux/ctype.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "names.h"
#include "rule.h"

#define FUNC	"func:"
#define ERRNO	"errno:"

const char *const bt_report_names[BT_NR_REPORTS] = {
	[BT_REPORT_WARN]	= "warn",
	[BT_REPORT_OOPS]	= "oops",
	[BT_REPORT_PANIC]	= "panic",
	[BT_REPORT_KASAN]	= "kasan",
	[BT_REPORT_UBSAN]	= "ubsan",
	[BT_REPORT_LOCKDEP]	= "lockdep",
	[BT_REPORT_RCU_STALL]	= "rcu_stall",
	[BT_REPORT_HUNG_TASK]	= "hung_task",
	[BT_REPORT_LOCKUP]	= "lockup",
};

#define NOT_A_TRIGGER \
	"is not warn, oops, panic, kasan, ubsan, lockdep, rcu_stall, hung_task, lockup, func:NAME, errno:NAME[@SYSCALL], default or none"

static const char *parse_func(struct bt_rule *rule, const char *name)
{
	rule->type = BT_RULE_FUNC;
	rule->function = name;
	if (!*name)
		return "needs a function's name right after the colon";
	for (; *name; name++)
		if (!isascii(*name) || !(isalnum(*name) || strchr("_.$", *name)))
			return "has a character that no function's name has";
	return NULL;
}

static const char *parse_errno(struct bt_rule *rule, const char *text)
{
	char copy[BT_RULE_SIZE], *syscall = copy;

	strscpy(copy, text, sizeof(copy));
	rule->type = BT_RULE_ERRNO;
	rule->error = bt_errno_find(strsep(&syscall, "@"));
	if (!rule->error)
		return "needs an error after the colon: a name such as EINVAL, or 1 to 4095";
	if (!syscall)
		return NULL;
	rule->syscall = bt_syscall_find(syscall);
	return rule->syscall ? NULL : "needs one of this kernel's system calls after the @";
}

const char *bt_rule_parse(struct bt_rule *rule, const char *word)
{
	*rule = (struct bt_rule){ .type = BT_RULE_NONE };
	if (strnlen(word, BT_RULE_SIZE) == BT_RULE_SIZE)
		return "is longer than any trigger";
	if (!strncasecmp(word, FUNC, strlen(FUNC)))
		return parse_func(rule, word + strlen(FUNC));
	if (!strncasecmp(word, ERRNO, strlen(ERRNO)))
		return parse_errno(rule, word + strlen(ERRNO));
	if (!strcasecmp(word, "none"))
		return NULL;
	if (!strcasecmp(word, "default")) {
		rule->type = BT_RULE_DEFAULT;
		return NULL;
	}

	rule->type = BT_RULE_REPORT;
	for (rule->report = 0; rule->report < BT_NR_REPORTS; rule->report++)
		if (!strcasecmp(word, bt_report_names[rule->report]))
			return NULL;
	return NOT_A_TRIGGER;
}

void bt_rule_print(const struct bt_rule *rule, char word[BT_RULE_SIZE])
{
	char name[BT_ERRNO_NAME_SIZE];

	switch (rule->type) {
	case BT_RULE_NONE:
		strscpy(word, "none", BT_RULE_SIZE);
		break;
	case BT_RULE_DEFAULT:
		strscpy(word, "default", BT_RULE_SIZE);
		break;
	case BT_RULE_REPORT:
		strscpy(word, bt_report_names[rule->report], BT_RULE_SIZE);
		break;
	case BT_RULE_FUNC:
		snprintf(word, BT_RULE_SIZE, FUNC "%s", rule->function);
		break;
	case BT_RULE_ERRNO:
		snprintf(word, BT_RULE_SIZE, ERRNO "%s%s%s", bt_errno_name(rule->error, name),
			 rule->syscall ? "@" : "", rule->syscall ?: "");
		break;
	}
}
