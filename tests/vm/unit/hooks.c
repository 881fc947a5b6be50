// SPDX-License-Identifier: GPL-2.0
/* The unit's life cycle, and the dispatch of QEMU's calls. */
#include "unit.h"
#include "hostcall.h"
#include "exec/helper-proto.h"
#include "sysemu/reset.h"
#include "sysemu/sysemu.h"
#include "tcg/helper-tcg.h"

#define CPUID_LENGTH	2
#define RDPMC_LENGTH	2
#define PAUSES_PER_NAP	512
#define NAP_US		50

GPtrArray *bt_cpus;

void bt_hook_cpuid(CPUX86State *env, u32 *eax, u32 *ebx, u32 *ecx, u32 *edx)
{
	u32 leaf = env->regs[R_EAX];

	if (leaf == BT_HOSTCALL_LEAF) {
		bt_hostcall(env->bt_cpu);
		env->eip += CPUID_LENGTH;
		env_cpu(env)->exception_index = EXCP_INTERRUPT;
		cpu_loop_exit(env_cpu(env));
	}
	bt_profile_cpuid(leaf, env->regs[R_ECX], eax, ebx, ecx, edx);
}

bool bt_hook_has_ptwrite(void)
{
	return bt_profile->ptwrite;
}

static bool finish_access(CPUX86State *env, enum bt_msr_result result, uintptr_t retaddr)
{
	if (result == BT_MSR_GP)
		raise_exception_err_ra(env, EXCP0D_GPF, 0, retaddr);
	return result == BT_MSR_DONE;
}

static bool finish_read(CPUX86State *env, enum bt_msr_result result, u64 value, uintptr_t retaddr)
{
	if (!finish_access(env, result, retaddr))
		return false;
	env->regs[R_EAX] = (u32)value;
	env->regs[R_EDX] = value >> 32;
	return true;
}

bool bt_hook_rdmsr(CPUX86State *env, uintptr_t retaddr)
{
	u32 msr = env->regs[R_ECX];
	enum bt_msr_result result;
	u64 value = 0;

	result = bt_rtit_read(env->bt_cpu, msr, &value);
	if (result == BT_MSR_NOT_OURS)
		result = bt_pmu_read(env->bt_cpu, msr, &value);
	if (result == BT_MSR_NOT_OURS)
		result = bt_profile_rdmsr(msr, &value);
	return finish_read(env, result, value, retaddr);
}

bool bt_hook_wrmsr(CPUX86State *env, unsigned long long value, uintptr_t retaddr)
{
	u32 msr = env->regs[R_ECX];
	enum bt_msr_result result;

	result = bt_rtit_write(env->bt_cpu, msr, value);
	if (result == BT_MSR_NOT_OURS)
		result = bt_pmu_write(env->bt_cpu, msr, value);
	return finish_access(env, result, retaddr);
}

void bt_hook_rdpmc(CPUX86State *env, uintptr_t retaddr)
{
	enum bt_msr_result result;
	u64 value = 0;

	result = bt_pmu_rdpmc(env->bt_cpu, env->regs[R_ECX], &value);
	finish_read(env, result, value, retaddr);
	env->eip += RDPMC_LENGTH;
	cpu_loop_exit_noexc(env_cpu(env));
}

void bt_hook_before_interrupt(CPUX86State *env, bool external)
{
	struct bt_flow *flow = &env->bt_cpu->flow;

	/* An exception at the noted instruction means that it did not complete. */
	if (!external && env->eip == flow->block_ip + (env->bt_note >> BT_NOTE_SHIFT))
		env->bt_note = BT_NOTE_NONE;
	bt_flow_settle(env->bt_cpu);
	flow->event_ip = env->eip;
	flow->event_sp = env->regs[R_ESP];
}

void bt_hook_after_interrupt(CPUX86State *env, int vector, bool external)
{
	bt_flow_interrupt(env->bt_cpu, vector, external);
}

void bt_hook_after_return(CPUX86State *env)
{
	env->bt_cpu->pauses = 0;
	bt_flow_return(env->bt_cpu);
	bt_recheck_serialize(env->bt_cpu);
}

/* The interrupted task may not reach its IRET for long, or on this CPU. */
void helper_bt_task_switch(CPUX86State *env)
{
	env->bt_cpu->flow.in_irq = false;
}

/* A CPU that spins for long is waiting for one that the host is not running. */
void helper_bt_pause(CPUX86State *env)
{
	if (!(++env->bt_cpu->pauses % PAUSES_PER_NAP))
		g_usleep(NAP_US);
}

void bt_hook_before_init(CPUX86State *env)
{
	bt_flow_suspend(env->bt_cpu);
}

void bt_hook_after_init(CPUX86State *env)
{
	struct bt_cpu *cpu = env->bt_cpu;

	cpu->flow.in_gap_nmi = false;
	cpu->flow.in_irq = false;
	if (cpu->flow.tracing)
		bt_flow_resume(cpu);
	bt_flow_watch(cpu);
}

/* Power-on and the wake from S3 lose every MSR.  The counts live on. */
static void reset_cpu(void *opaque)
{
	struct bt_cpu *cpu = opaque;

	cpu->env->bt_note = BT_NOTE_NONE;
	cpu->rtit = (struct bt_rtit){};
	cpu->flow = (struct bt_flow){};
	cpu->packet = (struct bt_packet){};
	cpu->output = (struct bt_output){};
	bt_pmu_reset(cpu);
}

static void create_cpu(CPUX86State *env)
{
	struct bt_cpu *cpu = g_new0(struct bt_cpu, 1);

	cpu->env = env;
	cpu->random = g_rand_new_with_seed(bt_cpus->len);
	bt_pmu_init(cpu);
	bt_recheck_init(cpu);
	bt_count_clear(cpu);
	bt_history_clear(cpu);
	bt_capture_clear(cpu);
	qemu_register_reset(reset_cpu, cpu);
	g_ptr_array_add(bt_cpus, cpu);
	env->bt_cpu = cpu;
}

static void create_unit(Notifier *notifier, void *unused)
{
	CPUState *cs;

	bt_cpus = g_ptr_array_new();
	for (cs = first_cpu; cs; cs = CPU_NEXT(cs))
		create_cpu(cs->env_ptr);
	bt_profile_select(getenv("PTEMU_PROFILE") ?: "skylake", &error_fatal);
	bt_switches_set(getenv("PTEMU_SWITCHES") ?: "", &error_fatal);
}

static void register_unit(void)
{
	static Notifier machine_ready = { .notify = create_unit };

	qemu_add_machine_init_done_notifier(&machine_ready);
}
type_init(register_unit);
