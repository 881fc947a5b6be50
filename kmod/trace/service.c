// SPDX-License-Identifier: GPL-2.0
#include <linux/delay.h>
#include <linux/interrupt.h>
#include <linux/irq_work.h>
#include <linux/sched.h>
#include <linux/sched/clock.h>
#include <linux/smpboot.h>
#include <linux/timer.h>
#include <asm/nmi.h>

#include "cpu.h"
#include "drain.h"
#include "flight/flight.h"
#include "hw/pmi.h"
#include "service.h"
#include "stats.h"

#define POLL_PERIOD	(HZ / 10)

/*
 * How long slices may keep a CPU from its work without a break: far longer than
 * a ring takes to decode, and far shorter than any watchdog's patience.
 */
#define MAX_BURST_NS	NSEC_PER_SEC

/* How often a start waits for a CPU to leave a softirq. */
#define MAX_START_TRIES	100

struct service {
	struct irq_work work;
	struct tasklet_struct tasklet;
	struct timer_list poll_timer;
	u64 burst_start;	/* of slices from @work; 0 between bursts */
};

static DEFINE_PER_CPU(struct service, services);
static DEFINE_PER_CPU(struct task_struct *, threads);

static int thread_should_run(unsigned int nr)
{
	const struct bt_cpu *cpu = per_cpu_ptr(&bt_cpus, nr);

	/* The head moves only in slices, so the thread's own trace does not keep it going. */
	return READ_ONCE(cpu->active) && (bt_topa_unread(&cpu->topa) || READ_ONCE(cpu->cut));
}

static void thread_run(unsigned int nr)
{
	local_irq_disable();
	bt_cpu_slice(BT_PRESSURE_LOW);
	local_irq_enable();
	cond_resched();
}

static void thread_setup(unsigned int nr)
{
	sched_set_normal(current, MAX_NICE);
}

static struct smp_hotplug_thread thread_type = {
	.store = &threads,
	.setup = thread_setup,
	.thread_should_run = thread_should_run,
	.thread_fn = thread_run,
	.thread_comm = KBUILD_MODNAME "/%u",
};

/* A slice that the traced work has to wait for. Returns the time at its end. */
static u64 steal_slice(enum bt_pressure min_pressure)
{
	u64 start = local_clock(), end;

	bt_cpu_slice(min_pressure);
	end = local_clock();
	if (this_cpu_read(bt_cpus.wanted))
		bt_stat_add(BT_STAT_WAIT_NS, end - start);
	return end;
}

static bool must_wait(const struct bt_cpu *cpu, enum bt_pressure pressure)
{
	return READ_ONCE(cpu->active) && !READ_ONCE(bt_options.drop) &&
	       bt_cpu_pressure(cpu) >= pressure;
}

static bool must_hurry(const struct bt_cpu *cpu)
{
	return must_wait(cpu, BT_PRESSURE_HIGH) || bt_cpu_is_behind(cpu, cpu->drain.serving);
}

static void hurry(struct tasklet_struct *tasklet)
{
	const struct bt_cpu *cpu = this_cpu_ptr(&bt_cpus);
	u64 start = local_clock(), now = start;

	while (must_hurry(cpu) && now - start < MAX_BURST_NS) {
		local_irq_disable();
		now = steal_slice(BT_PRESSURE_LOW);
		local_irq_enable();
	}
}

static void serve(struct irq_work *work)
{
	struct service *service = container_of(work, struct service, work);
	const struct bt_cpu *cpu = this_cpu_ptr(&bt_cpus);
	u64 now;

	if (!cpu->active)
		return;
	bt_pmi_unmask();
	now = steal_slice(READ_ONCE(bt_options.drop) ? BT_PRESSURE_NEVER : BT_PRESSURE_URGENT);

	/* The last resort, since it starves the tick and the devices, whose vectors rank lower. */
	if (must_wait(cpu, BT_PRESSURE_URGENT)) {
		service->burst_start = service->burst_start ?: now;
		if (now - service->burst_start < MAX_BURST_NS) {
			irq_work_queue(work);
			return;
		}
	}
	service->burst_start = 0;

	if (must_hurry(cpu))
		tasklet_hi_schedule(&service->tasklet);
	if (cpu->cut || bt_topa_unread(&cpu->topa) >= BT_TOPA_MIN_REGION / 2)
		wake_up_process(this_cpu_read(threads));
}

static void request_service(void)
{
	irq_work_queue(&this_cpu_ptr(&services)->work);
}

/* Notes fill the ring without a PMI. */
static void check_pressure(void)
{
	const struct bt_cpu *cpu = this_cpu_ptr(&bt_cpus);

	if (cpu->cut || must_wait(cpu, BT_PRESSURE_HIGH))
		request_service();
}

void bt_service_switch(const struct task_struct *prev, const struct task_struct *next)
{
	if (!this_cpu_read(bt_cpus.active))
		return;
	bt_cpu_run_task(next);
	check_pressure();
}

void bt_service_exec(void)
{
	if (this_cpu_read(bt_cpus.active))
		bt_cpu_run_task(current);
}

void bt_service_refresh(void)
{
	if (!this_cpu_read(bt_cpus.active))
		return;
	bt_cpu_refresh();
	check_pressure();
}

static bool is_behind(int nr, void *ticket)
{
	return bt_cpu_is_behind(per_cpu_ptr(&bt_cpus, nr), *(u64 *)ticket);
}

/* This slice makes progress certain. The tasklet saves a round trip for each of the rest. */
static void drain_this_cpu(void *ticket)
{
	steal_slice(BT_PRESSURE_LOW);
	if (is_behind(smp_processor_id(), ticket))
		request_service();
}

void bt_service_drain(unsigned int flags)
{
	u64 ticket = bt_cpus_ticket(flags & BT_DRAIN_FLUSH);
	unsigned int nr;

	for_each_online_cpu(nr) {
		while (is_behind(nr, &ticket)) {
			on_each_cpu_cond(is_behind, drain_this_cpu, &ticket, true);
			if (flags & BT_DRAIN_MAY_SLEEP)
				cond_resched();
		}
	}
}

void bt_service_pmi(void)
{
	if (!this_cpu_read(bt_cpus.active))
		return;
	bt_cpu_next_region();
	bt_stat_add(BT_STAT_PMIS, 1);
	request_service();
}

/* Runs before perf's handler, which would acknowledge our PMI along with its own. */
static int nmi_handler(unsigned int type, struct pt_regs *regs)
{
	const struct bt_cpu *cpu = this_cpu_ptr(&bt_cpus);
	u64 causes;

	if (!cpu->active)
		return NMI_DONE;
	causes = bt_pmi_causes();
	if (cpu->resuming && !bt_unit_is_on() && !READ_ONCE(bt_cpus_frozen)) {
		bt_stat_add(causes == BT_PMI_TOPA ? BT_STAT_UNTRACED_PMIS : BT_LOSS_NMI, 1);
		this_cpu_write(bt_cpus.ring.missed_nmi, cpu->topa.circular);
	}
	if (!(causes & BT_PMI_TOPA)) {
		/* Our PMI may come during the other handlers, whose trace could fill the region. */
		bt_cpu_next_region();
		return NMI_DONE;
	}
	bt_pmi_acknowledge();
	bt_service_pmi();
	return NMI_HANDLED;
}

static void arm_poll_timer(void *unused)
{
	if (READ_ONCE(bt_options.poll) && this_cpu_read(bt_cpus.active) && !bt_flight_mode())
		mod_timer(&this_cpu_ptr(&services)->poll_timer, jiffies + POLL_PERIOD);
}

/* An operational error raises no PMI, and a PMI is lost while its LVT entry is masked. */
static void poll_unit(struct timer_list *timer)
{
	if (!READ_ONCE(bt_options.poll))
		return;
	bt_stat_add(BT_STAT_POLLS, 1);
	request_service();
	arm_poll_timer(NULL);
}

void bt_service_apply_options(void)
{
	on_each_cpu(arm_poll_timer, NULL, true);
}

struct start {
	unsigned int tries;
	bool again;
};

static bool is_inactive(int nr, void *unused)
{
	return !per_cpu(bt_cpus.active, nr);
}

static void start_here(void *info)
{
	struct start *start = info;

	if (start->tries < MAX_START_TRIES && bt_cpu_would_lack_context()) {
		WRITE_ONCE(start->again, true);
		return;
	}
	this_cpu_ptr(&services)->burst_start = 0;
	bt_cpu_start();
	arm_poll_timer(NULL);
}

void bt_service_start(const struct cpumask *cpus)
{
	struct start start = {};
	unsigned int nr;

	for_each_cpu(nr, cpus)
		bt_cpu_prepare(nr);
	for (;;) {
		on_each_cpu_cond_mask(is_inactive, start_here, &start, true, cpus);
		if (!start.again)
			break;
		start = (struct start){ .tries = start.tries + 1 };
		fsleep(100);
	}
}

static void stop_here(void *unused)
{
	bt_cpu_stop();
}

static void deactivate_here(void *unused)
{
	bt_cpu_deactivate();
}

void bt_service_stop(const struct cpumask *cpus)
{
	unsigned int nr;

	on_each_cpu_mask(cpus, stop_here, NULL, true);
	bt_service_drain(BT_DRAIN_FLUSH | BT_DRAIN_MAY_SLEEP);
	on_each_cpu_mask(cpus, deactivate_here, NULL, true);

	for_each_cpu(nr, cpus) {
		struct service *service = per_cpu_ptr(&services, nr);

		timer_delete_sync(&service->poll_timer);
		irq_work_sync(&service->work);
		tasklet_kill(&service->tasklet);
	}
}

int bt_service_init(void)
{
	unsigned int nr;
	int err;

	for_each_possible_cpu(nr) {
		struct service *service = per_cpu_ptr(&services, nr);

		service->work = IRQ_WORK_INIT_HARD(serve);
		tasklet_setup(&service->tasklet, hurry);
		/* Deferrable, so that an idle CPU stays idle. */
		timer_setup(&service->poll_timer, poll_unit, TIMER_PINNED | TIMER_DEFERRABLE);
	}
	err = smpboot_register_percpu_thread(&thread_type);
	if (err)
		return err;
	err = register_nmi_handler(NMI_LOCAL, nmi_handler, NMI_FLAG_FIRST, KBUILD_MODNAME);
	if (err)
		smpboot_unregister_percpu_thread(&thread_type);
	return err;
}

void bt_service_exit(void)
{
	unregister_nmi_handler(NMI_LOCAL, KBUILD_MODNAME);
	smpboot_unregister_percpu_thread(&thread_type);
}
