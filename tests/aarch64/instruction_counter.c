/* A plugin for qemu, which count-instructions builds and reads. It counts how often each block of the guest's code
 * runs, in all threads. When a workload reports an iteration, it prints a line "iteration" to the file that its
 * argument names, and then the address, the runs and the bytes of each block that has run since the last one. */
#include "base/base.h"

#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define INSTRUCTION_BYTES 4
#define GUEST_WRITE 64 /* The number of that system call. */
#define MARK "iteration"

/* Debian has no header for the plugin interface. This is what is used of its version 1. */
int qemu_plugin_version = 1;
size_t qemu_plugin_tb_n_insns(const void *translation);
uint64_t qemu_plugin_tb_vaddr(const void *translation);
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, void (*on_translation)(uint64_t, void *));
void qemu_plugin_register_vcpu_tb_exec_cb(void *translation, void (*on_run)(unsigned, void *), int flags, void *data);
void qemu_plugin_register_vcpu_syscall_cb(uint64_t id, void (*on_call)(uint64_t, unsigned, int64_t, int, const char *));
int qemu_plugin_install(uint64_t id, const void *info, int count, char **arguments);

typedef struct Block {
    struct Block *next;
    uint64_t address;
    _Atomic uint64_t runs;
    size_t size;
    uint8_t bytes[];
} Block;

static Block *_Atomic blocks;
static FILE *out;

static void on_run(UNUSED unsigned core, void *block) { ((Block *)block)->runs++; }

/* The guest's addresses are qemu's own. */
static void on_translation(UNUSED uint64_t id, void *translation) {
    size_t size = qemu_plugin_tb_n_insns(translation) * INSTRUCTION_BYTES;
    Block *block = calloc(1, sizeof *block + size);
    block->address = qemu_plugin_tb_vaddr(translation);
    block->size = size;
    memcpy(block->bytes, (void *)block->address, size);
    while (!atomic_compare_exchange_weak(&blocks, &block->next, block)) continue;
    qemu_plugin_register_vcpu_tb_exec_cb(translation, on_run, 0, block);
}

static void on_call(UNUSED uint64_t id, UNUSED unsigned core, int64_t number, int descriptor, const char *text) {
    if (number != GUEST_WRITE || descriptor != fileno(stderr) || strncmp(text, MARK, strlen(MARK)) != 0) return;
    fputs(MARK "\n", out);
    for (Block *block = blocks; block; block = block->next) {
        uint64_t runs = atomic_exchange(&block->runs, 0);
        if (!runs) continue;
        fprintf(out, "%lu %lu ", block->address, runs);
        for (size_t i = 0; i < block->size; i++) fprintf(out, "%02x", block->bytes[i]);
        fputc('\n', out);
    }
    fflush(out);
}

int qemu_plugin_install(uint64_t id, UNUSED const void *info, int count, char **arguments) {
    out = count == 1 ? fopen(strchr(arguments[0], '=') + 1, "w") : NULL;
    qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation);
    qemu_plugin_register_vcpu_syscall_cb(id, on_call);
    return !out;
}
