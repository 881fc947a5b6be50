// SPDX-License-Identifier: GPL-2.0
#include <linux/bitops.h>
#include <linux/slab.h>
#include <linux/string.h>

#include "error_log.h"
#include "flight/flight.h"
#include "fs/parse.h"
#include "reports.h"
#include "trace/session.h"
#include "trigger.h"
#include "watch.h"

#define MAX_WATCHES	256

/* What the user asked for. While it changes, the old and the new list share watches. */
struct list {
	bool has_default;
	unsigned long reports;		/* a bit for each enum bt_report that was named */
	unsigned int nr;
	struct bt_watch *watches[MAX_WATCHES];
};

static const struct list nothing;
static struct list in_force = { .has_default = true };

static struct bt_watch *find(const struct list *list, const char *word)
{
	unsigned int i;

	for (i = 0; i < list->nr; i++)
		if (!strcmp(list->watches[i]->word, word))
			return list->watches[i];
	return NULL;
}

static struct bt_watch *new_watch(const char *word)
{
	struct bt_watch *watch = kzalloc(sizeof(*watch), GFP_KERNEL);
	int err;

	if (!watch)
		return ERR_PTR(bt_error(-ENOMEM, "stop_on: no memory for %s", word));
	strscpy(watch->word, word, sizeof(watch->word));
	bt_rule_parse(&watch->rule, watch->word);
	err = watch->rule.type == BT_RULE_FUNC ? bt_func_attach(watch) : bt_errno_attach(watch);
	if (!err)
		return watch;
	kfree(watch);
	return ERR_PTR(err);
}

/* Empties @list, and frees those of its watches that @other does not have. */
static void empty(struct list *list, const struct list *other)
{
	while (list->nr) {
		struct bt_watch *watch = list->watches[--list->nr];

		if (find(other, watch->word) == watch)
			continue;
		if (watch->rule.type == BT_RULE_FUNC)
			bt_func_detach(watch);
		else
			bt_errno_detach(watch);
		kfree_rcu(watch, rcu);
	}
	*list = nothing;
}

static int add_watch(struct list *list, const struct bt_rule *rule)
{
	char word[BT_RULE_SIZE];
	struct bt_watch *watch;

	bt_rule_print(rule, word);
	if (find(list, word))
		return 0;
	if (list->nr == MAX_WATCHES)
		return bt_error(-E2BIG, "stop_on: it takes %u func: and errno: triggers at most",
				MAX_WATCHES);
	watch = find(&in_force, word) ?: new_watch(word);
	if (IS_ERR(watch))
		return PTR_ERR(watch);
	list->watches[list->nr++] = watch;
	return 0;
}

static int add_word(struct list *list, const char *word)
{
	struct bt_rule rule;
	const char *wrong = bt_rule_parse(&rule, word);

	if (wrong)
		return bt_error(-EINVAL, "stop_on: \"%*pE\" %s", bt_quotable(word), word, wrong);
	switch (rule.type) {
	case BT_RULE_NONE:
		empty(list, &in_force);
		return 0;
	case BT_RULE_DEFAULT:
		list->has_default = true;
		return 0;
	case BT_RULE_REPORT:
		list->reports |= BIT(rule.report);
		return bt_reports_prepare(rule.report);
	default:
		return add_watch(list, &rule);
	}
}

void bt_triggers_apply(void)
{
	bool all = in_force.has_default && bt_flight_mode();

	lockdep_assert_held(&bt_session_mutex);
	bt_reports_choose(all ? GENMASK(BT_NR_REPORTS - 1, 0) : in_force.reports);
}

int bt_triggers_set(char *text, bool append)
{
	static struct list new;
	char *word = bt_parse_word(&text);
	unsigned int i;
	int err = 0;

	new = append ? in_force : nothing;
	new.has_default |= !append && !word;
	for (; word && !err; word = bt_parse_word(&text))
		err = add_word(&new, word);
	if (err) {
		empty(&new, &in_force);
	} else {
		empty(&in_force, &new);
		in_force = new;
	}
	bt_triggers_apply();
	for (i = 0; i < in_force.nr; i++)
		WRITE_ONCE(in_force.watches[i]->live, true);
	return err;
}

void bt_triggers_show(struct seq_file *m)
{
	unsigned long reports = bt_reports_chosen();
	unsigned int i;

	for_each_set_bit(i, &reports, BT_NR_REPORTS)
		seq_printf(m, "%s\n", bt_report_names[i]);
	for (i = 0; i < in_force.nr; i++) {
		const struct bt_watch *watch = in_force.watches[i];
		bool waits = watch->rule.type == BT_RULE_FUNC && !bt_func_is_present(watch);

		seq_printf(m, "%s%s\n", watch->word, waits ? " # its module is not loaded" : "");
	}
	if (!reports && !in_force.nr)
		seq_puts(m, "none\n");
}

void bt_triggers_exit(void)
{
	mutex_lock(&bt_session_mutex);
	empty(&in_force, &nothing);
	bt_triggers_apply();
	mutex_unlock(&bt_session_mutex);
}
