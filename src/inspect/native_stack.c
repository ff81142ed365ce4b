#include "inspect/native_stack.h"

#include "arch/context.h"
#include "engine/engine.h"
#include "inspect/plain_text.h"
#include "model/code_cache.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <unwind.h>

#define NAME_BYTES 1024

static bool add_frame(NativeStack *stack, const char *pc, void **fp) {
    if (stack->count == MOST_NATIVE_FRAMES) return false;
    stack->frames[stack->count].pc = pc;
    stack->frames[stack->count].fp = fp;
    STORE_RELEASE(stack->count, stack->count + 1);
    return true;
}

typedef struct {
    NativeStack *stack;
    bool is_past_handler;
} Unwinding;

static _Unwind_Reason_Code take_frame(struct _Unwind_Context *frame, void *context) {
    Unwinding *unwinding = context;
    const char *pc = (const char *)_Unwind_GetIP(frame);
    if (!unwinding->is_past_handler) {
        unwinding->is_past_handler = pc == unwinding->stack->frames[0].pc;
        return _URC_NO_REASON;
    }
    return pc && add_frame(unwinding->stack, pc, (void **)_Unwind_GetGR(frame, DWARF_FRAME_POINTER))
               ? _URC_NO_REASON
               : _URC_END_OF_STACK;
}

static bool is_in_library(const void *pc) { return dladdr(pc, &(Dl_info){0}); }

/* The unwinder knows C code and ends at compiled Java code. From there on, frames are chained by frame pointers. */
void native_stack_capture(const ucontext_t *context, NativeStack *stack) {
    const char *pc = (const char *)context_pc(context);
    add_frame(stack, pc, context_fp(context));
    bool is_compiled = code_cache_contains(pc);
    if (!is_compiled && is_in_library(pc)) {
        _Unwind_Backtrace(take_frame, &(Unwinding){.stack = stack});
        if (!code_cache_contains(stack->frames[stack->count - 1].pc)) return;
    } else if (!is_compiled) { /* Most likely a call through a bad pointer. */
        add_frame(stack, context_return_address(context), context_fp(context));
    }
    void **fp = stack->frames[stack->count - 1].fp;
    while (fp && fp[1] && add_frame(stack, without_signature(fp[1]), fp[0]) && (void **)fp[0] > fp) fp = fp[0];
}

static bool find_function_in(const char *file, uintptr_t address, char *name, size_t capacity) {
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)file;
    if (memcmp(header->e_ident, ELFMAG, SELFMAG) != 0) return false;
    const Elf64_Shdr *sections = (const Elf64_Shdr *)(file + header->e_shoff);
    for (const Elf64_Shdr *section = sections; section < sections + header->e_shnum; section++) {
        if (section->sh_type != SHT_SYMTAB && section->sh_type != SHT_DYNSYM) continue;
        const Elf64_Sym *symbols = (const Elf64_Sym *)(file + section->sh_offset);
        for (const Elf64_Sym *symbol = symbols; symbol < symbols + section->sh_size / sizeof *symbol; symbol++) {
            if (ELF64_ST_TYPE(symbol->st_info) != STT_FUNC || address - symbol->st_value >= symbol->st_size) continue;
            snprintf(name, capacity, "%s", file + sections[section->sh_link].sh_offset + symbol->st_name);
            return true;
        }
    }
    return false;
}

/* dladdr knows only the functions that are exported. The library's file names the others too. */
static bool find_function(const struct link_map *library, const char *pc, char *name, size_t capacity) {
    int descriptor = open(*library->l_name ? library->l_name : "/proc/self/exe", O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return false;
    size_t bytes = (size_t)lseek(descriptor, 0, SEEK_END);
    char *file = mmap(NULL, bytes, PROT_READ, MAP_PRIVATE, descriptor, 0);
    close(descriptor);
    if (file == MAP_FAILED) return false;
    bool is_found = find_function_in(file, (uintptr_t)pc - library->l_addr, name, capacity);
    munmap(file, bytes);
    return is_found;
}

void native_frame_print(FILE *out, const NativeStack *stack, int index) {
    const char *pc = stack->frames[index].pc;
    const char *inside = pc - (index > 0); /* A call that never returns may be its function's last instruction. */
    char name[NAME_BYTES];
    Dl_info place;
    struct link_map *library;
    fprintf(out, "\t0x%012tx", (ptrdiff_t)pc);
    if (engine_describe_pc(pc, name, sizeof name)) {
        fputc(' ', out);
        plain_text_print(out, name);
    } else if (code_cache_contains(pc)) {
        fputs(" stub", out);
    } else if (dladdr1(inside, &place, (void **)&library, RTLD_DL_LINKMAP)) {
        fprintf(out, " %s+0x%tx", basename(place.dli_fname), pc - (char *)place.dli_fbase);
        const char *function = find_function(library, inside, name, sizeof name) ? name : place.dli_sname;
        if (function) fprintf(out, " %s", function);
    }
    fputc('\n', out);
}

void native_function_name(const void *pc, char *text, size_t capacity) {
    char name[NAME_BYTES];
    Dl_info place;
    struct link_map *library;
    if (!dladdr1(pc, &place, (void **)&library, RTLD_DL_LINKMAP)) {
        snprintf(text, capacity, code_cache_contains(pc) ? "stub" : "unknown code");
        return;
    }
    const char *function = find_function(library, pc, name, sizeof name) ? name : place.dli_sname;
    if (function)
        snprintf(text, capacity, "%.*s (%s)", (int)strcspn(function, "."), function, basename(place.dli_fname));
    else
        snprintf(text, capacity, "%s", basename(place.dli_fname));
}
