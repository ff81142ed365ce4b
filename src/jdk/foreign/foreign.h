/* The VM's side of the foreign API's linker (docs/foreign.md). The JDK classifies a function's arguments and splits
 * its structs, so the VM sees only primitive values, each with a VMStorage that says where C has it. */
#pragma once

#include "jdk/foreign/call_shape.h"

/* downcalls.c */
MAY_GC Slot downcall_run(Thread *t, Method *method, Slot *args); /* hooks.call_downcall */
Method *downcall_link(Object *entry_point);                      /* hooks.link_downcall */

/* storage.c: reading the JDK's descriptions. */

/* The target and the place of a VMStorage; for one of JDK 17, these are its two numbers. */
Move storage_move(const Object *storage);
Move storage_move_of(int type, int index);
/* Adds the moves for the parameters of a MethodType, with one of `places` for each, and sets the result's type. */
void shape_add_parameters(CallShape *shape, const Object *method_type, const Move *places, int first_slot);
/* Fills `places` from a VMStorage[], whose nulls it skips. */
void storages_read(const Object *storages, Move *places);
/* For a result that has several registers. */
void shape_set_buffered(CallShape *shape, const Object *storages);
/* Checks one of JDK 17's BufferLayouts. */
MAY_THROW MAY_GC_ON_FAILURE bool layout_is_register_file(Thread *t, const Object *layout);
