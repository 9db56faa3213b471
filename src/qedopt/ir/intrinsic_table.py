"""Signatures and attributes of the target-independent intrinsics.

In a signature, a capital stands for a type that is part of the name: I integer, F floating point (either may be a
vector), P pointer, V vector, A any. A digit tells two apart. `mask:T` is i1 in the shape of T, `lane:T` its lane,
`part3:T` a vector with a third of its lanes, `byte` the layout's byte, and `{A; B}` a struct. Attributes stand
before a type; `imm` is immarg. Among the names, `a.{b,c}` is short for `a.b a.c`.
"""

from __future__ import annotations

from typing import Final

_ORDERED: Final = "nocallback nofree nosync nounwind willreturn"
_PURE: Final = _ORDERED + " memory(none)"
_SPECULATABLE: Final = _PURE + " speculatable"
_TOTAL: Final = _SPECULATABLE + " nocreateundeforpoison"
_CONVERGENT: Final = _PURE + " convergent"
_READS: Final = _ORDERED + " memory(read)"
_WRITES: Final = _ORDERED + " memory(write)"
_READS_ARGUMENTS: Final = _ORDERED + " memory(argmem:read)"
_WRITES_ARGUMENTS: Final = _ORDERED + " memory(argmem:write)"
_MARKS: Final = _ORDERED + " memory(argmem:readwrite)"
_HIDDEN: Final = _ORDERED + " memory(inaccessiblemem:readwrite)"
_LAUNDERS: Final = _HIDDEN + " speculatable"
_STRICT: Final = _HIDDEN + " strictfp"
_ASSUMES: Final = _ORDERED + " memory(inaccessiblemem:write)"
_COPIES: Final = "nocallback nofree nounwind willreturn memory(argmem:readwrite)"
_FILLS: Final = "nocallback nofree nounwind willreturn memory(argmem:write)"
_COPIES_ATOMICALLY: Final = "nosync nounwind willreturn memory(argmem:readwrite)"
_OPAQUE: Final = "nounwind"
_OPAQUE_PURE: Final = "nounwind memory(none)"
_UNMERGED: Final = "nomerge nounwind"
_UNDUPLICATED: Final = _ORDERED + " noduplicate"
_TRAPS: Final = "cold noreturn nounwind memory(inaccessiblemem:write)"

_GROUPS: Final = [
    # Integers.
    ("abs", "I(I, imm i1)", _SPECULATABLE),
    ("smax smin umax umin", "I(I, I)", _TOTAL),
    ("scmp ucmp", "I(I2, I2)", _TOTAL),
    ("bswap bitreverse ctpop", "I(I)", _TOTAL),
    ("ctlz cttz", "I(I, imm i1)", _SPECULATABLE),
    ("fshl fshr", "I(I, I, I)", _TOTAL),
    ("clmul", "I(I, I)", _TOTAL),
    ("sadd.with.overflow uadd.with.overflow ssub.with.overflow usub.with.overflow", "{I; mask:I}(I, I)", _TOTAL),
    ("smul.with.overflow umul.with.overflow", "{I; mask:I}(I, I)", _TOTAL),
    ("sadd.sat uadd.sat ssub.sat usub.sat", "I(I, I)", _TOTAL),
    ("sshl.sat ushl.sat", "I(I, I)", _SPECULATABLE),
    ("smul.fix umul.fix smul.fix.sat umul.fix.sat", "I(I, I, imm i32)", _SPECULATABLE),
    ("sdiv.fix udiv.fix sdiv.fix.sat udiv.fix.sat", "I(I, I, imm i32)", _PURE),
    # Floating point.
    ("fabs sqrt floor ceil trunc rint nearbyint round roundeven canonicalize sin cos", "F(F)", _TOTAL),
    ("exp exp2 exp10 log log2 log10", "F(F)", _TOTAL),
    ("tan asin acos atan sinh cosh tanh", "F(F)", _SPECULATABLE),
    ("copysign minnum maxnum minimum maximum minimumnum maximumnum pow", "F(F, F)", _TOTAL),
    ("atan2", "F(F, F)", _SPECULATABLE),
    ("fma fmuladd", "F(F, F, F)", _TOTAL),
    ("powi ldexp", "F(F, I)", _TOTAL),
    ("frexp", "{F; I}(F)", _TOTAL),
    ("modf sincos sincospi", "{F; F}(F)", _SPECULATABLE),
    ("lround llround lrint llrint fptosi.sat fptoui.sat", "I(F)", _TOTAL),
    ("is.fpclass", "mask:F(F, imm i32)", _TOTAL),
    ("fptrunc.round", "F(F2, metadata)", _TOTAL),
    ("arithmetic.fence", "F(F)", _TOTAL),
    ("convert.from.fp16", "F(i16)", _PURE),
    ("convert.to.fp16", "i16(F)", _PURE),
    # Vectors.
    ("vector.reduce.add vector.reduce.mul vector.reduce.and vector.reduce.or", "lane:V(V)", _SPECULATABLE),
    ("vector.reduce.xor vector.reduce.smax vector.reduce.smin vector.reduce.umax", "lane:V(V)", _SPECULATABLE),
    ("vector.reduce.umin vector.reduce.fmax vector.reduce.fmin vector.reduce.fmaximum", "lane:V(V)", _SPECULATABLE),
    ("vector.reduce.fminimum", "lane:V(V)", _SPECULATABLE),
    ("vector.reduce.fadd vector.reduce.fmul", "lane:V(lane:V, V)", _SPECULATABLE),
    ("vector.reverse", "V(V)", _SPECULATABLE),
    ("vector.extract", "V(V2, imm i64)", _SPECULATABLE),
    ("vector.insert", "V(V, V2, imm i64)", _SPECULATABLE),
    ("get.active.lane.mask", "V(I, I)", _SPECULATABLE),
    ("stepvector", "V()", _PURE),
    ("vscale", "I()", _SPECULATABLE),
    ("masked.load", "V(captures(none) P, mask:V, V)", _READS_ARGUMENTS),
    ("masked.store", "void(V, captures(none) P, mask:V)", _WRITES_ARGUMENTS),
    ("masked.gather", "V(V2, mask:V, V)", _READS),
    ("masked.scatter", "void(V, V2, mask:V)", _WRITES),
    # Memory.
    (
        "memcpy memcpy.inline",
        "void(noalias writeonly captures(none) P, noalias readonly captures(none) P2, I, imm i1)",
        _COPIES,
    ),
    ("memmove", "void(writeonly captures(none) P, readonly captures(none) P2, I, imm i1)", _COPIES),
    ("memset memset.inline", "void(writeonly captures(none) P, byte, I, imm i1)", _FILLS),
    ("lifetime.start lifetime.end", "void(captures(none) P)", _MARKS),
    ("invariant.start", "ptr(imm i64, captures(none) P)", _MARKS),
    ("invariant.end", "void(ptr, imm i64, captures(none) P)", _MARKS),
    ("launder.invariant.group", "P(P)", _LAUNDERS),
    ("strip.invariant.group", "P(P)", _SPECULATABLE),
    ("ptrmask", "A(A, I)", _TOTAL),
    ("threadlocal.address", "nonnull P(nonnull P)", _SPECULATABLE),
    ("objectsize", "I(P, imm i1, imm i1, imm i1)", _SPECULATABLE),
    ("stacksave", "P()", _ORDERED),
    ("stackrestore", "void(P)", _ORDERED),
    ("va_start va_end", "void(P)", _ORDERED),
    ("va_copy", "void(P, P)", _ORDERED),
    # Hints and traps.
    ("assume", "void(noundef i1)", _ASSUMES),
    ("expect", "I(I, I)", _PURE),
    ("expect.with.probability", "I(I, I, imm double)", _PURE),
    ("is.constant", "i1(A)", _CONVERGENT),
    ("donothing", "void()", _PURE),
    ("sideeffect", "void()", _HIDDEN),
    ("experimental.noalias.scope.decl", "void(metadata)", _HIDDEN),
    ("experimental.guard", "void(i1, ...)", ""),
    ("trap", "void()", _TRAPS),
    ("ubsantrap", "void(imm i8)", _TRAPS),
]
# qedopt knows no more about these than stands here.
_OTHER_GROUPS: Final = [
    # Memory.
    (
        "memcpy.element.unordered.atomic memmove.element.unordered.atomic",
        "void(writeonly captures(none) P, readonly captures(none) P2, I, imm i32)",
        _COPIES_ATOMICALLY,
    ),
    (
        "memset.element.unordered.atomic",
        "void(writeonly captures(none) P, byte, I, imm i32)",
        "nosync nounwind willreturn memory(argmem:write)",
    ),
    ("experimental.memset.pattern", "void(writeonly captures(none) P, A, I, imm i1)", _FILLS),
    (
        "prefetch",
        "void(readonly captures(none) P, imm i32, imm i32, imm i32)",
        _ORDERED + " memory(argmem+inaccessiblemem:readwrite)",
    ),
    ("load.relative", "ptr(ptr, I)", _READS_ARGUMENTS),
    ("clear_cache", "void(ptr, ptr)", _OPAQUE),
    ("init.trampoline", "void(writeonly captures(none) ptr, readnone ptr, readnone ptr)", _MARKS),
    ("adjust.trampoline", "ptr(ptr)", _READS_ARGUMENTS),
    ("protected.field.ptr", "P(P, i64, imm i1)", _PURE),
    ("preserve.array.access.index preserve.struct.access.index", "P(P2, imm i32, imm i32)", _PURE),
    ("preserve.union.access.index", "P(P2, imm i32)", _PURE),
    ("preserve.static.offset", "ptr(readnone ptr)", _SPECULATABLE),
    ("ptrauth.sign", "i64(i64, imm i32, i64)", _PURE),
    ("ptrauth.auth", "i64(i64, imm i32, i64)", _OPAQUE_PURE),
    ("ptrauth.resign", "i64(i64, imm i32, i64, imm i32, i64)", _OPAQUE_PURE),
    ("ptrauth.strip", "i64(i64, imm i32)", _PURE),
    ("ptrauth.blend ptrauth.sign.generic", "i64(i64, i64)", _PURE),
    # The stack and the machine's state.
    ("addressofreturnaddress sponentry thread.pointer", "P()", _PURE),
    ("returnaddress", "ptr(imm i32)", _PURE),
    ("frameaddress", "P(imm i32)", _PURE),
    ("localaddress", "ptr()", _PURE),
    ("localescape icall.branch.funnel", "void(...)", _ORDERED),
    ("localrecover", "ptr(ptr, ptr, imm i32)", _PURE),
    ("stackaddress", "P()", _ORDERED),
    ("stackguard", "ptr()", _ORDERED),
    ("stackprotector", "void(ptr, ptr)", _ORDERED),
    ("get.dynamic.area.offset", "I()", _ORDERED),
    ("call.preallocated.setup", "token(imm i32)", _ORDERED),
    ("call.preallocated.arg", "ptr(token, imm i32)", _ORDERED),
    ("call.preallocated.teardown", "void(token)", _ORDERED),
    ("swift.async.context.addr", "ptr()", _OPAQUE),
    ("read_register", "I(metadata)", _READS),
    ("read_volatile_register", "I(metadata)", _OPAQUE),
    ("write_register", "void(metadata, I)", "nocallback nounwind"),
    ("readcyclecounter readsteadycounter", "i64()", _ORDERED),
    ("get.fpenv get.fpmode", "I()", _HIDDEN),
    ("set.fpenv set.fpmode", "void(I)", _HIDDEN),
    ("reset.fpenv reset.fpmode", "void()", _HIDDEN),
    ("get.rounding", "i32()", _HIDDEN),
    ("set.rounding", "void(i32)", _HIDDEN),
    # Hints, annotations and instrumentation.
    ("annotation", "I(I, P, P, i32)", _HIDDEN),
    ("ptr.annotation", "P(P, P2, P2, i32, P2)", _HIDDEN),
    ("var.annotation", "void(P, P2, P2, i32, P2)", _HIDDEN),
    ("codeview.annotation", "void(metadata)", _HIDDEN + " noduplicate"),
    ("dbg.declare dbg.value", "void(metadata, metadata, metadata)", _SPECULATABLE),
    ("dbg.assign", "void(metadata, metadata, metadata, metadata, metadata, metadata)", _SPECULATABLE),
    ("dbg.label", "void(metadata)", _SPECULATABLE),
    ("debugtrap", "void()", _OPAQUE),
    ("fake.use objc.clang.arc.noop.use", "void(...)", _HIDDEN),
    ("ssa.copy", "A(returned A)", _PURE),
    ("callbr.landingpad", "A(A)", _UNMERGED),
    ("reloc.none", "void(metadata)", _ORDERED),
    ("pcmarker", "void(i32)", _ORDERED),
    ("pseudoprobe", "void(i64, i64, i32, i64)", _HIDDEN),
    ("alloc.token.id", "noundef I(metadata)", _PURE),
    ("allow.runtime.check", "noundef i1(metadata)", _HIDDEN),
    ("allow.ubsan.check", "noundef i1(imm i8)", _HIDDEN),
    ("allow.sanitize.{address,hwaddress,memory,thread}", "noundef i1()", _HIDDEN),
    ("asan.check.memaccess", "void(ptr, imm i32)", _OPAQUE),
    ("hwasan.check.{memaccess,memaccess.shortgranules}", "void(ptr, ptr, imm i32)", _OPAQUE),
    ("hwasan.check.memaccess.{fixedshadow,shortgranules.fixedshadow}", "void(ptr, imm i32, imm i64)", _OPAQUE),
    ("instrprof.{cover,increment,timestamp}", "void(ptr, i64, i32, i32)", _OPAQUE),
    ("instrprof.increment.step", "void(ptr, i64, i32, i32, i64)", _OPAQUE),
    ("instrprof.callsite", "void(ptr, i64, i32, i32, ptr)", _OPAQUE),
    ("instrprof.value.profile", "void(ptr, i64, i64, i32, i32)", _OPAQUE),
    ("instrprof.mcdc.parameters", "void(ptr, i64, i32)", _OPAQUE),
    ("instrprof.mcdc.tvbitmap.update", "void(ptr, i64, i32, ptr)", _OPAQUE),
    ("xray.customevent", "void(readonly captures(none) ptr, i64)", "nounwind memory(write)"),
    ("xray.typedevent", "void(i64, readonly captures(none) ptr, i64)", "nounwind memory(write)"),
    ("type.test public.type.test", "i1(ptr, metadata)", _SPECULATABLE),
    ("type.checked.load type.checked.load.relative", "{ptr; i1}(ptr, i32, metadata)", _PURE),
    ("experimental.convergence.{anchor,entry,loop}", "token()", _CONVERGENT),
    # Hardware loops.
    ("set.loop.iterations", "void(I)", _UNDUPLICATED),
    ("start.loop.iterations", "I(I)", _UNDUPLICATED),
    ("test.start.loop.iterations", "{I; i1}(I)", _UNDUPLICATED),
    ("loop.decrement test.set.loop.iterations", "i1(I)", _UNDUPLICATED),
    ("loop.decrement.reg", "I(I, I)", _UNDUPLICATED),
    # Vectors and matrices.
    ("masked.expandload", "V(captures(none) ptr, mask:V, V)", _READS),
    ("masked.compressstore", "void(V, captures(none) ptr, mask:V)", _WRITES_ARGUMENTS),
    ("vector.splice.left vector.splice.right", "V(V, V, imm i32)", _SPECULATABLE),
    ("vector.partial.reduce.add", "V(V, V2)", _SPECULATABLE),
    ("vector.partial.reduce.fadd", "F(F, F2)", _PURE),
    ("loop.dependence.raw.mask loop.dependence.war.mask", "V(ptr, ptr, imm i64)", _PURE),
    ("experimental.cttz.elts", "I(V, imm i1)", _SPECULATABLE),
    ("experimental.get.vector.length", "i32(I, imm i32, imm i1)", _SPECULATABLE),
    ("experimental.vector.compress", "V(V, mask:V, V)", _PURE),
    ("experimental.vector.extract.last.active", "lane:V(V, mask:V, lane:V)", _SPECULATABLE),
    ("experimental.vector.histogram.{add,uadd.sat,umax,umin}", "void(V, I, mask:V)", _MARKS),
    ("experimental.vector.match", "mask:V(V, V2, mask:V)", _SPECULATABLE),
    ("matrix.transpose", "V(V, imm i32, imm i32)", _SPECULATABLE),
    ("matrix.multiply", "V(V2, V3, imm i32, imm i32, imm i32)", _SPECULATABLE),
    ("matrix.column.major.load", "V(captures(none) ptr, I, imm i1, imm i32, imm i32)", _READS_ARGUMENTS),
    (
        "matrix.column.major.store",
        "void(V, writeonly captures(none) ptr, I, imm i1, imm i32, imm i32)",
        _WRITES_ARGUMENTS,
    ),
    # Vector predication: a mask and a length follow the operands.
    ("vp.{bitreverse,bswap,ctpop,fabs,fneg,sqrt} experimental.vp.reverse", "V(V, mask:V, i32)", _SPECULATABLE),
    ("vp.{ceil,floor,nearbyint,rint,round,roundeven,roundtozero}", "V(V, mask:V, i32)", _SPECULATABLE),
    ("vp.{add,sub,mul,and,or,xor,shl,lshr,ashr,smax,smin,umax,umin}", "V(V, V, mask:V, i32)", _SPECULATABLE),
    ("vp.{sadd.sat,uadd.sat,ssub.sat,usub.sat,fadd,fsub,fmul,fdiv,frem}", "V(V, V, mask:V, i32)", _SPECULATABLE),
    ("vp.{copysign,maximum,minimum,maxnum,minnum}", "V(V, V, mask:V, i32)", _SPECULATABLE),
    ("vp.{sdiv,udiv,srem,urem}", "V(V, V, mask:V, i32)", _PURE),
    ("vp.{fma,fmuladd,fshl,fshr}", "V(V, V, V, mask:V, i32)", _SPECULATABLE),
    ("vp.abs", "V(V, i1, mask:V, i32)", _SPECULATABLE),
    ("vp.ctlz vp.cttz", "V(V, imm i1, mask:V, i32)", _SPECULATABLE),
    ("vp.cttz.elts", "I(V, imm i1, mask:V, i32)", _SPECULATABLE),
    ("vp.icmp vp.fcmp", "mask:V(V, V, metadata, mask:V, i32)", _SPECULATABLE),
    ("vp.is.fpclass", "mask:V(V, imm i32, mask:V, i32)", _SPECULATABLE),
    ("vp.{trunc,zext,sext,fptrunc,fpext,fptoui,fptosi,uitofp,sitofp}", "V(V2, mask:V, i32)", _SPECULATABLE),
    ("vp.{ptrtoint,inttoptr,lrint,llrint}", "V(V2, mask:V, i32)", _SPECULATABLE),
    ("vp.select vp.merge", "V(mask:V, V, V, i32)", _SPECULATABLE),
    ("vp.reduce.{add,mul,and,or,xor,smax,smin,umax,umin}", "lane:V(lane:V, V, mask:V, i32)", _SPECULATABLE),
    ("vp.reduce.{fadd,fmul,fmax,fmin,fmaximum,fminimum}", "lane:V(lane:V, V, mask:V, i32)", _SPECULATABLE),
    ("experimental.vp.splice", "V(V, V, imm i32, mask:V, i32, i32)", _SPECULATABLE),
    ("vp.load", "V(captures(none) P, mask:V, i32)", _READS_ARGUMENTS),
    ("vp.load.ff", "{V; i32}(captures(none) P, mask:V, i32)", _READS_ARGUMENTS),
    ("vp.store", "void(V, captures(none) P, mask:V, i32)", _WRITES_ARGUMENTS),
    ("vp.gather", "V(V2, mask:V, i32)", _READS),
    ("vp.scatter", "void(V, V2, mask:V, i32)", _ORDERED),
    ("experimental.vp.strided.load", "V(captures(none) P, I, mask:V, i32)", _READS_ARGUMENTS),
    ("experimental.vp.strided.store", "void(V, captures(none) P, I, mask:V, i32)", _WRITES_ARGUMENTS),
    # Exceptions.
    ("eh.typeid.for", "i32(P)", _OPAQUE_PURE),
    ("eh.exceptioncode", "i32(token)", _OPAQUE_PURE),
    ("eh.exceptionpointer", "P(token)", _OPAQUE_PURE),
    ("eh.recoverfp", "ptr(ptr, ptr)", _PURE),
    ("eh.dwarf.cfa", "ptr(i32)", _OPAQUE),
    ("eh.return.i32", "void(i32, ptr)", _OPAQUE),
    ("eh.return.i64", "void(i64, ptr)", _OPAQUE),
    ("eh.unwind.init eh.sjlj.setup.dispatch", "void()", _OPAQUE),
    ("eh.sjlj.lsda", "ptr()", _OPAQUE_PURE),
    ("eh.sjlj.callsite", "void(imm i32)", _OPAQUE_PURE),
    ("eh.sjlj.functioncontext", "void(ptr)", _OPAQUE),
    ("eh.sjlj.setjmp", "i32(ptr)", _OPAQUE),
    ("eh.sjlj.longjmp", "void(ptr)", "noreturn nounwind"),
    ("seh.scope.begin seh.scope.end", "void()", _OPAQUE_PURE),
    ("seh.try.begin seh.try.end", "void()", "nounwind willreturn memory(write)"),
    # Garbage collection and deoptimization.
    ("gcroot", "void(ptr, ptr)", _OPAQUE),
    ("gcread", "ptr(ptr, ptr)", "nounwind memory(argmem:read)"),
    ("gcwrite", "void(ptr, captures(none) ptr, captures(none) ptr)", "nounwind memory(argmem:readwrite)"),
    ("experimental.gc.statepoint", "token(imm i64, imm i32, P, imm i32, imm i32, ...)", ""),
    ("experimental.gc.result", "A(token)", _PURE),
    ("experimental.gc.relocate", "A(token, imm i32, imm i32)", _PURE),
    ("experimental.gc.get.pointer.base", "P(readnone captures(none) P2)", _PURE),
    ("experimental.gc.get.pointer.offset", "i64(readnone captures(none) P)", _PURE),
    ("experimental.deoptimize", "A(...)", ""),
    ("experimental.widenable.condition", "noundef i1()", _LAUNDERS),
    ("experimental.stackmap", "void(imm i64, imm i32, ...)", "nocallback nofree nosync willreturn"),
    ("experimental.patchpoint", "A(imm i64, imm i32, ptr, imm i32, ...)", ""),
    ("experimental.patchpoint.void", "void(imm i64, imm i32, ptr, imm i32, ...)", ""),
    # Coroutines.
    ("coro.id", "token(i32, readnone ptr, readonly captures(none) ptr, ptr)", _READS_ARGUMENTS),
    ("coro.id.async", "token(i32, i32, i32, ptr)", _OPAQUE),
    ("coro.id.retcon coro.id.retcon.once", "token(i32, i32, ptr, ptr, ptr, ptr)", _OPAQUE),
    ("coro.begin", "ptr(token, writeonly ptr)", _OPAQUE),
    ("coro.begin.custom.abi", "ptr(token, writeonly ptr, i32)", _OPAQUE),
    ("coro.end", "void(ptr, i1, token)", _OPAQUE),
    ("coro.end.async", "void(ptr, i1, ...)", _OPAQUE),
    ("coro.end.results", "token(...)", _OPAQUE),
    ("coro.align coro.size", "I()", _OPAQUE_PURE),
    ("coro.alloc", "i1(token)", _OPAQUE),
    ("coro.free", "ptr(token, readonly captures(none) ptr)", "nounwind memory(argmem:read)"),
    ("coro.frame coro.noop", "ptr()", _OPAQUE_PURE),
    ("coro.is_in_ramp", "i1()", _OPAQUE_PURE),
    ("coro.promise", "ptr(captures(none) ptr, i32, i1)", _OPAQUE_PURE),
    ("coro.save", "token(ptr)", _UNMERGED),
    ("coro.suspend", "i8(token, i1)", _OPAQUE),
    ("coro.suspend.async", "A(i32, ptr, ptr, ...)", _UNMERGED),
    ("coro.suspend.retcon", "A(...)", _OPAQUE),
    ("coro.await.suspend.bool", "i1(ptr, ptr, ptr)", ""),
    ("coro.await.suspend.handle coro.await.suspend.void", "void(ptr, ptr, ptr)", ""),
    ("coro.resume coro.destroy", "void(ptr)", ""),
    ("coro.done", "i1(readonly captures(none) ptr)", "nounwind memory(argmem:readwrite)"),
    ("coro.subfn.addr", "ptr(readonly captures(none) ptr, i8)", _READS_ARGUMENTS),
    ("coro.prepare.async coro.prepare.retcon", "ptr(ptr)", _OPAQUE_PURE),
    ("coro.alloca.alloc", "token(I, i32)", _OPAQUE),
    ("coro.alloca.get", "ptr(token)", _OPAQUE),
    ("coro.alloca.free", "void(token)", _OPAQUE),
    ("coro.async.context.alloc", "ptr(ptr, ptr)", _OPAQUE),
    ("coro.async.context.dealloc", "void(ptr)", _OPAQUE),
    ("coro.async.resume", "ptr()", _UNMERGED),
    ("coro.async.size.replace", "void(ptr, ptr)", _OPAQUE),
    # Objective-C.
    ("objc.{autorelease,autoreleaseReturnValue,retain,retain.autorelease}", "ptr(returned ptr)", _OPAQUE),
    ("objc.{retainAutorelease,retainAutoreleaseReturnValue}", "ptr(returned ptr)", _OPAQUE),
    ("objc.{loadWeak,loadWeakRetained,retainBlock,retainedObject,unretainedObject}", "ptr(ptr)", _OPAQUE),
    ("objc.{unretainedPointer,claimAutoreleasedReturnValue,retainAutoreleasedReturnValue}", "ptr(ptr)", _OPAQUE),
    ("objc.unsafeClaimAutoreleasedReturnValue", "ptr(ptr)", _OPAQUE),
    ("objc.{release,destroyWeak,autoreleasePoolPop}", "void(ptr)", _OPAQUE),
    ("objc.autoreleasePoolPush", "ptr()", _OPAQUE),
    ("objc.initWeak objc.storeWeak", "ptr(ptr, ptr)", _OPAQUE),
    ("objc.{copyWeak,moveWeak,storeStrong}", "void(ptr, ptr)", _OPAQUE),
    ("objc.arc.annotation.{topdown.bbstart,topdown.bbend,bottomup.bbstart,bottomup.bbend}", "void(ptr, ptr)", _OPAQUE),
    ("objc.sync.enter objc.sync.exit", "i32(ptr)", _OPAQUE),
    ("objc.clang.arc.use", "void(...)", _OPAQUE),
]
_CONSTRAINED_GROUPS: Final = [
    ("fadd fsub fmul fdiv frem pow atan2", "F(F, F, metadata, metadata)"),
    ("fma fmuladd", "F(F, F, F, metadata, metadata)"),
    ("sqrt rint nearbyint exp exp2 log log2 log10", "F(F, metadata, metadata)"),
    ("sin cos tan asin acos atan sinh cosh tanh", "F(F, metadata, metadata)"),
    ("ceil floor round roundeven trunc", "F(F, metadata)"),
    ("maxnum minnum maximum minimum", "F(F, F, metadata)"),
    ("powi", "F(F, i32, metadata, metadata)"),
    ("ldexp", "F(F, I, metadata, metadata)"),
    ("fptosi fptoui lround llround", "I(F, metadata)"),
    ("lrint llrint", "I(F, metadata, metadata)"),
    ("sitofp uitofp", "F(I, metadata, metadata)"),
    ("fptrunc", "F(F2, metadata, metadata)"),
    ("fpext", "F(F2, metadata)"),
    ("fcmp fcmps", "mask:F(F, F, metadata, metadata)"),
]


def _rows() -> dict[str, tuple[str, str]]:
    rows: dict[str, tuple[str, str]] = {}
    for stems, signature, attributes in _GROUPS + _OTHER_GROUPS:
        for stem in stems.split():
            prefix, _, endings = stem.rstrip("}").partition("{")
            for ending in endings.split(","):
                rows[prefix + ending] = (signature, attributes)
    for factor in range(2, 9):
        parts = [f"part{factor}:V"] * factor
        rows[f"vector.interleave{factor}"] = (f"V({', '.join(parts)})", _SPECULATABLE)
        rows[f"vector.deinterleave{factor}"] = ("{" + "; ".join(parts) + "}(V)", _SPECULATABLE)
    for stems, signature in _CONSTRAINED_GROUPS:
        for stem in stems.split():
            rows["experimental.constrained." + stem] = (signature, _STRICT)
    return rows


# The signature and the function attributes, by stem.
ROWS: Final = _rows()
