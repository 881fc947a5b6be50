/* SPDX-License-Identifier: GPL-2.0 */
/* One word of `stop_on`. */
#ifndef BRTALLY_TRIGGER_RULE_H
#define BRTALLY_TRIGGER_RULE_H

#include <linux/types.h>

/* No word that parses is as long as this, nor is what it prints as. */
#define BT_RULE_SIZE	256

/* The kernel's kinds of bug report. */
enum bt_report {
	BT_REPORT_WARN,
	BT_REPORT_OOPS,
	BT_REPORT_PANIC,
	BT_REPORT_KASAN,
	BT_REPORT_UBSAN,
	BT_REPORT_LOCKDEP,
	BT_REPORT_RCU_STALL,
	BT_REPORT_HUNG_TASK,
	BT_REPORT_LOCKUP,
	BT_NR_REPORTS
};

extern const char *const bt_report_names[BT_NR_REPORTS];

struct bt_rule {
	enum {
		BT_RULE_NONE,
		BT_RULE_DEFAULT,
		BT_RULE_REPORT,
		BT_RULE_FUNC,
		BT_RULE_ERRNO,
	} type;
	enum bt_report report;
	const char *function;	/* within the word */
	int error;		/* positive */
	const char *syscall;	/* from bt_syscall_name(); NULL for any */
};

/* Returns NULL, or what is wrong with @word as the rest of a sentence that starts with it. */
const char *bt_rule_parse(struct bt_rule *rule, const char *word);

/* Rules that mean the same print the same, as a word that parses. */
void bt_rule_print(const struct bt_rule *rule, char word[BT_RULE_SIZE]);

#endif
