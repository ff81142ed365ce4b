#include "inspect/hotspot_flag_groups.h"

#define NO_SUCH_AID "Tenure has no such check or debugging aid"

const HotSpotFlagGroup hotspot_flag_groups[] = {
    {.is_fixed = true,
     .objection = "Tenure's collectors are Serial, Parallel, CMS, G1 and RefCount",
     .words = "-UseEpsilonGC "},
    {.is_fixed = true,
     .objection = "Tenure dumps the heap on request and on OutOfMemoryError only",
     .words = "-HeapDumpAfterFullGC -HeapDumpBeforeFullGC "},
    {.is_fixed = true, .objection = "Tenure does not compress heap dumps", .words = "HeapDumpGzipLevel=0 "},
    {.is_fixed = true,
     .objection = "a redefinition cannot add or delete methods on Tenure",
     .words = "-AllowRedefinitionToAddDeleteMethods "},
    {.is_fixed = true,
     .objection = "Tenure always has compact strings and 32-bit references",
     .words = "+CompactStrings +UseCompressedClassPointers +UseCompressedOops "},
    {.is_fixed = true, .objection = "Tenure's identity hashes are always random", .words = "hashCode=5 "},
    {.is_fixed = true,
     .objection = "Tenure's start-up cache takes the place of such archives, and fills itself",
     .words = "ArchiveClassesAtExit= -DynamicDumpSharedSpaces -PrintSharedArchiveAndExit -PrintSharedDictionary "
              "-RecordDynamicDumpInfo -RequireSharedSpaces "
              "AOTCacheOutput= AOTConfiguration= AOTMode= -AutoCreateSharedArchive "},
    {.is_fixed = true,
     .objection = "give -Xmx or -XX:MemoryLimit to bound the memory",
     .words = "-AggressiveHeap ErgoHeapSizeLimit=0 SoftMaxHeapSize=0 "},
    {.is_fixed = true, .objection = "Tenure keeps the heap in ordinary memory", .words = "AllocateHeapAt= "},
    {.is_fixed = true,
     .objection = "Tenure counts processors by the cgroup's quota; give -XX:ActiveProcessorCount",
     .words = "+PreferContainerQuotaForCPUCount -UseContainerCpuShares "},
    {.is_fixed = true,
     .objection = "Tenure gives all threads the priority of the process",
     .words = "CompilerThreadPriority=-1 JavaPriority10_To_OSPriority=-1 JavaPriority1_To_OSPriority=-1 "
              "JavaPriority2_To_OSPriority=-1 JavaPriority3_To_OSPriority=-1 JavaPriority4_To_OSPriority=-1 "
              "JavaPriority5_To_OSPriority=-1 JavaPriority6_To_OSPriority=-1 JavaPriority7_To_OSPriority=-1 "
              "JavaPriority8_To_OSPriority=-1 JavaPriority9_To_OSPriority=-1 ThreadPriorityPolicy=0 "
              "-UseCriticalCompilerThreadPriority -UseCriticalJavaThreadPriority VMThreadPriority=-1 "},
    {.is_fixed = true,
     .objection = "Tenure has no interface for other compilers",
     .words = "-BootstrapJVMCI -EagerJVMCI -EnableJVMCI -EnableJVMCIProduct -UseJVMCICompiler -UseJVMCINativeLibrary "
              "-UseGraalJIT "},
    {.is_fixed = true,
     .objection = "give -XX:CompileCommand instead",
     .words = "CompilerDirectivesFile= -CompilerDirectivesIgnoreCompileCommands "},
    {.is_fixed = true, .objection = "give -Xcomp instead", .words = "+UseInterpreter "},
    {.is_fixed = true,
     .objection = "Tenure keeps to HotSpot's default here",
     .words = "-AllowParallelDefineClass -AlwaysLockClassLoader "
              "+DisplayVMOutput +DumpPrivateMappingsInCore +DumpSharedMappingsInCore -IgnoreEmptyClassPaths "
              "+JavaMonitorsInStackTrace -PreserveAllAnnotations RefDiscoveryPolicy=0 +RegisterFinalizersAtInit "
              "-RelaxAccessControlCheck +RestrictReservedStack UnguardOnExecutionViolation=0 "
              "+VMContinuations "},
    {.is_fixed = true,
     .objection = "the report of a crash has a fixed time, and nothing waits after it",
     .words = "ErrorLogTimeout=10 -ShowMessageBoxOnError "},
    {.is_fixed = true,
     .objection = "Tenure's log always has this",
     .words = "+PrintGCCause +PrintGCTimeStamps +PrintPromotionFailure "},
    {.is_fixed = true,
     .objection = "Tenure has no such log or report",
     .words =
         "AdaptiveSizePolicyOutputInterval=0 BCEATraceLevel=0 -CIPrintCompileQueue -CITime -CompilerDirectivesPrint "
         "-DTraceAllocProbes -DTraceMethodProbes -DTraceMonitorProbes -DumpReplayDataOnError -ExtendedDTraceProbes "
         "G1SummarizeRSetStatsPeriod=0 InlineDataFile= -JVMCIPrintProperties -LogCompilation LogFile= "
         "-LogTouchedMethods -LogVMOutput -NUMAStats PerfDataSaveFile= -PerfDataSaveToFile -PrintAdapterHandlers "
         "-PrintAdaptiveSizePolicy -PrintAssembly PrintAssemblyOptions= -PrintBiasedLockingStatistics "
         "-PrintClassHistogram -PrintCodeCache -PrintCodeCacheOnCompilation -PrintCodeHeapAnalytics "
         "-PrintCompilation2 -PrintExtendedThreadInfo -PrintFlagsRanges -PrintGCApplicationConcurrentTime "
         "-PrintHeapAtGC -PrintHeapAtSIGBREAK -PrintInlining -PrintInterpreter -PrintMetaspaceStatisticsAtExit "
         "-PrintMethodData -PrintMethodFlushingStatistics -PrintMethodHandleStubs -PrintNMethods "
         "-PrintNativeNMethods -PrintOptoAssembly -PrintPreciseBiasedLockingStatistics "
         "-PrintPreciseRTMLockingStatistics -PrintReferenceGC -PrintSignatureHandlers -PrintStringTableStatistics "
         "-PrintStubCode -PrintTieredEvents -PrintTouchedMethodsAtExit QueuedAllocationWarningCount=0 "
         "ReplayDataFile= -ThreadPriorityVerbose -TraceCompilerThreads TraceJVMTI= -TraceSpilling -TraceTypeProfile "
         "-UseOprofile "
         "-AOTPrintTrainingInfo -CIPrintCompilerName LogClassLoadingCauseFor= -PrintCompilerMemoryStatisticsAtExit "
         "-PrintMemoryMapAtExit -PrintVMInfoAtExit -ShowCarrierFrames -TraceDeoptimization "},
    {.is_fixed = true,
     .objection = NO_SUCH_AID,
     .words = "-AbortVMOnCompilationFailure AbortVMOnException= AbortVMOnExceptionMessage= -AbortVMOnSafepointTimeout "
              "-AbortVMOnVMOperationTimeout -DeoptimizeNMethodBarriersALot DiagnoseSyncOnValueBasedClasses=0 "
              "-ExecutingUnitTests -G1VerifyHeapRegionCodeRoots -G1VerifyRSetsDuringFullGC -HandshakeALot "
              "HandshakeTimeout=0 -InjectGCWorkerCreationFailure MallocMaxTestWords=0 MaxJNILocalCapacity=65536 "
              "-MetaspaceGuardAllocations -PauseAtExit -PauseAtStartup PauseAtStartupFile= -SafepointALot "
              "-SafepointTimeout -StressCCP -StressCodeAging -StressGCM -StressIGVN -StressLCM "
              "-StressLdcRewrite StressSeed=0 -VerifyAdapterCalls VerifyArchivedFields=0 -VerifyBeforeExit "
              "-VerifyBeforeIteration -VerifyDuringGC -VerifyDuringStartup VerifyGCLevel=0 VerifyGCStartAt=0 "
              "VerifyGCType= -VerifyMethodHandles -VerifyReceiverTypes -VerifyRememberedSets -VerifyStringTableAtExit "
              "VerifySubSet= -WhiteBoxAPI "
              "MallocLimit= -ReplayCompiles -StressIncrementalInlining -StressMacroExpansion -StressSecondarySupers "
              "-StressUnstableIfTraps VerifyConstraintCasts=0 -VerifySecondarySupers "},
    /* Tuning flags whose values programs ask for. hotspot_flags.c fills in the values that vary. */
    {.is_fixed = true,
     .words =
         "G1HeapRegionSize=0 MaxVectorSize=0 MinHeapSize=0 -OmitStackTraceInFastThrow "
         "+PreserveFramePointer -SegmentedCodeCache -UseAES UseAVX=0 -UseBMI1Instructions -UseBMI2Instructions "
         "-UseBiasedLocking -UseCLMUL -UseCountLeadingZerosInstruction -UseCountTrailingZerosInstruction -UseFMA "
         "-UseHugeTLBFS -UseLargePages -UseNUMA -UseNUMAInterleaving -UsePopCountInstruction -UseRTMLocking -UseSHA "
         "-UseSHM UseSSE=0 -UseStringDeduplication "},
    /* Other tuning, of Java 17 and of Java 8; and the names that vm/flag_options.c translates. */
    {.words =
         "AVX3Threshold=4096 AbortVMOnVMOperationTimeoutDelay=1000 AdaptiveSizeDecrementScaleFactor=4 "
         "AdaptiveSizeMajorGCDecayTimeScale=10 AdaptiveSizePolicyCollectionCostMargin=50 "
         "AdaptiveSizePolicyInitializingSteps=20 AdaptiveSizePolicyWeight=10 AdaptiveSizeThroughPutPolicy=0 "
         "AdaptiveTimeWeight=25 -AggressiveOpts +AggressiveUnboxing AliasLevel=3 +AlignVector "
         "AllocateInstancePrefetchLines=1 AllocatePrefetchDistance=-1 AllocatePrefetchInstr=0 "
         "AllocatePrefetchLines=3 AllocatePrefetchStepSize=16 AllocatePrefetchStyle=1 -AllowArchivingWithJavaAgent "
         "+AllowVectorizeOnDemand -AlwaysActAsServerClassMachine -AlwaysAtomicAccesses -AlwaysCompileLoopMethods "
         "-AlwaysRestoreFPU -AlwaysSafeConstructors -AlwaysTenure ArchiveRelocationMode=1 "
         "ArrayAllocatorMallocLimit=18446744073709551615 ArrayCopyLoadStoreMaxElem=8 "
         "ArrayOperationPartialInlineSize=0 -AssertOnSuspendWaitFailure AsyncDeflationInterval=250 "
         "AsyncLogBufferSize=2097152 AutoBoxCacheMax=128 AvgMonitorsPerThreadEstimate=1024 "
         "BaseFootPrintEstimate=268435456 BiasedLockingBulkRebiasThreshold=20 BiasedLockingBulkRevokeThreshold=40 "
         "BiasedLockingDecayTime=25000 BiasedLockingStartupDelay=0 +BlockLayoutByFrequency "
         "BlockLayoutMinDiamondPercentage=20 +BlockLayoutRotateLoops C1InlineStackLimit=10 C1MaxInlineLevel=9 "
         "C1MaxInlineSize=35 C1MaxRecursiveInlineLevel=1 C1MaxTrivialSize=6 +C1OptimizeVirtualCallProfiling "
         "+C1ProfileBranches +C1ProfileCalls +C1ProfileCheckcasts +C1ProfileInlinedCalls +C1ProfileVirtualCalls "
         "+C1UpdateMethodData -CICompilerCountPerCPU -CMSClassUnloadingEnabled -CMSConcurrentMTEnabled "
         "-CMSEdenChunksRecordAlways CMSFullGCsBeforeCompaction=0 -CMSIncrementalMode -CMSIncrementalPacing "
         "CMSMaxAbortablePrecleanTime=5000 -CMSParallelInitialMarkEnabled -CMSParallelRemarkEnabled "
         "-CMSPermGenSweepingEnabled -CMSScavengeBeforeRemark CMSWaitDuration=2000 +CheckIntrinsics "
         "+ClassUnloadingWithConcurrentMark +ClipInlining CodeCacheExpansionSize=65536 CodeCacheMinBlockLength=6 "
         "CodeCacheSegmentSize=128 CompilationMode=default CompileThresholdScaling=1.0 CompilerDirectivesLimit=50 "
         "CompilerThreadStackSize=1024 ConditionalMoveLimit=3 ControlIntrinsic= +CreateMinidumpOnCrash "
         "-CriticalJNINatives +DebugInlinedCalls -DebugNonSafepoints DefaultMaxRAMFraction=4 -DeferInitialCardMark "
         "DisableIntrinsic= -DisablePrimordialThreadGuardPages -DisplayVMOutputToStdout +DoEscapeAnalysis "
         "+DoReserveCopyInSuperWord DominatorSearchLimit=1000 +DontCompileHugeMethods -DontYieldALot "
         "+DynamicallyResizeSystemDictionaries -EagerXrunInit EliminateAllocationArraySizeLimit=64 "
         "EliminateAllocationFieldsLimit=512 +EliminateAllocations +EliminateAutoBox +EliminateLocks "
         "+EliminateNestedLocks -EnableThreadSMRStatistics -EnableVectorAggressiveReboxing -EnableVectorReboxing "
         "-EnableVectorSupport +EpsilonElasticTLAB +EpsilonElasticTLABDecay EpsilonMaxTLABSize=4194304 "
         "EpsilonMinHeapExpand=134217728 EpsilonPrintHeapSteps=20 EpsilonTLABDecayTime=1000 "
         "EpsilonTLABElasticity=1.1 EpsilonUpdateCountersStep=1048576 ErrorLogPrintCodeLimit=3 "
         "EscapeAnalysisTimeout=20.0 +EstimateArgEscape -ExpandSubTypeCheckAtParseTime "
         "-ExplicitGCInvokesConcurrentAndUnloadsClasses -ExtensiveErrorReports ExtraSharedClassListFile= "
         "+FilterSpuriousWakeups +FoldStableValues -ForceTimeHighResolution "
         "-ForceUnreachable FreqInlineSize=325 G1AdaptiveIHOPNumInitialSamples=3 G1ConcMarkStepDurationMillis=10.0 "
         "G1ConcRSHotCardLimit=4 G1ConcRSLogCacheSize=10 G1ConcRefinementGreenZone=0 G1ConcRefinementRedZone=0 "
         "G1ConcRefinementServiceIntervalMillis=300 G1ConcRefinementThreads=0 G1ConcRefinementThresholdStep=2 "
         "G1ConcRefinementYellowZone=0 G1ConfidencePercent=50 +G1EagerReclaimHumongousObjects "
         "+G1EagerReclaimHumongousObjectsWithStaleRefs G1EagerReclaimRemSetThreshold=0 "
         "G1ExpandByPercentOfAvailable=20 G1LastPLABAverageOccupancy=50.0 G1MaxNewSizePercent=60 "
         "G1MixedGCCountTarget=8 G1NewSizePercent=5 G1OldCSetRegionThresholdPercent=10 G1PeriodicGCInterval=0 "
         "+G1PeriodicGCInvokesConcurrent G1PeriodicGCSystemLoadThreshold=0.0 G1RSetRegionEntries=0 "
         "G1RSetSparseRegionEntries=0 G1RSetUpdatingPauseTimePercent=10 G1RebuildRemSetChunkSize=262144 "
         "G1RefProcDrainInterval=1000 G1ReservePercent=10 G1SATBBufferEnqueueingThresholdPercent=60 "
         "G1SATBBufferSize=1024 G1UpdateBufferSize=256 +G1UseAdaptiveConcRefinement +G1UseAdaptiveIHOP "
         "+G1UsePreventiveGC +G1UseReferencePrecleaning GCDrainStackTargetSize=64 GCLockerEdenExpansionPercent=5 "
         "GCLockerRetryAllocationCount=2 +GCParallelVerificationEnabled GCPauseIntervalMillis=0 GCTimeRatio=99 "
         "GuaranteedAsyncDeflationInterval=60000 GuaranteedSafepointInterval=1000 "
         "HeapFirstMaximumCompactionCount=3 HeapMaximumCompactionInterval=20 HeapSearchSteps=3 "
         "HeapSizePerGCThread=43620760 HotMethodDetectionLimit=100000 +IdealizeClearArrayNode +ImplicitNullChecks "
         "IncreaseFirstTierCompileThresholdAt=50 +IncrementalInline -IncrementalInlineForceCleanup "
         "+IncrementalInlineMH +IncrementalInlineVirtual InitArrayShortSize=64 InitialCodeCacheSize=2555904 "
         "InitialRAMFraction=64 InitialSurvivorRatio=8 InitialTenuringThreshold=7 +Inline +InlineArrayCopy "
         "InlineCacheBufferSize=10240 +InlineClassNatives InlineFrequencyCount=100 +InlineMathNatives "
         "+InlineNIOCheckIndex +InlineNatives +InlineObjectCopy +InlineObjectHash +InlineReflectionGetCallerClass "
         "InlineSmallCode=1000 +InlineSynchronizedMethods +InlineThreadNatives +InlineUnsafeOps "
         "+IntelJccErratumMitigation InteriorEntryAlignment=16 InterpreterProfilePercentage=33 JVMCICounterSize=0 "
         "+JVMCICountersExcludeCompiler JVMCIEventLogLevel=1 JVMCIHostThreads=1 JVMCILibDumpJNIConfig= "
         "JVMCILibPath= JVMCINMethodSizeLimit=655360 JVMCIThreads=1 JVMCITraceLevel=0 "
         "LargePageHeapSizeThreshold=134217728 LargePageSizeInBytes=0 LiveNodeCountInliningCutoff=40000 "
         "+LoadExecStackDllInVMThread +LogEvents LogEventsBufferEntries=20 LoopMaxUnroll=16 LoopOptsCount=43 "
         "LoopPercentProfileLimit=10 LoopStripMiningIter=0 LoopStripMiningIterShortLoop=0 LoopUnrollLimit=60 "
         "LoopUnrollMin=4 +LoopUnswitching MarkStackSize=4194304 MarkStackSizeMax=536870912 "
         "MarkSweepAlwaysCompactCount=4 MarkSweepDeadRatio=5 MaxBCEAEstimateLevel=5 MaxBCEAEstimateSize=150 "
         "MaxGCMinorPauseMillis=18446744073709551615 MaxHeapFreeRatio=70 MaxInlineLevel=15 MaxInlineSize=35 "
         "MaxJumpTableSize=65000 MaxJumpTableSparseness=5 MaxLabelRootDepth=1100 MaxLoopPad=15 "
         "MaxMetaspaceExpansion=5452592 MaxMetaspaceFreeRatio=70 MaxNodeLimit=80000 MaxPermSize=0 MaxRAMFraction=4 "
         "MaxRecursiveInlineLevel=1 MaxTrivialSize=6 +MetaspaceHandleDeallocations MetaspaceReclaimPolicy=balanced "
         "+MethodFlushing MinHeapDeltaBytes=170392 MinHeapFreeRatio=40 MinInliningThreshold=250 MinJumpTableSize=10 "
         "MinMetaspaceExpansion=340784 MinMetaspaceFreeRatio=40 MinPassesBeforeFlush=10 MinRAMFraction=2 "
         "MinSurvivorRatio=3 MinTLABSize=2048 MonitorDeflationMax=1000000 MonitorUnlinkBatch=500 "
         "MonitorUsedDeflationThreshold=90 MultiArrayExpandLimit=6 NUMAChunkResizeWeight=20 "
         "NUMAInterleaveGranularity=2097152 NUMAPageScanRate=256 NUMASpaceResizeRate=1073741824 "
         "NativeMemoryTracking=off -NeverActAsServerClassMachine -NeverTenure NewSizeThreadIncrease=5320 "
         "NmethodSweepActivity=10 NoAsyncDeflationProgressMax=3 NodeLimitFudgeFactor=2000 "
         "NonNMethodCodeHeapSize=5242880 NonProfiledCodeHeapSize=22020096 NumberOfLoopInstrToAlign=4 "
         "ObjectCountCutOffPercent=0.5 OldPLABSize=1024 OldSize=5452592 OnStackReplacePercentage=140 "
         "+OptimizeExpensiveOps +OptimizeFill +OptimizePtrCompare +OptimizeStringConcat -OptoBundling "
         "OptoLoopAlignment=16 +OptoRegScheduling -OptoScheduling PLABWeight=75 +PSChunkLargeArrays "
         "ParGCArrayScanChunk=50 ParGCCardsPerStrideChunk=256 ParallelCMSThreads=0 ParallelGCBufferWastePct=10 "
         "ParallelOldDeadWoodLimiterMean=50 ParallelOldDeadWoodLimiterStdDev=80 +ParallelRefProcBalancingEnabled "
         "-ParallelRefProcEnabled +PartialPeelAtUnsignedTests +PartialPeelLoop PartialPeelNewPhiDelta=0 "
         "PausePadding=1 PerBytecodeRecompilationCutoff=200 PerBytecodeTrapLimit=4 PerMethodRecompilationCutoff=400 "
         "PerMethodSpecTrapLimit=5000 PerMethodTrapLimit=100 -PerfAllowAtExitRegistration "
         "-PerfBypassFileSystemCheck PerfDataMemorySize=32768 PerfDataSamplingInterval=50 "
         "PerfMaxStringConstLength=1024 PermSize=0 -PostLoopMultiversioning PreTouchParallelChunkSize=4194304 "
         "-PreferInterpreterNativeStubs PrefetchCopyIntervalInBytes=-1 PrefetchFieldsAhead=-1 "
         "PrefetchScanIntervalInBytes=-1 +PrintBootstrap ProcessDistributionStride=4 +ProfileDynamicTypes "
         "+ProfileInterpreter ProfileMaturityPercentage=20 ProfiledCodeHeapSize=23068672 PromotedPadding=3 "
         "RTMAbortRatio=50 RTMAbortThreshold=1000 RTMLockingCalculationDelay=0 RTMLockingThreshold=10000 "
         "RTMRetryCount=5 RTMSpinLoopCount=100 RTMTotalCountIncrRate=64 +RangeCheckElimination "
         "+ReassociateInvariants +ReduceBulkZeroing +ReduceFieldZeroing +ReduceInitialCardMarks "
         "+ReduceNumberOfCompilerThreads ReferencesPerThread=1000 RepeatCompilation=0 +ResizePLAB +ResizeTLAB "
         "-RestoreMXCSROnJNICalls +RewriteBytecodes +RewriteFrequentPairs "
         "+ScavengeBeforeFullGC ScavengeRootsInCode=2 +SerializeVMOutput SharedArchiveConfigFile= "
         "SharedArchiveFile= SharedBaseAddress=0 SharedClassListFile= SharedSymbolTableBucketSize=4 "
         "ShenandoahAdaptiveDecayFactor=0.5 ShenandoahAdaptiveInitialConfidence=1.8 "
         "ShenandoahAdaptiveInitialSpikeThreshold=1.8 ShenandoahAdaptiveSampleFrequencyHz=10 "
         "ShenandoahAdaptiveSampleSizeSeconds=10 -ShenandoahAllocFailureALot ShenandoahAllocSpikeFactor=5 "
         "ShenandoahAllocationThreshold=0 -ShenandoahAlwaysClearSoftRefs +ShenandoahCASBarrier "
         "+ShenandoahCloneBarrier ShenandoahControlIntervalAdjustPeriod=1000 ShenandoahControlIntervalMax=10 "
         "ShenandoahControlIntervalMin=1 ShenandoahCriticalFreeThreshold=1 +ShenandoahDegeneratedGC "
         "+ShenandoahElasticTLAB ShenandoahEvacReserve=5 +ShenandoahEvacReserveOverflow ShenandoahEvacWaste=1.2 "
         "ShenandoahFullGCThreshold=3 ShenandoahGCHeuristics=adaptive ShenandoahGCMode=satb "
         "ShenandoahGarbageThreshold=25 ShenandoahGuaranteedGCInterval=300000 +ShenandoahHumongousMoves "
         "ShenandoahHumongousThreshold=100 -ShenandoahIUBarrier ShenandoahImmediateThreshold=90 "
         "-ShenandoahImplicitGCInvokesConcurrent ShenandoahInitFreeThreshold=70 ShenandoahLearningSteps=5 "
         "+ShenandoahLoadRefBarrier +ShenandoahLoopOptsAfterExpansion ShenandoahMarkLoopStride=1000 "
         "ShenandoahMarkScanPrefetch=32 ShenandoahMaxRegionSize=33554432 ShenandoahMaxSATBBufferFlushes=5 "
         "ShenandoahMinFreeThreshold=10 ShenandoahMinRegionSize=262144 +ShenandoahNMethodBarrier "
         "-ShenandoahOOMDuringEvacALot +ShenandoahPacing ShenandoahPacingCycleSlack=10 ShenandoahPacingIdleSlack=2 "
         "ShenandoahPacingMaxDelay=10 ShenandoahPacingSurcharge=1.1 ShenandoahParallelRegionStride=1024 "
         "-ShenandoahRegionSampling ShenandoahRegionSamplingRate=40 ShenandoahRegionSize=0 +ShenandoahSATBBarrier "
         "ShenandoahSATBBufferSize=1024 +ShenandoahSelfFixing +ShenandoahStackWatermarkBarrier "
         "+ShenandoahSuspendibleWorkers ShenandoahTargetNumRegions=2048 +ShenandoahUncommit "
         "ShenandoahUncommitDelay=300000 ShenandoahUnloadClassesFrequency=1 -ShenandoahVerify "
         "ShenandoahVerifyLevel=4 +ShowRegistersOnAssert +ShrinkHeapInSteps SpecTrapLimitExtraEntries=3 "
         "+SpecialArraysEquals +SpecialEncodeISOArray +SpecialStringCompareTo +SpecialStringEquals "
         "+SpecialStringIndexOf +SplitIfBlocks StackRedPages=1 StackReservedPages=1 StackShadowPages=20 "
         "StackYellowPages=2 StartAggressiveSweepingAt=10 StringDeduplicationAgeThreshold=3 "
         "StringDeduplicationCleanupDeadMinimum=100 StringDeduplicationCleanupDeadPercent=5 "
         "StringDeduplicationGrowTableLoad=14.0 StringDeduplicationHashSeed=0 "
         "StringDeduplicationInitialTableSize=500 -StringDeduplicationResizeALot "
         "StringDeduplicationShrinkTableLoad=1.0 StringDeduplicationTargetTableLoad=7.0 StringTableSize=65536 "
         "+SuperWordLoopUnrollAnalysis +SuperWordReductions SurvivorPadding=3 SuspendRetryCount=50 "
         "SuspendRetryDelay=5 SweeperThreshold=0.5 SymbolTableSize=32768 +THPStackMitigation "
         "TLABAllocationWeight=35 TLABRefillWasteFraction=64 +TLABStats TLABWasteIncrement=4 TargetPLABWastePct=10 "
         "TenuredGenerationSizeIncrement=20 TenuredGenerationSizeSupplement=80 "
         "TenuredGenerationSizeSupplementDecay=2 ThresholdTolerance=10 Tier0BackedgeNotifyFreqLog=10 Tier0Delay=20 "
         "Tier0InvokeNotifyFreqLog=7 Tier0ProfilingStartPercentage=200 Tier23InlineeNotifyFreqLog=20 "
         "Tier2BackEdgeThreshold=0 Tier2BackedgeNotifyFreqLog=14 Tier2CompileThreshold=0 "
         "Tier2InvokeNotifyFreqLog=11 Tier3BackEdgeThreshold=60000 Tier3BackedgeNotifyFreqLog=13 "
         "Tier3CompileThreshold=2000 Tier3DelayOff=2 Tier3DelayOn=5 Tier3InvocationThreshold=200 "
         "Tier3InvokeNotifyFreqLog=10 Tier3LoadFeedback=5 Tier3MinInvocationThreshold=100 "
         "Tier4BackEdgeThreshold=40000 Tier4CompileThreshold=15000 Tier4InvocationThreshold=5000 "
         "Tier4LoadFeedback=3 Tier4MinInvocationThreshold=600 +TieredCompilation TieredCompileTaskTimeout=50 "
         "TieredOldPercentage=1000 TieredRateUpdateMaxTime=25 TieredRateUpdateMinTime=1 -TimeLinearScan "
         "TimerSlack=-1 -TraceSuspendWaitFailures TrackedInitializationLimit=50 -TrapBasedNullChecks "
         "-TrapBasedRangeChecks TrimNativeHeapInterval=0 -TrustFinalNonStaticFields TypeProfileArgsLimit=2 "
         "TypeProfileLevel=111 TypeProfileMajorReceiverPercent=90 TypeProfileParmsLimit=2 TypeProfileWidth=2 "
         "-UnlockDiagnosticVMOptions -UnlockExperimentalVMOptions -UseAESCTRIntrinsics -UseAESIntrinsics "
         "+UseAdaptiveGenerationSizePolicyAtMajorCollection +UseAdaptiveGenerationSizePolicyAtMinorCollection "
         "+UseAdaptiveNUMAChunkSizing +UseAdaptiveSizeDecayMajorGCCost +UseAdaptiveSizePolicy "
         "+UseAdaptiveSizePolicyFootprintGoal -UseAdaptiveSizePolicyWithSystemGC -UseAddressNop "
         "-UseAdler32Intrinsics -UseBASE64Intrinsics +UseBimorphicInlining UseBootstrapCallInfo=1 "
         "-UseCGroupMemoryLimitForHeap -UseCMSCompactAtFullCollection -UseCMoveUnconditionally -UseCRC32CIntrinsics "
         "-UseCRC32Intrinsics -UseCharacterCompareIntrinsics +UseCodeAging +UseCodeCacheFlushing -UseCondCardMark "
         "-UseCopySignIntrinsic -UseCountedLoopSafepoints +UseCounterDecay -UseCpuAllocPath -UseDilithiumIntrinsics "
         "+UseDivMod +UseDynamicNumberOfCompilerThreads +UseDynamicNumberOfGCThreads +UseEmptySlotsInSupers "
         "-UseFPUForSpilling -UseFastAccessorMethods +UseFastJNIAccessors -UseFastStosb -UseFastUnorderedTimeStamps "
         "-UseGHASHIntrinsics -UseHeavyMonitors +UseIncDec +UseInlineCaches +UseInlineDepthForSpeculativeTypes "
         "+UseJumpTables -UseKNLSetting -UseKyberIntrinsics -UseLargePagesIndividualAllocation -UseLibmIntrinsic "
         "+UseLinuxPosixThreadCPUClocks +UseLoopCounter +UseLoopInvariantCodeMotion +UseLoopPredicate "
         "-UseMD5Intrinsics -UseMathExactIntrinsics +UseMaximumCompactionOnSystemGC -UseMontgomeryMultiplyIntrinsic "
         "-UseMontgomerySquareIntrinsic -UseMulAddIntrinsic -UseMultiplyToLenIntrinsic -UseNewCode -UseNewCode2 "
         "-UseNewCode3 -UseNewLongLShift +UseNotificationThread +UseOnStackReplacement +UseOnlyInlinedBimorphic "
         "+UseOptoBiasInlining +UsePSAdaptiveSurvivorSizePolicy -UseParallelOldGC +UseProfiledLoopPredicate "
         "-UseRTMDeopt -UseRTMForStackLocks +UseRTMXendForLockBusy -UseSHA1Intrinsics -UseSHA256Intrinsics "
         "-UseSHA3Intrinsics -UseSHA512Intrinsics -UseSSE42Intrinsics -UseSignumIntrinsic -UseSquareToLenIntrinsic "
         "+UseStoreImmI16 +UseSubwordForMaxVector +UseSuperWord +UseSwitchProfiling +UseThreadPriorities "
         "-UseTransparentHugePages +UseTypeProfile +UseTypeSpeculation +UseUnalignedAccesses "
         "-UseUnalignedLoadStores -UseVectorCmov +UseVectorMacroLogic -UseVectorStubs "
         "-UseVectorizedMismatchIntrinsic +UseVtableBasedCHA -UseXMMForArrayCopy -UseXMMForObjInit -UseXmmI2D "
         "-UseXmmI2F +UseXmmLoadAndClearUpper -UseXmmRegToRegMoveAll VMThreadStackSize=1024 ValueMapInitialSize=11 "
         "ValueMapMaxLoopSize=8 ValueSearchLimit=1000 -VerifyAfterGC -VerifyBeforeGC +VerifyObjectStartArray "
         "-VerifySharedSpaces WorkStealingHardSpins=4096 WorkStealingSleepMillis=1 WorkStealingSpinToYieldRatio=10 "
         "WorkStealingYieldsBeforeSleep=5000 YoungGenerationSizeIncrement=20 YoungGenerationSizeSupplement=80 "
         "YoungGenerationSizeSupplementDecay=8 YoungPLABSize=4096 ZAllocationSpikeTolerance=2.0 "
         "ZCollectionInterval=0.0 ZFragmentationLimit=25.0 ZMarkStackSpaceLimit=8589934592 +ZProactive "
         "ZStatisticsInterval=10 -ZStressRelocateInPlace +ZUncommit ZUncommitDelay=300 -ZVerifyForwarding "
         "-ZVerifyMarking -ZVerifyObjects -ZVerifyRoots -ZVerifyViews -ZeroTLAB "},
    /* These have come to take fractions. */
    {.left_out_in = FROM_21, .is_fixed = true, .objection = NO_SUCH_AID, .words = "SelfDestructTimer=0 "},
    {.left_out_in = ONLY_17, .is_fixed = true, .objection = NO_SUCH_AID, .words = "SelfDestructTimer=0.0 "},
    {.left_out_in = FROM_25, .words = "SafepointTimeoutDelay=10000 "},
    {.left_out_in = UNTIL_21, .words = "SafepointTimeoutDelay=10000.0 "},
    /* Tuning that Java 21 and 25 add. */
    {.words =
         "-AOTAdapterCaching AOTCache= +AOTCacheParallelRelocation -AOTClassLinking AOTCodeMaxSize=10485760 "
         "-AOTCompileEagerly -AOTInvokeDynamicLinking -AOTRecordTraining -AOTReplayTraining -AOTStubCaching "
         "-AOTVerifyTrainingData -AbortVMOnAOTCodeFailure AbortVMOnSafepointTimeoutDelay=0 -AlwaysPreTouchStacks "
         "+AlwaysRecordEvolDependencies AutoVectorizationOverrideProfitability=1 -CaptureBailoutInformation "
         "CodeEntryAlignment=32 +DelayCompilerStubsGeneration -DeoptimizeOnAllocationException "
         "+DoJVMTIVirtualThreadTransitions +DuplicateBackedge -EnableX86ECoreOpts -ErrorLogSecondaryErrorDetails "
         "FullGCHeapDumpLimit=0 G1NumCardsCostSampleThreshold=1000 G1NumCodeRootsCostSampleThreshold=100 "
         "G1NumCollectionsKeepPinned=8 G1OldCSetGroupSize=5 G1RemSetArrayOfCardsEntries=32 "
         "G1RemSetCoarsenHowlBitmapToHowlFullPercent=90 G1RemSetCoarsenHowlToFullPercent=90 "
         "G1RemSetFreeMemoryKeepExcessRatio=0.1 G1RemSetFreeMemoryRescheduleDelayMillis=10 "
         "G1RemSetFreeMemoryStepDurationMillis=1.0 G1RemSetHowlMaxNumBuckets=8 G1RemSetHowlNumBuckets=8 "
         "G1RestoreRetainedRegionChunksPerWorker=16 G1RetainRegionLiveThresholdPercent=85 +G1UseConcRefinement "
         "GCCardSizeInBytes=512 InlineFrequencyRatio=0.25 +InlineSecondarySupersTest JVMCICompilerIdleDelay=1000 "
         "JVMCINativeLibraryErrorFile= JVMCINativeLibraryThreadFraction=0.66 JVMCIThreadsPerNativeLibraryRuntime=1 "
         "+LibJVMCICompilerThreadHidden LightweightFastLockingSpins=13 LockingMode=2 +LoopMultiversioning "
         "+MergeStores MinInlineFrequencyRatio=0.0085 +OptimizeUnstableIf +ProfileExceptionHandlers "
         "+ReduceAllocationMerges -ReplayIgnoreInitErrors -ReplayReduce ReplaySuppressInitializers=2 "
         "ServiceThreadCleanupInterval=1000 ShenandoahAgingCyclePeriod=1 +ShenandoahAllowOldMarkingPreemption "
         "-ShenandoahCardBarrier ShenandoahCoalesceChance=0 ShenandoahDoNotIgnoreGrowthAfterYoungCycles=50 "
         "ShenandoahExpediteMixedThreshold=10 ShenandoahExpeditePromotionsThreshold=5 "
         "+ShenandoahGenerationalAdaptiveTenuring -ShenandoahGenerationalCensusAtEvac "
         "+ShenandoahGenerationalCensusIgnoreOlderCohorts ShenandoahGenerationalHumongousReserve=0 "
         "ShenandoahGenerationalMaxTenuringAge=15 ShenandoahGenerationalMinTenuringAge=1 "
         "ShenandoahGenerationalTenuringCohortPopulationThreshold=4096 "
         "ShenandoahGenerationalTenuringMortalityRateThreshold=0.1 ShenandoahGuaranteedOldGCInterval=600000 "
         "ShenandoahGuaranteedYoungGCInterval=300000 ShenandoahIgnoreGarbageThreshold=5 "
         "ShenandoahIgnoreOldGrowthBelowPercentage=10 ShenandoahMaxYoungPercentage=100 "
         "ShenandoahMinOldGenGrowthPercent=12.5 ShenandoahMinYoungPercentage=20 ShenandoahMinimumOldTimeMs=100 "
         "ShenandoahNoProgressThreshold=5 ShenandoahOldCompactionReserve=8 ShenandoahOldEvacRatioPercent=75 "
         "ShenandoahOldEvacWaste=1.4 ShenandoahOldGarbageThreshold=15 ShenandoahPromoEvacWaste=1.2 "
         "-SkipTier2IfPossible SuperWordAutomaticAlignment=1 SuperWordStoreToLoadForwardingFailureDetection=16 "
         "Tier0ProfileDelayFactor=100.0 Tier2ProfileDelayFactor=250.0 TypeProfileSubTypeCheckCommonThreshold=50 "
         "-UseAPX +UseChaCha20Intrinsics -UseCompactObjectHeaders +UseIntPolyIntrinsics +UseMadvPopulateWrite "
         "-UseObjectMonitorTable +UsePoly1305Intrinsics +UseSecondarySupersCache +UseSecondarySupersTable "
         "+UseStoreStoreForCtor -UseSystemMemoryBarrier +UseThreadsLockThrottleLock +UseVectorizedHashCodeIntrinsic "
         "UserThreadWaitAttemptsAtExit=30 X86ICacheSync=3 ZAsyncUnmappingLimit=100.0 +ZBufferStoreBarriers "
         "ZCollectionIntervalMajor=-1.0 ZCollectionIntervalMinor=-1.0 -ZCollectionIntervalOnly -ZGenerational "
         "ZIndexDistributorStrategy=0 ZOldGCThreads=0 -ZStressFastMediumPageAllocation ZTenuringThreshold=-1 "
         "+ZUseMediumPageSizeRange -ZVerifyRemembered ZYoungCompactionLimit=25.0 ZYoungGCThreads=0 "},
    {0},
};
