// SPDX-License-Identifier: GPL-2.0
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/bits.h>
#include <linux/cpufeature.h>
#include <linux/kernel.h>
#include <linux/processor.h>

#include "caps.h"
#include "msr.h"
#include "program.h"

#define PT_LEAF		0x14
#define TSC_LEAF	0x15

enum { EAX0, EBX0, ECX0, EDX0, EAX1, EBX1, ECX1, EDX1, NR_REGS };

static u32 regs[NR_REGS] __ro_after_init;
static struct bt_pt_clock clock __ro_after_init;

/* The keys are those of the intel_pt PMU's directory in sysfs. */
static const struct cap {
	const char *key;
	unsigned int reg;
	u32 mask;
} caps[BT_NR_CAPS] = {
	[BT_CAP_CR3_FILTERING] = { "cr3_filtering", EBX0, BIT(0) },
	[BT_CAP_PSB_CYC] = { "psb_cyc", EBX0, BIT(1) },
	[BT_CAP_IP_FILTERING] = { "ip_filtering", EBX0, BIT(2) },
	[BT_CAP_MTC] = { "mtc", EBX0, BIT(3) },
	[BT_CAP_PTWRITE] = { "ptwrite", EBX0, BIT(4) },
	[BT_CAP_POWER_EVENTS] = { "power_event_trace", EBX0, BIT(5) },
	[BT_CAP_PSB_PMI_PRESERVATION] = { "psb_pmi_preservation", EBX0, BIT(6) },
	[BT_CAP_EVENT_TRACE] = { "event_trace", EBX0, BIT(7) },
	[BT_CAP_TNT_DISABLE] = { "tnt_disable", EBX0, BIT(8) },
	[BT_CAP_TOPA] = { "topa_output", ECX0, BIT(0) },
	[BT_CAP_MULTI_ENTRY_TOPA] = { "topa_multiple_entries", ECX0, BIT(1) },
	[BT_CAP_SINGLE_RANGE] = { "single_range_output", ECX0, BIT(2) },
	[BT_CAP_OUTPUT_SUBSYS] = { "output_subsys", ECX0, BIT(3) },
	[BT_CAP_PAYLOADS_LIP] = { "payloads_lip", ECX0, BIT(31) },
	[BT_CAP_NR_RANGES] = { "num_address_ranges", EAX1, GENMASK(2, 0) },
	[BT_CAP_MTC_PERIODS] = { "mtc_periods", EAX1, GENMASK(31, 16) },
	[BT_CAP_CYCLE_THRESHOLDS] = { "cycle_thresholds", EBX1, GENMASK(15, 0) },
	[BT_CAP_PSB_PERIODS] = { "psb_periods", EBX1, GENMASK(31, 16) },
};

u32 bt_cap(enum bt_cap cap)
{
	return (regs[caps[cap].reg] & caps[cap].mask) >> __ffs(caps[cap].mask);
}

static const char *__init probe(void)
{
	if (boot_cpu_data.x86_vendor != X86_VENDOR_INTEL)
		return "this is not an Intel CPU";
	if (!boot_cpu_has(X86_FEATURE_INTEL_PT) || boot_cpu_data.cpuid_level < PT_LEAF)
		return boot_cpu_has(X86_FEATURE_HYPERVISOR) ? "it is hidden by the hypervisor" :
							      "this CPU does not have it";

	cpuid_count(PT_LEAF, 0, &regs[EAX0], &regs[EBX0], &regs[ECX0], &regs[EDX0]);
	if (regs[EAX0] >= 1)
		cpuid_count(PT_LEAF, 1, &regs[EAX1], &regs[EBX1], &regs[ECX1], &regs[EDX1]);
	return bt_cap(BT_CAP_TOPA) ? NULL : "this CPU has no ToPA output";
}

static void __init probe_clock(void)
{
	if (boot_cpu_data.cpuid_level >= TSC_LEAF) {
		clock.ctc_ticks = cpuid_eax(TSC_LEAF);
		clock.tsc_ticks = cpuid_ebx(TSC_LEAF);
	}
	clock.nominal_ratio = bt_rdmsr(MSR_PLATFORM_INFO) >> 8;
}

struct bt_pt_clock bt_caps_clock(void)
{
	return clock;
}

int __init bt_caps_init(void)
{
	const char *why_not = probe();

	if (!why_not) {
		probe_clock();
		return 0;
	}
	pr_err("cannot use Intel PT: %s\n", why_not);
	return -ENODEV;
}

unsigned int bt_caps_ranges(void)
{
	if (!bt_cap(BT_CAP_IP_FILTERING))
		return 0;
	return min_t(u32, bt_cap(BT_CAP_NR_RANGES), BT_MAX_RANGES);
}

void bt_caps_show(struct seq_file *m)
{
	enum bt_cap cap;

	seq_printf(m, "cpu %u/%u/%u\n", boot_cpu_data.x86, boot_cpu_data.x86_model,
		   boot_cpu_data.x86_stepping);
	for (cap = 0; cap < BT_NR_CAPS; cap++)
		seq_printf(m, cap >= BT_CAP_MTC_PERIODS ? "%s %#x\n" : "%s %u\n", caps[cap].key,
			   bt_cap(cap));
}
