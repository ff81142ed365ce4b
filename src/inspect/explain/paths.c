#include "inspect/explain/paths.h"

#include <string.h>

/* Of a longer path, the links in the middle are left out, unless they are the application's. */
#define FIRST_LINKS 3
#define LAST_LINKS 7

const char *type_text(Arena *arena, const Class *type) {
    if (type->component) return arena_format(arena, "%s[]", type_text(arena, type->component));
    return type->is_hidden ? name_with_dots(arena, type->name) : class_external_name(arena, type);
}

const char *link_text(Arena *arena, const Link *link) {
    if (!link->holder) return link->name;
    const char *holder = type_text(arena, link->holder), *dot = strrchr(holder, '.');
    const char *kind = link->kind == LINK_STATIC ? "static " : link->kind == LINK_LOCAL ? "a local of " : "";
    return arena_format(arena, "%s%s.%s", kind, dot ? dot + 1 : holder, link->name);
}

const char *path_join(Arena *arena, const char *first, const char *second) {
    return arena_format(arena, "%s%s%s", first, *first && *second ? " -> " : "", second);
}

const char *path_text(Arena *arena, const HeapGraph *graph, PlaceId top, PlaceId place) {
    SCRATCH_ARENA(scratch);
    const char *path = "";
    bool is_skipping = false;
    for (PlaceId id = place; id != top; id = graph->places[id].parent) {
        const Place *step = &graph->places[id];
        bool is_shown = step->depth - graph->places[top].depth <= FIRST_LINKS ||
                        graph->places[place].depth - step->depth < LAST_LINKS || step->link->is_applications;
        if (is_shown || !is_skipping)
            path = path_join(&scratch, is_shown ? link_text(&scratch, step->link) : "...", path);
        is_skipping = !is_shown;
    }
    return arena_format(arena, "%s", path);
}

const char *path_over(Arena *arena, const HeapGraph *graph, PlaceId place, const Link *link) {
    bool is_root = link && link->kind == LINK_STATIC && graph->places[place].link->kind == LINK_ROOT;
    return path_join(arena, is_root ? "" : path_text(arena, graph, ROOT_PLACE, place),
                     link ? link_text(arena, link) : "");
}
