/* The flight recorder. The JDK's module jdk.jfr manages recordings, their settings and their files. This folder is what
 * that module asks of a VM:
 *
 *   schema.h         the types of the JDK's events, and how values are encoded
 *   store.h          the recorded bytes, in memory and in chunk files
 *   constants.h      threads, classes, methods and stacks, as events refer to them
 *   vm_events.h      the VM's own events; samples.c and periodic.c have two kinds of them
 *   java_events.h    the events that Java code writes; event_types.c keeps track of their classes
 *   natives.c        the rest of jdk.jfr.internal.JVM, but for the log, which is in java_log.c
 *   commands.c       jcmd and the options
 *
 * None of it runs until a program, an option or a command uses that module. */
#pragma once

#include "inspect/commands.h"
#include "model/hooks.h"

/* For -XX:FlightRecorderOptions and -XX:StartFlightRecording, once the class library has started. */
MAY_THROW bool recorder_start_at_launch(Thread *t);

/* The last step of a redefinition. A class that the recorder has once rewritten is rewritten in each new version. */
MAY_GC void recorder_instrument(Thread *t, Transformation *transformation);

MAY_GC bool command_jfr_check(const Request *request);
MAY_GC bool command_jfr_configure(const Request *request);
MAY_GC bool command_jfr_dump(const Request *request);
MAY_GC bool command_jfr_start(const Request *request);
MAY_GC bool command_jfr_stop(const Request *request);
MAY_GC bool command_jfr_view(const Request *request);
