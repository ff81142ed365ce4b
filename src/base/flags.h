/* Every -XX flag, declared once. Read one as `flags.Name`; `flags_given.Name` says whether the user set it. */
#pragma once

#include "base/console.h"

typedef bool FlagBool;
typedef int64_t FlagInt;
typedef int64_t FlagCount;    /* Not negative. */
typedef int64_t FlagPositive; /* At least 1. */
typedef int64_t FlagPercent;  /* 0 to 100. */
typedef int64_t FlagAge;      /* 0 to 16, which no object reaches. */
typedef size_t FlagSize;
typedef double FlagDouble; /* A percentage. */
typedef const char *FlagText;
typedef const char *FlagLines; /* Each setting adds a line. */

/*    type    name    default    meaning */
#define FLAGS(X)                                                                                                       \
    X(Size, MaxHeapSize, 0, "Largest heap (-Xmx); by default a share of the memory limit")                             \
    X(Size, InitialHeapSize, 0, "Smallest heap (-Xms); by default the heap follows the live data")                     \
    X(Size, NewSize, 0, "Smallest young generation (-Xmn)")                                                            \
    X(Size, MaxNewSize, 0, "Largest young generation (-Xmn)")                                                          \
    X(Size, MemoryLimit, 0, "Most memory for the whole process; by default the cgroup's limit; 0 for none")            \
    X(Size, MaxRAM, 0, "Memory limit from which the default heap is derived; by default the machine's or cgroup's")    \
    X(Double, MaxRAMPercentage, 25, "Default largest heap, as a percentage of the memory limit")                       \
    X(Double, MinRAMPercentage, 50, "The same where the limit is under 250 MB")                                        \
    X(Double, InitialRAMPercentage, 0, "Default smallest heap, as a percentage of the memory limit")                   \
    X(Count, ObjectAlignmentInBytes, 8, "Least alignment of objects: 8, 16, 32 or 64; heaps over 32 GB raise it")      \
    X(Size, HeapBaseMinAddress, 2 * GB, "Lowest address that the heap may use")                                        \
    X(Count, NewRatio, 2, "Size of the old generation over that of the young one")                                     \
    X(Positive, SurvivorRatio, 8, "Size of Eden over that of one survivor space")                                      \
    X(Age, MaxTenuringThreshold, 15, "Age at which an object is always promoted")                                      \
    X(Percent, TargetSurvivorRatio, 50, "Percentage of a survivor space above which the tenuring threshold drops")     \
    X(Size, PretenureSizeThreshold, 0, "Objects this large that miss the TLAB start old; 0 for never")                 \
    X(Bool, HandlePromotionFailure, true, "Try a minor collection if the average promotion would fit")                 \
    X(Bool, UseTLAB, true, "Allocate from thread-local buffers")                                                       \
    X(Size, TLABSize, 0, "Size of a thread-local buffer; 0 adapts it")                                                 \
    X(Percent, TLABWasteTargetPercent, 1, "Percentage of Eden that thread-local buffers may waste")                    \
    X(Count, SoftRefLRUPolicyMSPerMB, 1000, "Milliseconds that a soft reference survives for each free MB of heap")    \
    X(Bool, UseSerialGC, false, "Copying young collector and mark-compact old collector, on one thread")               \
    X(Bool, UseParallelGC, false, "The same on several threads")                                                       \
    X(Bool, UseParNewGC, false, "The same with several threads for the young collector only")                          \
    X(Bool, UseConcMarkSweepGC, false,                                                                                 \
      "Parallel young collector; the old generation is marked and swept concurrently")                                 \
    X(Bool, UseZGC, false, "Tenure has no ZGC: this selects its shortest pauses, and then reads as false")             \
    X(Bool, UseShenandoahGC, false, "The same as UseZGC")                                                              \
    X(Bool, UseG1GC, false, "Parallel young collector; the old generation is marked concurrently and copied in steps") \
    X(Bool, UseRefCountGC, false,                                                                                      \
      "Parallel young collector; old objects are freed by reference counts, or by a trace")                            \
    X(Count, ParallelGCThreads, 0, "Workers in a pause; by default it follows the processors and the work")            \
    X(Count, ConcGCThreads, 0, "Workers in a concurrent phase; by default a quarter of those")                         \
    X(Positive, MaxGCPauseMillis, 200, "Goal for minor pauses: if given, for G1, and 5 with no collector named")       \
    X(Percent, InitiatingHeapOccupancyPercent, 45, "If given, G1 also marks when old objects fill this much of -Xmx")  \
    X(Percent, G1MixedGCLiveThresholdPercent, 85, "G1 leaves alone a region of which this much is live")               \
    X(Percent, G1HeapWastePercent, 5, "G1 leaves alone garbage up to this percentage of the old generation")           \
    X(Percent, CMSInitiatingOccupancyFraction, 92, "CMS marks when this much of the largest old generation is in use") \
    X(Bool, UseCMSInitiatingOccupancyOnly, false, "CMS marks only then, and not to follow the live data")              \
    X(Bool, ExplicitGCInvokesConcurrent, false, "Under a concurrent collector, System.gc() runs a concurrent cycle")   \
    X(Bool, DisableExplicitGC, false, "Ignore System.gc()")                                                            \
    X(Bool, UseGCOverheadLimit, true, "Throw OutOfMemoryError once collections stop freeing useful space")             \
    X(Percent, GCTimeLimit, 50, "Share of the time that collections must take for UseGCOverheadLimit")                 \
    X(Percent, GCHeapFreeLimit, 5, "Share of the heap that a full collection must free to count as useful")            \
    X(Count, IdleCollectionSeconds, 5, "Idleness after which the heap is collected and shrunk; 0 for never")           \
    X(Bool, AlwaysPreTouch, false, "Touch the heap's pages at start-up")                                               \
    X(Count, CollectAtEvery, 0, "Debugging: move objects at every Nth allocation")                                     \
    X(Bool, CollectAtEveryStep, false, "With --steps: collect the whole heap before each step")                        \
    X(Count, StressContinuations, 0, "Debugging: unmount at each monitor; collect and deoptimize at every Nth switch") \
    X(Count, RefuseMemoryAt, 0, "Debugging: refuse the Nth request for memory")                                        \
    X(Count, RefuseMemoryFor, 1, "Debugging: how many requests in a row RefuseMemoryAt refuses")                       \
    X(Bool, VerifyHeap, false, "Debugging: check the heap before and after each collection")                           \
    X(Size, CompressedClassSpaceSize, GB, "Limit for the classes' own records, which are part of the method area")     \
    X(Size, MaxMetaspaceSize, 0, "Largest method area; 0 for no limit but its reserved range")                         \
    X(Size, MetaspaceSize, 21 * MB, "Size of the method area that first prompts class unloading")                      \
    X(Bool, ClassUnloading, true, "Unload classes that are out of use (-Xnoclassgc turns this off)")                   \
    X(Size, MaxDirectMemorySize, 0, "Limit for direct buffers; by default the largest heap")                           \
    X(Count, ThreadStackSize, 1024, "Stack of each Java thread in KB (-Xss)")                                          \
    X(Int, ActiveProcessorCount, -1, "Number of processors to report and use; by default the machine's or cgroup's")   \
    X(Bool, UseContainerSupport, true, "Obey the memory and processor limits of control groups")                       \
    X(Bool, ExplainErrors, true, "Say what held the memory, or which jar won, after an uncaught error")                \
    X(Text, ApplicationPackages, "", "Packages whose fields the memory report names, separated by commas")             \
    X(Bool, ExitOnOutOfMemoryError, false, "Exit with status 3 at the first OutOfMemoryError of any kind")             \
    X(Bool, CrashOnOutOfMemoryError, false, "Abort with a crash report at the first OutOfMemoryError of any kind")     \
    X(Lines, OnOutOfMemoryError, "", "Shell command to run at the first OutOfMemoryError; %p is the process id")       \
    X(Bool, HeapDumpOnOutOfMemoryError, false, "Write an HPROF file at the first OutOfMemoryError of any kind")        \
    X(Text, HeapDumpPath, "", "File or folder for that dump; %p is the process id")                                    \
    X(Bool, DisableAttachMechanism, false, "Let no tool attach")                                                       \
    X(Bool, StartAttachListener, false, "Listen for tools from the start, and not only once one asks")                 \
    X(Bool, EnableDynamicAgentLoading, true, "Let tools load agents into the running VM")                              \
    X(Bool, FlightRecorder, true, "Allow flight recordings")                                                           \
    X(Lines, StartFlightRecording, "", "Start a flight recording, with settings such as filename=app.jfr")             \
    X(Lines, FlightRecorderOptions, "", "Settings of the flight recorder, such as stackdepth=128")                     \
    X(Bool, ManagementServer, false, "Start the JMX agent")                                                            \
    X(Bool, PrintConcurrentLocks, false, "List java.util.concurrent's locks in the thread dump of SIGQUIT")            \
    X(Bool, PrintNMTStatistics, false, "Print the report of VM.native_memory at exit")                                 \
    X(Text, DumpLoadedClassList, NULL, "File that gets the name of each class that the JDK's own loaders load")        \
    X(Bool, UsePerfData, true, "Publish counters for jps and jstat")                                                   \
    X(Bool, PerfDisableSharedMem, false, "The same as -XX:-UsePerfData")                                               \
    X(Bool, PrintGC, false, "Log gc, to standard output or the file of -Xloggc")                                       \
    X(Bool, PrintGCDetails, false, "Log gc* there")                                                                    \
    X(Bool, PrintTenuringDistribution, false, "Log gc+age=trace there")                                                \
    X(Bool, PrintGCApplicationStoppedTime, false, "Log safepoint there")                                               \
    X(Bool, PrintGCDateStamps, false, "Start each line there with the date")                                           \
    X(Bool, UseGCLogFileRotation, false, "Rotate the file of -Xloggc by the next two flags")                           \
    X(Count, NumberOfGCLogFiles, 5, "Older files to keep")                                                             \
    X(Size, GCLogFileSize, 20 * MB, "Size at which the next file is begun")                                            \
    X(Text, ErrorFile, "", "File for the report of a crash, in place of hs_err_pid%p.log; %p is the process id")       \
    X(Bool, ErrorFileToStderr, false, "Write that report to standard error instead")                                   \
    X(Bool, ErrorFileToStdout, false, "Write that report to standard output instead")                                  \
    X(Bool, SuppressFatalErrorMessage, false, "Write no such report")                                                  \
    X(Lines, OnError, "", "Shell command to run after a crash; %p is the process id")                                  \
    X(Bool, CreateCoredumpOnCrash, true, "End a crash by SIGABRT, which may dump core, and not with status 1")         \
    X(Bool, ReduceSignalUsage, false, "Leave SIGHUP, SIGINT, SIGQUIT and SIGTERM alone (-Xrs)")                        \
    X(Bool, UseSignalChaining, true, "Pass signals that are not the VM's own on to the host's handlers")               \
    X(Bool, AllowUserSignalHandlers, false,                                                                            \
      "Leave the host's fault handlers first; they call JVM_handle_linux_signal")                                      \
    X(Bool, AdjustStackSizeForTLS, true, "Add the size of the host's thread-local data to each thread's stack")        \
    X(Bool, MaxFDLimit, true, "Raise the limit on open files as far as is allowed")                                    \
    X(Bool, IgnoreUnrecognizedVMOptions, false, "Pass over unknown options")                                           \
    X(Bool, DisplayVMOutputToStderr, false, "Print the VM's own lists, traces and thread dumps on standard error")     \
    X(Bool, PrintWarnings, true, "Warn of options that have no effect")                                                \
    X(Bool, PrintVMOptions, false, "List the given -XX options")                                                       \
    X(Bool, PrintFlagsInitial, false, "List each flag with its default, and exit")                                     \
    X(Bool, PrintFlagsFinal, false, "List each flag with its value")                                                   \
    X(Bool, PrintCommandLineFlags, false, "List the flags that differ from their defaults")                            \
    X(Bool, PrintIgnoredFlags, false, "List the given HotSpot flags that have no meaning here")                        \
    X(Bool, PrintFlagsHelp, false, "Print this list at exit")                                                          \
    X(Bool, BytecodeVerificationRemote, true, "Verify classes of all loaders but the boot loader")                     \
    X(Bool, BytecodeVerificationLocal, false, "Verify the boot loader's classes too")                                  \
    X(Bool, CheckJNICalls, false, "Check the arguments of JNI calls (-Xcheck:jni)")                                    \
    X(Bool, EnableContended, true, "Pad fields and classes marked @Contended")                                         \
    X(Bool, RestrictContended, true, "Obey @Contended only in the JDK")                                                \
    X(Count, ContendedPaddingWidth, 128, "Bytes of that padding")                                                      \
    X(Bool, ShowCodeDetailsInExceptionMessages, true, "Say what was null in a NullPointerException")                   \
    X(Bool, StackTraceInThrowable, true, "Record the stack in each exception")                                         \
    X(Bool, ShowHiddenFrames, false, "Show the frames of lambdas and method handles in the traces of exceptions")      \
    X(Count, MaxJavaStackTraceDepth, 1024, "Most frames in a stack trace; 0 for all")                                  \
    X(Bool, LinkCommonCallSites, true, "Link lambdas, concatenation and record methods without method handles")        \
    X(Bool, UseSharedSpaces, true, "Use the JDK's part of the start-up cache (-Xshare:off turns this off)")            \
    X(Bool, DumpSharedSpaces, false, "Exit at once, as the start-up cache needs no such step (-Xshare:dump)")          \
    X(Text, JdkArchiveFile, NULL, "Debugging: take the archive of the JDK's classes from this file alone")             \
    X(Bool, UseSnapshot, true, "Start from the archive's snapshot of linked classes and the module graph")             \
    X(Text, WriteBootPlan, NULL, "For the training run: list in this file what the boot loader has linked")            \
    X(Text, AddSnapshot, NULL, "For the training run: follow that list, add a snapshot to JdkArchiveFile, and exit")   \
    X(Text, WriteJdkArchive, NULL, "For the training run: write that archive to this file at exit")                    \
    X(Size, CacheFileSize, 128 * MB, "Largest file of the start-up cache for one application")                         \
    X(Size, CacheFolderSize, 512 * MB, "Largest size of the start-up cache for all applications")                      \
    X(Bool, PrintCacheUse, false, "Say at exit what the start-up cache gave and got")                                  \
    X(Text, JdkRecords, NULL, "File with the JDK's cached code; by default jdk.records beside the VM")                 \
    X(Text, BundleRecords, NULL, "Set by a bundle's program: read the application's records from this file alone")     \
    X(Text, WriteBundleRecords, NULL, "For --bundle: write all of this run's records to that file")                    \
    X(Text, WriteLaunch, NULL, "For --bundle: write the command line to this file, and exit")                          \
    X(Bool, LinkTenure, true, "Put Tenure in place of HotSpot into the images that jlink and jpackage make")           \
    X(Text, WriteJdkRecords, NULL, "Training: add this run's records to that file, and use no other")                  \
    X(Bool, UseCompiler, true, "Compile hot methods (-Xint turns this off)")                                           \
    X(Bool, CompileAtOnce, false, "Compile each method before it first runs (-Xcomp)")                                 \
    X(Bool, BackgroundCompilation, true, "Go on interpreting while a method compiles (-Xbatch turns this off)")        \
    X(Count, CICompilerCount, 0, "Most threads that compile at once; 0 for one to every two processors, up to 8")      \
    X(Count, CompileThreshold, 200, "Calls after which a method is compiled")                                          \
    X(Count, OptimizeThreshold, 5000, "Calls of baseline code after which a method is profiled and then optimized")    \
    X(Count, TieredStopAtLevel, 4, "1 stops at baseline code, and 0 only interprets")                                  \
    X(Count, ReoptimizeThreshold, 20000, "Thousands of operations after which code is optimized again; 0 for never")   \
    X(Lines, CompileCommand, "", "A command to the compiler, such as exclude,java.lang.String::indexOf")               \
    X(Text, CompileCommandFile, NULL, "File with one such command on each line")                                       \
    X(Lines, CompileOnly, "", "Compile only these classes or methods, which are separated by commas")                  \
    X(Bool, UseAVX512, true, "Let compiled code use AVX-512, if this processor has it")                                \
    X(Bool, UseCpuFeatures, true, "Let compiled code use the instructions that this processor has beyond SSE2")        \
    X(Bool, PrintCompilation, false, "Print a line for each compiled method, and for each that is dropped")            \
    X(Bool, PerfMap, false, "Name compiled code for perf, in /tmp/perf-PID.map")                                       \
    X(Bool, DumpPerfMapAtExit, false, "Write that file at exit, for the code that exists then")                        \
    X(Bool, PrintDeoptimization, false, "Debugging: print a line for each deoptimization")                             \
    X(Bool, PrintIntrinsics, false, "Debugging: list the intrinsics, and name each that is compiled in")               \
    X(Text, PrintIR, NULL, "Debugging: print the compiler's graph for methods whose full name holds this text")        \
    X(Bool, VerifyIR, false, "Debugging: check the compiler's graph after each pass")                                  \
    X(Count, DeoptimizeAtRandom, 0, "Debugging: leave compiled code about once in this many statements")               \
    X(Count, CompileFirst, 0, "Debugging: skip the compilations numbered below this")                                  \
    X(Count, CompileLast, INT32_MAX, "Debugging: skip the compilations numbered above this")                           \
    X(Text, DisablePasses, NULL, "Debugging: the optional compiler passes to leave out, by name")                      \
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

/* Where the VM prints its own lists and traces. */
FILE *vm_output(void);
int vm_output_descriptor(void);

typedef enum { FLAG_BOOL, FLAG_INT, FLAG_SIZE, FLAG_DOUBLE, FLAG_TEXT } FlagKind;

/* One row of the table, for those that go through all flags or find one by name. */
typedef struct {
    const char *name, *meaning;
    FlagKind kind;
    bool adds_lines;     /* Of a FLAG_TEXT. */
    int64_t least, most; /* Of a number. */
    void *value;         /* In `flags`. */
    const void *default_value;
    bool is_given;
} Flag;

int flag_count(void);
Flag flag_at(int index);
int flag_index(const char *name, size_t length); /* -1 if there is none. */

/* Sets the flag and marks it as given. A FLAG_BOOL takes "true" or "false"; a FLAG_TEXT keeps the pointer.
 * False if the text is no value of this flag. */
bool flag_set(int index, const char *text);
bool flag_parse(const Flag *flag, const char *text, void *value); /* The same, into `value` alone. */
/* `value` is the flag's value or default_value. The result may lie in `buffer`. */
#define FLAG_TEXT_BYTES 32
const char *flag_text(const Flag *flag, const void *value, char buffer[FLAG_TEXT_BYTES]);
bool flag_has_default_value(const Flag *flag);

/* A decimal or 0x number with an optional suffix k, m, g or t. */
bool parse_size(const char *text, size_t *size);
