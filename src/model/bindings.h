/* The table of bindings: the members of the JDK's classes that the VM uses, each with its descriptor and the releases
 * that have it. tests/unit/bindings_test.c looks up every row in each JDK.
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
#define J_UTIL(name) "Ljava/util/" name ";"
#define J_INVOKE(name) "Ljava/lang/invoke/" name ";"
#define J_VECTOR(name) "Ljdk/internal/vm/vector/VectorSupport$" name ";"
#define ABI_CLASS(name) "jdk/internal/foreign/abi/" name
#define J_ABI(name) "L" ABI_CLASS(name) ";"
#define J_REFLECT(name) "Ljava/lang/reflect/" name ";"
#define INVOKER_GENERATOR "java/lang/invoke/InvokerBytecodeGenerator"
#define INTRINSIC_HANDLE "java/lang/invoke/MethodHandleImpl$IntrinsicMethodHandle"
#define ACCESSOR_FACTORY "jdk/internal/reflect/MethodHandleAccessorFactory"
#define JLINK_CLASS(name) "jdk/tools/jlink/" name
#define IMAGE_CREATOR JLINK_CLASS("internal/ImageFileCreator")
#define J_ACCESSOR(kind) "Ljdk/internal/reflect/" kind "AccessorImpl;"
#define JFR_CLASS(name) "jdk/jfr/internal/" name
#define J_EVENT_WRITER "L" JFR_CLASS("event/EventWriter") ";"
#define J_USAGE "Ljava/lang/management/MemoryUsage;"

/* clang-format off */

/* One binding for each type, in the order of primitive_order. */
#define EACH_PRIMITIVE(ROW, X) \
    ROW(X, Boolean, Boolean, "Z") ROW(X, Byte, Byte, "B") ROW(X, Character, Char, "C") ROW(X, Short, Short, "S") \
    ROW(X, Integer, Int, "I") ROW(X, Long, Long, "J") ROW(X, Float, Float, "F") ROW(X, Double, Double, "D")
#define EACH_FIELD_TYPE(ROW, X) EACH_PRIMITIVE(ROW, X) ROW(X, Object, Reference, J_OBJECT)
#define BOX_VALUE(X, Box, Type, type) X(Box##_value, ALL_RELEASES, "java/lang/" #Box, "value", type)
#define BOXING(X, Box, Type, type) X(Box##_valueOf, ALL_RELEASES, "java/lang/" #Box, "valueOf", "(" type ")" J_LANG(#Box))
#define UNBOXING(X, Box, Type, type) X(ValueConversions_unbox##Box, FROM_21, "sun/invoke/util/ValueConversions", "unbox" #Box, "(" J_OBJECT "Z)" type)
#define UNSAFE_STORE(X, Box, Type, type) X(Unsafe_put##Type, FROM_21, "jdk/internal/misc/Unsafe", "put" #Type, "(" J_OBJECT "J" type ")V")
#define FIELD_ACCESSOR(X, Box, Type, type) X(Box##FieldAccessor_new, FROM_21, "jdk/internal/reflect/MethodHandle" #Box "FieldAccessorImpl", "<init>", "(" J_REFLECT("Field") J_INVOKE("MethodHandle") J_INVOKE("MethodHandle") "ZZ)V")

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
    X(Thread_newNamed, ALL_RELEASES, "java/lang/Thread", "<init>", "(" J_LANG("ThreadGroup") J_STRING ")V") \
    X(Thread_newUnnamed, ALL_RELEASES, "java/lang/Thread", "<init>", "(" J_LANG("ThreadGroup") J_LANG("Runnable") ")V") \
    X(ThreadGroup_newSystem, ALL_RELEASES, "java/lang/ThreadGroup", "<init>", "()V") \
    X(ThreadGroup_newUnchecked, UNTIL_21, "java/lang/ThreadGroup", "<init>", "(" J_LANG("Void") J_LANG("ThreadGroup") J_STRING ")V") \
    X(ThreadGroup_new, FROM_25, "java/lang/ThreadGroup", "<init>", "(" J_LANG("ThreadGroup") J_STRING ")V") \
    X(ThreadGroup_add, ONLY_17, "java/lang/ThreadGroup", "add", "(" J_LANG("Thread") ")V") \
    /* Virtual threads, and dumps of threads. */ \
    X(Thread_group, ONLY_17, "java/lang/Thread", "group", J_LANG("ThreadGroup")) \
    OR(Thread_group, FROM_21, "java/lang/Thread$FieldHolder", "group", J_LANG("ThreadGroup")) \
    X(Thread_contextClassLoader, ALL_RELEASES, "java/lang/Thread", "contextClassLoader", J_LANG("ClassLoader")) \
    X(Thread_interrupt, ALL_RELEASES, "java/lang/Thread", "interrupt", "()V") \
    X(Thread_virtualThreadGroup, FROM_21, "java/lang/Thread", "virtualThreadGroup", "()" J_LANG("ThreadGroup")) \
    X(ThreadGroup_name, ALL_RELEASES, "java/lang/ThreadGroup", "name", J_STRING) \
    X(ThreadGroup_parent, ALL_RELEASES, "java/lang/ThreadGroup", "parent", J_LANG("ThreadGroup")) \
    X(ThreadGroup_maxPriority, ALL_RELEASES, "java/lang/ThreadGroup", "maxPriority", "I") \
    X(ThreadGroup_daemon, ALL_RELEASES, "java/lang/ThreadGroup", "daemon", "Z") \
    X(ThreadGroup_groups, ONLY_17, "java/lang/ThreadGroup", "groups", "[" J_LANG("ThreadGroup")) \
    X(ThreadGroup_subgroupsAsArray, FROM_21, "java/lang/ThreadGroup", "subgroupsAsArray", "()[" J_LANG("ThreadGroup")) \
    X(Modules_addReads, ALL_RELEASES, "jdk/internal/module/Modules", "addReads", "(" J_LANG("Module") J_LANG("Module") ")V") \
    X(Modules_addExports, ALL_RELEASES, "jdk/internal/module/Modules", "addExports", "(" J_LANG("Module") J_STRING J_LANG("Module") ")V") \
    X(Modules_addOpens, ALL_RELEASES, "jdk/internal/module/Modules", "addOpens", "(" J_LANG("Module") J_STRING J_LANG("Module") ")V") \
    X(Modules_addUses, ALL_RELEASES, "jdk/internal/module/Modules", "addUses", "(" J_LANG("Module") J_CLASS ")V") \
    X(Modules_addProvides, ALL_RELEASES, "jdk/internal/module/Modules", "addProvides", "(" J_LANG("Module") J_CLASS J_CLASS ")V") \
    X(EventWriter_threadID, ONLY_17, JFR_CLASS("EventWriter"), "threadID", "J") \
    OR(EventWriter_threadID, FROM_21, JFR_CLASS("event/EventWriter"), "threadID", "J") \
    X(EventWriter_startPosition, ONLY_17, JFR_CLASS("EventWriter"), "startPosition", "J") \
    OR(EventWriter_startPosition, FROM_21, JFR_CLASS("event/EventWriter"), "startPosition", "J") \
    X(EventWriter_currentPosition, ONLY_17, JFR_CLASS("EventWriter"), "currentPosition", "J") \
    OR(EventWriter_currentPosition, FROM_21, JFR_CLASS("event/EventWriter"), "currentPosition", "J") \
    X(EventWriter_maxPosition, ONLY_17, JFR_CLASS("EventWriter"), "maxPosition", "J") \
    OR(EventWriter_maxPosition, FROM_21, JFR_CLASS("event/EventWriter"), "maxPosition", "J") \
    X(EventWriter_valid, ONLY_17, JFR_CLASS("EventWriter"), "valid", "Z") \
    OR(EventWriter_valid, FROM_21, JFR_CLASS("event/EventWriter"), "valid", "Z") \
    X(EventWriter_flushOnEnd, ONLY_17, JFR_CLASS("EventWriter"), "flushOnEnd", "Z") \
    X(EventWriter_startPositionAddress, ONLY_17, JFR_CLASS("EventWriter"), "startPositionAddress", "J") \
    X(LogTag_tagSetLevel, ALL_RELEASES, JFR_CLASS("LogTag"), "tagSetLevel", "I") \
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
    X(ClassLoader_postDefineClass, ALL_RELEASES, "java/lang/ClassLoader", "postDefineClass", "(" J_CLASS J_DOMAIN ")V") \
    X(SecureClassLoader_getProtectionDomain, ALL_RELEASES, "java/security/SecureClassLoader", "getProtectionDomain", "(Ljava/security/CodeSource;)" J_DOMAIN) \
    X(BuiltinClassLoader_ucp, ALL_RELEASES, "jdk/internal/loader/BuiltinClassLoader", "ucp", "Ljdk/internal/loader/URLClassPath;") \
    X(URLClassPath_loaders, ALL_RELEASES, "jdk/internal/loader/URLClassPath", "loaders", "Ljava/util/ArrayList;") \
    X(URLClassPath_closed, ALL_RELEASES, "jdk/internal/loader/URLClassPath", "closed", "Z") \
    X(FileLoader_dir, ALL_RELEASES, "jdk/internal/loader/URLClassPath$FileLoader", "dir", "Ljava/io/File;") \
    X(JarLoader_jar, ALL_RELEASES, "jdk/internal/loader/URLClassPath$JarLoader", "jar", "Ljava/util/jar/JarFile;") \
    X(JarLoader_csu, ALL_RELEASES, "jdk/internal/loader/URLClassPath$JarLoader", "csu", "Ljava/net/URL;") \
    X(JarLoader_index, ONLY_17, "jdk/internal/loader/URLClassPath$JarLoader", "index", "Ljdk/internal/util/jar/JarIndex;") \
    X(ZipFile_res, ALL_RELEASES, "java/util/zip/ZipFile", "res", "Ljava/util/zip/ZipFile$CleanableResource;") \
    X(ZipResource_zsrc, ALL_RELEASES, "java/util/zip/ZipFile$CleanableResource", "zsrc", "Ljava/util/zip/ZipFile$Source;") \
    X(ZipSource_cen, ALL_RELEASES, "java/util/zip/ZipFile$Source", "cen", "[B") \
    X(ZipSource_total, ALL_RELEASES, "java/util/zip/ZipFile$Source", "total", "I") \
    X(ZipSource_locpos, ALL_RELEASES, "java/util/zip/ZipFile$Source", "locpos", "J") \
    X(ZipSource_signatureMetaNames, ALL_RELEASES, "java/util/zip/ZipFile$Source", "signatureMetaNames", "[I") \
    X(ZipSource_zfile, ALL_RELEASES, "java/util/zip/ZipFile$Source", "zfile", "Ljava/io/RandomAccessFile;") \
    X(RandomAccessFile_fd, ALL_RELEASES, "java/io/RandomAccessFile", "fd", "Ljava/io/FileDescriptor;") \
    X(Inflater_inflateBufferBuffer, ALL_RELEASES, "java/util/zip/Inflater", "inflateBufferBuffer", "(JJIJI)J") \
    X(CodeSource_new, ALL_RELEASES, "java/security/CodeSource", "<init>", "(Ljava/net/URL;[Ljava/security/CodeSigner;)V") \
    X(URL_new, ALL_RELEASES, "java/net/URL", "<init>", "(" J_STRING ")V") \
    X(ClassLoader_findNative, UNTIL_21, "java/lang/ClassLoader", "findNative", "(" J_LOADER J_STRING ")J") \
    X(ClassLoader_findNativeFor, FROM_25, "java/lang/ClassLoader", "findNative", "(" J_LOADER J_CLASS J_STRING J_STRING ")J") \
    X(MethodHandleNatives_linkCallSite, ONLY_17, "java/lang/invoke/MethodHandleNatives", "linkCallSite", "(" J_OBJECT "I" J_OBJECT J_OBJECT J_OBJECT J_OBJECT "[" J_OBJECT ")" J_INVOKE("MemberName")) \
    OR(MethodHandleNatives_linkCallSite, FROM_21, "java/lang/invoke/MethodHandleNatives", "linkCallSite", "(" J_OBJECT J_OBJECT J_OBJECT J_OBJECT J_OBJECT "[" J_OBJECT ")" J_INVOKE("MemberName")) \
    X(MethodHandleNatives_linkDynamicConstant, ONLY_17, "java/lang/invoke/MethodHandleNatives", "linkDynamicConstant", "(" J_OBJECT "I" J_OBJECT J_OBJECT J_OBJECT J_OBJECT ")" J_OBJECT) \
    OR(MethodHandleNatives_linkDynamicConstant, FROM_21, "java/lang/invoke/MethodHandleNatives", "linkDynamicConstant", "(" J_OBJECT J_OBJECT J_OBJECT J_OBJECT J_OBJECT ")" J_OBJECT) \
    /* Booting. */ \
    X(UnsafeConstants_ADDRESS_SIZE0, ALL_RELEASES, "jdk/internal/misc/UnsafeConstants", "ADDRESS_SIZE0", "I") \
    X(UnsafeConstants_PAGE_SIZE, ALL_RELEASES, "jdk/internal/misc/UnsafeConstants", "PAGE_SIZE", "I") \
    X(UnsafeConstants_UNALIGNED_ACCESS, ALL_RELEASES, "jdk/internal/misc/UnsafeConstants", "UNALIGNED_ACCESS", "Z") \
    X(ArchivedClassLoaders_root, ALL_RELEASES, "jdk/internal/loader/ArchivedClassLoaders", "archivedClassLoaders", "Ljdk/internal/loader/ArchivedClassLoaders;") \
    X(ArchivedBootLayer_root, ALL_RELEASES, "jdk/internal/module/ArchivedBootLayer", "archivedBootLayer", "Ljdk/internal/module/ArchivedBootLayer;") \
    X(ModuleBootstrap_addModules, ALL_RELEASES, "jdk/internal/module/ModuleBootstrap", "addModules", "()Ljava/util/Set;") \
    X(ModuleBootstrap_addExtraReads, ALL_RELEASES, "jdk/internal/module/ModuleBootstrap", "addExtraReads", "(" J_LANG("ModuleLayer") ")V") \
    X(ModuleBootstrap_addExtraExportsAndOpens, UNTIL_21, "jdk/internal/module/ModuleBootstrap", "addExtraExportsAndOpens", "(" J_LANG("ModuleLayer") ")Z") \
    OR(ModuleBootstrap_addExtraExportsAndOpens, FROM_25, "jdk/internal/module/ModuleBootstrap", "addExtraExportsAndOpens", "(" J_LANG("ModuleLayer") ")V") \
    X(ModuleBootstrap_addEnableNativeAccess, ALL_RELEASES, "jdk/internal/module/ModuleBootstrap", "addEnableNativeAccess", "(" J_LANG("ModuleLayer") ")V") \
    /* The launcher of source files. */ \
    X(SourceLauncher_takeFile, UNTIL_21, "com/sun/tools/javac/launcher/Main", "compile", "(Ljava/nio/file/Path;Ljava/util/List;Lcom/sun/tools/javac/launcher/Main$Context;)" J_STRING) \
    OR(SourceLauncher_takeFile, FROM_25, "com/sun/tools/javac/launcher/ProgramFileObject", "of", "(Ljava/nio/file/Path;)Lcom/sun/tools/javac/launcher/ProgramFileObject;") \
    X(SourceLauncher_takeOptions, UNTIL_21, "com/sun/tools/javac/launcher/Main", "compile", "(Ljava/nio/file/Path;Ljava/util/List;Lcom/sun/tools/javac/launcher/Main$Context;)" J_STRING) \
    OR(SourceLauncher_takeOptions, FROM_25, "com/sun/tools/javac/launcher/RelevantJavacOptions", "<init>", "(Ljava/util/List;Ljava/util/List;Ljava/util/List;)V") \
    X(SourceLauncher_findClass, UNTIL_21, "com/sun/tools/javac/launcher/Main$MemoryClassLoader", "findClass", "(" J_STRING ")" J_CLASS) \
    OR(SourceLauncher_findClass, FROM_25, "com/sun/tools/javac/launcher/MemoryClassLoader", "findClass", "(" J_STRING ")" J_CLASS) \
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
    X(ArenaBlock_bytes, ONLY_17, "jdk/internal/foreign/NativeMemorySegmentImpl$1", "val$bytesSize", "J") /* What frees it. */ \
    OR(ArenaBlock_bytes, ONLY_21, "jdk/internal/foreign/NativeMemorySegmentImpl$1", "val$byteSize", "J") \
    OR(ArenaBlock_bytes, FROM_25, "jdk/internal/foreign/SegmentFactories$1", "val$allocationSize", "J") \
    X(BufferLayout_inputs, ONLY_17, ABI_CLASS("BufferLayout"), "input_type_offsets", "[J") \
    X(BufferLayout_outputs, ONLY_17, ABI_CLASS("BufferLayout"), "output_type_offsets", "[J") \
    X(ProgrammableUpcallHandler_invoke, ONLY_17, ABI_CLASS("ProgrammableUpcallHandler"), "invoke", "(" J_INVOKE("MethodHandle") "J)V") \
    /* Reflection's methods and constructors. */ \
    X(Method_slot, ALL_RELEASES, "java/lang/reflect/Method", "slot", "I") \
    X(Method_modifiers, ALL_RELEASES, "java/lang/reflect/Method", "modifiers", "I") \
    X(Method_clazz, ALL_RELEASES, "java/lang/reflect/Method", "clazz", J_CLASS) \
    X(Method_parameterTypes, ALL_RELEASES, "java/lang/reflect/Method", "parameterTypes", "[" J_CLASS) \
    X(Method_exceptionTypes, ALL_RELEASES, "java/lang/reflect/Method", "exceptionTypes", "[" J_CLASS) \
    X(Method_signature, ALL_RELEASES, "java/lang/reflect/Method", "signature", J_STRING) \
    X(Method_annotations, ALL_RELEASES, "java/lang/reflect/Method", "annotations", "[B") \
    X(Method_parameterAnnotations, ALL_RELEASES, "java/lang/reflect/Method", "parameterAnnotations", "[B") \
    X(Constructor_slot, ALL_RELEASES, "java/lang/reflect/Constructor", "slot", "I") \
    X(Constructor_modifiers, ALL_RELEASES, "java/lang/reflect/Constructor", "modifiers", "I") \
    X(Constructor_clazz, ALL_RELEASES, "java/lang/reflect/Constructor", "clazz", J_CLASS) \
    X(Constructor_parameterTypes, ALL_RELEASES, "java/lang/reflect/Constructor", "parameterTypes", "[" J_CLASS) \
    X(Constructor_exceptionTypes, ALL_RELEASES, "java/lang/reflect/Constructor", "exceptionTypes", "[" J_CLASS) \
    X(Constructor_signature, ALL_RELEASES, "java/lang/reflect/Constructor", "signature", J_STRING) \
    X(Constructor_annotations, ALL_RELEASES, "java/lang/reflect/Constructor", "annotations", "[B") \
    X(Constructor_parameterAnnotations, ALL_RELEASES, "java/lang/reflect/Constructor", "parameterAnnotations", "[B") \
    /* Boxes. */ \
    EACH_PRIMITIVE(BOX_VALUE, X) \
    EACH_PRIMITIVE(BOXING, X) \
    /* The bytecode of method handles: see jdk/forms/stand_ins.h. */ \
    X(InvokerBytecodeGenerator_generateCustomizedCode, ALL_RELEASES, INVOKER_GENERATOR, "generateCustomizedCode", "(" J_INVOKE("LambdaForm") J_INVOKE("MethodType") ")" J_INVOKE("MemberName")) \
    X(LambdaForm_arity, ALL_RELEASES, "java/lang/invoke/LambdaForm", "arity", "I") \
    X(LambdaForm_result, ALL_RELEASES, "java/lang/invoke/LambdaForm", "result", "I") \
    X(LambdaForm_forceInline, ALL_RELEASES, "java/lang/invoke/LambdaForm", "forceInline", "Z") \
    X(LambdaForm_customized, ALL_RELEASES, "java/lang/invoke/LambdaForm", "customized", J_INVOKE("MethodHandle")) \
    X(LambdaForm_names, ALL_RELEASES, "java/lang/invoke/LambdaForm", "names", "[" J_INVOKE("LambdaForm$Name")) \
    X(LambdaForm_kind, ALL_RELEASES, "java/lang/invoke/LambdaForm", "kind", J_INVOKE("LambdaForm$Kind")) \
    X(Name_type, ALL_RELEASES, "java/lang/invoke/LambdaForm$Name", "type", J_INVOKE("LambdaForm$BasicType")) \
    X(Name_index, ALL_RELEASES, "java/lang/invoke/LambdaForm$Name", "index", "S") \
    X(Name_function, ALL_RELEASES, "java/lang/invoke/LambdaForm$Name", "function", J_INVOKE("LambdaForm$NamedFunction")) \
    X(Name_arguments, ALL_RELEASES, "java/lang/invoke/LambdaForm$Name", "arguments", "[" J_OBJECT) \
    X(NamedFunction_member, ALL_RELEASES, "java/lang/invoke/LambdaForm$NamedFunction", "member", J_INVOKE("MemberName")) \
    X(NamedFunction_resolvedHandle, ALL_RELEASES, "java/lang/invoke/LambdaForm$NamedFunction", "resolvedHandle", J_INVOKE("MethodHandle")) \
    X(NamedFunction_methodType, ALL_RELEASES, "java/lang/invoke/LambdaForm$NamedFunction", "methodType", "()" J_INVOKE("MethodType")) \
    X(BasicType_btChar, ALL_RELEASES, "java/lang/invoke/LambdaForm$BasicType", "btChar", "C") \
    X(Kind_defaultLambdaName, ALL_RELEASES, "java/lang/invoke/LambdaForm$Kind", "defaultLambdaName", J_STRING) \
    X(IntrinsicMethodHandle_intrinsicName, ALL_RELEASES, INTRINSIC_HANDLE, "intrinsicName", J_INVOKE("MethodHandleImpl$Intrinsic")) \
    X(Enum_name, ALL_RELEASES, "java/lang/Enum", "name", J_STRING) \
    X(MethodHandle_invokeBasic, ALL_RELEASES, "java/lang/invoke/MethodHandle", "invokeBasic", "([" J_OBJECT ")" J_OBJECT) \
    /* Reflection's accessors, and what their handles call. */ \
    X(AccessorFactory_getDirectMethod, FROM_21, ACCESSOR_FACTORY, "getDirectMethod", "(" J_REFLECT("Method") "Z)" J_INVOKE("MethodHandle")) \
    X(ImageFileCreator_create, UNTIL_21, IMAGE_CREATOR, "create", "(Ljava/util/Set;Ljava/nio/ByteOrder;L" JLINK_CLASS("internal/ImagePluginStack") ";)L" JLINK_CLASS("internal/ExecutableImage") ";") \
    OR(ImageFileCreator_create, FROM_25, IMAGE_CREATOR, "create", "(Ljava/util/Set;Ljava/nio/ByteOrder;L" JLINK_CLASS("internal/ImagePluginStack") ";Z)L" JLINK_CLASS("internal/ExecutableImage") ";") \
    X(ExecutableImage_home, ALL_RELEASES, JLINK_CLASS("builder/DefaultImageBuilder$DefaultExecutableImage"), "home", "Ljava/nio/file/Path;") \
    X(AccessorFactory_newConstructorAccessor, FROM_21, ACCESSOR_FACTORY, "newConstructorAccessor", "(" J_REFLECT("Constructor") ")" J_ACCESSOR("Constructor")) \
    X(AccessorFactory_newSerializableConstructorAccessor, FROM_25, ACCESSOR_FACTORY, "newSerializableConstructorAccessor", "(" J_CLASS J_REFLECT("Constructor") ")" J_ACCESSOR("Constructor")) \
    X(AccessorFactory_newFieldAccessor, FROM_21, ACCESSOR_FACTORY, "newFieldAccessor", "(" J_REFLECT("Field") "Z)" J_ACCESSOR("Field")) \
    X(AccessorFactory_ensureClassInitialized, FROM_21, ACCESSOR_FACTORY, "ensureClassInitialized", "(" J_CLASS ")V") \
    X(AccessorFactory_useNativeAccessor, FROM_21, ACCESSOR_FACTORY, "useNativeAccessor", "(" J_REFLECT("Executable") ")Z") \
    X(ConstructorAccessor_new, FROM_21, "jdk/internal/reflect/DirectConstructorHandleAccessor", "<init>", "(" J_REFLECT("Constructor") J_INVOKE("MethodHandle") ")V") \
    EACH_FIELD_TYPE(FIELD_ACCESSOR, X) \
    EACH_FIELD_TYPE(UNSAFE_STORE, X) \
    EACH_PRIMITIVE(UNBOXING, X) \
    X(Unsafe_theUnsafe, FROM_21, "jdk/internal/misc/Unsafe", "theUnsafe", "Ljdk/internal/misc/Unsafe;") \
    X(DirectMethodHandle_checkBase, FROM_21, "java/lang/invoke/DirectMethodHandle", "checkBase", "(" J_OBJECT ")" J_OBJECT) \
    X(Class_cast, FROM_21, "java/lang/Class", "cast", "(" J_OBJECT ")" J_OBJECT) \
    /* The Vector API. */ \
    X(VectorPayload_payload, ALL_RELEASES, "jdk/internal/vm/vector/VectorSupport$VectorPayload", "payload", J_OBJECT) \
    X(VectorSupport_VECTOR_OP_UCAST, FROM_21, "jdk/internal/vm/vector/VectorSupport", "VECTOR_OP_UCAST", "I") \
    X(VectorSupport_shuffleIota, UNTIL_21, "jdk/internal/vm/vector/VectorSupport", "shuffleIota", "(" J_CLASS J_CLASS J_VECTOR("VectorSpecies") "IIII" J_VECTOR("ShuffleIotaOperation") ")" J_VECTOR("VectorShuffle")) \
    /* What collections hold. */ \
    X(ArrayList_elementData, ALL_RELEASES, "java/util/ArrayList", "elementData", "[" J_OBJECT) \
    X(ArrayList_size, ALL_RELEASES, "java/util/ArrayList", "size", "I") \
    X(Vector_elementData, ALL_RELEASES, "java/util/Vector", "elementData", "[" J_OBJECT) \
    X(Vector_elementCount, ALL_RELEASES, "java/util/Vector", "elementCount", "I") \
    X(PriorityQueue_queue, ALL_RELEASES, "java/util/PriorityQueue", "queue", "[" J_OBJECT) \
    X(PriorityQueue_size, ALL_RELEASES, "java/util/PriorityQueue", "size", "I") \
    X(ArraysList_a, ALL_RELEASES, "java/util/Arrays$ArrayList", "a", "[" J_OBJECT) \
    X(ArrayDeque_elements, ALL_RELEASES, "java/util/ArrayDeque", "elements", "[" J_OBJECT) \
    X(ArrayDeque_head, ALL_RELEASES, "java/util/ArrayDeque", "head", "I") \
    X(ArrayDeque_tail, ALL_RELEASES, "java/util/ArrayDeque", "tail", "I") \
    X(LinkedList_first, ALL_RELEASES, "java/util/LinkedList", "first", J_UTIL("LinkedList$Node")) \
    X(LinkedList_size, ALL_RELEASES, "java/util/LinkedList", "size", "I") \
    X(LinkedListNode_item, ALL_RELEASES, "java/util/LinkedList$Node", "item", J_OBJECT) \
    X(LinkedListNode_next, ALL_RELEASES, "java/util/LinkedList$Node", "next", J_UTIL("LinkedList$Node")) \
    X(HashMap_table, ALL_RELEASES, "java/util/HashMap", "table", "[" J_UTIL("HashMap$Node")) \
    X(HashMap_size, ALL_RELEASES, "java/util/HashMap", "size", "I") \
    X(HashMapNode_key, ALL_RELEASES, "java/util/HashMap$Node", "key", J_OBJECT) \
    X(HashMapNode_value, ALL_RELEASES, "java/util/HashMap$Node", "value", J_OBJECT) \
    X(HashMapNode_next, ALL_RELEASES, "java/util/HashMap$Node", "next", J_UTIL("HashMap$Node")) \
    X(LinkedHashMap_head, ALL_RELEASES, "java/util/LinkedHashMap", "head", J_UTIL("LinkedHashMap$Entry")) \
    X(LinkedEntry_after, ALL_RELEASES, "java/util/LinkedHashMap$Entry", "after", J_UTIL("LinkedHashMap$Entry")) \
    X(Hashtable_table, ALL_RELEASES, "java/util/Hashtable", "table", "[" J_UTIL("Hashtable$Entry")) \
    X(Hashtable_count, ALL_RELEASES, "java/util/Hashtable", "count", "I") \
    X(HashtableEntry_key, ALL_RELEASES, "java/util/Hashtable$Entry", "key", J_OBJECT) \
    X(HashtableEntry_value, ALL_RELEASES, "java/util/Hashtable$Entry", "value", J_OBJECT) \
    X(HashtableEntry_next, ALL_RELEASES, "java/util/Hashtable$Entry", "next", J_UTIL("Hashtable$Entry")) \
    X(Properties_map, ALL_RELEASES, "java/util/Properties", "map", J_UTIL("concurrent/ConcurrentHashMap")) \
    X(TreeMap_root, ALL_RELEASES, "java/util/TreeMap", "root", J_UTIL("TreeMap$Entry")) \
    X(TreeMap_size, ALL_RELEASES, "java/util/TreeMap", "size", "I") \
    X(TreeMapEntry_key, ALL_RELEASES, "java/util/TreeMap$Entry", "key", J_OBJECT) \
    X(TreeMapEntry_value, ALL_RELEASES, "java/util/TreeMap$Entry", "value", J_OBJECT) \
    X(TreeMapEntry_left, ALL_RELEASES, "java/util/TreeMap$Entry", "left", J_UTIL("TreeMap$Entry")) \
    X(TreeMapEntry_right, ALL_RELEASES, "java/util/TreeMap$Entry", "right", J_UTIL("TreeMap$Entry")) \
    X(HashSet_map, ALL_RELEASES, "java/util/HashSet", "map", J_UTIL("HashMap")) \
    X(TreeSet_m, ALL_RELEASES, "java/util/TreeSet", "m", J_UTIL("NavigableMap")) \
    X(ImmutableCollections_EMPTY, ALL_RELEASES, "java/util/ImmutableCollections", "EMPTY", J_OBJECT) \
    X(List12_e0, ALL_RELEASES, "java/util/ImmutableCollections$List12", "e0", J_OBJECT) \
    X(List12_e1, ALL_RELEASES, "java/util/ImmutableCollections$List12", "e1", J_OBJECT) \
    X(ListN_elements, ALL_RELEASES, "java/util/ImmutableCollections$ListN", "elements", "[" J_OBJECT) \
    X(Set12_e0, ALL_RELEASES, "java/util/ImmutableCollections$Set12", "e0", J_OBJECT) \
    X(Set12_e1, ALL_RELEASES, "java/util/ImmutableCollections$Set12", "e1", J_OBJECT) \
    X(SetN_elements, ALL_RELEASES, "java/util/ImmutableCollections$SetN", "elements", "[" J_OBJECT) \
    X(SetN_size, ALL_RELEASES, "java/util/ImmutableCollections$SetN", "size", "I") \
    X(Map1_k0, ALL_RELEASES, "java/util/ImmutableCollections$Map1", "k0", J_OBJECT) \
    X(Map1_v0, ALL_RELEASES, "java/util/ImmutableCollections$Map1", "v0", J_OBJECT) \
    X(MapN_table, ALL_RELEASES, "java/util/ImmutableCollections$MapN", "table", "[" J_OBJECT) \
    X(MapN_size, ALL_RELEASES, "java/util/ImmutableCollections$MapN", "size", "I") \
    X(UnmodifiableCollection_c, ALL_RELEASES, "java/util/Collections$UnmodifiableCollection", "c", J_UTIL("Collection")) \
    X(UnmodifiableMap_m, ALL_RELEASES, "java/util/Collections$UnmodifiableMap", "m", J_UTIL("Map")) \
    X(SynchronizedCollection_c, ALL_RELEASES, "java/util/Collections$SynchronizedCollection", "c", J_UTIL("Collection")) \
    X(SynchronizedMap_m, ALL_RELEASES, "java/util/Collections$SynchronizedMap", "m", J_UTIL("Map")) \
    X(CopyOnWriteArrayList_array, ALL_RELEASES, "java/util/concurrent/CopyOnWriteArrayList", "array", "[" J_OBJECT) \
    X(ArrayBlockingQueue_items, ALL_RELEASES, "java/util/concurrent/ArrayBlockingQueue", "items", "[" J_OBJECT) \
    X(ArrayBlockingQueue_count, ALL_RELEASES, "java/util/concurrent/ArrayBlockingQueue", "count", "I") \
    X(ArrayBlockingQueue_takeIndex, ALL_RELEASES, "java/util/concurrent/ArrayBlockingQueue", "takeIndex", "I") \
    X(LinkedBlockingQueue_head, ALL_RELEASES, "java/util/concurrent/LinkedBlockingQueue", "head", J_UTIL("concurrent/LinkedBlockingQueue$Node")) \
    X(BlockingNode_item, ALL_RELEASES, "java/util/concurrent/LinkedBlockingQueue$Node", "item", J_OBJECT) \
    X(BlockingNode_next, ALL_RELEASES, "java/util/concurrent/LinkedBlockingQueue$Node", "next", J_UTIL("concurrent/LinkedBlockingQueue$Node")) \
    X(ConcurrentLinkedQueue_head, ALL_RELEASES, "java/util/concurrent/ConcurrentLinkedQueue", "head", J_UTIL("concurrent/ConcurrentLinkedQueue$Node")) \
    X(QueueNode_item, ALL_RELEASES, "java/util/concurrent/ConcurrentLinkedQueue$Node", "item", J_OBJECT) \
    X(QueueNode_next, ALL_RELEASES, "java/util/concurrent/ConcurrentLinkedQueue$Node", "next", J_UTIL("concurrent/ConcurrentLinkedQueue$Node")) \
    X(ConcurrentHashMap_table, ALL_RELEASES, "java/util/concurrent/ConcurrentHashMap", "table", "[" J_UTIL("concurrent/ConcurrentHashMap$Node")) \
    X(ConcurrentNode_key, ALL_RELEASES, "java/util/concurrent/ConcurrentHashMap$Node", "key", J_OBJECT) \
    X(ConcurrentNode_val, ALL_RELEASES, "java/util/concurrent/ConcurrentHashMap$Node", "val", J_OBJECT) \
    X(ConcurrentNode_next, ALL_RELEASES, "java/util/concurrent/ConcurrentHashMap$Node", "next", J_UTIL("concurrent/ConcurrentHashMap$Node")) \
    X(TreeBin_first, ALL_RELEASES, "java/util/concurrent/ConcurrentHashMap$TreeBin", "first", J_UTIL("concurrent/ConcurrentHashMap$TreeNode")) \
    X(EnumMap_vals, ALL_RELEASES, "java/util/EnumMap", "vals", "[" J_OBJECT) \
    X(EnumMap_keyUniverse, ALL_RELEASES, "java/util/EnumMap", "keyUniverse", "[" J_LANG("Enum")) \
    X(EnumMap_size, ALL_RELEASES, "java/util/EnumMap", "size", "I") \
    X(EnumMap_NULL, ALL_RELEASES, "java/util/EnumMap", "NULL", J_OBJECT) \
    X(EnumSet_universe, ALL_RELEASES, "java/util/EnumSet", "universe", "[" J_LANG("Enum")) \
    X(RegularEnumSet_elements, ALL_RELEASES, "java/util/RegularEnumSet", "elements", "J") \
    X(SubList_root, ALL_RELEASES, "java/util/ArrayList$SubList", "root", J_UTIL("ArrayList")) \
    X(SubList_offset, ALL_RELEASES, "java/util/ArrayList$SubList", "offset", "I") \
    X(SubList_size, ALL_RELEASES, "java/util/ArrayList$SubList", "size", "I") \
    X(SingletonList_element, ALL_RELEASES, "java/util/Collections$SingletonList", "element", J_OBJECT) \
    X(SingletonSet_element, ALL_RELEASES, "java/util/Collections$SingletonSet", "element", J_OBJECT) \
    X(SingletonMap_k, ALL_RELEASES, "java/util/Collections$SingletonMap", "k", J_OBJECT) \
    X(SingletonMap_v, ALL_RELEASES, "java/util/Collections$SingletonMap", "v", J_OBJECT) \
    X(BigInteger_mag, ALL_RELEASES, "java/math/BigInteger", "mag", "[I") \
    X(BigInteger_signum, ALL_RELEASES, "java/math/BigInteger", "signum", "I") \
    X(BigDecimal_intVal, ALL_RELEASES, "java/math/BigDecimal", "intVal", "Ljava/math/BigInteger;") \
    X(BigDecimal_intCompact, ALL_RELEASES, "java/math/BigDecimal", "intCompact", "J") \
    X(BigDecimal_scale, ALL_RELEASES, "java/math/BigDecimal", "scale", "I") \
    /* The rest, by class. */ \
    X(Object_toString, ALL_RELEASES, "java/lang/Object", "toString", "()" J_STRING) \
    X(InvocationTargetException_target, ALL_RELEASES, "java/lang/reflect/InvocationTargetException", "target", J_LANG("Throwable")) \
    X(List_toArray, ALL_RELEASES, "java/util/List", "toArray", "()[" J_OBJECT) \
    X(Boolean_getBoolean, ALL_RELEASES, "java/lang/Boolean", "getBoolean", "(" J_STRING ")Z") \
    X(ProxyGenerator_generateProxyClass, ALL_RELEASES, "java/lang/reflect/ProxyGenerator", "generateProxyClass", "(" J_LOADER J_STRING "Ljava/util/List;I)[B") \
    X(BindCaller_generateInvokerTemplate, ALL_RELEASES, "java/lang/invoke/MethodHandleImpl$BindCaller", "generateInvokerTemplate", "()[B") \
    X(SpeciesFactory_generateCodeFile, ALL_RELEASES, "java/lang/invoke/ClassSpecializer$Factory", "generateConcreteSpeciesCodeFile", "(" J_STRING J_INVOKE("ClassSpecializer$SpeciesData") ")[B") \
    X(List_add, ALL_RELEASES, "java/util/List", "add", "(" J_OBJECT ")Z") \
    X(AbstractOwnableSynchronizer_exclusiveOwnerThread, ALL_RELEASES, "java/util/concurrent/locks/AbstractOwnableSynchronizer", "exclusiveOwnerThread", "Ljava/lang/Thread;") \
    X(AbstractStringBuilder_coder, ALL_RELEASES, "java/lang/AbstractStringBuilder", "coder", "B") \
    X(AbstractStringBuilder_count, ALL_RELEASES, "java/lang/AbstractStringBuilder", "count", "I") \
    X(AbstractStringBuilder_value, ALL_RELEASES, "java/lang/AbstractStringBuilder", "value", "[B") \
    X(AccessControlContext_context, ALL_RELEASES, "java/security/AccessControlContext", "context", "[Ljava/security/ProtectionDomain;") \
    X(AccessControlContext_isAuthorized, UNTIL_21, "java/security/AccessControlContext", "isAuthorized", "Z") \
    X(AccessControlContext_isPrivileged, UNTIL_21, "java/security/AccessControlContext", "isPrivileged", "Z") \
    X(AccessControlContext_privilegedContext, UNTIL_21, "java/security/AccessControlContext", "privilegedContext", "Ljava/security/AccessControlContext;") \
    X(Agent_startAgent, ALL_RELEASES, "jdk/internal/agent/Agent", "startAgent", "()V") \
    X(Agent_startLocalManagementAgent, ALL_RELEASES, "jdk/internal/agent/Agent", "startLocalManagementAgent", "()V") \
    X(Agent_startRemoteManagementAgent, ALL_RELEASES, "jdk/internal/agent/Agent", "startRemoteManagementAgent", "(" J_STRING ")V") \
    X(Agent_stopRemoteManagementAgent, ALL_RELEASES, "jdk/internal/agent/Agent", "stopRemoteManagementAgent", "()V") \
    X(ArrayList_newCopy, ALL_RELEASES, "java/util/ArrayList", "<init>", "(Ljava/util/Collection;)V") \
    X(AssertionStatusDirectives_deflt, ALL_RELEASES, "java/lang/AssertionStatusDirectives", "deflt", "Z") \
    X(AssertionStatusDirectives_classes, ALL_RELEASES, "java/lang/AssertionStatusDirectives", "classes", "[" J_STRING) \
    X(AssertionStatusDirectives_classEnabled, ALL_RELEASES, "java/lang/AssertionStatusDirectives", "classEnabled", "[Z") \
    X(AssertionStatusDirectives_packages, ALL_RELEASES, "java/lang/AssertionStatusDirectives", "packages", "[" J_STRING) \
    X(AssertionStatusDirectives_packageEnabled, ALL_RELEASES, "java/lang/AssertionStatusDirectives", "packageEnabled", "[Z") \
    X(AtomicLong_value, ALL_RELEASES, "java/util/concurrent/atomic/AtomicLong", "value", "J") \
    X(Bits_RESERVED_MEMORY, ALL_RELEASES, "java/nio/Bits", "RESERVED_MEMORY", "Ljava/util/concurrent/atomic/AtomicLong;") \
    X(Buffer_address, ALL_RELEASES, "java/nio/Buffer", "address", "J") \
    X(Buffer_capacity, ALL_RELEASES, "java/nio/Buffer", "capacity", "I") \
    X(CallSite_target, ALL_RELEASES, "java/lang/invoke/CallSite", "target", "Ljava/lang/invoke/MethodHandle;") \
    X(ClassLoader_checkPackageAccess, UNTIL_21, "java/lang/ClassLoader", "checkPackageAccess", "(" J_CLASS "Ljava/security/ProtectionDomain;)V") \
    X(ClassLoader_getResources, ALL_RELEASES, "java/lang/ClassLoader", "getResources", "(" J_STRING ")Ljava/util/Enumeration;") \
    X(ClassLoader_getSystemClassLoader, ALL_RELEASES, "java/lang/ClassLoader", "getSystemClassLoader", "()" J_LOADER) \
    X(ClassLoader_loadClass, ALL_RELEASES, "java/lang/ClassLoader", "loadClass", "(" J_STRING ")" J_CLASS) \
    X(ClassLoader_name, ALL_RELEASES, "java/lang/ClassLoader", "name", J_STRING) \
    X(ClassLoader_nameAndId, ALL_RELEASES, "java/lang/ClassLoader", "nameAndId", J_STRING) \
    X(Class_classRedefinedCount, ALL_RELEASES, "java/lang/Class", "classRedefinedCount", "I") \
    X(Class_name, ALL_RELEASES, "java/lang/Class", "name", J_STRING) \
    X(Cleaner_next, ALL_RELEASES, "jdk/internal/ref/Cleaner", "next", "Ljdk/internal/ref/Cleaner;") \
    X(CodeSource_location, ALL_RELEASES, "java/security/CodeSource", "location", "Ljava/net/URL;") \
    X(ConstantPool_constantPoolOop, ALL_RELEASES, "jdk/internal/reflect/ConstantPool", "constantPoolOop", J_OBJECT) \
    X(DirectByteBuffer_cleaner, ALL_RELEASES, "java/nio/DirectByteBuffer", "cleaner", "Ljdk/internal/ref/Cleaner;") \
    X(Enumeration_hasMoreElements, ALL_RELEASES, "java/util/Enumeration", "hasMoreElements", "()Z") \
    X(Enumeration_nextElement, ALL_RELEASES, "java/util/Enumeration", "nextElement", "()" J_OBJECT) \
    X(Field_annotations, ALL_RELEASES, "java/lang/reflect/Field", "annotations", "[B") \
    X(Field_clazz, ALL_RELEASES, "java/lang/reflect/Field", "clazz", J_CLASS) \
    X(Field_modifiers, ALL_RELEASES, "java/lang/reflect/Field", "modifiers", "I") \
    X(Field_name, ALL_RELEASES, "java/lang/reflect/Field", "name", J_STRING) \
    X(Field_signature, ALL_RELEASES, "java/lang/reflect/Field", "signature", J_STRING) \
    X(Field_slot, ALL_RELEASES, "java/lang/reflect/Field", "slot", "I") \
    X(Field_trustedFinal, ALL_RELEASES, "java/lang/reflect/Field", "trustedFinal", "Z") \
    X(Field_type, ALL_RELEASES, "java/lang/reflect/Field", "type", J_CLASS) \
    X(File_path, ALL_RELEASES, "java/io/File", "path", J_STRING) \
    X(Finalizer_register, ALL_RELEASES, "java/lang/ref/Finalizer", "register", "(" J_OBJECT ")V") \
    X(GarbageCollectorExtImpl_createGCNotification, ALL_RELEASES, "com/sun/management/internal/GarbageCollectorExtImpl", "createGCNotification", "(J" J_STRING J_STRING J_STRING "Lcom/sun/management/GcInfo;)V") \
    X(GarbageCollectorExtImpl_getGcInfoBuilder, ALL_RELEASES, "com/sun/management/internal/GarbageCollectorExtImpl", "getGcInfoBuilder", "()Lcom/sun/management/internal/GcInfoBuilder;") \
    X(GarbageCollectorExtImpl_createGarbageCollector, ALL_RELEASES, "com/sun/management/internal/GarbageCollectorExtImpl", "createGarbageCollector", "(" J_STRING J_STRING ")Ljava/lang/management/GarbageCollectorMXBean;") \
    X(GcInfo_new, ALL_RELEASES, "com/sun/management/GcInfo", "<init>", "(Lcom/sun/management/internal/GcInfoBuilder;JJJ[" J_USAGE "[" J_USAGE "[" J_OBJECT ")V") \
    X(Hashtable_get, ALL_RELEASES, "java/util/Hashtable", "get", "(" J_OBJECT ")" J_OBJECT) \
    X(ManagementFactoryHelper_createMemoryManager, ALL_RELEASES, "sun/management/ManagementFactoryHelper", "createMemoryManager", "(" J_STRING ")Ljava/lang/management/MemoryManagerMXBean;") \
    X(ManagementFactoryHelper_createMemoryPool, ALL_RELEASES, "sun/management/ManagementFactoryHelper", "createMemoryPool", "(" J_STRING "ZJJ)Ljava/lang/management/MemoryPoolMXBean;") \
    X(ManagementFactoryHelper_createGarbageCollector, ALL_RELEASES, "sun/management/ManagementFactoryHelper", "createGarbageCollector", "(" J_STRING J_STRING ")Ljava/lang/management/GarbageCollectorMXBean;") \
    X(FileDescriptor_fd, ALL_RELEASES, "java/io/FileDescriptor", "fd", "I") \
    X(FileOutputStream_fd, ALL_RELEASES, "java/io/FileOutputStream", "fd", "Ljava/io/FileDescriptor;") \
    X(FileOutputStream_write, ALL_RELEASES, "java/io/FileOutputStream", "write", "(IZ)V") \
    X(FileOutputStream_writeBytes, ALL_RELEASES, "java/io/FileOutputStream", "writeBytes", "([BIIZ)V") \
    X(MappedByteBuffer_fd, ALL_RELEASES, "java/nio/MappedByteBuffer", "fd", "Ljava/io/FileDescriptor;") \
    X(Objects_requireNonNull, ALL_RELEASES, "java/util/Objects", "requireNonNull", "(" J_OBJECT ")" J_OBJECT) \
    X(MemberName_clazz, ALL_RELEASES, "java/lang/invoke/MemberName", "clazz", J_CLASS) \
    X(MemberName_name, ALL_RELEASES, "java/lang/invoke/MemberName", "name", J_STRING) \
    X(MemberName_type, ALL_RELEASES, "java/lang/invoke/MemberName", "type", J_OBJECT) \
    X(MemoryUsage_new, ALL_RELEASES, "java/lang/management/MemoryUsage", "<init>", "(JJJJ)V") \
    X(MethodHandleNatives_findMethodHandleType, ALL_RELEASES, "java/lang/invoke/MethodHandleNatives", "findMethodHandleType", "(" J_CLASS "[" J_CLASS ")Ljava/lang/invoke/MethodType;") \
    X(MethodHandleNatives_linkMethod, ALL_RELEASES, "java/lang/invoke/MethodHandleNatives", "linkMethod", "(" J_CLASS "I" J_CLASS J_STRING J_OBJECT "[" J_OBJECT ")Ljava/lang/invoke/MemberName;") \
    X(MethodHandleNatives_linkMethodHandleConstant, ALL_RELEASES, "java/lang/invoke/MethodHandleNatives", "linkMethodHandleConstant", "(" J_CLASS "I" J_CLASS J_STRING J_OBJECT ")Ljava/lang/invoke/MethodHandle;") \
    X(Method_annotationDefault, ALL_RELEASES, "java/lang/reflect/Method", "annotationDefault", "[B") \
    X(Method_name, ALL_RELEASES, "java/lang/reflect/Method", "name", J_STRING) \
    X(Method_returnType, ALL_RELEASES, "java/lang/reflect/Method", "returnType", J_CLASS) \
    X(Class_getAnnotation, ALL_RELEASES, "java/lang/Class", "getAnnotation", "(" J_CLASS ")" J_LANG("annotation/Annotation")) \
    X(ArrayList_newEmpty, ALL_RELEASES, "java/util/ArrayList", "<init>", "()V") \
    X(ArrayList_append, ALL_RELEASES, "java/util/ArrayList", "add", "(" J_OBJECT ")Z") \
    X(Registered_value, ALL_RELEASES, "jdk/jfr/Registered", "value", "()Z") \
    X(FlightRecorder_register, ALL_RELEASES, "jdk/jfr/FlightRecorder", "register", "(" J_CLASS ")V") \
    X(JVMUpcalls_onRetransform, ONLY_17, JFR_CLASS("JVMUpcalls"), "onRetransform", "(JZ" J_CLASS "[B)[B") \
    OR(JVMUpcalls_onRetransform, FROM_21, JFR_CLASS("JVMUpcalls"), "onRetransform", "(JZZ" J_CLASS "[B)[B") \
    X(AbstractDCmd_execute, ALL_RELEASES, JFR_CLASS("dcmd/AbstractDCmd"), "execute", "(" J_STRING J_STRING "C)[" J_STRING) \
    X(DCmdCheck_new, ALL_RELEASES, JFR_CLASS("dcmd/DCmdCheck"), "<init>", "()V") \
    X(DCmdConfigure_new, ALL_RELEASES, JFR_CLASS("dcmd/DCmdConfigure"), "<init>", "()V") \
    X(DCmdDump_new, ALL_RELEASES, JFR_CLASS("dcmd/DCmdDump"), "<init>", "()V") \
    X(DCmdStart_new, ALL_RELEASES, JFR_CLASS("dcmd/DCmdStart"), "<init>", "()V") \
    X(DCmdStop_new, ALL_RELEASES, JFR_CLASS("dcmd/DCmdStop"), "<init>", "()V") \
    X(DCmdView_new, FROM_21, JFR_CLASS("dcmd/DCmdView"), "<init>", "()V") \
    X(DCmdConfigure_execute, ALL_RELEASES, JFR_CLASS("dcmd/DCmdConfigure"), "execute", "(Z" J_STRING J_STRING J_LANG("Integer") J_LANG("Long") J_LANG("Long") J_LANG("Long") J_LANG("Long") J_LANG("Long") J_LANG("Boolean") ")[" J_STRING) \
    X(Modules_loadModule, ALL_RELEASES, "jdk/internal/module/Modules", "loadModule", "(" J_STRING ")Ljava/lang/Module;") \
    X(Modules_transformedByAgent, ALL_RELEASES, "jdk/internal/module/Modules", "transformedByAgent", "(Ljava/lang/Module;)V") \
    X(NativeLibraries_getFromClass, ALL_RELEASES, "jdk/internal/loader/NativeLibraries", "getFromClass", "()" J_CLASS) \
    X(Object_hashCode, ALL_RELEASES, "java/lang/Object", "hashCode", "()I") \
    X(Parameter_new, ALL_RELEASES, "java/lang/reflect/Parameter", "<init>", "(" J_STRING "I" J_REFLECT("Executable") "I)V") \
    X(Properties_put, ALL_RELEASES, "java/util/Properties", "put", "(" J_OBJECT J_OBJECT ")" J_OBJECT) \
    X(ProtectionDomain_codesource, ALL_RELEASES, "java/security/ProtectionDomain", "codesource", "Ljava/security/CodeSource;") \
    X(RecordComponent_accessor, ALL_RELEASES, "java/lang/reflect/RecordComponent", "accessor", "Ljava/lang/reflect/Method;") \
    X(RecordComponent_annotations, ALL_RELEASES, "java/lang/reflect/RecordComponent", "annotations", "[B") \
    X(RecordComponent_clazz, ALL_RELEASES, "java/lang/reflect/RecordComponent", "clazz", J_CLASS) \
    X(RecordComponent_name, ALL_RELEASES, "java/lang/reflect/RecordComponent", "name", J_STRING) \
    X(RecordComponent_signature, ALL_RELEASES, "java/lang/reflect/RecordComponent", "signature", J_STRING) \
    X(RecordComponent_type, ALL_RELEASES, "java/lang/reflect/RecordComponent", "type", J_CLASS) \
    X(RecordComponent_typeAnnotations, ALL_RELEASES, "java/lang/reflect/RecordComponent", "typeAnnotations", "[B") \
    X(Sensor_clear, ALL_RELEASES, "sun/management/Sensor", "clear", "()V") \
    X(Sensor_trigger, ALL_RELEASES, "sun/management/Sensor", "trigger", "(ILjava/lang/management/MemoryUsage;)V") \
    X(Shutdown_shutdown, ALL_RELEASES, "java/lang/Shutdown", "shutdown", "()V") \
    X(Signal_dispatch, ALL_RELEASES, "jdk/internal/misc/Signal", "dispatch", "(I)V") \
    X(Signal_handlers, ALL_RELEASES, "jdk/internal/misc/Signal", "handlers", "Ljava/util/Hashtable;") \
    X(Signal_signals, ALL_RELEASES, "jdk/internal/misc/Signal", "signals", "Ljava/util/Hashtable;") \
    X(SignalHandler_handle, ALL_RELEASES, "jdk/internal/misc/Signal$Handler", "handle", "(Ljdk/internal/misc/Signal;)V") \
    X(StackTraceElement_classLoaderName, ALL_RELEASES, "java/lang/StackTraceElement", "classLoaderName", J_STRING) \
    X(StackTraceElement_declaringClass, ALL_RELEASES, "java/lang/StackTraceElement", "declaringClass", J_STRING) \
    X(StackTraceElement_declaringClassObject, ALL_RELEASES, "java/lang/StackTraceElement", "declaringClassObject", J_CLASS) \
    X(StackTraceElement_fileName, ALL_RELEASES, "java/lang/StackTraceElement", "fileName", J_STRING) \
    X(StackTraceElement_lineNumber, ALL_RELEASES, "java/lang/StackTraceElement", "lineNumber", "I") \
    X(StackTraceElement_methodName, ALL_RELEASES, "java/lang/StackTraceElement", "methodName", J_STRING) \
    X(StackTraceElement_moduleName, ALL_RELEASES, "java/lang/StackTraceElement", "moduleName", J_STRING) \
    X(StackTraceElement_moduleVersion, ALL_RELEASES, "java/lang/StackTraceElement", "moduleVersion", J_STRING) \
    X(System_bootLayer, ALL_RELEASES, "java/lang/System", "bootLayer", "Ljava/lang/ModuleLayer;") \
    X(System_initPhase1, ALL_RELEASES, "java/lang/System", "initPhase1", "()V") \
    X(System_initPhase2, ALL_RELEASES, "java/lang/System", "initPhase2", "(ZZ)I") \
    X(System_initPhase3, ALL_RELEASES, "java/lang/System", "initPhase3", "()V") \
    X(System_logInitException, ALL_RELEASES, "java/lang/System", "logInitException", "(ZZ" J_STRING "Ljava/lang/Throwable;)V") \
    X(Thread_defaultUncaughtExceptionHandler, ALL_RELEASES, "java/lang/Thread", "defaultUncaughtExceptionHandler", "Ljava/lang/Thread$UncaughtExceptionHandler;") \
    X(Thread_dispatchUncaughtException, ALL_RELEASES, "java/lang/Thread", "dispatchUncaughtException", "(Ljava/lang/Throwable;)V") \
    X(Thread_exit, ALL_RELEASES, "java/lang/Thread", "exit", "()V") \
    X(Thread_inheritedAccessControlContext, UNTIL_21, "java/lang/Thread", "inheritedAccessControlContext", "Ljava/security/AccessControlContext;") \
    X(Thread_run, ALL_RELEASES, "java/lang/Thread", "run", "()V") \
    X(Thread_uncaughtExceptionHandler, ALL_RELEASES, "java/lang/Thread", "uncaughtExceptionHandler", "Ljava/lang/Thread$UncaughtExceptionHandler;") \
    X(ThreadInfo_new, ALL_RELEASES, "java/lang/management/ThreadInfo", "<init>", "(" J_LANG("Thread") "I" J_OBJECT J_LANG("Thread") "JJJJ[" J_LANG("StackTraceElement") "[" J_OBJECT "[I[" J_OBJECT ")V") \
    X(Throwable_getOurStackTrace, ALL_RELEASES, "java/lang/Throwable", "getOurStackTrace", "()[Ljava/lang/StackTraceElement;") \
    X(Throwable_printStackTrace, ALL_RELEASES, "java/lang/Throwable", "printStackTrace", "()V") \
    X(Throwable_stackTrace, ALL_RELEASES, "java/lang/Throwable", "stackTrace", "[Ljava/lang/StackTraceElement;") \
    X(URL_path, ALL_RELEASES, "java/net/URL", "path", J_STRING) \
    X(URL_protocol, ALL_RELEASES, "java/net/URL", "protocol", J_STRING) \
    X(VMSupport_serializeAgentProperties, ALL_RELEASES, "jdk/internal/vm/VMSupport", "serializeAgentPropertiesToByteArray", "()[B") \
    X(VMSupport_serializeProperties, ALL_RELEASES, "jdk/internal/vm/VMSupport", "serializePropertiesToByteArray", "()[B") \
    /* Buffers. */ \
    X(DirectByteBuffer_new, ONLY_17, "java/nio/DirectByteBuffer", "<init>", "(JI)V") \
    OR(DirectByteBuffer_new, FROM_21, "java/nio/DirectByteBuffer", "<init>", "(JJ)V")

/* clang-format on */

#define AS_NAME(binding, ...) binding,
#define AS_NOTHING(...)
typedef enum { BINDINGS(AS_NAME, AS_NOTHING) BINDING_COUNT } Binding;
#undef AS_NAME

/* From the first binding of EACH_PRIMITIVE or EACH_FIELD_TYPE to that for the type with this letter. */
static inline int primitive_order(char type) {
    int order = 0;
#define AS_STEP(X, Box, Type, descriptor)      \
    if (type == (descriptor)[0]) return order; \
    order++;
    EACH_PRIMITIVE(AS_STEP, )
#undef AS_STEP
    return order;
}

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
