/* The JDK turns each method handle, and from JDK 21 on each reflective access, into bytecode. Warming up its generator
 * takes longer than most short programs, so the VM writes that bytecode itself. It steps in where the JDK's own code
 * calls one of a few factories: that call site is linked to a *stand-in*, a builtin with the factory's signature.
 *
 * Three more factories generate class files, which their stand-ins keep in the start-up cache (generated.c).
 *
 * A stand-in takes only what it can do exactly as the JDK would. For the rest it calls the factory. Stack walks skip
 * its frame. jlink's writing of an image has a stand-in too: see jdk/linked_image.h. */
#pragma once

#include "model/hooks.h"

Method *stand_in_find(const MethodBody *caller, int index, Method *resolved); /* hooks.find_stand_in */

/* Each gets its factory's arguments, and returns NULL with nothing pending to leave the work to the JDK. */
typedef MAY_GC Object *StandIn(Thread *t, Slot *args);
StandIn lambda_form_compile, method_accessor_handle, constructor_accessor_new, serial_constructor_accessor_new,
    field_accessor_new, proxy_class_file, invoker_template_file, species_class_file;

MAY_GC Object *stand_in_call_factory(Thread *t, const Slot *args); /* That of the stand-in which is running. */
