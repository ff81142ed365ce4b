#include "vm/boot_layer.h"

#include "archiver/module_graph.h"
#include "base/text.h"
#include "jdk/vm_info.h"
#include "link/loading.h"
#include "runtime/calls.h"
#include "runtime/exceptions.h"
#include "runtime/objects.h"
#include "runtime/shutdown.h"
#include "runtime/strings.h"

#include <stdlib.h>
#include <string.h>

#define DEFAULT_ROOTS "ALL-DEFAULT"
#define PROGRAM_HASH_SEED 0x2545f491u

typedef enum {
    EFFECT_NONE,
    EFFECT_ADJUSTS, /* Changes the finished layer. */
    EFFECT_ADDS_ROOTS,
    EFFECT_NAMES_MAIN,
    EFFECT_RESHAPES,
} Effect;

static Effect effect_of(const char *key) {
    static const struct {
        const char *start;
        Effect effect;
    } effects[] = {
        {"jdk.module.addreads.", EFFECT_ADJUSTS},
        {"jdk.module.addexports.", EFFECT_ADJUSTS},
        {"jdk.module.addopens.", EFFECT_ADJUSTS},
        {"jdk.module.enable.native.access.", EFFECT_ADJUSTS},
        {"jdk.module.addmods.", EFFECT_ADDS_ROOTS},
        {"jdk.module.main.class", EFFECT_NONE},
        {"jdk.module.illegal.native.access", EFFECT_NONE},
        {"jdk.module.main", EFFECT_NAMES_MAIN},
        {"jdk.module.", EFFECT_RESHAPES},
        {"jdk.system.module.", EFFECT_RESHAPES},
        {"jdk.boot.class.path.append", EFFECT_RESHAPES},
    };
    for (size_t i = 0; i < COUNT_OF(effects); i++)
        if (starts_with(key, effects[i].start)) return effects[i].effect;
    return EFFECT_NONE;
}

static bool has_module_options(void) {
    for (uint32_t i = 0; i < vm_info.properties.count; i++)
        if (effect_of(vm_info.properties.items[i].key) != EFFECT_NONE) return true;
    return false;
}

bool boot_layer_is_plain(void) { return !has_module_options() && !loading_has_transformers; }

/* Roots that the default graph has already change nothing. */
static bool has_all_roots(Bytes graph, const char *list, bool *names_defaults) {
    while (*list) {
        size_t length = strcspn(list, ",");
        if (length == strlen(DEFAULT_ROOTS) && starts_with(list, DEFAULT_ROOTS))
            *names_defaults = true;
        else
            TRY(module_graph_has_module(graph, list, length));
        list += length + (list[length] == ',');
    }
    return true;
}

/* The JDK asserts that it is given no graph under module options. */
static bool may_assert_in_jdk(void) {
    for (uint32_t i = 0; i < vm_info.assertions.count; i++)
        if (starts_with(vm_info.assertions.items[i].name, "jdk")) return true;
    return vm_info.system_assertions;
}

static bool suits_options(Bytes graph) {
    bool names_main = false, names_defaults = false;
    for (uint32_t i = 0; i < vm_info.properties.count; i++) {
        Property property = vm_info.properties.items[i];
        Effect effect = effect_of(property.key);
        if (effect == EFFECT_NONE) continue;
        TRY(effect != EFFECT_RESHAPES && !may_assert_in_jdk());
        if (effect == EFFECT_ADDS_ROOTS) TRY(has_all_roots(graph, property.value, &names_defaults));
        if (effect == EFFECT_NAMES_MAIN) TRY(module_graph_has_module(graph, property.value, strlen(property.value)));
        names_main |= effect == EFFECT_NAMES_MAIN;
    }
    return !names_main || names_defaults;
}

/* The steps of the JDK's own boot that it leaves out when it has a graph. The first only takes its properties away. */
static const Binding adjusting_steps[] = {ModuleBootstrap_addModules, ModuleBootstrap_addExtraReads,
                                          ModuleBootstrap_addExtraExportsAndOpens,
                                          ModuleBootstrap_addEnableNativeAccess};

static MAY_THROW bool adjust_layer(Thread *t, const Class *system) {
    HANDLE_SCOPE(t);
    Handle layer = handle_new(t, object_load_ref(class_mirror(system), bound_field(system, System_bootLayer)->offset));
    Class *bootstrap = TRY(boot_class(t, "jdk/internal/module/ModuleBootstrap"));
    for (size_t i = 0; i < COUNT_OF(adjusting_steps); i++)
        TRY(call_method(t, bound_method(bootstrap, adjusting_steps[i]), ARGS(slot_handle(layer)), NULL));
    return true;
}

/* A JDK update might rename those private methods. */
bool boot_layer_can_be_adjusted(Thread *t) {
    const Class *bootstrap = TRY(class_load(t, boot_loader, SYMBOL("jdk/internal/module/ModuleBootstrap")));
    for (size_t i = 0; i < COUNT_OF(adjusting_steps); i++) TRY(binding_look_up(bootstrap, adjusting_steps[i]));
    return true;
}

/* Reports the pending exception as System.initPhase2 would have. */
static MAY_THROW bool report_failure(Thread *t, Class *system) {
    HANDLE_SCOPE(t);
    Handle failure = handle_new(t, exception_take(t));
    const Object *heading = TRY(string_from_c(t, "Error occurred during initialization of boot layer"));
    return call_bound(t, system, System_logInitException,
                      ARGS(slot_int(true), slot_int(false), slot_object(heading), slot_handle(failure)), NULL);
}

const char *boot_layer_find_obstacle(Bytes graph) {
    return !graph.data                 ? "there is none"
           : loading_has_transformers  ? "an agent may change the classes"
           : !suits_options(graph)     ? "the options change the modules"
           : !module_graph_fits(graph) ? "it does not fit this JDK"
                                       : NULL;
}

bool boot_layer_build(Thread *t, Bytes graph, const char **problem) {
    *problem = boot_layer_find_obstacle(graph);
    if (!*problem && has_module_options() && !boot_layer_can_be_adjusted(t)) *problem = "it cannot be adjusted";
    return !exception_is_pending(t) && (*problem || module_graph_build(t, graph));
}

bool boot_layer_start(Thread *t, Class *system) {
    TRY(module_graph_finish(t));
    Slot status;
    TRY(call_bound(t, system, System_initPhase2, ARGS(slot_int(true), slot_int(false)), &status));
    if (status.i != 0) shutdown_abandon_start(t); /* It has told stderr what is wrong with the modules. */
    if (module_graph_is_built() && has_module_options() && !adjust_layer(t, system)) {
        TRY(report_failure(t, system));
        shutdown_halt(t, EXIT_FAILURE);
    }
    /* Building, saving and restoring the layer each use up another number of identity hashes. That must not show. */
    t->hash_state = PROGRAM_HASH_SEED;
    return true;
}
