// SPDX-License-Identifier: GPL-2.0
#include "ipt.h"

#define ADDR_CFG_BITS	4

void bt_ipt_configure(struct pt_config *config, const struct bt_trace *trace)
{
	const struct bt_chunk *packets = trace->buffers->chunks;

	bt_ipt_configure_bytes(config, trace, packets->bytes, packets->size);
}

void bt_ipt_configure_bytes(struct pt_config *config, const struct bt_trace *trace,
			    const u8 *bytes, size_t size)
{
	const struct bt_filter *filter = &trace->filter;
	unsigned int i;

	pt_config_init(config);
	config->begin = (u8 *)bytes;
	config->end = config->begin + size;

	config->addr_filter = (struct pt_conf_addr_filter){
		.addr0_a = filter->ranges[0].first, .addr0_b = filter->ranges[0].last,
		.addr1_a = filter->ranges[1].first, .addr1_b = filter->ranges[1].last,
		.addr2_a = filter->ranges[2].first, .addr2_b = filter->ranges[2].last,
		.addr3_a = filter->ranges[3].first, .addr3_b = filter->ranges[3].last,
	};
	/* As in the MSR, 1 makes a range a filter. */
	for (i = 0; i < filter->nr; i++)
		config->addr_filter.config.addr_cfg |= 1U << i * ADDR_CFG_BITS;

	if (!trace->cpu.family)
		return;
	config->cpu = (struct pt_cpu){
		.vendor = pcv_intel,
		.family = trace->cpu.family,
		.model = trace->cpu.model,
		.stepping = trace->cpu.stepping,
	};
	/* This fails for a CPU that libipt does not know, which leaves no errata. */
	pt_cpu_errata(&config->errata, &config->cpu);
}
