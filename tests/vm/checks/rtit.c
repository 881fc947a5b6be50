// SPDX-License-Identifier: GPL-2.0
/*
 * A PT driver in user space, on /dev/cpu/0/msr, for testing the emulated unit in a guest.
 *
 *   rtit rules                   checks the #GP rules and the output logic
 *   rtit trace CTL [START END]   traces some work, optionally with one address range
 *   rtit work                    does that work once
 */
#define _GNU_SOURCE
#include <cpuid.h>
#include <err.h>
#include <fcntl.h>
#include <sched.h>
#include <stdalign.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <x86intrin.h>

#define BIT(n)		(1UL << (n))
#define PAGE		4096UL
#define REGIONS		3
#define MANY_RINGS	300000

enum { BASE = 0x560, MASK, CTL = 0x570, STATUS, CR3_MATCH, ADDR0_A = 0x580, ADDR0_B };

#define TRACE_EN	BIT(0)
#define TOPA		BIT(8)
#define BRANCH_EN	BIT(13)
#define USER		(BIT(3) | TOPA | BRANCH_EN)
#define KERNEL		(BIT(2) | TOPA | BRANCH_EN)
#define CR3_FILTER	BIT(7)
#define DIS_RETC	BIT(11)
#define TRACE_STOP	BIT(33)
#define ERROR		BIT(4)
#define STOPPED		BIT(5)
#define END		BIT(0)
#define INT		BIT(2)
#define STOP		BIT(4)
#define SIZE_8K		BIT(6)

static alignas(PAGE) unsigned long table[PAGE / 8];
static alignas(PAGE) unsigned char regions[REGIONS][PAGE];
static int msr_fd, pagemap_fd;

static void check(const char *what, bool good)
{
	printf("%s - %s\n", good ? "ok" : "not ok", what);
}

static bool try_write(unsigned int msr, unsigned long value)
{
	return pwrite(msr_fd, &value, sizeof(value), msr) == sizeof(value);
}

static void put(unsigned int msr, unsigned long value)
{
	if (!try_write(msr, value))
		err(1, "writing %#lx to MSR %#x", value, msr);
}

static unsigned long get(unsigned int msr)
{
	unsigned long value;

	if (pread(msr_fd, &value, sizeof(value), msr) != sizeof(value))
		err(1, "reading MSR %#x", msr);
	return value;
}

static unsigned long physical(const void *page)
{
	unsigned long entry;

	if (pread(pagemap_fd, &entry, 8, (unsigned long)page / PAGE * 8) != 8)
		err(1, "pagemap");
	return entry % BIT(55) * PAGE;
}

static void run(const char *command)
{
	if (system(command))
		errx(1, "%s failed", command);
}

/* A ring of empty regions, with output at its start. */
static void prepare(void)
{
	put(CTL, 0);
	memset(regions, 0, sizeof(regions));
	memset(table, 0, sizeof(table));
	for (int i = 0; i < REGIONS; i++)
		table[i] = physical(regions[i]);
	table[REGIONS] = physical(table) | END;
	put(BASE, physical(table));
	put(MASK, 0);
	put(STATUS, 0);
}

/* Fills a region for every 24,576 turns. */
static __attribute__((noipa)) void spin(int turns)
{
	for (int i = 0; i < turns; i++)
		asm volatile("");
}

/* Returns how output ended. */
static unsigned long trace_spin(unsigned long ctl)
{
	put(CTL, ctl | TRACE_EN);
	spin(MANY_RINGS);
	put(CTL, ctl);
	return get(STATUS) & (ERROR | STOPPED);
}

static void check_faults(void)
{
	static const struct {
		const char *what;
		unsigned int msr;
		unsigned long value;
	} faults[] = {
		{ "#GP: a reserved bit of CTL", CTL, BIT(18) },
		{ "#GP: PTWEn, which CPUID does not list", CTL, BIT(12) },
		{ "#GP: FUPonPTW, which CPUID does not list", CTL, BIT(5) },
		{ "#GP: PwrEvtEn, which CPUID does not list", CTL, BIT(4) },
		{ "#GP: an MTC period that CPUID does not list", CTL, 1UL << 14 },
		{ "#GP: a CYC threshold that CPUID does not list", CTL, 14UL << 19 },
		{ "#GP: a PSB period that CPUID does not list", CTL, 6UL << 24 },
		{ "#GP: ADDR0_CFG of 3", CTL, 3UL << 32 },
		{ "#GP: configuring an absent range", CTL, BIT(40) },
		{ "#GP: an absent range's MSR", ADDR0_A + 4, 0 },
		{ "#GP: an address that is not canonical", ADDR0_B, BIT(47) },
		{ "#GP: low bits of CR3_MATCH", CR3_MATCH, 0x10 },
		{ "#GP: low bits of OUTPUT_BASE", BASE, 0x40 },
		{ "#GP: OUTPUT_BASE above MAXPHYADDR", BASE, BIT(52) },
		{ "#GP: a reserved bit of STATUS", STATUS, BIT(3) },
	};

	prepare();
	for (size_t i = 0; i < sizeof(faults) / sizeof(*faults); i++)
		check(faults[i].what, !try_write(faults[i].msr, faults[i].value));

	put(CTL, USER | TRACE_EN);
	check("#GP: any other MSR while tracing",
	      !try_write(BASE, 0) && !try_write(MASK, 0) && !try_write(STATUS, 0) &&
	      !try_write(CR3_MATCH, 0) && !try_write(ADDR0_A, 0));
	check("#GP: changing CTL while tracing", !try_write(CTL, USER | TRACE_EN | BIT(2)));
	check("rewriting CTL unchanged is legal", try_write(CTL, USER | TRACE_EN));

	run("ptemu set vmxon=1");
	check("vmxon clears TraceEn, and setting it is #GP",
	      get(CTL) == USER && !try_write(CTL, USER | TRACE_EN));
	run("ptemu set vmxon=0");
	check("TraceEn can be set after vmxon", try_write(CTL, USER | TRACE_EN));
}

static void check_entry(const char *what, int index, unsigned long bits)
{
	prepare();
	table[index] |= bits;
	check(what, trace_spin(USER) == ERROR);
}

static void check_errors(void)
{
	check_entry("error: a reserved bit of an entry", 1, BIT(1));
	check_entry("error: a region above MAXPHYADDR", 1, BIT(51));
	check_entry("error: a region not aligned to its size", 1, SIZE_8K | PAGE);
	check_entry("error: END in entry 0", 0, END);
	check_entry("error: END with INT", REGIONS, INT);
	check_entry("error: END with STOP", REGIONS, STOP);

	prepare();
	put(MASK, PAGE << 32);
	check("error: an offset past the region", trace_spin(USER) == ERROR);
	put(MASK, 0);
	check("nothing is written until Error is cleared", trace_spin(USER) && !regions[0][0]);

	prepare();
	put(BASE, physical(table) + 0x80);
	check("error: a table that is not aligned", trace_spin(USER) == ERROR);

	prepare();
	run("ptemu set error=1000");
	check("error: the switch", trace_spin(USER) == ERROR);
	run("ptemu set error=0 single_entry=1");
	prepare();
	check("error: a second region on a single-entry CPU", trace_spin(USER) == ERROR);
	run("ptemu set single_entry=0");
}

/* Returns whether a STOP that is added while tracing takes effect. */
static bool late_stop_works(void)
{
	prepare();
	put(CTL, USER | TRACE_EN);
	table[1] |= STOP;
	spin(70000);
	return get(STATUS) & STOPPED;
}

/* With only TIPs of three bytes and TNTs, a cut packet shows as a TIP's header near the end. */
static bool stop_cuts_packet(void)
{
	const unsigned char tip16 = 0x2d, *end = regions[0] + PAGE;

	prepare();
	table[0] |= STOP;
	put(CTL, USER | DIS_RETC | TRACE_EN);
	for (int i = 0; i < 3000; i++)
		spin(i % 7);
	put(CTL, USER);
	return end[-1] == tip16 || end[-2] == tip16;
}

static void check_output(void)
{
	bool cut = true;

	prepare();
	put(CTL, (USER & ~BRANCH_EN) | TRACE_EN);
	check("while tracing, the last bytes are not in memory", !regions[0][0]);
	put(CTL, 0);
	check("clearing TraceEn flushes them", !memcmp(regions[0], "\x02\x82\x02\x82", 4));

	prepare();
	put(CTL, USER | TRACE_EN);
	spin(MANY_RINGS);
	check("while tracing, the output pointer is stale", regions[2][9] && get(MASK) == 0x7f);
	put(CTL, USER);
	check("END wraps, and clearing TraceEn updates the pointer",
	      !(get(STATUS) & (ERROR | STOPPED)) && get(MASK) != 0x7f);

	prepare();
	table[1] |= STOP;
	check("STOP leaves the pointer at its region's end",
	      trace_spin(USER) == STOPPED && get(MASK) == (PAGE << 32 | 0xff) && !regions[2][0]);

	prepare();
	put(BASE, physical(regions[1]));
	put(MASK, PAGE - 1);
	check("a single range wraps",
	      !trace_spin(USER & ~TOPA) && regions[1][PAGE - 1] + regions[1][9] && !regions[2][0]);

	prepare();
	put(ADDR0_A, (unsigned long)spin);
	put(ADDR0_B, (unsigned long)spin);
	check("a TraceStop range stops",
	      trace_spin(USER | TRACE_STOP) == STOPPED && !regions[1][0]);

	prepare();
	run("ptemu set single_entry=1");
	table[1] = physical(table) | END;
	put(MASK, 11UL << 32);
	put(CTL, (USER & ~BRANCH_EN) | TRACE_EN);
	put(CTL, 0);
	check("output starts where software put the pointer", !regions[0][10] && regions[0][11]);
	check("a single entry without INT or STOP wraps", !trace_spin(USER) && !regions[1][0]);
	run("ptemu set single_entry=0");

	check("entries are read when they are reached", late_stop_works());
	run("ptemu set topa_cache=2");
	check("topa_cache reads them early", !late_stop_works());
	run("ptemu set topa_cache=0 stop_mid_packet=1");
	for (int i = 0; i < 20; i++)
		cut &= stop_cuts_packet();
	check("stop_mid_packet cuts a packet every time", cut);
	run("ptemu set stop_mid_packet=0");
}

/* Puts the TSC in the trace, at uneven intervals. */
static __attribute__((target("ptwrite"))) void write_times(void)
{
	static const unsigned int word = 0x12345678;
	unsigned int eax, ebx, ecx, edx;

	__cpuid_count(0x14, 0, eax, ebx, ecx, edx);
	if (!(ebx & bit_PTWRITE))
		return;
	for (int i = 0; i < 20; i++) {
		spin(i * i);
		_ptwrite64(__rdtsc());
	}
	asm volatile("ptwritel %0; ptwrite %1" : : "m"(word), "r"(word));
}

/* System calls, page faults, indirect calls, string instructions and context switches. */
static void work(void)
{
	char text[PAGE];

	for (int i = 0; i < 2; i++) {
		char *page = mmap(NULL, PAGE, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
		int fd = open("/proc/self/status", O_RDONLY);

		if (page == MAP_FAILED || read(fd, text, sizeof(text)) < 0)
			err(1, "work");
		snprintf(page, PAGE, "%d %.99s", i, text);
		munmap(page, PAGE);
		close(fd);
		usleep(1000);
		write_times();
	}
}

/* Returns whether kernel work is traced with the CR3 filter set to @cr3. */
static bool cr3_matches(unsigned long cr3)
{
	prepare();
	put(CR3_MATCH, cr3);
	put(CTL, KERNEL | CR3_FILTER | TRACE_EN);
	work();
	put(CTL, 0);
	return memcmp(regions[1], (char[64]) {}, 64);
}

static void check_cr3_filter(void)
{
	const unsigned char *pip;
	unsigned long cr3 = 0;

	prepare();
	put(CTL, (KERNEL & ~BRANCH_EN) | TRACE_EN);
	put(CTL, 0);
	pip = memmem(regions[0], PAGE, "\x02\x43", 2);
	if (pip)
		memcpy(&cr3, pip + 2, 6);
	cr3 = cr3 >> 1 << 5;
	check("the CR3 filter passes the address space that PIP names", cr3_matches(cr3));
	check("and no other", !cr3_matches(cr3 | BIT(39)));
}

/* A saved trace has one page of code for an address, so no other program may run in it. */
static void wait_until_alone(void)
{
	for (int runnable = 0; runnable != 1; sched_yield()) {
		FILE *file = fopen("/proc/loadavg", "r");

		if (!file || fscanf(file, "%*f %*f %*f %d", &runnable) != 1)
			err(1, "/proc/loadavg");
		fclose(file);
	}
}

static void trace(char **args)
{
	unsigned long ctl = strtoul(args[0], NULL, 0) | TOPA | BRANCH_EN;

	if (args[1]) {
		put(ADDR0_A, strtoul(args[1], NULL, 16));
		put(ADDR0_B, strtoul(args[2], NULL, 16));
	}
	wait_until_alone();
	for (int i = 0; i < 6; i++) {
		/* Every other enable resumes without a PSB. */
		if (i % 2 == 0)
			prepare();
		put(CTL, ctl | TRACE_EN);
		work();
		put(CTL, ctl);
	}
}

int main(int argc, char **argv)
{
	cpu_set_t first = {};

	CPU_SET(0, &first);
	msr_fd = open("/dev/cpu/0/msr", O_RDWR);
	pagemap_fd = open("/proc/self/pagemap", O_RDONLY);
	if (msr_fd < 0 || pagemap_fd < 0 || sched_setaffinity(0, sizeof(first), &first) ||
	    mlock(table, sizeof(table)) || mlock(regions, sizeof(regions)))
		err(1, "setting up");

	if (argc == 2 && !strcmp(argv[1], "rules")) {
		check_faults();
		check_errors();
		check_output();
		check_cr3_filter();
	} else if ((argc == 3 || argc == 5) && !strcmp(argv[1], "trace")) {
		trace(argv + 2);
	} else if (argc == 2 && !strcmp(argv[1], "work")) {
		work();
	} else {
		errx(2, "usage: rtit rules | rtit work | rtit trace CTL [START END]");
	}
	return 0;
}
