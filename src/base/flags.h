/* Every -XX flag, declared once. Read one as `flags.Name`; `flags_given.Name` says whether the user set it. */
#pragma once

#include "base/base.h"

typedef bool FlagBool;
typedef int64_t FlagInt;
typedef size_t FlagSize; /* Takes the suffixes k, m, g and t. */
typedef double FlagDouble;
typedef const char *FlagText;

/*    type    name    default    meaning */
#define FLAGS(X)                                                                                                     \
    X(Size, MaxHeapSize, 0, "Largest heap (-Xmx); by default a share of the memory limit")                           \
    X(Size, InitialHeapSize, 0, "Smallest heap (-Xms); by default the heap follows the live data")                   \
    X(Size, NewSize, 0, "Smallest young generation (-Xmn)")                                                          \
    X(Size, MaxNewSize, 0, "Largest young generation (-Xmn)")                                                        \
    X(Size, MaxRAM, 0, "Memory limit from which the default heap is derived; by default the machine's or cgroup's")  \
    X(Double, MaxRAMPercentage, 25, "Default largest heap, as a percentage of the memory limit")                     \
    X(Int, NewRatio, 2, "Size of the old generation over that of the young one")                                     \
    X(Int, SurvivorRatio, 8, "Size of Eden over that of one survivor space")                                         \
    X(Int, MaxTenuringThreshold, 15, "Age at which an object is always promoted")                                    \
    X(Int, TargetSurvivorRatio, 50, "Percentage of a survivor space above which the tenuring threshold drops")       \
    X(Size, PretenureSizeThreshold, 0, "Objects this large that miss the TLAB start old; 0 for never")               \
    X(Bool, HandlePromotionFailure, true, "Try a minor collection if the average promotion would fit")               \
    X(Bool, UseTLAB, true, "Allocate from thread-local buffers")                                                     \
    X(Size, TLABSize, 0, "Size of a thread-local buffer; 0 adapts it")                                               \
    X(Int, TLABWasteTargetPercent, 1, "Percentage of Eden that thread-local buffers may waste")                      \
    X(Int, SoftRefLRUPolicyMSPerMB, 1000, "Milliseconds that a soft reference survives for each free MB of heap")    \
    X(Bool, UseSerialGC, false, "Copying young collector and mark-compact old collector, on one thread")             \
    X(Bool, DisableExplicitGC, false, "Ignore System.gc()")                                                          \
    X(Bool, AlwaysPreTouch, false, "Touch the heap's pages at start-up")                                             \
    X(Int, CollectAtEvery, 0, "Debugging: move objects at every Nth allocation")                                     \
    X(Bool, VerifyHeap, false, "Debugging: check the heap before and after each collection")                         \
    X(Size, MaxMetaspaceSize, 0, "Largest method area; 0 for no limit but its reserved range")                       \
    X(Size, MetaspaceSize, 21 * MB, "Size of the method area that first prompts class unloading")                    \
    X(Size, MaxDirectMemorySize, 0, "Limit for direct buffers; by default the largest heap")                         \
    X(Int, ThreadStackSize, 1024, "Stack of each Java thread in KB (-Xss)")                                          \
    X(Int, ActiveProcessorCount, -1, "Number of processors to report and use; by default the machine's or cgroup's") \
    X(Bool, BytecodeVerificationRemote, true, "Verify classes of all loaders but the boot loader")                   \
    X(Bool, BytecodeVerificationLocal, false, "Verify the boot loader's classes too")                                \
    X(Bool, ShowCodeDetailsInExceptionMessages, true, "Say what was null in a NullPointerException")                 \
    X(Int, MaxJavaStackTraceDepth, 1024, "Most frames in a stack trace; 0 for all")                                  \
    X(Bool, UseCompiler, true, "Compile hot methods (-Xint turns this off)")                                         \
    X(Bool, CompileAtOnce, false, "Compile each method before it first runs (-Xcomp)")                               \
    X(Bool, BackgroundCompilation, true, "Go on interpreting while a method compiles (-Xbatch turns this off)")      \
    X(Int, CompileThreshold, 200, "Calls after which a method is compiled")                                          \
    X(Size, ReservedCodeCacheSize, 240 * MB, "Largest amount of compiled code")

#define AS_VALUE(type, name, ...) Flag##type name;
#define AS_GIVEN(type, name, ...) bool name;
typedef struct {
    FLAGS(AS_VALUE)
} Flags;
typedef struct {
    FLAGS(AS_GIVEN)
} FlagsGiven;
#undef AS_VALUE
#undef AS_GIVEN

extern Flags flags;
extern FlagsGiven flags_given;
