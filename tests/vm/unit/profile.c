// SPDX-License-Identifier: GPL-2.0
/* The CPU models, and how CPUID describes them. */
#include "unit.h"
#include "qemu/timer.h"

#define LEAF_SIGNATURE	0x01
#define LEAF_FEATURES	0x07
#define LEAF_PMU	0x0a
#define LEAF_PT		0x14
#define LEAF_TSC	0x15

#define MSR_PLATFORM_INFO	0xce
#define BUS_CYCLE_NS		10

/* RDCL_NO, IBRS_ALL, SSB_NO, MDS_NO, TAA_NO, SBDR_SSDP_NO, FBSDP_NO, PSDP_NO and ITS_NO */
#define ARCH_CAPABILITIES	(0xe133 | BIT_ULL(62))

#define FULL_PT	.pt = true, .topa = true, .multi_entry = true, .single_range = true, \
		.psb_periods = 0x3f, .mtc_periods = 0x249
#define ATOM_PT	FULL_PT, .cyc_thresholds = 0xffff

static const struct bt_profile profiles[] = {
	{ "broadwell", 0x3d, 4, .pt = true, .topa = true, .needs_branch_en = true },
	{ "skylake", 0x5e, 3, FULL_PT, .ranges = 2, .cyc_thresholds = 0x3fff },
	{ "goldmont", 0x5c, 9, ATOM_PT, .ranges = 2 },
	{ "geminilake", 0x7a, 1, ATOM_PT, .ranges = 2, .ptwrite = true, .power_events = true },
	{ "sapphirerapids", 0x8f, 8, FULL_PT, .ranges = 2, .cyc_thresholds = 0x3f, .ptwrite = true,
	  .eibrs = true },
	{ "four-ranges", 0x7a, 1, ATOM_PT, .ranges = 4, .ptwrite = true, .power_events = true },
	{ "no-topa", 0x5e, 3, .pt = true, .single_range = true },
	{ "no-pt", 0x5e, 3 },
	{ "amd" },
};

const struct bt_profile *bt_profile;
u32 bt_tsc_bus_ratio;

/* The guest's TSC runs at the host's rate.  The shortest of some tries was disturbed least. */
static u32 measure_tsc_bus_ratio(void)
{
	s64 best_ns = INT64_MAX, best_ticks = 0;

	for (int i = 0; i < 5; i++) {
		s64 start = get_clock(), ticks = cpu_get_host_ticks(), ns;

		g_usleep(200);
		ticks = cpu_get_host_ticks() - ticks;
		ns = get_clock() - start;
		if (ns < best_ns) {
			best_ns = ns;
			best_ticks = ticks;
		}
	}
	return CLAMP((best_ticks * BUS_CYCLE_NS + best_ns / 2) / best_ns, 1, UINT8_MAX);
}

bool bt_profile_select(const char *name, Error **errp)
{
	g_autoptr(GString) names = g_string_new(NULL);

	for (size_t i = 0; i < ARRAY_SIZE(profiles); i++) {
		if (!g_ascii_strcasecmp(name, profiles[i].name)) {
			bt_profile = &profiles[i];
			bt_tsc_bus_ratio = measure_tsc_bus_ratio();
			return true;
		}
		g_string_append_printf(names, " %s", profiles[i].name);
	}
	error_setg(errp, "no CPU profile '%s'; choose from:%s", name, names->str);
	return false;
}

bool bt_profile_multi_entry(void)
{
	return bt_profile->multi_entry && !bt_switches.single_entry;
}

static void describe_pt(u32 subleaf, u32 *eax, u32 *ebx, u32 *ecx)
{
	const struct bt_profile *p = bt_profile;

	if (subleaf == 0) {
		*eax = p->psb_periods || p->ranges;
		/* Every model has the CR3 filter. */
		*ebx = 1 | !!p->psb_periods << 1 | !!p->ranges << 2 | !!p->mtc_periods << 3 |
		       p->ptwrite << 4 | p->power_events << 5;
		*ecx = p->topa | bt_profile_multi_entry() << 1 | p->single_range << 2;
	} else if (subleaf == 1) {
		*eax = p->mtc_periods << 16 | p->ranges;
		*ebx = p->psb_periods << 16 | p->cyc_thresholds;
	}
}

void bt_profile_cpuid(u32 leaf, u32 subleaf, u32 *eax, u32 *ebx, u32 *ecx, u32 *edx)
{
	const struct bt_profile *p = bt_profile;

	if (!p->model)
		return;
	switch (leaf) {
	case LEAF_SIGNATURE:
		*eax = (p->model >> 4) << 16 | 6 << 8 | (p->model & 0xf) << 4 | p->stepping;
		break;
	case LEAF_FEATURES:
		if (!subleaf && p->pt)
			*ebx |= CPUID_7_0_EBX_INTEL_PT;
		if (!subleaf && p->eibrs)
			*edx |= CPUID_7_0_EDX_SPEC_CTRL | CPUID_7_0_EDX_ARCH_CAPABILITIES;
		break;
	case LEAF_PMU:
		bt_pmu_cpuid(eax, ebx, ecx, edx);
		break;
	case LEAF_PT:
		if (p->pt)
			describe_pt(subleaf, eax, ebx, ecx);
		break;
	case LEAF_TSC:
		/* As on Skylake, the crystal's own rate is not given. */
		if (p->mtc_periods) {
			*eax = 2;
			*ebx = 2 * BT_TSC_PER_CRYSTAL;
		}
		break;
	}
}

enum bt_msr_result bt_profile_rdmsr(u32 msr, u64 *value)
{
	if (msr == MSR_IA32_ARCH_CAPABILITIES && bt_profile->eibrs)
		*value = ARCH_CAPABILITIES;
	else if (msr == MSR_PLATFORM_INFO && bt_profile->model)
		*value = bt_tsc_bus_ratio << 8;
	else
		return BT_MSR_NOT_OURS;
	return BT_MSR_DONE;
}
