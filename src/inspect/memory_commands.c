#include "inspect/memory_commands.h"

#include "gc/gc.h"
#include "gc/usage.h"
#include "link/loading.h"
#include "thread/safepoint.h"

#include <string.h>

bool command_collect(const Request *request) {
    gc_collect_full(request->thread, GC_COMMAND);
    return true;
}

static void print_pool(FILE *out, const char *indent, const char *name, PoolUsage usage) {
    fprintf(out, "%s%-*s total %zuK, used %zuK, max %zuK\n", indent, 22 - (int)strlen(indent), name,
            usage.committed / KB, usage.used / KB, usage.max / KB);
}

void heap_info_print(FILE *out) {
    print_pool(out, " ", "heap", gc_heap_usage());
    for (Pool pool = 0; pool < POOL_COUNT; pool++) print_pool(out, "  ", gc_pool_name(pool), gc_pool_usage(pool));
    PoolUsage metaspace = off_heap_usage(OFF_HEAP_METASPACE);
    fprintf(out, " Metaspace       used %zuK, committed %zuK, reserved %zuK\n", metaspace.used / KB,
            metaspace.committed / KB, metaspace_reserved_bytes() / KB);
}

bool command_heap_info(const Request *request) {
    heap_info_print(request->out);
    return true;
}

bool command_metaspace(const Request *request) {
    TRY(request_allows_only(request, (const char *[]){"basic", NULL}));
    size_t loaders = 0, classes = 0, class_bytes = 0;
    safepoint_begin(request->thread);
    for (const Lifetime *lifetime = lifetimes; lifetime; lifetime = lifetime->next) {
        loaders += lifetime->loader->lifetime == lifetime;
        class_bytes += lifetime->arena.bytes;
        for (const Class *type = lifetime->classes; type; type = type->next_in_lifetime) classes += type->file != NULL;
    }
    PoolUsage usage = off_heap_usage(OFF_HEAP_METASPACE);
    safepoint_end(request->thread);
    fprintf(request->out,
            "Total Usage - %zu loaders, %zu classes:\n"
            "  used %zuK, committed %zuK, reserved %zuK\n"
            "  Classes and methods: %zuK\n"
            "  Symbols (%zu) and root slots: %zuK\n",
            loaders, classes, usage.used / KB, usage.committed / KB, metaspace_reserved_bytes() / KB, class_bytes / KB,
            symbol_count(), (usage.used - MIN(class_bytes, usage.used)) / KB);
    if (usage.max == NO_POOL_LIMIT)
        fputs("MaxMetaspaceSize: unlimited\n", request->out);
    else
        fprintf(request->out, "MaxMetaspaceSize: %zuK\n", usage.max / KB);
    return true;
}
