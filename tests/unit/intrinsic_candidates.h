/* The methods that a JDK marks @IntrinsicCandidate and that have no row, with the reason why they need none. A name
 * such as bits.signs is the benchmark of bench/survey that shows it. Patterns are for fnmatch, and match Class.method.
 */
#pragma once

static const struct {
    const char *patterns, *reason;
} candidates_without_rows[] = {
    {"@(Boolean|Byte|Character|Short|Integer|Long|Float|Double).@(valueOf|*Value)",
     "The front end and escape analysis remove boxes: allocation.varargsHash."},
    {"@(Integer|Long).reverse", "Its Java code has no branch: bits.reversals."},
    {"@(Integer|Long).*Unsigned Math.unsignedMultiplyHigh", "Its Java code is as fast: bits.unsigned."},
    {"@(Float|Double).@(isFinite|isInfinite|floatToIntBits|doubleToLongBits) Math.copySign",
     "Its Java code is as fast: bits.signs."},
    {"Math.@(increment|decrement|negate)Exact", "Its Java code is one comparison: bits.exactArithmetic."},
    {"Math.@(atan2|cbrt|tanh)", "The C library's is not exact enough, so StrictMath's runs: bits.rarerFunctions."},
    {"CharacterDataLatin1.is*", "Its Java code reads a table: texts.characterClasses."},
    {"StrictMath.@(min|max) StringLatin1.indexOf StringUTF16.indexOf* Arrays.equals Buffer.checkIndex "
     "Unsafe.storeStoreFence SHA3.implCompress0 GaloisCounterMode.implGCMCrypt0",
     "It leaves the work to methods that have rows."},
    {"Unsafe.@(allocateUninitializedArray0|copyMemory0|setMemory0)", "Its only caller has a row."},
    {"StringUTF16.equals", "Nothing calls it."},
    {"String.<init> StringBu@(ilder|ffer).@(<init>|append|toString)",
     "Append chains are fused, and AbstractStringBuilder has rows: strings.builderChain, texts.longBuilder."},
    {"DualPivotQuicksort.@(sort|partition)", "Its only callers have rows, on each JDK: copies.sortInts."},
    {"Object.notify* System.currentTimeMillis Thread.findScopedValueBindings *Reference.clear0 Unsafe.?(un)park "
     "Continuation.@(doYield|enter|enterSpecial)",
     "It is called through a stub, which costs little beside its work: builtins.*, natives.clocks."},
    {"Reference.get", "The front end knows the field, and gives its load the barrier: builtins.references."},
    {"Unsafe.@(compareAnd|weakCompareAnd|getAnd)*@(Byte|Short)*",
     "Its Java code uses the atomic instruction for an int."},
    {"MethodHandle.* VarHandle.*", "It is signature polymorphic, and the front end follows what it is linked to."},
    {"Method.invoke Streams$RangeIntSpliterator.forEachRemaining", "HotSpot marks it only to recognize it."},
    {"VectorSupport.* Float16Math.*", "These are the Vector API's, whose own tests cover them."},
    {"ML_KEM.implKyber@(AddPoly|12To16|BarrettReduce) ML_DSA.implDilithiumDecomposePoly",
     "It is one short loop, and the transforms beside it have rows: lattices.*."},
    {"ML_KEM.implKyber*Ntt* ML_DSA.implDilithium@(*Ntt*|MontMulByConstant) SHA3Parallel.doubleKeccak",
     "It has a row on JDK 25. Late updates of 17 have it too, and their HotSpot runs the Java code: lattices.*."},
    {"MontgomeryIntegerPolynomialP256.mult IntegerPolynomial.conditionalAssign",
     "Its Java code is about as fast: crypto.ecdsa."},
    {"Unsafe.writeback*", "The VM offers no writeback to persistent memory, so the JDK never calls it."},
    {"JVM.*", "The flight recorder calls builtins."},
    {"InstrumentationImpl.getObjectSize0", "It is a JNI call that only agents make."},
};
