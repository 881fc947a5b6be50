// SPDX-License-Identifier: GPL-2.0
#include <linux/delay.h>
#include <linux/percpu.h>
#include <linux/timekeeping.h>
#include <asm/apic.h>
#include <asm/nmi.h>

#include "nmi.h"

/* An NMI that nobody claims is ours if it comes this soon after a call. */
#define ECHO_NS		(2 * NSEC_PER_SEC)

#define MAX_SEND_US	1000

static void (*called)(void);

static DEFINE_PER_CPU(struct call {
	atomic_t pending;
	u64 echo_until_ns;	/* not in jiffies, which stand still if all CPUs lock up */
}, calls);

static int answer(unsigned int type, struct pt_regs *regs)
{
	if (!atomic_xchg(&this_cpu_ptr(&calls)->pending, false))
		return NMI_DONE;
	called();
	return NMI_HANDLED;
}

/* Another NMI may have answered the call while its own was on the way. */
static int claim_echo(unsigned int type, struct pt_regs *regs)
{
	return ktime_get_mono_fast_ns() < this_cpu_read(calls.echo_until_ns) ? NMI_HANDLED :
									       NMI_DONE;
}

/* An xAPIC takes two writes for an IPI, and our caller may have come between them. */
static void send_through_xapic(unsigned int nr)
{
	u32 destination = apic->read(APIC_ICR2);
	unsigned int us;

	apic->send_IPI(nr, NMI_VECTOR);
	for (us = 0; us < MAX_SEND_US && (apic->read(APIC_ICR) & APIC_ICR_BUSY); us++)
		udelay(1);
	apic->write(APIC_ICR2, destination);
}

void bt_nmi_call(unsigned int nr)
{
	struct call *call = per_cpu_ptr(&calls, nr);

	WRITE_ONCE(call->echo_until_ns, ktime_get_mono_fast_ns() + ECHO_NS);
	atomic_xchg(&call->pending, true);
	if (x2apic_enabled())
		apic->send_IPI(nr, NMI_VECTOR);
	else
		send_through_xapic(nr);
}

int bt_nmi_init(void (*function)(void))
{
	int err;

	called = function;
	/* Not first: a single-entry CPU has only so many bytes of trace left to take its PMI. */
	err = register_nmi_handler(NMI_LOCAL, answer, 0, KBUILD_MODNAME "_call");
	if (err)
		return err;
	err = register_nmi_handler(NMI_UNKNOWN, claim_echo, 0, KBUILD_MODNAME "_call");
	if (err)
		unregister_nmi_handler(NMI_LOCAL, KBUILD_MODNAME "_call");
	return err;
}

void bt_nmi_exit(void)
{
	unregister_nmi_handler(NMI_UNKNOWN, KBUILD_MODNAME "_call");
	unregister_nmi_handler(NMI_LOCAL, KBUILD_MODNAME "_call");
}
