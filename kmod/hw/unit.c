// SPDX-License-Identifier: GPL-2.0
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/bitfield.h>
#include <linux/fs.h>
#include <linux/io.h>
#include <linux/perf_event.h>
#include <linux/smp.h>
#include <asm/tlbflush.h>

#include "caps.h"
#include "error_log.h"
#include "msr.h"
#include "unit.h"

/* The ADDRn_CFG fields of RTIT_CTL. */
#define ADDR_CFG_SHIFT(n)	(RTIT_CTL_ADDR0_OFFSET + 4 * (n))
#define ADDR_FILTER		1ULL
#define ADDR_STOP		2ULL
#define ANY_ADDR_STOP		(0x1111 * ADDR_STOP << ADDR_CFG_SHIFT(0))

#define VMX_MISC_PT_IN_VMX	BIT_ULL(14)

/* perf numbers its PMUs at boot, and tells the numbers to sysfs alone. */
#define PMU_TYPE_PATH	"/sys/bus/event_source/devices/intel_pt/type"

static u32 pmu_type __ro_after_init;

int __init bt_unit_init(void)
{
	struct file *file = filp_open(PMU_TYPE_PATH, O_RDONLY, 0);
	char text[16] = "";
	loff_t pos = 0;

	if (!IS_ERR(file)) {
		kernel_read(file, text, sizeof(text) - 1, &pos);
		filp_close(file, NULL);
	}
	if (!kstrtou32(text, 10, &pmu_type))
		return 0;
	pr_err("cannot use Intel PT: %s is unreadable; is sysfs mounted, or was PT busy at boot?\n",
	       PMU_TYPE_PATH);
	return -ENODEV;
}

bool bt_unit_is_on(void)
{
	return bt_rdmsr(MSR_IA32_RTIT_CTL) & RTIT_CTL_TRACEEN;
}

bool bt_unit_traces_here(void)
{
	u64 both = RTIT_STATUS_TRIGGEREN | RTIT_STATUS_CONTEXTEN;

	return (bt_rdmsr(MSR_IA32_RTIT_STATUS) & both) == both;
}

struct takeover {
	struct bt_unit *unit;
	const char *obstacle;
};

static void save_msrs(void *info)
{
	struct takeover *takeover = info;
	struct bt_unit *unit = takeover->unit;
	unsigned int i;

	unit->ctl = bt_rdmsr(MSR_IA32_RTIT_CTL);
	unit->status = bt_rdmsr(MSR_IA32_RTIT_STATUS);
	unit->output_base = bt_rdmsr(MSR_IA32_RTIT_OUTPUT_BASE);
	unit->output_ptrs = bt_rdmsr(MSR_IA32_RTIT_OUTPUT_MASK);
	if (bt_cap(BT_CAP_CR3_FILTERING))
		unit->cr3_match = bt_rdmsr(MSR_IA32_RTIT_CR3_MATCH);
	for (i = 0; i < 2 * bt_caps_ranges(); i++)
		unit->addresses[i] = bt_rdmsr(MSR_IA32_RTIT_ADDR0_A + i);

	if (unit->ctl & RTIT_CTL_TRACEEN)
		takeover->obstacle = "another tracer is using it";
	else if ((cr4_read_shadow() & X86_CR4_VMXE) &&
		 !(bt_rdmsr(MSR_IA32_VMX_MISC) & VMX_MISC_PT_IN_VMX))
		takeover->obstacle = "this CPU cannot trace while VMX is on; unload kvm_intel";
}

static void restore_msrs(void *info)
{
	const struct bt_unit *unit = info;
	unsigned int i;

	bt_wrmsr(MSR_IA32_RTIT_CTL, unit->ctl);
	bt_wrmsr(MSR_IA32_RTIT_STATUS, unit->status);
	bt_wrmsr(MSR_IA32_RTIT_OUTPUT_BASE, unit->output_base);
	bt_wrmsr(MSR_IA32_RTIT_OUTPUT_MASK, unit->output_ptrs);
	if (bt_cap(BT_CAP_CR3_FILTERING))
		bt_wrmsr(MSR_IA32_RTIT_CR3_MATCH, unit->cr3_match);
	for (i = 0; i < 2 * bt_caps_ranges(); i++)
		bt_wrmsr(MSR_IA32_RTIT_ADDR0_A + i, unit->addresses[i]);
}

int bt_unit_claim(struct bt_unit *unit, unsigned int cpu)
{
	/*
	 * The PT PMU is exclusive, so an event that never runs keeps perf away.
	 * It also makes perf's NMI handler unmask the LVT entry after each PMI.
	 */
	struct perf_event_attr attr = { .type = pmu_type, .size = sizeof(attr), .disabled = 1 };
	struct takeover takeover = { .unit = unit };
	struct perf_event *claim;

	claim = perf_event_create_kernel_counter(&attr, cpu, NULL, NULL, NULL);
	if (claim == ERR_PTR(-EBUSY))
		return bt_error(-EBUSY,
				"cannot claim Intel PT on CPU %u: perf is using it, or using LBR or BTS",
				cpu);
	if (IS_ERR(claim))
		return bt_error(PTR_ERR(claim), "cannot claim Intel PT on CPU %u: perf gave %pe",
				cpu, claim);

	smp_call_function_single(cpu, save_msrs, &takeover, true);
	if (takeover.obstacle) {
		perf_event_release_kernel(claim);
		return bt_error(-EBUSY, "cannot claim Intel PT on CPU %u: %s", cpu,
				takeover.obstacle);
	}
	unit->claim = claim;
	return 0;
}

void bt_unit_release(struct bt_unit *unit, unsigned int cpu)
{
	smp_call_function_single(cpu, restore_msrs, unit, true);
	perf_event_release_kernel(unit->claim);
	unit->claim = NULL;
}

static u64 ctl_of(const struct bt_program *program)
{
	const struct bt_packets *packets = &program->packets;
	u64 ctl = RTIT_CTL_TOPA | RTIT_CTL_BRANCH_EN;
	unsigned int i;

	ctl |= program->kernel ? RTIT_CTL_OS : 0;
	ctl |= program->user ? RTIT_CTL_USR : 0;
	ctl |= program->cr3 ? RTIT_CTL_CR3EN : 0;
	ctl |= packets->ret_compression ? 0 : RTIT_CTL_DISRETC;
	ctl |= packets->tsc ? RTIT_CTL_TSC_EN : 0;
	ctl |= packets->ptwrite ? RTIT_CTL_PTW_EN : 0;
	ctl |= packets->power_events ? RTIT_CTL_PWR_EVT_EN : 0;
	ctl |= FIELD_PREP(RTIT_CTL_PSB_FREQ, packets->psb_period);
	if (packets->mtc)
		ctl |= RTIT_CTL_MTC_EN | FIELD_PREP(RTIT_CTL_MTC_RANGE, packets->mtc_period);
	if (packets->cyc)
		ctl |= RTIT_CTL_CYCLEACC | FIELD_PREP(RTIT_CTL_CYC_THRESH, packets->cyc_threshold);
	for (i = 0; i < program->nr_ranges; i++)
		ctl |= (i < program->nr_stops ? ADDR_STOP : ADDR_FILTER) << ADDR_CFG_SHIFT(i);
	return ctl;
}

static bool set_up(const struct bt_topa *topa, const struct bt_program *program)
{
	unsigned int i;

	for (i = 0; i < program->nr_ranges; i++)
		if (!bt_wrmsr(MSR_IA32_RTIT_ADDR0_A + 2 * i, program->ranges[i].start) ||
		    !bt_wrmsr(MSR_IA32_RTIT_ADDR0_B + 2 * i, program->ranges[i].end))
			return false;
	if (program->cr3 && !bt_wrmsr(MSR_IA32_RTIT_CR3_MATCH, program->cr3))
		return false;
	/* A zero status clears Stopped and Error, and its zero byte count asks for a PSB. */
	return bt_wrmsr(MSR_IA32_RTIT_CTL, ctl_of(program)) && bt_wrmsr(MSR_IA32_RTIT_STATUS, 0) &&
	       bt_wrmsr(MSR_IA32_RTIT_OUTPUT_BASE, virt_to_phys(topa->table));
}

bool bt_unit_start(struct bt_topa *topa, const struct bt_program *program, bool sync)
{
	u64 ptrs = bt_topa_arm(topa);

	return (!sync || set_up(topa, program)) && bt_wrmsr(MSR_IA32_RTIT_OUTPUT_MASK, ptrs) &&
	       bt_wrmsr(MSR_IA32_RTIT_CTL, ctl_of(program) | RTIT_CTL_TRACEEN);
}

enum bt_unit_end bt_unit_stop(struct bt_topa *topa)
{
	u64 ctl = bt_rdmsr(MSR_IA32_RTIT_CTL), status, ptrs;

	/* Only now do the output MSRs and the buffer become reliable. */
	bt_wrmsr(MSR_IA32_RTIT_CTL, ctl & ~RTIT_CTL_TRACEEN);
	status = bt_rdmsr(MSR_IA32_RTIT_STATUS);
	ptrs = bt_rdmsr(MSR_IA32_RTIT_OUTPUT_MASK);

	/*
	 * After an error, nothing says which of the new bytes reached memory. On some
	 * CPUs VMXON clears TraceEn.
	 */
	if ((status & RTIT_STATUS_ERROR) || !bt_topa_advance(topa, ptrs) ||
	    !(ctl & RTIT_CTL_TRACEEN))
		return BT_UNIT_FAILED;
	/* A STOP entry ends output at the end of its region. */
	if ((status & RTIT_STATUS_STOPPED) && (ctl & ANY_ADDR_STOP) &&
	    FIELD_GET(BT_PTRS_OFFSET, ptrs) != topa->region_size)
		return BT_UNIT_TRACE_STOP;
	if ((status & RTIT_STATUS_STOPPED) || !bt_topa_has_room(topa))
		return BT_UNIT_FULL;
	return BT_UNIT_WHOLE;
}

bool bt_unit_hold(void)
{
	u64 ctl = bt_rdmsr(MSR_IA32_RTIT_CTL);

	return (ctl & RTIT_CTL_TRACEEN) && bt_wrmsr(MSR_IA32_RTIT_CTL, ctl & ~RTIT_CTL_TRACEEN);
}

void bt_unit_go_on(bool was_on)
{
	if (was_on)
		bt_wrmsr(MSR_IA32_RTIT_CTL, bt_rdmsr(MSR_IA32_RTIT_CTL) | RTIT_CTL_TRACEEN);
}

bool bt_unit_locate(const struct bt_topa *topa, u64 *head)
{
	return !(bt_rdmsr(MSR_IA32_RTIT_STATUS) & RTIT_STATUS_ERROR) &&
	       bt_topa_locate(topa, bt_rdmsr(MSR_IA32_RTIT_OUTPUT_MASK), head);
}

bool bt_unit_met_trace_stop(void)
{
	return (bt_rdmsr(MSR_IA32_RTIT_CTL) & ANY_ADDR_STOP) &&
	       (bt_rdmsr(MSR_IA32_RTIT_STATUS) & RTIT_STATUS_STOPPED);
}
