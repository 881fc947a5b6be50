// SPDX-License-Identifier: GPL-2.0
/* The files that say what is traced. */
#include <linux/cpumask.h>
#include <linux/slab.h>
#include <linux/string.h>

#include "control.h"
#include "error_log.h"
#include "fs.h"
#include "parse.h"
#include "scope/scope.h"
#include "scope/tasks.h"
#include "trace/session.h"

static bool is_all(const char *word)
{
	return !strcasecmp(word, "all");
}

static int pid_show(struct seq_file *m, const struct bt_control *control)
{
	bt_tasks_show(m, '\n');
	seq_putc(m, '\n');
	return 0;
}

static int pid_store(char *text, bool append, const struct bt_control *control)
{
	pid_t *pids = kvmalloc_array(strlen(text) / 2 + 1, sizeof(*pids), GFP_KERNEL);
	size_t nr = 0;
	char *word;
	int err = 0;
	u64 pid;

	if (!pids)
		return -ENOMEM;
	while (!err && (word = bt_parse_word(&text))) {
		if (is_all(word)) {
			append = false;
			nr = 0;
		} else if (bt_parse_number(word, &pid) || !pid || pid > PID_MAX_LIMIT) {
			err = bt_control_refuse(control, word, "a PID, or all");
		} else {
			pids[nr++] = pid;
		}
	}
	err = err ?: bt_tasks_set(pids, nr, append);
	kvfree(pids);
	return err;
}

static int cpus_show(struct seq_file *m, const struct bt_control *control)
{
	seq_printf(m, "%*pbl\n", cpumask_pr_args(bt_session_cpus()));
	return 0;
}

static int parse_cpus(char *text, struct cpumask *cpus, struct cpumask *part)
{
	char *word;

	while ((word = bt_parse_word(&text))) {
		u64 nr;

		if (is_all(word))
			cpumask_copy(part, cpu_possible_mask);
		else if (!bt_parse_number(word, &nr) && nr < nr_cpu_ids)
			cpumask_copy(part, cpumask_of(nr));
		else if (cpulist_parse(word, part))
			cpumask_clear(part);
		if (cpumask_empty(part) || !cpumask_subset(part, cpu_possible_mask))
			return bt_error(-EINVAL,
					"cpus: \"%*pE\" is not a CPU or range within %*pbl",
					bt_quotable(word), word,
					cpumask_pr_args(cpu_possible_mask));
		cpumask_or(cpus, cpus, part);
	}
	return 0;
}

static int cpus_store(char *text, bool append, const struct bt_control *control)
{
	static struct cpumask cpus, part;
	int err;

	cpumask_clear(&cpus);
	err = parse_cpus(text, &cpus, &part);
	if (err)
		return err;
	if (append)
		cpumask_or(&cpus, &cpus, bt_session_cpus());
	return bt_session_set_cpus(cpumask_empty(&cpus) ? cpu_possible_mask : &cpus);
}

/* A setting that is one of two things, or both. */
struct choice {
	size_t offset;		/* of its byte in struct bt_scope */
	const char *const *names;
	u8 unset;
};

static int choice_show(struct seq_file *m, const struct bt_control *control)
{
	const struct choice *choice = control->data;

	seq_printf(m, "%s\n", choice->names[((const u8 *)&bt_scope)[choice->offset]]);
	return 0;
}

static int choice_store(char *text, bool append, const struct bt_control *control)
{
	const struct choice *choice = control->data;
	struct bt_scope scope = bt_scope;
	u8 *value = (u8 *)&scope + choice->offset;
	char *word;

	if (!append)
		*value = 0;
	while ((word = bt_parse_word(&text))) {
		if (!strcasecmp(word, choice->names[BIT(0)]))
			*value |= BIT(0);
		else if (!strcasecmp(word, choice->names[BIT(1)]))
			*value |= BIT(1);
		else if (!strcasecmp(word, "both") || is_all(word))
			*value = BT_BOTH;
		else
			return bt_error(-EINVAL, "%s: \"%*pE\" is not %s, %s or both",
					control->name, bt_quotable(word), word,
					choice->names[BIT(0)], choice->names[BIT(1)]);
	}
	*value = *value ?: choice->unset;
	return bt_scope_set(&scope, control->name);
}

static const struct choice contexts = {
	offsetof(struct bt_scope, contexts), bt_context_names, BT_BOTH,
};

static const struct choice privilege = {
	offsetof(struct bt_scope, privilege), bt_privilege_names, BT_KERNEL,
};

static const struct bt_control controls[] = {
	{ "pid", pid_show, .store_list = pid_store },
	{ "cpus", cpus_show, .store_list = cpus_store },
	{ "contexts", choice_show, .store_list = choice_store, .data = &contexts },
	{ "privilege", choice_show, .store_list = choice_store, .data = &privilege },
};

void bt_fs_add_scope(struct dentry *dir)
{
	bt_controls_add(dir, controls, ARRAY_SIZE(controls));
}
