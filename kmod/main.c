// SPDX-License-Identifier: GPL-2.0
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/debugfs.h>
#include <linux/module.h>
#include <linux/security.h>

#include "fs/fs.h"
#include "hw/caps.h"
#include "hw/unit.h"
#include "params.h"
#include "scope/scope.h"
#include "text/lookup.h"
#include "trace/session.h"
#include "trigger/trigger.h"

#if !defined(CONFIG_X86_64) || !defined(CONFIG_X86_LOCAL_APIC) || !defined(CONFIG_DEBUG_FS) || \
	!defined(CONFIG_PERF_EVENTS) || !defined(CONFIG_KALLSYMS) || !defined(CONFIG_KPROBES) || \
	!defined(CONFIG_DYNAMIC_FTRACE_WITH_REGS)
#error "brtally needs x86-64 with DEBUG_FS, PERF_EVENTS, KALLSYMS, KPROBES and DYNAMIC_FTRACE"
#endif

#ifndef CONFIG_GLOB
#error "brtally needs GLOB, which event tracing selects"
#endif

static struct dentry *dir;

static void tear_down(void)
{
	debugfs_remove(dir);
	bt_triggers_exit();
	bt_session_exit();
	bt_lookup_exit();
}

static int __init brtally_init(void)
{
	struct dentry *options;
	int err;

	if (security_locked_down(LOCKDOWN_DEBUGFS)) {
		pr_err("cannot work under kernel lockdown, which Secure Boot may have turned on\n");
		return -EPERM;
	}
	err = bt_caps_init() ?: bt_unit_init() ?: bt_session_init();
	if (err)
		return err;
	bt_scope_init();

	dir = debugfs_create_dir(KBUILD_MODNAME, NULL);
	if (IS_ERR(dir)) {
		pr_err("cannot create its directory in debugfs: %pe\n", dir);
		bt_session_exit();
		return PTR_ERR(dir);
	}
	bt_fs_add_controls(dir);
	bt_fs_add_scope(dir);
	options = debugfs_create_dir("options", dir);
	bt_fs_add_options(options);
	bt_fs_add_filter(dir, options);
	bt_fs_add_flight(dir, options);
	bt_fs_add_history(dir);
	bt_fs_add_triggers(dir);
	bt_fs_add_views(dir);
	bt_fs_add_export(dir);
	bt_fs_add_ring(dir);

	err = bt_params_apply();
	if (err)
		tear_down();
	return err;
}
module_init(brtally_init);

static void __exit brtally_exit(void)
{
	tear_down();
}
module_exit(brtally_exit);

MODULE_DESCRIPTION("Exact branch histograms of the running kernel, from Intel PT");
MODULE_LICENSE("GPL");
