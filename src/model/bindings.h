/* The table of bindings: the members of the JDK's classes that the VM uses, each with its descriptor and the releases
 * that have it. -XX:+VerifyBindings looks up every row, and the tests do that for each release.
 *
 * Code that must differ between releases asks whether a member exists (binding_exists), never for the release. */
#pragma once

#include "base/release.h"
#include "model/class.h"

#define J_OBJECT "Ljava/lang/Object;"
#define J_CLASS "Ljava/lang/Class;"
#define J_STRING "Ljava/lang/String;"
#define J_LOADER "Ljava/lang/ClassLoader;"
#define J_DOMAIN "Ljava/security/ProtectionDomain;"
#define J_LANG(name) "Ljava/lang/" name ";"
#define J_INVOKE(name) "Ljava/lang/invoke/" name ";"
#define ABI_CLASS(name) "jdk/internal/foreign/abi/" name
#define J_ABI(name) "L" ABI_CLASS(name) ";"

/* clang-format off */

/* Fields of the known classes (model/well_known.h), found at boot: `offsets.Holder_name`, or 0 if this release lacks
 * the field. */
#define BOOT_FIELDS(X) \
    X(ALL_RELEASES, Class, classLoader, J_LOADER) \
    X(ALL_RELEASES, Class, module, J_LANG("Module")) \
    X(ALL_RELEASES, Class, componentType, J_CLASS) \
    X(ALL_RELEASES, Class, classData, J_OBJECT) \
    X(FROM_25, Class, modifiers, "C") \
    X(FROM_25, Class, primitive, "Z") \
    X(ALL_RELEASES, ClassLoader, parent, J_LOADER) \
    X(ALL_RELEASES, ClassLoader, parallelLockMap, "Ljava/util/concurrent/ConcurrentHashMap;") \
    X(ALL_RELEASES, ClassLoader, unnamedModule, J_LANG("Module")) \
    X(ALL_RELEASES, Module, name, J_STRING) \
    X(ALL_RELEASES, Module, loader, J_LOADER) \
    X(ALL_RELEASES, String, value, "[B") \
    X(ALL_RELEASES, String, coder, "B") \
    X(ALL_RELEASES, Throwable, backtrace, J_OBJECT) \
    X(ALL_RELEASES, Throwable, depth, "I") \
    X(ALL_RELEASES, Throwable, detailMessage, J_STRING) \
    X(ALL_RELEASES, Throwable, cause, J_LANG("Throwable")) \
    X(ALL_RELEASES, Thread, eetop, "J") \
    X(ALL_RELEASES, Thread, interrupted, "Z") \
    X(ALL_RELEASES, Thread, name, J_STRING) \
    X(ALL_RELEASES, Thread, tid, "J") \
    X(ONLY_17, Thread, stillborn, "Z") \
    X(FROM_21, Thread, holder, J_LANG("Thread$FieldHolder")) \
    X(FROM_21, Thread, scopedValueBindings, J_OBJECT) \
    X(ALL_RELEASES, Reference, referent, J_OBJECT) \
    X(ALL_RELEASES, Reference, next, J_LANG("ref/Reference")) \
    X(ALL_RELEASES, Reference, discovered, J_LANG("ref/Reference")) \
    X(ALL_RELEASES, SoftReference, timestamp, "J") \
    X(ALL_RELEASES, SoftReference, clock, "J") \
    X(ALL_RELEASES, MethodHandle, form, J_INVOKE("LambdaForm")) \
    X(ALL_RELEASES, LambdaForm, vmentry, J_INVOKE("MemberName")) \
    X(ALL_RELEASES, MemberName, clazz, J_CLASS) \
    X(ALL_RELEASES, MemberName, flags, "I") \
    X(ALL_RELEASES, MemberName, method, J_INVOKE("ResolvedMethodName"))

/* Fields that the VM adds after the declared ones, unseen by reflection. A pointer is an int that holds a MetaRef.
 * A mirror's static fields start at java.lang.Class's instance_bytes, the references first and together. */
#define INJECTED_FIELDS(X) \
    X(ALL_RELEASES, Class, vm_class, 'I') /* 0 only while the mirror is being made. */ \
    X(ALL_RELEASES, Class, vm_bytes, 'I') /* The mirror's whole size. */ \
    X(ALL_RELEASES, Class, vm_static_refs, 'I') \
    X(UNTIL_21, Class, vm_protection_domain, 'L') \
    X(UNTIL_21, Class, vm_signers, 'L') \
    X(ALL_RELEASES, ClassLoader, vm_loader, 'I') /* 0 until the VM first needs the record. */ \
    X(FROM_21, Thread, vm_scoped_value_cache, 'L') /* Of a carrier. */ \
    X(ALL_RELEASES, Module, vm_module, 'I') \
    X(ALL_RELEASES, ProtectionDomain, vm_number, 'I') /* 0 until it is needed. */ \
    X(ALL_RELEASES, MemberName, vm_offset, 'I') /* Of a field. */ \
    X(FROM_21, Continuation, vm_words, 'L') /* See engine/parked_frames.h. */ \
    X(FROM_21, Continuation, vm_refs, 'L') \
    X(ALL_RELEASES, ResolvedMethodName, vm_method, 'I') \
    X(UNTIL_21, ResolvedMethodName, vm_holder, 'L') /* The mirror that keeps vm_method alive. */

/* Declared fields that take the place of injected ones, whose name comes last. */
#define DECLARED_IN_PLACE(X) \
    X(FROM_25, Class, protectionDomain, J_DOMAIN, vm_protection_domain) \
    X(FROM_25, Class, signers, "[" J_OBJECT, vm_signers) \
    X(FROM_25, ResolvedMethodName, vmholder, J_CLASS, vm_holder)

/* Members that are looked up at their first use: the binding's name, its releases, and the declaring class, name and
 * descriptor. An OR row gives the binding above it another member, for other releases. */
#define BINDINGS(X, OR) \
    /* Threads. */ \
    X(Thread_threadStatus, ONLY_17, "java/lang/Thread", "threadStatus", "I") \
    OR(Thread_threadStatus, FROM_21, "java/lang/Thread$FieldHolder", "threadStatus", "I") \
    X(Thread_daemon, ONLY_17, "java/lang/Thread", "daemon", "Z") \
    OR(Thread_daemon, FROM_21, "java/lang/Thread$FieldHolder", "daemon", "Z") \
    X(Thread_priority, ONLY_17, "java/lang/Thread", "priority", "I") \
    OR(Thread_priority, FROM_21, "java/lang/Thread$FieldHolder", "priority", "I") \
    X(Thread_stackSize, ONLY_17, "java/lang/Thread", "stackSize", "J") \
    OR(Thread_stackSize, FROM_21, "java/lang/Thread$FieldHolder", "stackSize", "J") \
    X(ThreadGroup_newUnchecked, UNTIL_21, "java/lang/ThreadGroup", "<init>", "(" J_LANG("Void") J_LANG("ThreadGroup") J_STRING ")V") \
    X(ThreadGroup_new, FROM_25, "java/lang/ThreadGroup", "<init>", "(" J_LANG("ThreadGroup") J_STRING ")V") \
    X(ThreadGroup_add, ONLY_17, "java/lang/ThreadGroup", "add", "(" J_LANG("Thread") ")V") \
    /* Virtual threads, and dumps of threads. */ \
    X(Thread_parkBlocker, ALL_RELEASES, "java/lang/Thread", "parkBlocker", J_OBJECT) \
    X(Continuation_enter, FROM_21, "jdk/internal/vm/Continuation", "enter", "(Ljdk/internal/vm/Continuation;Z)V") \
    X(Continuation_tail, FROM_21, "jdk/internal/vm/Continuation", "tail", "Ljdk/internal/vm/StackChunk;") \
    X(Continuation_scope, FROM_21, "jdk/internal/vm/Continuation", "scope", "Ljdk/internal/vm/ContinuationScope;") \
    X(StackChunk_bottom, FROM_21, "jdk/internal/vm/StackChunk", "bottom", "I") \
    X(VirtualThread_state, FROM_21, "java/lang/VirtualThread", "state", "I") \
    X(VirtualThread_cont, FROM_21, "java/lang/VirtualThread", "cont", "Ljdk/internal/vm/Continuation;") \
    X(VirtualThread_carrierThread, FROM_21, "java/lang/VirtualThread", "carrierThread", J_LANG("Thread")) \
    X(VirtualThread_notified, FROM_25, "java/lang/VirtualThread", "notified", "Z") \
    X(VirtualThread_timeout, FROM_25, "java/lang/VirtualThread", "timeout", "J") \
    X(VirtualThread_onWaitingList, FROM_25, "java/lang/VirtualThread", "onWaitingList", "Z") \
    X(VirtualThread_next, FROM_25, "java/lang/VirtualThread", "next", J_LANG("VirtualThread")) \
    X(ThreadSnapshot_name, FROM_25, "jdk/internal/vm/ThreadSnapshot", "name", J_STRING) \
    X(ThreadSnapshot_threadStatus, FROM_25, "jdk/internal/vm/ThreadSnapshot", "threadStatus", "I") \
    X(ThreadSnapshot_carrierThread, FROM_25, "jdk/internal/vm/ThreadSnapshot", "carrierThread", J_LANG("Thread")) \
    X(ThreadSnapshot_stackTrace, FROM_25, "jdk/internal/vm/ThreadSnapshot", "stackTrace", "[" J_LANG("StackTraceElement")) \
    X(ThreadSnapshot_locks, FROM_25, "jdk/internal/vm/ThreadSnapshot", "locks", "[Ljdk/internal/vm/ThreadSnapshot$ThreadLock;") \
    X(ThreadSnapshot_blockerTypeOrdinal, FROM_25, "jdk/internal/vm/ThreadSnapshot", "blockerTypeOrdinal", "I") \
    X(ThreadSnapshot_blockerObject, FROM_25, "jdk/internal/vm/ThreadSnapshot", "blockerObject", J_OBJECT) \
    X(ThreadLock_depth, FROM_25, "jdk/internal/vm/ThreadSnapshot$ThreadLock", "depth", "I") \
    X(ThreadLock_obj, FROM_25, "jdk/internal/vm/ThreadSnapshot$ThreadLock", "obj", J_OBJECT) \
    X(ThreadDumper_dumpThreads, FROM_21, "jdk/internal/vm/ThreadDumper", "dumpThreads", "(" J_STRING "Z)[B") \
    X(ThreadDumper_dumpThreadsToJson, FROM_21, "jdk/internal/vm/ThreadDumper", "dumpThreadsToJson", "(" J_STRING "Z)[B") \
    X(JcmdVThreadCommands_printScheduler, FROM_25, "jdk/internal/vm/JcmdVThreadCommands", "printScheduler", "()[B") \
    X(JcmdVThreadCommands_printPollers, FROM_25, "jdk/internal/vm/JcmdVThreadCommands", "printPollers", "()[B") \
    /* Loading and linking. */ \
    X(System_security, UNTIL_21, "java/lang/System", "security", J_LANG("SecurityManager")) \
    X(ClassLoader_findNative, UNTIL_21, "java/lang/ClassLoader", "findNative", "(" J_LOADER J_STRING ")J") \
    X(ClassLoader_findNativeFor, FROM_25, "java/lang/ClassLoader", "findNative", "(" J_LOADER J_CLASS J_STRING J_STRING ")J") \
    X(MethodHandleNatives_linkCallSite, ONLY_17, "java/lang/invoke/MethodHandleNatives", "linkCallSite", "(" J_OBJECT "I" J_OBJECT J_OBJECT J_OBJECT J_OBJECT "[" J_OBJECT ")" J_INVOKE("MemberName")) \
    OR(MethodHandleNatives_linkCallSite, FROM_21, "java/lang/invoke/MethodHandleNatives", "linkCallSite", "(" J_OBJECT J_OBJECT J_OBJECT J_OBJECT J_OBJECT "[" J_OBJECT ")" J_INVOKE("MemberName")) \
    X(MethodHandleNatives_linkDynamicConstant, ONLY_17, "java/lang/invoke/MethodHandleNatives", "linkDynamicConstant", "(" J_OBJECT "I" J_OBJECT J_OBJECT J_OBJECT J_OBJECT ")" J_OBJECT) \
    OR(MethodHandleNatives_linkDynamicConstant, FROM_21, "java/lang/invoke/MethodHandleNatives", "linkDynamicConstant", "(" J_OBJECT J_OBJECT J_OBJECT J_OBJECT J_OBJECT ")" J_OBJECT) \
    /* Walking the stack. */ \
    X(StackFrameInfo_bci, ALL_RELEASES, "java/lang/StackFrameInfo", "bci", "I") \
    X(StackFrameInfo_memberName, UNTIL_21, "java/lang/StackFrameInfo", "memberName", J_OBJECT) \
    X(StackFrameInfo_name, FROM_25, "java/lang/StackFrameInfo", "name", J_STRING) \
    X(StackFrameInfo_type, FROM_25, "java/lang/StackFrameInfo", "type", J_OBJECT) \
    X(ClassFrameInfo_classOrMemberName, FROM_25, "java/lang/ClassFrameInfo", "classOrMemberName", J_OBJECT) \
    X(ClassFrameInfo_flags, FROM_25, "java/lang/ClassFrameInfo", "flags", "I") \
    X(AbstractStackWalker_doStackWalk, ALL_RELEASES, "java/lang/StackStreamFactory$AbstractStackWalker", "doStackWalk", "(JIIII)" J_OBJECT) \
    /* The foreign API. JDK 17 has no field for a downcall, so the VM uses one that is 0 and that Java never reads. */ \
    X(NativeEntryPoint_downcall, ONLY_17, "jdk/internal/invoke/NativeEntryPoint", "shadowSpace", "I") \
    OR(NativeEntryPoint_downcall, FROM_21, ABI_CLASS("NativeEntryPoint"), "downcallStubAddress", "J") \
    X(NativeEntryPoint_argMoves, ONLY_17, "jdk/internal/invoke/NativeEntryPoint", "argMoves", "[J") \
    X(NativeEntryPoint_needTransition, ONLY_17, "jdk/internal/invoke/NativeEntryPoint", "needTransition", "Z") \
    X(NativeEntryPoint_methodType, ONLY_17, "jdk/internal/invoke/NativeEntryPoint", "methodType", J_INVOKE("MethodType")) \
    X(MethodHandle_type, ALL_RELEASES, "java/lang/invoke/MethodHandle", "type", J_INVOKE("MethodType")) \
    X(MethodType_ptypes, ALL_RELEASES, "java/lang/invoke/MethodType", "ptypes", "[" J_CLASS) \
    X(MethodType_rtype, ALL_RELEASES, "java/lang/invoke/MethodType", "rtype", J_CLASS) \
    X(VMStorage_type, ONLY_17, ABI_CLASS("VMStorage"), "type", "I") \
    OR(VMStorage_type, FROM_21, ABI_CLASS("VMStorage"), "type", "B") \
    X(VMStorage_index, ONLY_17, ABI_CLASS("VMStorage"), "index", "I") \
    OR(VMStorage_index, FROM_21, ABI_CLASS("VMStorage"), "indexOrOffset", "I") \
    X(CallRegs_argRegs, ONLY_17, ABI_CLASS("ProgrammableUpcallHandler$CallRegs"), "argRegs", "[" J_ABI("VMStorage")) \
    OR(CallRegs_argRegs, FROM_21, ABI_CLASS("UpcallLinker$CallRegs"), "argRegs", "[" J_ABI("VMStorage")) \
    X(CallRegs_retRegs, FROM_21, ABI_CLASS("UpcallLinker$CallRegs"), "retRegs", "[" J_ABI("VMStorage")) \
    X(BufferLayout_inputs, ONLY_17, ABI_CLASS("BufferLayout"), "input_type_offsets", "[J") \
    X(BufferLayout_outputs, ONLY_17, ABI_CLASS("BufferLayout"), "output_type_offsets", "[J") \
    X(ProgrammableUpcallHandler_invoke, ONLY_17, ABI_CLASS("ProgrammableUpcallHandler"), "invoke", "(" J_INVOKE("MethodHandle") "J)V") \
    /* Buffers. */ \
    X(DirectByteBuffer_new, ONLY_17, "java/nio/DirectByteBuffer", "<init>", "(JI)V") \
    OR(DirectByteBuffer_new, FROM_21, "java/nio/DirectByteBuffer", "<init>", "(JJ)V")

/* clang-format on */

#define AS_NAME(binding, ...) binding,
#define AS_NOTHING(...)
typedef enum { BINDINGS(AS_NAME, AS_NOTHING) BINDING_COUNT } Binding;
#undef AS_NAME

typedef struct {
    Binding binding;
    Releases releases;
    const char *holder, *name, *descriptor;
} BindingRow;

/* NULL if this release has no such member. */
const BindingRow *binding_row(Binding binding);
/* NULL also if the JDK lacks the member that the row promises. `type` declares or inherits it. */
void *binding_look_up(const Class *type, Binding binding);

static inline bool binding_exists(Binding binding) {
#define AS_TEST(name, releases, ...) | (binding == name ? releases : 0)
    return release_is_in(0 BINDINGS(AS_TEST, AS_TEST));
#undef AS_TEST
}

extern void *bound_members[BINDING_COUNT];
void *binding_resolve(const Class *type, Binding binding);

/* The member must exist, and `type` must declare or inherit it. */
static inline void *bound_member(const Class *type, Binding binding) {
    void *member = LOAD_ACQUIRE(bound_members[binding]);
    return LIKELY(member) ? member : binding_resolve(type, binding);
}
static inline Method *bound_method(const Class *type, Binding binding) { return bound_member(type, binding); }
static inline Field *bound_field(const Class *type, Binding binding) { return bound_member(type, binding); }
static inline uint32_t bound_offset(const Object *object, Binding binding) {
    return bound_field(object_class(object), binding)->offset;
}

#define BOUND_FIELD(object, Type, binding) FIELD(object, Type, bound_offset(object, binding))
