// SPDX-License-Identifier: GPL-2.0
#include <linux/ctype.h>
#include <linux/glob.h>
#include <linux/kprobes.h>
#include <linux/mm.h>
#include <linux/mutex.h>
#include <linux/rculist.h>
#include <linux/sched.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/string.h>

#include "lookup.h"

/* First guesses at the size of a list. The kernel's is slow to fill twice. */
#define KERNEL_LIST_SIZE	SZ_8M
#define MODULE_LIST_SIZE	SZ_256K

struct entry {
	u64 start;
	u32 size;
	u16 length;		/* of the whole entry */
	char names[];		/* the symbol's, then the module's */
} __packed;

/* Copies of symbols. @used goes on growing when they no longer fit. */
struct list {
	void *entries;
	size_t used, size;
};

/* Guards the filling of @kernel_list, which never changes afterwards. */
static DEFINE_MUTEX(kernel_list_mutex);
static struct list kernel_list;

/* The head of the list is not exported. It is the one entry in the kernel's own data. */
static const struct module *module_after(const struct module *mod)
{
	const struct list_head *next = rcu_dereference(list_next_rcu(&mod->list));

	if ((unsigned long)next < MODULES_VADDR)
		next = rcu_dereference(list_next_rcu(next));
	return next == &THIS_MODULE->list ? NULL : list_entry(next, struct module, list);
}

const struct module *bt_lookup_live_after(const struct module *mod)
{
	rcu_read_lock();
	do
		mod = module_after(mod);
	while (mod && READ_ONCE(mod->state) != MODULE_STATE_LIVE);
	rcu_read_unlock();
	return mod;
}

bool bt_lookup_is_loaded(const char *glob)
{
	const struct module *mod = THIS_MODULE;

	rcu_read_lock();
	while (mod && !glob_match(glob, mod->name))
		mod = module_after(mod);
	rcu_read_unlock();
	return mod;
}

/* ftrace lends kallsyms the names of freed init code, even once other code is there. */
static bool is_in_a_module(u64 addr)
{
	const struct module *mod = THIS_MODULE;

	rcu_read_lock();
	while (mod && !within_module(addr, mod))
		mod = module_after(mod);
	rcu_read_unlock();
	return mod;
}

/* Parsing "name+0xoff/0xsize [module]" is the exported way to a function's range. */
bool bt_lookup_address(u64 addr, struct bt_ksym *symbol, char text[KSYM_SYMBOL_LEN])
{
	unsigned long offset, size;
	char *numbers, *module;

	sprint_symbol(text, addr);
	numbers = strrchr(text, '+');
	if (!numbers || sscanf(numbers, "+%lx/%lx", &offset, &size) != 2 || offset >= size)
		return false;
	*numbers++ = '\0';
	module = strchrnul(numbers, '[');
	if (*module) {
		if (!is_in_a_module(addr))
			return false;
		*strchrnul(++module, ']') = '\0';
	}
	*symbol = (struct bt_ksym){ text, module, addr - offset, size };
	return true;
}

static void add(struct list *list, const struct bt_ksym *symbol)
{
	size_t name = strnlen(symbol->name, KSYM_NAME_LEN), module = strlen(symbol->module) + 1;
	struct entry *entry = list->entries + list->used;
	size_t length = struct_size(entry, names, name + 1 + module);

	list->used += length;
	if (list->used > list->size)
		return;
	entry->start = symbol->start;
	entry->size = symbol->size;
	entry->length = length;
	memcpy(entry->names, symbol->name, name);
	entry->names[name] = '\0';
	memcpy(entry->names + name + 1, symbol->module, module);
}

/* Nothing below the kernel's text has a name. */
static u64 start_of_text(char *text)
{
	u64 unnamed = __START_KERNEL_map, named = (unsigned long)sprint_symbol;
	struct bt_ksym symbol;

	while (named - unnamed > 1) {
		u64 middle = unnamed + (named - unnamed) / 2;

		if (bt_lookup_address(middle, &symbol, text))
			named = middle;
		else
			unnamed = middle;
	}
	return named;
}

static bool is_executable(u64 addr)
{
	unsigned int level;
	const pte_t *pte = lookup_address(addr, &level);

	return pte && (pte_flags(*pte) & (_PAGE_PRESENT | _PAGE_NX)) == _PAGE_PRESENT;
}

/* A kprobe gets its address even where it is then refused. */
bool bt_lookup_name(const char *name, struct bt_ksym *symbol, char text[KSYM_SYMBOL_LEN])
{
	struct kprobe finder = { .symbol_name = name, .flags = KPROBE_FLAG_DISABLED };
	u64 addr;

	if (!register_kprobe(&finder))
		unregister_kprobe(&finder);
	addr = (unsigned long)finder.addr;
	return addr >= __START_KERNEL_map && is_executable(addr) &&
	       bt_lookup_address(addr, symbol, text);
}

/* Another name can hide _etext, and under rodata=off data is executable: so both tests. */
static void add_kernel(struct list *list, const struct module *unused)
{
	char text[KSYM_SYMBOL_LEN];
	u64 addr = start_of_text(text), checked = 0;
	struct bt_ksym symbol;

	while (bt_lookup_address(addr, &symbol, text) && strcmp(symbol.name, "_etext")) {
		if (addr >= checked && !is_executable(addr))
			break;
		checked = (addr & PAGE_MASK) + PAGE_SIZE;
		add(list, &symbol);
		addr = symbol.start + symbol.size;
		cond_resched();
	}
}

/* Each sprint_symbol() searches all of a module's table, so the table is read directly. */
static void add_module(struct list *list, const struct module *mod)
{
	const struct mod_kallsyms *table = rcu_dereference(mod->kallsyms);
	char text[KSYM_SYMBOL_LEN];
	unsigned int i;

	for (i = 1; i < table->num_symtab; i++) {
		const struct elf64_sym *elf = &table->symtab[i];
		struct bt_ksym label, symbol = {
			table->strtab + elf->st_name, mod->name, elf->st_value, elf->st_size
		};
		char type = tolower(table->typetab[i]);

		if ((type != 't' && type != 'w') || !*symbol.name || *symbol.name == '.' ||
		    !within_module(symbol.start, mod))
			continue;
		if (!symbol.size && bt_lookup_address(symbol.start, &label, text))
			symbol.size = label.size;
		if (symbol.size)
			add(list, &symbol);
	}
}

static void add_modules(struct list *list, const struct module *only)
{
	const struct module *mod;

	rcu_read_lock();
	for (mod = only ?: THIS_MODULE; mod; mod = only ? NULL : module_after(mod))
		if (READ_ONCE(mod->state) != MODULE_STATE_UNFORMED)
			add_module(list, mod);
	rcu_read_unlock();
}

static int fill(struct list *list, size_t size,
		void (*add_all)(struct list *list, const struct module *only),
		const struct module *only)
{
	for (;;) {
		*list = (struct list){ .entries = kvmalloc(size, GFP_KERNEL), .size = size };
		if (!list->entries)
			return -ENOMEM;
		add_all(list, only);
		if (list->used <= size)
			return 0;
		size = list->used;
		kvfree(list->entries);
	}
}

/* Without memory for the copy, the list just stays as large as it is. */
static void shrink(struct list *list)
{
	void *copy = kvmalloc(list->used, GFP_KERNEL);

	if (!copy)
		return;
	memcpy(copy, list->entries, list->used);
	kvfree(list->entries);
	list->entries = copy;
	list->size = list->used;
}

static int walk(const struct list *list, bt_ksym_visitor_t *visit, void *ctx)
{
	size_t offset = 0;
	int result = 0;

	while (offset < list->used && !result) {
		const struct entry *entry = list->entries + offset;
		const struct bt_ksym symbol = {
			entry->names, entry->names + strlen(entry->names) + 1,
			entry->start, entry->size
		};

		result = visit(&symbol, ctx);
		offset += entry->length;
		cond_resched();
	}
	return result;
}

int bt_lookup_kernel(bt_ksym_visitor_t *visit, void *ctx)
{
	int err = 0;

	mutex_lock(&kernel_list_mutex);
	if (!kernel_list.entries) {
		err = fill(&kernel_list, KERNEL_LIST_SIZE, add_kernel, NULL);
		if (!err)
			shrink(&kernel_list);
	}
	mutex_unlock(&kernel_list_mutex);
	return err ?: walk(&kernel_list, visit, ctx);
}

int bt_lookup_modules(const struct module *only, bt_ksym_visitor_t *visit, void *ctx)
{
	struct list list;
	int result = fill(&list, MODULE_LIST_SIZE, add_modules, only) ?: walk(&list, visit, ctx);

	kvfree(list.entries);
	return result;
}

void bt_lookup_exit(void)
{
	kvfree(kernel_list.entries);
}
