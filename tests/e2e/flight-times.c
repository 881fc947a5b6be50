// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: flight-times TRACE ADDRESS MTC_PERIOD CPUID_15_EBX CPUID_15_EAX NOMINAL_RATIO
 *
 * Prints libipt's TSC for each indirect branch to ADDRESS.
 */
#include <err.h>
#include <intel-pt.h>
#include <stdio.h>
#include <stdlib.h>

static unsigned char trace[16 << 20];

static int step(struct pt_query_decoder *decoder, int status, uint64_t wanted)
{
	struct pt_event event;
	uint64_t ip, time;
	int taken;

	if (status & pts_event_pending)
		return pt_qry_event(decoder, &event, sizeof(event));
	status = pt_qry_cond_branch(decoder, &taken);
	if (status != -pte_bad_query)
		return status;
	status = pt_qry_indirect_branch(decoder, &ip);
	if (status >= 0 && ip == wanted && !pt_qry_time(decoder, &time, NULL, NULL))
		printf("%llu\n", (unsigned long long)time);
	return status;
}

int main(int argc, char **argv)
{
	FILE *file = argc == 7 ? fopen(argv[1], "r") : NULL;
	struct pt_query_decoder *decoder;
	struct pt_config config;
	uint64_t ip;
	int status;

	if (!file)
		errx(2, "needs a trace, an address and four numbers");
	pt_config_init(&config);
	config.begin = trace;
	config.end = trace + fread(trace, 1, sizeof(trace), file);
	config.mtc_freq = atoi(argv[3]);
	config.cpuid_0x15_ebx = atoi(argv[4]);
	config.cpuid_0x15_eax = atoi(argv[5]);
	config.nom_freq = atoi(argv[6]);
	decoder = pt_qry_alloc_decoder(&config);

	for (status = pt_qry_sync_forward(decoder, &ip); status >= 0;)
		status = step(decoder, status, strtoull(argv[2], NULL, 16));
	if (status != -pte_eos)
		errx(1, "%s", pt_errstr(pt_errcode(status)));
	return 0;
}
