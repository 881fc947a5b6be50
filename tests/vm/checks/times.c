// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: times TRACE MTC_PERIOD CPUID_15_EAX CPUID_15_EBX NOMINAL_RATIO [ADDRESS]
 *
 * Prints libipt's TSC for each indirect branch to ADDRESS.
 *
 * Without that, each PTWRITE's operand must be what RDTSC gave just before.  It then prints the
 * number of those, the most that libipt's time for one precedes its operand, and the most that
 * it follows the next one's.
 */
#include <err.h>
#include <intel-pt.h>
#include <stdio.h>
#include <stdlib.h>

static unsigned char trace[16 << 20];
static uint64_t wanted;
static long count, early, late, previous;

/* libipt 2.0 gives some PTWRITE events no time of their own. */
static void compare(struct pt_query_decoder *decoder, long written)
{
	uint32_t lost_mtc, lost_cyc;
	uint64_t time;

	if (pt_qry_time(decoder, &time, &lost_mtc, &lost_cyc) < 0 || lost_mtc || lost_cyc)
		errx(1, "libipt lost track of time");
	if (written - (long)time > early)
		early = written - time;
	if (count++ && previous - written > late)
		late = previous - written;
	previous = time;
}

static int step(struct pt_query_decoder *decoder, int status)
{
	struct pt_event event;
	uint64_t ip, time;
	int taken;

	if (status & pts_event_pending) {
		status = pt_qry_event(decoder, &event, sizeof(event));
		if (status >= 0 && event.type == ptev_ptwrite && event.variant.ptwrite.size == 8)
			compare(decoder, event.variant.ptwrite.payload);
		return status;
	}
	status = pt_qry_cond_branch(decoder, &taken);
	if (status != -pte_bad_query)
		return status;
	status = pt_qry_indirect_branch(decoder, &ip);
	if (status >= 0 && wanted && ip == wanted && !pt_qry_time(decoder, &time, NULL, NULL))
		printf("%llu\n", (unsigned long long)time);
	return status;
}

int main(int argc, char **argv)
{
	FILE *file = argc == 6 || argc == 7 ? fopen(argv[1], "r") : NULL;
	struct pt_query_decoder *decoder;
	struct pt_config config;
	uint64_t ip;
	int status;

	if (!file)
		errx(2, "needs a trace and four numbers");
	wanted = argc == 7 ? strtoull(argv[6], NULL, 16) : 0;
	pt_config_init(&config);
	config.begin = trace;
	config.end = trace + fread(trace, 1, sizeof(trace), file);
	config.mtc_freq = atoi(argv[2]);
	config.cpuid_0x15_eax = atoi(argv[3]);
	config.cpuid_0x15_ebx = atoi(argv[4]);
	config.nom_freq = atoi(argv[5]);
	decoder = pt_qry_alloc_decoder(&config);

	for (status = pt_qry_sync_forward(decoder, &ip); status >= 0;)
		status = step(decoder, status);
	if (status != -pte_eos)
		errx(1, "%s", pt_errstr(pt_errcode(status)));
	if (!wanted)
		printf("%ld %ld %ld\n", count, early, late);
	return 0;
}
