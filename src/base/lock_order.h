/* Every kind of lock in the VM, in the one order in which locks may be taken. A thread that holds a lock may wait only
 * for one that is further down this list, so no circle of waiting threads can form. A lock's place is its rank.
 *
 * Each name is a type: `static SymbolLock lock;` declares a lock. To add a kind, put it below every lock that may be
 * held when it is taken, and above every lock that is taken while it is held. */
#pragma once

#define LOCK_ORDER(X)                                                           \
    /* Gates may be held across a safepoint: see thread/gate.h. */              \
    X(WatchGate)                                                                \
    X(LimitGate)                                                                \
    X(CollectionGate)                                                           \
    /* Tools hold these while they are in a safe region. */                     \
    X(AttachLock)                                                               \
    X(LogCommandLock)                                                           \
    /* It is held for a whole safepoint, so a pause may take any lock below. */ \
    X(WorldLock)                                                                \
    X(DumpPrintingLock)                                                         \
    X(ErrorStudiesLock)                                                         \
    X(AllocationSitesLock)                                                      \
    X(ProfileLock)                                                              \
    X(SamplerLock)                                                              \
    X(ParkedWaitsLock)                                                          \
    X(ExplainLock)                                                              \
    /* Classes, code and threads. */                                            \
    X(RedefinitionLock)                                                         \
    X(OutcomeLock)                                                              \
    X(SourcesLock)                                                              \
    X(ClassPathLock)                                                            \
    X(BootPathLock)                                                             \
    X(HierarchyLock)                                                            \
    X(CompileQueueLock)                                                         \
    X(StepsLock)                                                                \
    X(LinkingLock)                                                              \
    X(LoaderLock)                                                               \
    X(InitializationLock)                                                       \
    X(GraveyardLock)                                                            \
    X(CallShapesLock)                                                           \
    X(UpcallsLock)                                                              \
    X(JumpsLock)                                                                \
    X(ConcatLock)                                                               \
    X(FingerprintsLock)                                                         \
    X(CompileHistoryLock)                                                       \
    X(StoreLock)                                                                \
    X(InternLock)                                                               \
    X(MonitorBucketLock)                                                        \
    X(UnblockedLock)                                                            \
    X(RecorderLock)                                                             \
    X(ExcludedThreadsLock)                                                      \
    X(ThreadCountsLock)                                                         \
    X(SpareThreadsLock)                                                         \
    /* Interfaces for tools, and the readers of events. */                      \
    X(JvmtiTagsLock)                                                            \
    X(JvmtiLock)                                                                \
    X(RawMonitorLock)                                                           \
    X(JniChecksLock)                                                            \
    X(ImageMapLock)                                                             \
    X(NotificationLock)                                                         \
    X(NativeMemoryLock)                                                         \
    X(ClassListLock)                                                            \
    X(PerfFileLock)                                                             \
    X(PerfCountersLock)                                                         \
    X(PerfMapLock)                                                              \
    X(LogLock)                                                                  \
    /* The collectors and the heap. */                                          \
    X(RosterLock)                                                               \
    X(AllocationLock)                                                           \
    X(HumongousLock)                                                            \
    X(PendingReferencesLock)                                                    \
    X(FreeListsLock)                                                            \
    X(RememberedSetLock)                                                        \
    X(OverflowLock)                                                             \
    X(RegionsLock)                                                              \
    X(RootSetLock)                                                              \
    X(RootsLock)                                                                \
    X(SatbLock)                                                                 \
    X(FieldLogLock)                                                             \
    X(PacketsLock)                                                              \
    /* Files and memory, which all of the above may need. */                    \
    X(CodeCacheLock)                                                            \
    X(JimageLock)                                                               \
    X(CheckedMapLock)                                                           \
    X(SymbolLock)                                                               \
    X(ArenaLock)                                                                \
    X(ArenaCacheLock)                                                           \
    X(MetaspaceLock)                                                            \
    X(CgroupPollLock)                                                           \
    X(LedgerLock)                                                               \
    X(NativeBlocksLock) /* The ledger's census takes it. */                     \
    X(ParkedFilesLock)                                                          \
    X(MappingsLock)                                                             \
    X(SpareAddressesLock)
