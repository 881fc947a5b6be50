// SPDX-License-Identifier: GPL-2.0
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/err.h>
#include <linux/module.h>
#include <linux/printk.h>
#include <linux/string.h>

#include "error_log.h"
#include "fs/control.h"
#include "params.h"

static int keep_text(const char *text, const struct kernel_param *param)
{
	return param_set_charp(text ?: "1", param);
}

static const struct kernel_param_ops value_ops = { .set = keep_text, .free = param_free_charp };

/* As with the kernel's own switches, the name alone means 1. */
static const struct kernel_param_ops switch_ops = {
	.flags = KERNEL_PARAM_OPS_FL_NOARG,
	.set = keep_text,
	.free = param_free_charp,
};

/* Where a parameter's text waits. None is in sysfs, where it would go stale. */
#define TEXT	(&(char *){ NULL })

module_param_cb(mode, &value_ops, TEXT, 0);
MODULE_PARM_DESC(mode, "count (default) or flight");
module_param_cb(buffer_size_kb, &value_ops, TEXT, 0);
MODULE_PARM_DESC(buffer_size_kb, "the size of each CPU's trace buffer");
module_param_cb(log_lines, &value_ops, TEXT, 0);
MODULE_PARM_DESC(log_lines, "lines of history that a trigger logs");
module_param_cb(ring_size_kb, &value_ops, TEXT, 0);
MODULE_PARM_DESC(ring_size_kb, "the size of the mapped ring");
module_param_cb(interval_ms, &value_ops, TEXT, 0);
MODULE_PARM_DESC(interval_ms, "the interval of the working set");
module_param_cb(pid, &value_ops, TEXT, 0);
MODULE_PARM_DESC(pid, "the processes to trace");
module_param_cb(cpus, &value_ops, TEXT, 0);
MODULE_PARM_DESC(cpus, "the CPUs to trace");
module_param_cb(contexts, &value_ops, TEXT, 0);
MODULE_PARM_DESC(contexts, "task, irq or both");
module_param_cb(privilege, &value_ops, TEXT, 0);
MODULE_PARM_DESC(privilege, "kernel (default), user or both");
module_param_cb(filter, &value_ops, TEXT, 0);
MODULE_PARM_DESC(filter, "the functions, modules and addresses to trace");
module_param_cb(trace_stop, &value_ops, TEXT, 0);
MODULE_PARM_DESC(trace_stop, "the code at which a CPU stops tracing");
module_param_cb(cr3_filter, &value_ops, TEXT, 0);
MODULE_PARM_DESC(cr3_filter, "the one process whose address space is traced");
module_param_cb(drop, &switch_ops, TEXT, 0);
MODULE_PARM_DESC(drop, "lose trace rather than wait for the decoder");
module_param_cb(poll, &switch_ops, TEXT, 0);
MODULE_PARM_DESC(poll, "check the trace units from a timer too");
module_param_cb(halt_counters, &switch_ops, TEXT, 0);
MODULE_PARM_DESC(halt_counters, "halt perf's counters while decoding");
module_param_cb(gated, &switch_ops, TEXT, 0);
MODULE_PARM_DESC(gated, "trace nothing until brtally_start()");
module_param_cb(ret_compression, &switch_ops, TEXT, 0);
MODULE_PARM_DESC(ret_compression, "compress returns");
module_param_cb(tsc, &switch_ops, TEXT, 0);
MODULE_PARM_DESC(tsc, "TSC packets");
module_param_cb(mtc, &switch_ops, TEXT, 0);
MODULE_PARM_DESC(mtc, "MTC packets");
module_param_cb(mtc_period, &value_ops, TEXT, 0);
MODULE_PARM_DESC(mtc_period, "the MTCFreq field");
module_param_cb(cyc, &switch_ops, TEXT, 0);
MODULE_PARM_DESC(cyc, "CYC packets");
module_param_cb(cyc_threshold, &value_ops, TEXT, 0);
MODULE_PARM_DESC(cyc_threshold, "the CycThresh field");
module_param_cb(psb_period, &value_ops, TEXT, 0);
MODULE_PARM_DESC(psb_period, "the PSBFreq field");
module_param_cb(ptwrite, &switch_ops, TEXT, 0);
MODULE_PARM_DESC(ptwrite, "PTWRITE packets");
module_param_cb(power_events, &switch_ops, TEXT, 0);
MODULE_PARM_DESC(power_events, "power event packets");
module_param_cb(stop_on, &value_ops, TEXT, 0);
MODULE_PARM_DESC(stop_on, "the triggers, such as warn,oops,errno:EINVAL@ioctl");
module_param_cb(enable, &switch_ops, TEXT, 0);
MODULE_PARM_DESC(enable, "start tracing, after all other settings");

static int __init apply(const struct kernel_param *param, const char *text)
{
	const struct bt_control *control = bt_control_find(param->name);
	int err = control ? bt_control_store(control, text) : -ENOENT;

	if (!err)
		return 0;
	bt_error_log_print();
	pr_err("parameter %s was refused: %pe\n", param->name, ERR_PTR(err));
	/* insmod and modprobe would blame the module's file for these. */
	return err == -ENOENT || err == -ESRCH ? -EINVAL : err;
}

static int __init apply_given(bool enable)
{
	const struct kernel_param *param = THIS_MODULE->kp, *end = param + THIS_MODULE->num_kp;
	int err = 0;

	for (; param < end && !err; param++) {
		const char *const *text = param->arg;
		bool is_enable = !strcmp(param->name, "enable");

		if (param->ops->set == keep_text && *text && is_enable == enable)
			err = apply(param, *text);
	}
	return err;
}

int __init bt_params_apply(void)
{
	return apply_given(false) ?: apply_given(true);
}
