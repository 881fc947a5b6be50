// SPDX-License-Identifier: GPL-2.0
#include <linux/bpf.h>
#include <linux/filter.h>
#include <linux/module.h>
#include <linux/perf_event.h>

#include "code.h"
#include "compat/compat.h"
#include "flight/kept.h"
#include "flight/spares.h"
#include "hook/function.h"
#include "hooks.h"
#include "trace/cpu.h"
#include "trace/service.h"
#include "trigger/bug.h"

/* __text_poke(func, addr, src, len): every write to live text. @src may be a fill value. */
static void on_text_poke(struct pt_regs *regs)
{
	const u8 *source = (void *)bt_hook_arg(regs, 2);

	if (bt_hook_arg(regs, 3))
		bt_code_will_write(bt_hook_arg(regs, 1), bt_hook_arg(regs, 3), *source);
}

/* perf_event_ksymbol(type, addr, len, unregister, name): ftrace's and kprobes' pages. */
static void on_ksymbol(struct pt_regs *regs)
{
	u64 addr = bt_hook_arg(regs, 1);

	if ((u16)bt_hook_arg(regs, 0) == PERF_RECORD_KSYMBOL_TYPE_OOL && (u8)bt_hook_arg(regs, 3))
		bt_code_will_vanish(addr, addr + (u32)bt_hook_arg(regs, 2) - 1, NULL, false);
}

/* bpf_ksym_del(ksym): a trampoline is freed next, but a program may still run. */
static void on_bpf_ksym_del(struct pt_regs *regs)
{
	const struct bpf_ksym *ksym = (void *)bt_hook_arg(regs, 0);

	if (!ksym->prog && ksym->end > ksym->start)
		bt_code_will_vanish(ksym->start, ksym->end - 1, ksym->name, false);
}

static void bpf_code_will_vanish(const struct bpf_prog *prog)
{
	u64 addr = (unsigned long)prog->bpf_func;
	const char *name = prog->aux->ksym.name;

	if (prog->jited && prog->jited_len)
		bt_code_will_vanish(addr, addr + prog->jited_len - 1, *name ? name : NULL, false);
}

/* bpf_prog_free_deferred(work): a program has ended. It has the name of its first function. */
static void on_bpf_prog_free(struct pt_regs *regs)
{
	const struct work_struct *work = (void *)bt_hook_arg(regs, 0);
	const struct bpf_prog_aux *aux = container_of(work, typeof(*aux), work);
	u32 i;

	bpf_code_will_vanish(aux->prog);
	for (i = 1; i < aux->func_cnt; i++)
		bpf_code_will_vanish(aux->func[i]);
}

/* bpf_jit_free_exec(addr): the page of trampolines that a struct_ops map may have. */
static void on_bpf_page_free(struct pt_regs *regs)
{
	u64 addr = bt_hook_arg(regs, 0);

	if (addr)
		bt_code_will_vanish(addr, addr + PAGE_SIZE - 1, NULL, false);
}

static void module_text_will_vanish(const struct module *mod, bool init, bool may_sleep)
{
	struct range text = bt_module_text(mod, init);

	if (text.start <= text.end)
		bt_code_will_vanish(text.start, text.end, NULL, may_sleep);
}

/*
 * module_arch_freeing_init(mod): after init, and again when a module is freed.
 * Asynchronous work can run its code after the notifier, and until here.
 */
static void on_freeing_init(struct pt_regs *regs)
{
	const struct module *mod = (void *)bt_hook_arg(regs, 0);

	module_text_will_vanish(mod, true, false);
	if (mod->state == MODULE_STATE_UNFORMED) {
		module_text_will_vanish(mod, false, false);
		/* Its thunks go too, from pages that it does not list. */
		bt_code_forget_all();
	}
}

/* intel_pt_interrupt(): our PMI came during one of perf's, which acknowledged both. */
static void on_perf_pt_interrupt(struct pt_regs *regs)
{
	bt_service_pmi();
}

/* machine_crash_shutdown(): the other CPUs still run. */
static void on_crash(struct pt_regs *regs)
{
	bt_bug_crash();
}

/* cpu_emergency_stop_pt(): each CPU, before a crash kernel starts. */
static void on_emergency_stop(struct pt_regs *regs)
{
	bt_cpu_emergency_stop();
}

static struct bt_hook hooks[] = {
	{ "__text_poke", on_text_poke, true },
	{ "perf_event_ksymbol", on_ksymbol, true },
	{ "module_arch_freeing_init", on_freeing_init, true },
	{ "bpf_ksym_del", on_bpf_ksym_del, IS_ENABLED(CONFIG_BPF_JIT) },
	{ "bpf_prog_free_deferred", on_bpf_prog_free, IS_ENABLED(CONFIG_BPF_JIT) },
	{ "bpf_jit_free_exec", on_bpf_page_free, IS_ENABLED(CONFIG_BPF_JIT) },
	{ "intel_pt_interrupt", on_perf_pt_interrupt },
	{ "machine_crash_shutdown", on_crash },
	{ "cpu_emergency_stop_pt", on_emergency_stop },
	/* Last, and not hooked: decoders watch for its address. */
	{ "preempt_schedule_irq", NULL, IS_ENABLED(CONFIG_PREEMPTION) },
};

static struct bt_hook_set hook_set = BT_HOOK_SET(hooks);

static void module_thunks_will_vanish(const struct module *mod)
{
	unsigned int i;
	u64 page;

	for (i = 0; (page = bt_module_thunk_page(mod, i)); i++)
		bt_code_will_vanish(page, page + PAGE_SIZE - 1, NULL, true);
}

static int on_module(struct notifier_block *nb, unsigned long state, void *mod)
{
	/* A large module can push out of the journal what a new window is yet to copy. */
	bt_spares_collect();
	bt_kept_seal();
	/* These are the last moments at which kallsyms has the names. */
	if (state == MODULE_STATE_LIVE || state == MODULE_STATE_GOING)
		module_text_will_vanish(mod, true, true);
	if (state == MODULE_STATE_GOING) {
		module_text_will_vanish(mod, false, true);
		module_thunks_will_vanish(mod);
	}
	return NOTIFY_OK;
}

static struct notifier_block module_notifier = { .notifier_call = on_module };
static bool watching_modules;

void bt_hooks_attach(void)
{
	if (!watching_modules)
		watching_modules = !register_module_notifier(&module_notifier);
	if (!bt_hooks_missing())
		return;

	bt_hook_set_attach(&hook_set);
	bt_code_switch_ip = hooks[ARRAY_SIZE(hooks) - 1].addr;
	/* Text may have changed while a hook was missing. */
	bt_code_forget_all();
}

void bt_hooks_detach(void)
{
	bt_hook_set_detach(&hook_set);
	if (watching_modules)
		unregister_module_notifier(&module_notifier);
}

const char *bt_hooks_missing(void)
{
	return bt_hook_set_missing(&hook_set);
}
