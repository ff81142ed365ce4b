/* The histogram of objects by class, and the tree of class loaders. */
#include "base/text_stream.h"
#include "gc/gc.h"
#include "inspect/memory_commands.h"
#include "inspect/plain_text.h"
#include "link/loading.h"
#include "link/modules.h"
#include "model/bindings.h"
#include "model/well_known.h"
#include "runtime/named_fields.h"
#include "runtime/strings.h"
#include "thread/safepoint.h"

#include <stdlib.h>
#include <string.h>

#define DEEPEST_INDENT 64 /* So that the text of a long chain of loaders does not grow with its square. */

typedef struct {
    const Class *type;
    size_t count, bytes;
} Row;

typedef struct {
    Arena *scratch;
    Table by_class;
    VECTOR(Row *) rows;
} Histogram;

static void count_object(Object *object, void *context) {
    Histogram *histogram = context;
    Row *row = table_get(&histogram->by_class, object_class(object));
    if (!row) {
        row = ARENA_NEW(histogram->scratch, Row);
        row->type = object_class(object);
        table_put(&histogram->by_class, row->type, row);
        VECTOR_PUSH_IN(histogram->scratch, &histogram->rows, row);
    }
    row->count++;
    row->bytes += object_bytes(object);
}

static int largest_first(const void *first, const void *second) {
    const Row *a = *(Row *const *)first, *b = *(Row *const *)second;
    return a->bytes != b->bytes ? (a->bytes < b->bytes ? 1 : -1) : strcmp(a->type->name->text, b->type->name->text);
}

static MAY_GC void write_histogram(const Request *request, FILE *out) {
    Histogram histogram = {.scratch = request->scratch};
    Row total = {0};
    fputs(" num     #instances         #bytes  class name (module)\n"
          "-------------------------------------------------------\n",
          out);
    safepoint_begin(request->thread);
    if (!request_has(request, "-all")) gc_collect_for_inspection();
    gc_for_each_object(count_object, &histogram);
    qsort(histogram.rows.items, histogram.rows.count, sizeof(Row *), largest_first);
    for (uint32_t i = 0; i < histogram.rows.count; i++) {
        const Row *row = histogram.rows.items[i];
        const char *module = class_module_label(request->scratch, row->type);
        print_line(out, "%4u: %13zu  %13zu  %s%s", i + 1, row->count, row->bytes,
                   class_external_name(request->scratch, row->type),
                   module ? arena_format(request->scratch, " (%s)", module) : "");
        total.count += row->count;
        total.bytes += row->bytes;
    }
    safepoint_end(request->thread);
    fprintf(out, "Total %13zu  %13zu\n", total.count, total.bytes);
    table_free(&histogram.by_class);
}

bool command_class_histogram(const Request *request) {
    TRY(request_allows_only(request, (const char *[]){"-all", NULL}));
    write_histogram(request, request->out);
    return true;
}

/* Its arguments are -live or -all, and a file. */
bool operation_inspect_heap(const Request *request) {
    const char *path = request->words[1];
    if (!*path) {
        write_histogram(request, request->out);
        return true;
    }
    GatheredText histogram;
    FILE *memory = text_stream_open(&histogram);
    if (!memory) return request_refuse(request, "There is no memory for the histogram.");
    write_histogram(request, memory);
    fclose(memory);
    safe_region_enter(request->thread);
    FILE *file = fopen(path, "we");
    bool is_written = file && fwrite(histogram.text, 1, histogram.length, file) == histogram.length;
    is_written &= file && fclose(file) == 0;
    fprintf(request->out, is_written ? "Heap inspection file created: %s\n" : "Unable to write %s: %m\n", path);
    safe_region_leave(request->thread);
    free(histogram.text);
    return is_written;
}

typedef struct Node {
    const Object *loader;
    struct Node *parent, *first_child, *next_sibling;
    VECTOR(const Class *) classes;
    bool is_linked;
} Node;

typedef struct {
    Arena *scratch;
    Table by_loader;
    Node boot;
} Tree;

static Node *node_of(Tree *tree, const Object *loader) {
    Node *node = loader ? table_get(&tree->by_loader, loader) : &tree->boot;
    if (node) return node;
    node = ARENA_NEW(tree->scratch, Node);
    node->loader = loader;
    table_put(&tree->by_loader, loader, node);
    return node;
}

/* A parent that has defined nothing is unknown to the VM, and joins the tree here. */
static void link_to_ancestors(Tree *tree, Node *node) {
    for (; node->loader && !node->is_linked; node = node->parent) {
        node->is_linked = true;
        node->parent = node_of(tree, object_load_ref(node->loader, offsets.ClassLoader_parent));
        node->next_sibling = node->parent->first_child;
        node->parent->first_child = node;
    }
}

static void print_node(const Request *request, const Node *node, int depth) {
    FILE *out = request->out;
    int indent = 6 * MIN(depth, DEEPEST_INDENT);
    fprintf(out, "%*s+-- ", indent, "");
    if (node->loader) {
        const Object *name = object_load_ref(node->loader, bound_field(known.ClassLoader, ClassLoader_name)->offset);
        if (name) fprintf(out, "\"%s\", ", plain_text(request->scratch, string_to_utf8(request->scratch, name)));
    }
    print_line(out, "%s (%u classes)",
               node->loader ? class_external_name(request->scratch, object_class(node->loader)) : "<bootstrap>",
               node->classes.count);
    if (!request_has(request, "show-classes")) return;
    for (uint32_t i = node->classes.count; i--;)
        print_line(out, "%*s      %s", indent, "", class_external_name(request->scratch, node->classes.items[i]));
}

bool command_class_loaders(const Request *request) {
    TRY(request_allows_only(request, (const char *[]){"show-classes", "verbose", "fold", NULL}));
    Tree tree = {.scratch = request->scratch};
    safepoint_begin(request->thread);
    for (const Lifetime *lifetime = lifetimes; lifetime; lifetime = lifetime->next) {
        Node *node = node_of(&tree, loader_object(lifetime->loader));
        link_to_ancestors(&tree, node);
        for (const Class *type = lifetime->classes; type; type = type->next_in_lifetime)
            if (type->file) VECTOR_PUSH_IN(request->scratch, &node->classes, type);
    }
    int depth = 0;
    for (const Node *node = &tree.boot; node;) {
        print_node(request, node, depth);
        if (node->first_child) {
            node = node->first_child;
            depth++;
            continue;
        }
        for (; node && !node->next_sibling; depth--) node = node->parent;
        if (node) node = node->next_sibling;
    }
    safepoint_end(request->thread);
    table_free(&tree.by_loader);
    return true;
}
